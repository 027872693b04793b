//! Hosts, and how they are reached.

use super::{HostName, Message, Problem, name, suggest};
use crate::msg;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The environment of a new host.
pub const PRODUCTION: &str = "production";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Host {
    pub name: HostName,
    pub address: String,
    pub port: u16,
    pub user: String,
    pub credential: String,
    /// Become root with sudo after signing in.
    pub sudo: bool,
    pub jump: Option<HostName>,
    /// Confirmed public keys, in OpenSSH's form.
    pub keys: Vec<String>,
    pub environment: String,
    pub groups: BTreeSet<String>,
    pub variables: BTreeMap<String, String>,
}

impl Host {
    pub fn checked(self) -> Result<Self, Problem> {
        let is_address =
            !self.address.is_empty() && self.address.chars().all(|c| c.is_ascii_alphanumeric() || ".-_:%".contains(c));
        // A colon belongs to an IPv6 address; the port has a field of its own.
        if !is_address || self.address.matches(':').count() == 1 {
            return Err(Problem::in_field("address", msg!("bad-address", text = self.address)));
        }
        if self.user.is_empty() || self.user.contains(char::is_whitespace) {
            return Err(Problem::in_field("user", msg!("bad-account", name = self.user)));
        }
        let names = [("name", &*self.name), ("environment", &self.environment)]
            .into_iter()
            .chain(self.groups.iter().map(|group| ("groups", group.as_str())));
        for (field, text) in names {
            name(text).map_err(|message| Problem::in_field(field, message))?;
        }
        // A host typed as "Production" must not slip out of production.
        Ok(Self { environment: self.environment.to_lowercase(), ..self })
    }

    pub fn is_production(&self) -> bool {
        self.environment == PRODUCTION
    }
}

/// What the last test of a host's connection found.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Contact {
    /// A key that the host showed and nobody has confirmed.
    pub offered: Option<String>,
    pub failure: Option<Message>,
}

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    pub hosts: BTreeMap<HostName, Host>,
    pub groups: BTreeMap<String, Vec<HostName>>,
}

impl Inventory {
    pub fn new(hosts: impl IntoIterator<Item = Host>) -> Self {
        let hosts: BTreeMap<_, _> = hosts.into_iter().map(|host| (host.name.clone(), host)).collect();
        let mut groups = BTreeMap::from([("all".to_string(), hosts.keys().cloned().collect::<Vec<_>>())]);
        for host in hosts.values() {
            for group in host.groups.iter().filter(|group| *group != "all") {
                groups.entry(group.clone()).or_default().push(host.name.clone());
            }
        }
        Self { hosts, groups }
    }

    /// The hosts that names of hosts and groups select, in order of name. `!name` excludes.
    pub fn select(&self, names: &[String]) -> Result<Vec<HostName>, Message> {
        let (mut chosen, mut excluded) = (BTreeSet::new(), BTreeSet::new());
        for name in names {
            let (name, into) = match name.strip_prefix('!') {
                Some(name) => (name, &mut excluded),
                None => (name.as_str(), &mut chosen),
            };
            match (self.hosts.get(name), self.groups.get(name)) {
                (Some(host), Some(group)) if *group != [host.name.clone()] => {
                    return Err(msg!("host-and-group", name = name));
                }
                (Some(host), _) => into.extend([&host.name]),
                (None, Some(group)) => into.extend(group),
                (None, None) => {
                    let known = self.groups.keys().map(String::as_str).chain(self.hosts.keys().map(|name| &**name));
                    return Err(msg!("unknown-host-or-group", name = name).because(suggest(name, known)));
                }
            }
        }
        Ok(chosen.difference(&excluded).map(|name| (*name).clone()).collect())
    }

    /// The host, then each jump host on the way back to the portal.
    pub fn route(&self, name: &HostName) -> Result<Vec<&Host>, Message> {
        let mut route: Vec<&Host> = Vec::new();
        let mut next = Some(name);
        while let Some(name) = next {
            if route.iter().any(|host| host.name == *name) {
                return Err(msg!("jump-loop", host = name));
            }
            let host = self.hosts.get(name).ok_or_else(|| msg!("unknown-host", name = name))?;
            next = host.jump.as_ref();
            route.push(host);
        }
        Ok(route)
    }
}

/// What signs in to a host. It has no `Debug`, so it cannot reach a log.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Credential {
    pub private_key: Option<String>,
    pub passphrase: Option<String>,
    pub certificate: Option<String>,
    /// Use the agent of the worker's process.
    pub agent: bool,
    pub password: Option<String>,
    /// Defaults to `password`.
    pub sudo_password: Option<String>,
}

impl Credential {
    pub fn secrets(&self) -> impl Iterator<Item = &String> {
        [&self.private_key, &self.passphrase, &self.password, &self.sudo_password].into_iter().flatten()
    }
}

/// The newest version of a stored secret.
#[derive(Clone)]
pub struct Secret {
    pub version: i32,
    pub value: String,
}
