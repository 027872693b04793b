//! The sessions of one run: opened when first needed, and again after a link is lost.

use super::connect::{Connection, Failure, connect};
use super::keys::{self, Identity};
use super::shell::Sudo;
use super::{Fault, Session};
use crate::model::{Contact, Credential, Host, HostName, Inventory, Message};
use crate::msg;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard, OnceCell};

/// A key is decoded once for all the hosts that use it.
type Decoded = OnceCell<Result<Option<Identity>, Message>>;

pub struct Fleet {
    inventory: Arc<Inventory>,
    credentials: HashMap<String, (Credential, Decoded)>,
    links: HashMap<HostName, Link>,
}

#[derive(Default)]
struct Link {
    session: Mutex<Option<Session>>,
    /// The connection that hosts behind this one share, and when it was made or failed.
    as_jump: Mutex<Option<(Result<Connection, Failure>, Instant)>>,
}

impl Fleet {
    pub fn new(inventory: Arc<Inventory>, credentials: BTreeMap<String, Credential>) -> Self {
        let links = inventory.hosts.keys().map(|name| (name.clone(), Link::default())).collect();
        let credentials =
            credentials.into_iter().map(|(name, credential)| (name, (credential, OnceCell::new()))).collect();
        Self { inventory, credentials, links }
    }

    /// The host's session, for one caller at a time.
    pub async fn session(&self, host: &HostName) -> Result<MappedMutexGuard<'_, Session>, Fault> {
        self.open(host).await.map_err(|failure| Fault::Unreachable(failure.message))
    }

    /// Connects, signs in and becomes root if the host says so.
    pub async fn test(&self, host: &HostName) -> Contact {
        match self.open(host).await {
            Ok(_) => Contact::default(),
            Err(Failure { message, offered }) => Contact { offered, failure: Some(message) },
        }
    }

    async fn open(&self, name: &HostName) -> Result<MappedMutexGuard<'_, Session>, Failure> {
        let route = self.inventory.route(name)?;
        let mut slot = self.links[name].session.lock().await;
        if !slot.as_ref().is_some_and(Session::is_usable) {
            let mut jump = None;
            for host in route[1..].iter().rev() {
                let connection = self.jump(host, jump.as_ref()).await;
                jump = Some(
                    connection.map_err(|failure| msg!("ssh-jump-failed", host = host.name).because(failure.message))?,
                );
            }
            let host = route[0];
            let connection = self.connect(host, jump.as_ref()).await?;
            let credential = &self.credentials[&host.credential].0;
            let password = credential.sudo_password.clone().or_else(|| credential.password.clone());
            let reconnections = slot.as_ref().map_or(0, |old| old.reconnections + 1);
            *slot = Some(Session::open(connection, host.sudo.then_some(Sudo { password }), reconnections).await?);
        }
        MutexGuard::try_map(slot, Option::as_mut).map_err(|_| msg!("ssh-link-lost").into())
    }

    async fn jump(&self, host: &Host, through: Option<&Connection>) -> Result<Connection, Failure> {
        let mut slot = self.links[&host.name].as_jump.lock().await;
        match &*slot {
            Some((Ok(connection), _)) if !connection.is_closed() => Ok(connection.clone()),
            // Each of the hosts that waited behind a failed attempt must not make its own.
            Some((Err(failure), at)) if at.elapsed() < Duration::from_secs(1) => Err(failure.clone()),
            _ => slot.insert((self.connect(host, through).await, Instant::now())).0.clone(),
        }
    }

    async fn connect(&self, host: &Host, jump: Option<&Connection>) -> Result<Connection, Failure> {
        let (credential, identity) =
            self.credentials.get(&host.credential).ok_or_else(|| msg!("unknown-credential", name = host.credential))?;
        let identity =
            identity.get_or_init(|| async { tokio::task::block_in_place(|| keys::identity(credential)) }).await;
        connect(host, jump, credential, identity.as_ref().map_err(Message::clone)?.as_ref()).await
    }
}
