## Connecting

ssh-cannot-connect = No connection to { $address } port { $port }: { $reason }.
ssh-no-answer = { $address } port { $port } did not answer in time.
ssh-handshake = The SSH handshake failed: { $reason }.
ssh-key-unconfirmed = Its key { $fingerprint } is not confirmed. An administrator can test the host and confirm it.
ssh-key-changed = Its key has changed to { $fingerprint }, so it was refused. If the host was reinstalled, an administrator can confirm the new key.
ssh-sign-in-refused = It refused the credential “{ $credential }” for the user { $user }. Check the credential, and that the account has not expired.
ssh-sign-in-failed = Signing in as { $user } broke off: { $reason }. The account may be locked or expired.
ssh-jump-failed = The jump host { $host } failed. { $cause }
ssh-link-lost = The connection was lost.
ssh-silent = It was silent for { $seconds } s. A file system may be hung.
ssh-shell-ended = Its shell ended: { $said }
ssh-fenced = Another worker has taken over this change.
sudo-failed = sudo did not give a root shell. { $cause }
sudo-needs-password = sudo wants a password, and the credential has none.
sudo-wrong-password = sudo refused the credential’s password.
host-said = The host said: { $said }
host-reachable = Reachable
host-no-worker = No worker has tested it yet.

## Hosts

unknown-host = There is no host “{ $name }”.
jump-loop = The jump hosts of { $host } lead in a circle.
host-is-jump = { $name } is the jump host of { $hosts }.
bad-address = “{ $text }” is not a host name or an IP address. The port has a field of its own.
bad-port = “{ $text }” is not a port from 1 to 65535.
bad-public-key = That is not an SSH public key.
key-not-offered = { $name } did not show a key with that fingerprint. Test the host again, and compare.

## Credentials

unknown-credential = There is no credential “{ $name }”.
credential-not-stored = There is no credential “{ $name }”. { $cause }
credential-in-use = The credential { $name } is used by { $hosts }.
credential-empty = Give a private key or a password, or use the agent.
credential-is-key = { $algorithm } key { $fingerprint }
credential-is-certificate = { $algorithm } key { $fingerprint }, with a certificate
credential-is-agent = The worker’s SSH agent
credential-is-password = A password
key-is-public = That is a public key. Give the private one, whose file has no .pub.
key-needs-passphrase = The key is encrypted. Give its passphrase.
key-wrong-passphrase = The key cannot be opened with that passphrase.
key-unreadable = That is not a private key. Give the whole file, with its BEGIN and END lines.
certificate-unreadable = That is not an OpenSSH certificate, whose file ends in -cert.pub.
certificate-for-other-key = The certificate is for another key.

## Importing

import-result = Hosts added: { $added }. Updated: { $updated }. Unchanged: { $unchanged }.
import-keyless = No key is known for { $hosts }. Test them and confirm their keys before planning.
import-other-key = The file has other keys for { $hosts }. The confirmed keys were kept.
inventory-empty = The file lists no host.
inventory-is-yaml = This looks like YAML. Give the inventory in INI form.
inventory-section = {"["}{ $name }] is not a section. After a colon comes “vars” or “children”.
inventory-quote = A quote is not closed.
inventory-assignment = Write each variable as name=value. On a host’s line, put no space around “=”, and quote a value that has spaces.
inventory-range = “{ $text }” is not a range. Write it like node{"[01:20]"}.
inventory-too-large = The file has more than the limit of { $limit } hosts.
inventory-proxy-command = ProxyCommand is not supported. Name a jump host with ProxyJump.
inventory-unknown-jump = The jump host “{ $jump }” of { $host } is not a known host. Add it to the file.
inventory-passwords-dropped = These variables look like passwords, and were not imported: { $names }. Put them in a credential or a secret.
known-hosts-line = This is not a known_hosts line, which has names, a key type and a key.
