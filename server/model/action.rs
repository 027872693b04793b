//! What one step does on one host. Every step kind compiles to these few operations.

use super::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Action {
    pub id: ActionId,
    /// Where it runs: the id's host, unless the step has `run_on`.
    pub target: HostName,
    pub name: String,
    pub risk: Risk,
    pub notify: Vec<String>,
    /// A trigger that waits for every host of its stage, and runs on one.
    pub after_all: bool,
    pub ops: Vec<Op>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ActionId {
    pub stage: String,
    /// The host of the stage in whose sequence it runs.
    pub host: HostName,
    pub origin: Origin,
    /// Which item of `for_each`.
    pub item: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Step(usize),
    Trigger(String),
    /// The undo of a ledger entry.
    Entry(EntryId),
}

words! {
    #[derive(Default)]
    pub enum Risk { Low, #[default] Normal, High }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    Put(Box<Put>),
    Run(Box<Command>),
    Check(Box<Check>),
    /// Something for a person to do and sign off.
    Manual {
        text: String,
        undo: Undo,
    },
    /// Known at run time. The reviewer approves the step as it is written.
    Deferred {
        written: String,
        why: Message,
        irreversible: bool,
    },
}

/// Makes a path hold `after`, provided that it still holds `before`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Put {
    /// With every symbolic link resolved.
    pub path: RemotePath,
    /// The path as the author wrote it, when a link led elsewhere.
    pub via: Option<RemotePath>,
    pub before: Node,
    pub after: Node,
    pub user: Option<String>,
    /// Not for every reader's eyes, before or after.
    pub hidden: bool,
    /// The added lines are the author's own, so they may be shown.
    pub authored: bool,
    /// Its export and path, if other hosts can see the same file.
    pub shared: Option<String>,
    /// The file cannot be replaced by a rename.
    pub in_place: bool,
    pub backup_beside: bool,
    /// A backup whose ACLs and labels a recreated file takes.
    pub like: Option<String>,
    pub validate: Option<Check>,
    /// What lint finds in the file as the plan leaves it.
    pub findings: Vec<Message>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub shell: Shell,
    pub guard: Option<Guard>,
    pub validate: Option<Check>,
    pub answers: Vec<Answer>,
    pub expect: Expect,
    /// Files to back up first and enter in the ledger.
    pub touches: Vec<RemotePath>,
    /// Variable names, each with the pattern that takes it from the output.
    pub capture: BTreeMap<String, String>,
    pub undo: Undo,
    /// What it sets, such as `package vim`, where a step kind knows that.
    pub sets: Vec<String>,
    /// Shell to run instead when a rollback fires it again as a trigger.
    pub on_rollback: Option<String>,
    /// It has succeeded when the host is back with a new boot id.
    pub reboots: bool,
}

impl Command {
    pub fn plain(shell: Shell, undo: Undo) -> Self {
        let (answers, touches, capture, sets, on_rollback, reboots) = Default::default();
        Self {
            shell,
            guard: None,
            validate: None,
            answers,
            expect: Expect::default(),
            touches,
            capture,
            undo,
            sets,
            on_rollback,
            reboots,
        }
    }
}

/// Says that a command has nothing to do. It is asked again just before the command would run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guard {
    pub creates: Option<RemotePath>,
    pub unless: Option<Shell>,
    pub found: Finding,
}

words! {
    /// What a guard said while planning.
    pub enum Finding { Needed, NotChecked, PassesNow }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub prompt: String,
    pub send: String,
    #[serde(default)]
    pub required: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Undo {
    /// There is nothing to undo.
    Nothing,
    Irreversible,
    /// Shell for a command; instructions for a manual step.
    By(String),
}

impl Action {
    pub fn trigger(&self) -> Option<&str> {
        match &self.id.origin {
            Origin::Trigger(name) => Some(name),
            _ => None,
        }
    }

    /// Whether this action makes `trigger` due when it changes something.
    pub fn notifies(&self, trigger: &Action) -> bool {
        let same_sequence = self.id.stage == trigger.id.stage && (trigger.after_all || self.id.host == trigger.id.host);
        same_sequence && trigger.trigger().is_some_and(|name| self.notify.iter().any(|notified| notified == name))
    }

    pub fn is_deferred(&self) -> bool {
        self.ops.iter().any(|op| matches!(op, Op::Deferred { .. }))
    }

    pub fn puts(&self) -> impl Iterator<Item = &Put> {
        self.ops.iter().filter_map(Op::put)
    }

    /// The locks that it needs.
    pub fn resources(&self) -> impl Iterator<Item = Resource> {
        let files = self.puts().filter_map(|put| put.shared.clone()).map(Resource::File);
        files.chain([Resource::Host(self.target.clone())])
    }
}

impl Op {
    pub fn put(&self) -> Option<&Put> {
        match self {
            Self::Put(put) => Some(put),
            _ => None,
        }
    }

    /// The names under which the ledger keeps the history of what it changes.
    pub fn subjects(&self, host: &HostName) -> Vec<String> {
        match self {
            Self::Put(put) => vec![put.shared.clone().unwrap_or_else(|| format!("{host}:{}", put.path))],
            Self::Run(command) => command.sets.iter().map(|thing| format!("{host}:{thing}")).collect(),
            _ => Vec::new(),
        }
    }

    pub fn is_irreversible(&self) -> bool {
        match self {
            Self::Run(command) => command.undo == Undo::Irreversible,
            Self::Manual { undo, .. } => *undo == Undo::Irreversible,
            Self::Deferred { irreversible, .. } => *irreversible,
            Self::Put(_) | Self::Check(_) => false,
        }
    }

    /// Whether nothing on the host can tell that it has been done.
    pub fn is_one_shot(&self) -> bool {
        match self {
            Self::Run(command) => command.guard.is_none(),
            Self::Manual { .. } => true,
            Self::Put(_) | Self::Check(_) | Self::Deferred { .. } => false,
        }
    }
}

impl Put {
    pub fn blobs(&self) -> impl Iterator<Item = BlobId> + use<> {
        [self.before.blob(), self.after.blob()].into_iter().flatten()
    }
}
