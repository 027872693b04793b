//! Credentials, secrets, hosts and the audit trail.

use super::arguments::{AuditCommand, CredentialCommand, HostCommand, NewCredential, SecretCommand, SiteCommand};
use super::client::{Client, Reply};
use super::{Exit, Result, read_file, read_input, read_password};
use crate::model::{Contact, Credential, listed};
use crate::msg;
use crate::workflow::{Chain, CredentialRow, HostRow, Import, ImportResult, SecretRow};
use serde_json::{Value, json};

pub async fn run(client: &Client, command: SiteCommand) -> Result {
    let console = client.console;
    match command {
        SiteCommand::Credential(CredentialCommand::Add(new)) => {
            let reply: Reply<Value> = client.put(&["credentials", &new.name], &credential(&new)?).await?;
            console.result(&reply.json, |text| _ = text.say(0, &msg!("cli-credential-saved", name = new.name)));
        }
        SiteCommand::Credential(CredentialCommand::List) => {
            let reply: Reply<Vec<CredentialRow>> = client.get(&["credentials"], &()).await?;
            console.result(&reply.json, |text| {
                text.table(reply.value.iter().map(|row| vec![row.name.clone(), console.language.say(&row.summary)]))
            });
        }
        SiteCommand::Secret(SecretCommand::Set { name }) => {
            let reply: Reply<Value> = client.put(&["secrets", &name], &json!({ "value": read_input()? })).await?;
            console.result(&reply.json, |text| {
                _ = text.say(0, &msg!("cli-secret-set", name = name, version = reply.value["version"]))
            });
        }
        SiteCommand::Secret(SecretCommand::List) => {
            let reply: Reply<Vec<SecretRow>> = client.get(&["secrets"], &()).await?;
            console.result(&reply.json, |text| {
                text.table(reply.value.iter().map(|row| vec![row.name.clone(), row.version.to_string()]))
            });
        }
        SiteCommand::Host(command) => return host(client, command).await,
        SiteCommand::Audit(AuditCommand::Verify) => {
            let Reply { value: Chain { events, head, broken_at }, json } =
                client.get(&["audit", "verify"], &()).await?;
            let verdict = broken_at.map_or(msg!("audit-whole", events = events, head = head), |number| {
                msg!("audit-broken", number = number)
            });
            console.result(&json, |text| _ = text.say(0, &verdict));
            return Ok(if broken_at.is_some() { Exit::Failed } else { Exit::Success });
        }
    }
    Ok(Exit::Success)
}

fn credential(new: &NewCredential) -> anyhow::Result<Credential> {
    let from_file = new
        .sudo_password_file
        .as_deref()
        .map(read_file)
        .transpose()?
        .map(|text| text.trim_end_matches(['\r', '\n']).into());
    Ok(Credential {
        private_key: new.key_file.as_deref().map(read_file).transpose()?,
        certificate: new.certificate_file.as_deref().map(read_file).transpose()?,
        passphrase: new.passphrase_stdin.then(read_password).transpose()?,
        password: new.password_stdin.then(read_password).transpose()?,
        sudo_password: new.sudo_password_stdin.then(read_password).transpose()?.or(from_file),
        agent: new.agent,
    })
}

async fn host(client: &Client, command: HostCommand) -> Result {
    let console = client.console;
    match command {
        HostCommand::Import { file, credential, known_hosts, environment } => {
            let known_hosts = known_hosts.as_deref().map(read_file).transpose()?.unwrap_or_default();
            let import = Import { inventory: read_file(&file)?, credential, known_hosts, environment };
            let Reply { value: ImportResult { added, updated, unchanged, notes }, json } =
                client.post(&["inventory", "import"], &import).await?;
            console.result(&json, |text| {
                _ = text.say(0, &msg!("import-result", added = added, updated = updated, unchanged = unchanged))
            });
            notes.iter().for_each(|note| console.warn(note));
        }
        HostCommand::List => {
            let reply: Reply<Vec<HostRow>> = client.get(&["hosts"], &()).await?;
            let row = |HostRow { host, .. }: &HostRow| {
                vec![
                    host.name.to_string(),
                    format!("{}@{}:{}", host.user, host.address, host.port),
                    host.environment.clone(),
                    listed(&host.groups),
                ]
            };
            console.result(&reply.json, |text| text.table(reply.value.iter().map(row)));
        }
        HostCommand::Test { hosts } => {
            let reply: Reply<Vec<HostRow>> = client.post(&["inventory", "test"], &json!({ "hosts": hosts })).await?;
            let trouble = |row: &HostRow| match &row.contact {
                None => Some(msg!("host-no-worker")),
                Some(Contact { failure, .. }) => failure.clone(),
            };
            let row = |row: &HostRow| {
                vec![row.host.name.to_string(), console.language.say(&trouble(row).unwrap_or(msg!("host-reachable")))]
            };
            console.result(&reply.json, |text| text.table(reply.value.iter().map(row)));
            return Ok(if reply.value.iter().any(|row| trouble(row).is_some()) { Exit::Failed } else { Exit::Success });
        }
        HostCommand::Confirm { name, fingerprint } => {
            let reply: Reply<Value> =
                client.post(&["hosts", &name, "key"], &json!({ "fingerprint": fingerprint })).await?;
            console.result(&reply.json, |text| _ = text.say(0, &msg!("cli-key-confirmed", name = name)));
        }
    }
    Ok(Exit::Success)
}
