//! Hosts: editing them, testing their connections and confirming their keys.

use super::{Error, HostRow, Portal, Result, Signal};
use crate::model::*;
use crate::msg;
use crate::ssh::keys;
use crate::store::{Db, Job};
use std::time::Duration;

pub(super) async fn check_credential(db: &mut Db, name: &str) -> Result<()> {
    let known = db.credential_rows().await?;
    if known.iter().any(|row| row.name == name) {
        return Ok(());
    }
    let hint = suggest(name, known.iter().map(|row| row.name.as_str()));
    Err(Error::in_field("credential", msg!("credential-not-stored", name = name).because(hint)))
}

fn no_host(name: &str) -> Error {
    Error::NotFound(msg!("unknown-host", name = name))
}

impl Portal {
    pub async fn hosts(&self) -> Result<Vec<HostRow>> {
        Ok(self.store.read().await?.host_rows().await?)
    }

    pub async fn host(&self, name: &str) -> Result<HostRow> {
        self.hosts().await?.into_iter().find(|row| *row.host.name == *name).ok_or_else(|| no_host(name))
    }

    pub async fn inventory(&self) -> Result<Inventory> {
        Ok(self.store.read().await?.inventory().await?)
    }

    pub async fn locks(&self) -> Result<Vec<Lock>> {
        Ok(self.store.read().await?.locks(None).await?)
    }

    /// Adds or edits a host. Its keys stay as they are: only [`Self::confirm_key`] changes them.
    pub async fn save_host(&self, actor: &User, host: Host, is_new: bool) -> Result<()> {
        let mut db = self.permitted(actor, Permission::Administer).await?;
        let mut inventory = db.lock_inventory().await?;
        let keys = match (inventory.hosts.get(&host.name), is_new) {
            (Some(_), true) => return Err(Error::in_field("name", msg!("name-taken", name = host.name))),
            (None, false) => return Err(no_host(&host.name)),
            (old, _) => old.map(|old| old.keys.clone()).unwrap_or_default(),
        };
        let host = Host { keys, ..host.checked()? };
        check_credential(&mut db, &host.credential).await?;
        inventory.hosts.insert(host.name.clone(), host.clone());
        inventory.route(&host.name).map_err(|message| Error::in_field("jump", message))?;
        let event = msg!("event-host-saved", name = host.name, address = host.address, environment = host.environment);
        db.save_hosts(&[host]).await?;
        db.audit(Some(&actor.name), None, event);
        Ok(db.commit().await?)
    }

    pub async fn delete_host(&self, actor: &User, name: &str) -> Result<()> {
        let mut db = self.permitted(actor, Permission::Administer).await?;
        let inventory = db.lock_inventory().await?;
        let name = &inventory.hosts.get(name).ok_or_else(|| no_host(name))?.name;
        let behind: Vec<_> =
            inventory.hosts.values().filter(|host| host.jump.as_ref() == Some(name)).map(|host| &host.name).collect();
        let mut reasons: Vec<_> = db
            .locks(None)
            .await?
            .iter()
            .filter(|lock| lock.resource == Resource::Host(name.clone()))
            .map(Lock::message)
            .collect();
        reasons.extend((!behind.is_empty()).then(|| msg!("host-is-jump", name = name, hosts = listed(behind))));
        if !reasons.is_empty() {
            return Err(Error::Refused(reasons));
        }
        db.delete_host(name).await?;
        db.audit(Some(&actor.name), None, msg!("event-host-deleted", name = name));
        Ok(db.commit().await?)
    }

    /// Has a worker connect to hosts, or to all if none is named, and waits a while for the results.
    pub async fn test_hosts(&self, actor: &User, names: &[String]) -> Result<Vec<HostRow>> {
        let mut db = self.permitted(actor, Permission::Administer).await?;
        let everything = ["all".to_string()];
        let names = db.inventory().await?.select(if names.is_empty() { &everything } else { names })?;
        let mut signals = self.subscribe();
        db.set_contact(&names, None).await?;
        db.enqueue(&Job::TestHosts(names.clone())).await?;
        db.commit().await?;
        let deadline = tokio::time::Instant::now() + Duration::from_secs(45);
        loop {
            let rows: Vec<_> =
                self.hosts().await?.into_iter().filter(|row| names.binary_search(&row.host.name).is_ok()).collect();
            if rows.iter().all(|row| row.contact.is_some()) || tokio::time::Instant::now() > deadline {
                return Ok(rows);
            }
            super::next_signal(&mut signals, |signal| signal == Signal::HostsTested).await;
        }
    }

    pub async fn record_contacts(&self, contacts: &[(HostName, Contact)]) -> anyhow::Result<()> {
        let mut db = self.store.begin().await?;
        for (host, contact) in contacts {
            db.set_contact(std::slice::from_ref(host), Some(contact)).await?;
        }
        db.announce(Signal::HostsTested).await?;
        db.commit().await
    }

    /// Trusts the key that the host last showed, if it has the fingerprint that the person checked.
    pub async fn confirm_key(&self, actor: &User, name: &str, fingerprint: &str) -> Result<()> {
        let mut db = self.permitted(actor, Permission::Administer).await?;
        db.lock_inventory().await?;
        let HostRow { host, contact } =
            db.host_rows().await?.into_iter().find(|row| *row.host.name == *name).ok_or_else(|| no_host(name))?;
        let offered =
            contact.and_then(|contact| contact.offered).filter(|key| keys::fingerprint(key) == fingerprint.trim());
        let key = offered.ok_or_else(|| Error::Refused(vec![msg!("key-not-offered", name = name)]))?;
        db.save_hosts(&[Host { keys: vec![key], ..host }]).await?;
        db.audit(Some(&actor.name), None, msg!("event-key-confirmed", name = name, fingerprint = fingerprint));
        Ok(db.commit().await?)
    }

    /// As `ssh-keygen -l` prints it.
    pub fn fingerprint(key: &str) -> String {
        keys::fingerprint(key)
    }
}
