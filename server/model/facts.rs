//! What the planner asks hosts, and what they answer.

use super::*;
use std::collections::{BTreeMap, HashMap};

/// A question that changes nothing. `user` is who looks, where that is not the host's login.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Query {
    System,
    /// Does not follow a link at the path itself.
    Stat {
        user: Option<String>,
        path: RemotePath,
    },
    Content {
        user: Option<String>,
        path: RemotePath,
    },
    Children {
        user: Option<String>,
        path: RemotePath,
    },
    User(String),
    Group(String),
    Shell(Shell),
}

#[derive(Clone, Debug)]
pub enum Fact {
    System(Box<System>),
    Stat(Stat),
    Content(BlobId),
    Children(Vec<String>),
    /// A user's name and primary group, or a group's name twice.
    Account {
        name: String,
        group: String,
    },
    Output(Output),
    /// The path, user or group does not exist.
    Missing,
    /// The host could not tell, and why.
    Refused(Message),
}

#[derive(Clone, Debug)]
pub enum Stat {
    File {
        attributes: Attributes,
        size: u64,
    },
    Directory(Attributes),
    Link(String),
    /// A device, socket or pipe.
    Special,
}

#[derive(Clone, Debug, Default)]
pub struct System {
    /// Who the portal acts as, after sudo.
    pub user: String,
    pub group: String,
    /// `id`, `family`, `version`, `name`, `arch`, `kernel` and `hostname`.
    pub os: BTreeMap<String, String>,
    pub mounts: Vec<Mount>,
}

#[derive(Clone, Debug)]
pub struct Mount {
    pub point: String,
    /// What is mounted, named so that every host that mounts it gives the same name.
    /// Absent for a file system that is the host's own.
    pub export: Option<String>,
}

impl System {
    /// The name that every host has for a path on shared storage.
    pub fn shared_name(&self, path: &RemotePath) -> Option<String> {
        // Of two mounts on one point the later hides the earlier, and `max_by_key` takes the last.
        let covering = self.mounts.iter().filter_map(|mount| Some((mount, path.below(&mount.point)?)));
        let (mount, rest) = covering.max_by_key(|(mount, _)| mount.point.len())?;
        Some(format!("{}{rest}", mount.export.as_ref()?.trim_end_matches('/')))
    }

    pub fn is_mount_point(&self, path: &RemotePath) -> bool {
        self.mounts.iter().any(|mount| mount.point == **path)
    }
}

#[derive(Clone, Default)]
pub struct Facts {
    pub hosts: HashMap<HostName, HashMap<Query, Fact>>,
    pub unreachable: BTreeMap<HostName, Message>,
    pub blobs: Blobs,
}

impl Facts {
    pub fn get(&self, host: &HostName, query: &Query) -> Option<&Fact> {
        self.hosts.get(host)?.get(query)
    }
}

/// The planner's answer: more questions, a host's worth at a time, or the result.
pub enum Planning<T> {
    Need(BTreeMap<HostName, Vec<Query>>),
    Ready(T),
}
