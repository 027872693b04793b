//! The ways in to a host.

use crate::support::*;
use std::process::Command;

fn keygen(arguments: &[&str]) {
    Ran::of(Command::new("ssh-keygen").arg("-q").args(arguments), b"").ok();
}

#[track_caller]
fn reaches(site: &Site, variables: &str, credential: &str) -> Ran {
    site.import(&format!("{} {variables}", site.host(1).listing()), credential).ok();
    site.admin(&["host", "test", "n1"])
}

#[test]
fn keys_of_each_kind_sign_in() {
    let site = Site::new(1);
    for (name, options) in [
        ("rsa", &["-t", "rsa", "-b", "2048"][..]),
        ("pem", &["-t", "rsa", "-b", "2048", "-m", "PEM"]),
        ("ecdsa", &["-t", "ecdsa"]),
    ] {
        let key = site.lab.path(name);
        keygen(&[options, &["-N", "", "-f", &key]].concat());
        site.host(1).write("/home/root/.ssh/authorized_keys", std::fs::read(format!("{key}.pub")).unwrap());
        let saved_on_windows =
            site.lab.file("crlf", format!("\u{feff}{}", std::fs::read_to_string(&key).unwrap().replace('\n', "\r\n")));
        site.admin(&["credential", "add", name, "--key-file", &saved_on_windows]).ok();
        reaches(&site, "", name).ok();
    }
    reaches(&site, "", "lab").exits(1).says("refused the credential “lab” for the user root");
    site.admin(&["credential", "add", "oops", "--key-file", &site.lab.path("rsa.pub")])
        .exits(1)
        .says("That is a public key");
}

#[test]
fn a_key_with_a_passphrase_and_a_certificate_signs_in() {
    let mut site = Site::new(1);
    let (authority, key) = (site.lab.path("ca"), site.lab.path("user"));
    keygen(&["-t", "ed25519", "-N", "", "-f", &authority]);
    keygen(&["-t", "ed25519", "-a", "1", "-N", "open sesame", "-f", &key]);
    keygen(&["-s", &authority, "-I", "test", "-n", "root", &format!("{key}.pub")]);
    site.host(1).write("/etc/ssh/ca.pub", std::fs::read(format!("{authority}.pub")).unwrap());
    site.lab.hosts[0].configure_sshd("TrustedUserCAKeys /etc/ssh/ca.pub");
    site.admin(&["credential", "add", "c", "--key-file", &key]).exits(1).says("Give its passphrase");
    let add = [
        "credential",
        "add",
        "c",
        "--key-file",
        &key,
        "--certificate-file",
        &format!("{key}-cert.pub"),
        "--passphrase-stdin",
    ];
    site.cli_with("admin", &add, b"wrong").exits(1).says("cannot be opened");
    site.cli_with("admin", &add, b"open sesame\n").ok();
    reaches(&site, "", "c").ok();
}

#[test]
fn the_workers_agent_signs_in() {
    let site = Site::new(1);
    let socket = site.data.path().join("agent");
    site.admin(&["credential", "add", "agent", "--agent"]).ok();
    let mut agent = Daemon::start(Command::new("ssh-agent").arg("-Da").arg(&socket));
    agent.line_with("SSH_AUTH_SOCK");
    reaches(&site, "", "agent").exits(1);
    Ran::of(Command::new("ssh-add").arg(site.lab.path("key")).env("SSH_AUTH_SOCK", &socket), b"").ok();
    reaches(&site, "", "agent").ok();
}

#[test]
fn a_password_signs_in_and_answers_sudo() {
    let mut site = Site::new(1);
    site.host(1).add_user("ops");
    site.host(1).sh("echo 'ops:correct horse' | chpasswd; echo 'ops ALL=(ALL) ALL' > /etc/sudoers.d/ops");
    site.cli_with("admin", &["credential", "add", "password", "--password-stdin"], b"correct horse\n").ok();
    site.cli_with(
        "admin",
        &["credential", "add", "wrong", "--key-file", &site.lab.path("key"), "--sudo-password-stdin"],
        b"incorrect horse",
    )
    .ok();
    let sudo = "ansible_user=ops ansible_become=yes";
    reaches(&site, sudo, "lab").exits(1).says("sudo wants a password");
    reaches(&site, sudo, "wrong").exits(1).says("sudo refused");
    reaches(&site, sudo, "password").ok();
    site.done(&on_all("- file: { path: /etc/big, content: \"{{ 'x' * 100000 }}\" }\n- check: { run: id -un, expect: { contains: root } }"));
    assert_eq!(site.host(1).sh("stat -c '%U %s' /etc/big"), "root 100000");
    site.lab.hosts[0].configure_sshd("PasswordAuthentication no\nKbdInteractiveAuthentication yes");
    reaches(&site, sudo, "password").ok();
}

#[test]
fn sudo_stages_nothing_in_a_home_and_its_refusals_are_named() {
    let site = Site::new(1);
    let host = site.host(1);
    host.add_user("ops");
    let sudo = "ansible_user=ops ansible_become=true";
    host.sh("echo 'ops ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/ops");
    reaches(&site, sudo, "lab").ok();
    let home = host.sh("find /home/ops");
    site.done(&on_all(
        "- line: { path: /etc/hosts, line: 10.0.0.1 x }\n- command: { run: touch /opt/ran, undo: none }",
    ));
    assert_eq!(host.sh("find /home/ops"), home);
    host.sh("echo 'Defaults requiretty' > /etc/sudoers.d/tty");
    reaches(&site, sudo, "lab").exits(1).says("must have a tty");
    host.sh("chage -E 1 ops");
    reaches(&site, sudo, "lab").exits(1).says("expired");
    host.sh("chage -E -1 -d 0 ops");
    reaches(&site, "ansible_user=ops", "lab").exits(1).says("Password change required");
}

