//! A plan: the actions of every host, in order.

use super::*;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Default)]
pub struct Plan {
    pub stages: Vec<Pace>,
    /// By stage. Within one, each host's are in its order.
    pub actions: Vec<Action>,
    pub prechecks: Vec<HostCheck>,
    pub goals: Vec<HostCheck>,
    /// Every host that was looked at.
    pub hosts: BTreeSet<HostName>,
    pub unreachable: BTreeMap<HostName, Message>,
    pub problems: Vec<Problem>,
    /// Things to know that stop nothing.
    pub notes: Vec<Message>,
    pub variables: Variables,
    /// Text taken from hidden files, to be masked like a secret.
    pub concealed: Vec<String>,
    pub blobs: Blobs,
}

impl Plan {
    pub fn is_complete(&self) -> bool {
        self.problems.is_empty() && self.unreachable.is_empty()
    }

    pub fn resources(&self) -> BTreeSet<Resource> {
        self.actions.iter().flat_map(Action::resources).collect()
    }
}

/// How a stage moves across its hosts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    pub name: String,
    /// The last size repeats. Empty means every host at once.
    pub batch: Vec<Share>,
    pub confirm: bool,
    pub tolerate: Option<Share>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Share {
    Hosts(usize),
    Percent(usize),
}

impl Share {
    pub fn parse(text: &str) -> Option<Self> {
        match text.trim().strip_suffix('%') {
            Some(percent) => percent.trim().parse().ok().filter(|percent| *percent <= 100).map(Self::Percent),
            None => text.trim().parse().ok().map(Self::Hosts),
        }
    }

    /// Rounded down, so that never more hosts are at stake than was asked.
    pub fn of(self, hosts: usize) -> usize {
        match self {
            Self::Hosts(count) => count,
            Self::Percent(percent) => hosts * percent / 100,
        }
    }
}

impl std::fmt::Display for Share {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Hosts(count) => write!(f, "{count}"),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

impl Pace {
    /// The size of each batch, for a stage with work on this many hosts.
    pub fn batches(&self, hosts: usize) -> Vec<usize> {
        let mut sizes = Vec::new();
        let mut left = hosts;
        while left > 0 {
            let share = self.batch.get(sizes.len()).or(self.batch.last());
            let size = share.map_or(left, |share| share.of(hosts).clamp(1, left));
            sizes.push(size);
            left -= size;
        }
        sizes
    }
}

/// What `read` and `capture` took, by host and name.
pub type Variables = BTreeMap<HostName, BTreeMap<String, Variable>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub value: String,
    pub secret: bool,
}
