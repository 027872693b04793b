//! Credentials and secrets. Both can be set and named, and neither can be read back.

use super::{CredentialRow, Error, Portal, Result, SecretRow, allow};
use crate::model::{self, *};
use crate::msg;
use crate::ssh::keys;

fn checked_name(name: &str) -> Result<&str> {
    model::name(name).map_err(|message| Error::in_field("name", message))
}

impl Portal {
    /// Replaces one of the same name, which is how a key is rotated.
    pub async fn save_credential(&self, actor: &User, name: &str, credential: &Credential) -> Result<()> {
        allow(actor, Permission::Administer)?;
        let name = checked_name(name)?;
        if [&credential.password, &credential.sudo_password]
            .into_iter()
            .flatten()
            .any(|password| password.contains(['\n', '\r', '\0']))
        {
            return Err(Error::in_field("password", msg!("bad-line")));
        }
        let summary = tokio::task::block_in_place(|| keys::describe(credential))
            .map_err(|message| Error::in_field("private_key", message))?;
        let mut db = self.store.begin().await?;
        db.save_credential(name, credential, &summary).await?;
        db.audit(Some(&actor.name), None, msg!("event-credential-saved", name = name).because(summary));
        Ok(db.commit().await?)
    }

    pub async fn credentials(&self, actor: &User) -> Result<Vec<CredentialRow>> {
        Ok(self.permitted(actor, Permission::Administer).await?.credential_rows().await?)
    }

    pub async fn delete_credential(&self, actor: &User, name: &str) -> Result<()> {
        let mut db = self.permitted(actor, Permission::Administer).await?;
        let inventory = db.lock_inventory().await?;
        let users: Vec<_> =
            inventory.hosts.values().filter(|host| host.credential == name).map(|host| &host.name).collect();
        if !users.is_empty() {
            return Err(Error::Refused(vec![msg!("credential-in-use", name = name, hosts = listed(users))]));
        }
        db.delete_credential(name).await?;
        db.audit(Some(&actor.name), None, msg!("event-credential-deleted", name = name));
        Ok(db.commit().await?)
    }

    /// Gives the new version's number.
    pub async fn set_secret(&self, actor: &User, name: &str, value: &str) -> Result<i32> {
        let mut db = self.permitted(actor, Permission::Administer).await?;
        let name = checked_name(name)?;
        // `echo` adds a newline and browsers send CRLF; neither is part of the secret.
        let value = value.replace("\r\n", "\n");
        let value = value.strip_suffix('\n').filter(|line| !line.contains('\n')).unwrap_or(&value);
        if value.trim().len() < limits::SECRET_MIN_BYTES || value.len() > limits::SECRET_BYTES || value.contains('\0') {
            return Err(Error::in_field(
                "value",
                msg!("secret-size", least = limits::SECRET_MIN_BYTES, most = limits::SECRET_BYTES >> 10),
            ));
        }
        let version = db.set_secret(name, value, &actor.name).await?;
        db.audit(Some(&actor.name), None, msg!("event-secret-set", name = name, version = version));
        db.commit().await?;
        Ok(version)
    }

    /// Names and versions, which an author needs to fill in a parameter.
    pub async fn secrets(&self, actor: &User) -> Result<Vec<SecretRow>> {
        Ok(self.permitted(actor, Permission::Draft).await?.secret_rows().await?)
    }
}
