//! Importing an inventory. Importing again updates, and never duplicates.

use super::hosts::check_credential;
use super::{Error, Portal, Result, allow};
use crate::inventory::{Imported, KnownHosts, read_ansible};
use crate::model::*;
use crate::msg;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Import {
    pub inventory: String,
    pub credential: String,
    pub known_hosts: String,
    /// For every host of the file. Otherwise a new host is in production and a known one stays put.
    pub environment: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ImportResult {
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub notes: Vec<Message>,
}

impl Portal {
    pub async fn import_hosts(&self, actor: &User, import: &Import) -> Result<ImportResult> {
        allow(actor, Permission::Administer)?;
        let within = |field: &'static str| {
            move |problems: Vec<Problem>| {
                Error::Invalid(problems.into_iter().map(|problem| problem.within(field)).collect())
            }
        };
        let Imported { mut hosts, jumps, notes } = tokio::task::block_in_place(|| {
            let mut imported = read_ansible(&import.inventory).map_err(within("inventory"))?;
            let known = KnownHosts::read(&import.known_hosts).map_err(within("known_hosts"))?;
            imported.hosts.iter_mut().for_each(|host| host.keys = known.keys_of(host));
            Ok::<_, Error>(imported)
        })?;

        let mut db = self.store.begin().await?;
        let old = db.lock_inventory().await?;
        check_credential(&mut db, &import.credential).await?;
        let mut new = old.clone();
        new.hosts.extend(hosts.iter().map(|host| (host.name.clone(), host.clone())));
        let by_address: std::collections::HashMap<_, _> =
            new.hosts.values().map(|host| (host.address.clone(), host.name.clone())).collect();
        let mut result = ImportResult { notes, ..ImportResult::default() };
        let mut rekeyed = Vec::new();
        for host in &mut hosts {
            let known = old.hosts.get(&host.name);
            host.credential = import.credential.clone();
            host.jump = match jumps.get(&host.name) {
                Some(jump) => {
                    let found = new.hosts.get(jump.as_str()).map(|host| &host.name).or(by_address.get(jump));
                    let found = found.ok_or_else(|| {
                        Error::in_field("inventory", msg!("inventory-unknown-jump", host = host.name, jump = jump))
                    })?;
                    Some(found.clone()).filter(|jump| *jump != host.name)
                }
                None => known.and_then(|known| known.jump.clone()),
            };
            let kept = known.map(|known| known.environment.clone());
            let given = import
                .environment
                .clone()
                .or(Some(std::mem::take(&mut host.environment)))
                .filter(|name| !name.trim().is_empty());
            host.environment = given.or(kept).unwrap_or(PRODUCTION.into()).trim().into();
            // A file may add keys to a host that it agrees about. It never replaces a confirmed one.
            if let Some(known) =
                known.filter(|known| !known.keys.is_empty() && !known.keys.iter().any(|key| host.keys.contains(key)))
            {
                rekeyed.extend((!host.keys.is_empty()).then(|| host.name.clone()));
                host.keys = known.keys.clone();
            }
            *host = host.clone().checked()?;
            *match known {
                None => &mut result.added,
                Some(known) if known == host => &mut result.unchanged,
                Some(_) => &mut result.updated,
            } += 1;
        }
        new.hosts.extend(hosts.iter().map(|host| (host.name.clone(), host.clone())));
        for host in &hosts {
            new.route(&host.name).map_err(|message| Error::in_field("inventory", message))?;
        }
        let keyless: Vec<_> = hosts.iter().filter(|host| host.keys.is_empty()).map(|host| &host.name).collect();
        result.notes.extend((!keyless.is_empty()).then(|| msg!("import-keyless", hosts = listed(keyless))));
        result.notes.extend((!rekeyed.is_empty()).then(|| msg!("import-other-key", hosts = listed(rekeyed))));
        db.save_hosts(&hosts).await?;
        db.audit(
            Some(&actor.name),
            None,
            msg!("event-hosts-imported", hosts = listed(hosts.iter().map(|host| &host.name))),
        );
        db.commit().await?;
        Ok(result)
    }
}