#[test]
fn an_ordinary_login_changes_its_own_files_and_is_told_about_the_rest() {
    let site = Site::new(1);
    site.host(1).add_user("ops");
    reaches(&site, "ansible_user=ops", "lab").ok();
    let change = site
        .done(&on_all("- line: { path: /home/ops/.profile, line: umask 027 }\n- command: { run: 'true', undo: none }"));
    assert!(change.ledger()[0]["backup"].as_str().unwrap().starts_with("/home/ops/.local/state/changebook/"));
    site.draft(&on_all("- line: { path: /home/root/.ssh/config, line: x, create: true }"))
        .ask("plan")
        .exits(1)
        .says("Permission denied");
    site.approved(&on_all("- line: { path: /etc/hosts, line: x }")).ask("run").exits(1).says("Permission denied");
}

#[test]
fn as_reads_writes_and_runs_as_that_user() {
    let site = Site::new(1);
    let host = site.host(1);
    host.add_user("lsfadmin");
    host.sh("install -d -o lsfadmin -g lsfadmin /shared/conf; echo one > /shared/conf/hosts; chown lsfadmin: /shared/conf/hosts");
    let steps = "- { line: { path: /shared/conf/hosts, line: two, validate: test -O %s }, as: lsfadmin }
- { directory: /shared/conf/new, as: lsfadmin }
- { file: { path: /shared/conf/new/f, content: \"{{ 'x' * 60000 }}\" }, as: lsfadmin }
- { command: { run: 'echo $HOME $A > /shared/conf/who', env: { A: b }, undo: rm /shared/conf/who }, as: lsfadmin }";
    let change = site.done(&on_all(steps));
    assert_eq!(
        host.sh("cd /shared/conf; stat -c %U hosts new new/f who | uniq; cat hosts who"),
        "lsfadmin\none\ntwo\n/home/lsfadmin b"
    );
    assert_eq!(host.read(change.ledger()[0]["backup"].as_str().unwrap()), "one\n");
    change.ask("rollback --yes").ok();
    assert_eq!(host.sh("cd /shared/conf; ls -A; cat hosts"), "hosts\none");
    site.approved(&on_all("- { file: { path: /etc/new, content: x }, as: lsfadmin }"))
        .ask("run")
        .exits(1)
        .says("Permission denied");
    site.draft(&on_all("- { file: { path: /opt/new, content: x }, as: nosuch }")).ask("plan").exits(1).says("nosuch");
}

#[test]
fn fifty_hosts_behind_one_jump_host_all_connect() {
    let site = Site::new(2);
    // Fifty names for one sshd also overrun its default MaxStartups.
    let inventory = format!(
        "[behind]\nfar[01:50] ansible_host={} ansible_port=2222 ansible_ssh_common_args='-o ProxyJump=root@n1'",
        site.host(2).address
    );
    site.import(&inventory, "lab").ok();
    assert_eq!(site.admin(&["host", "test", "behind"]).ok().out.matches("Reachable").count(), 50);
    assert_eq!(
        site.host(1).read("/run/sshd.log").matches("Accepted publickey").count(),
        1,
        "the jump host's connection is shared"
    );
    site.done(&on_all("- file: { path: /opt/f, content: x }").replace("workers", "far07"));
    assert!(site.host(2).exists("/opt/f") && !site.host(1).exists("/opt/f"));
}

#[test]
fn a_key_is_confirmed_once_and_a_changed_one_is_refused() {
    let mut site = Site::new(1);
    site.api("admin", "DELETE", "/hosts/n1", "");
    site.import_with(&site.host(1).listing(), "lab", "").ok().says("No key is known for n1");
    let fingerprint = |site: &Site| site.host(1).sh("ssh-keygen -lf /etc/ssh/lab_host_key.pub | cut -d' ' -f2");
    let playbook = on_all("- file: { path: /opt/f, content: x }");
    site.draft(&playbook).ask("plan").exits(1).says("is not confirmed");
    site.admin(&["host", "test"]).exits(1).says(&fingerprint(&site));
    site.admin(&["host", "confirm", "n1", "--fingerprint", "SHA256:other"]).exits(3);
    site.admin(&["host", "confirm", "n1", "--fingerprint", &fingerprint(&site)]).ok();
    let id = site.approved(&playbook).id;

    site.host(1).sh("rm /etc/ssh/lab_host_key*; ssh-keygen -q -t ed25519 -N '' -f /etc/ssh/lab_host_key");
    site.lab.hosts[0].reboot();
    site.change(&id).ask("run").exits(3).says("Its key has changed");
    site.import(&site.host(1).listing(), "lab").ok().says("confirmed keys were kept");
    site.admin(&["host", "test"]).exits(1).says("Its key has changed");
    assert!(!site.host(1).read("/run/sshd.log").contains("Accepted"));
}

#[test]
fn a_host_is_asked_for_the_kind_of_key_that_was_confirmed() {
    let mut site = Site::new(1);
    let rsa = site.host(1).sh("ssh-keygen -q -t rsa -b 2048 -N '' -f /etc/ssh/rsa; cat /etc/ssh/rsa.pub");
    site.lab.hosts[0].configure_sshd("HostKey /etc/ssh/rsa");
    site.api("admin", "DELETE", "/hosts/n1", "");
    let file =
        site.lab.file("hashed", format!("# a comment from ssh-keyscan\n[{}]:2222 {rsa}\n", site.host(1).address));
    keygen(&["-H", "-f", &file]);
    site.import_with(&site.host(1).listing(), "lab", &std::fs::read_to_string(file).unwrap()).ok().lacks("No key");
    site.admin(&["host", "test"]).ok();
}
