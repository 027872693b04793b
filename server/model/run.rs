//! Runs, and the progress of each action in one.

use super::*;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

words! {
    pub enum RunKind { Plan, Apply, RollbackPlan, Rollback, Drift }
}

impl RunKind {
    pub fn changes_hosts(self) -> bool {
        matches!(self, Self::Apply | Self::Rollback)
    }
}

words! {
    pub enum RunState {
        Queued,
        Running,
        Paused,
        Failed,
        /// Stopped by a gate before anything was touched.
        Refused,
        Drifted,
        Done,
    }
}

impl RunState {
    pub fn is_active(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }
}

words! {
    pub enum Stop {
        /// Start nothing more.
        AfterStep,
        /// Also end the commands that are running.
        Now,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub id: RunId,
    pub change: ChangeId,
    pub kind: RunKind,
    pub state: RunState,
    pub revision: i32,
    /// The plan that it may not exceed.
    pub basis: Option<RunId>,
    pub requested_by: Option<String>,
    pub options: RunOptions,
    pub stop: Option<Stop>,
    /// Whether its actions have been stored, after which it can be resumed.
    pub begun: bool,
    /// Why it ended as it did.
    pub outcome: Vec<Message>,
    pub digest: Option<String>,
    pub created_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RunOptions {
    /// Paths and host names that a rollback leaves as they are.
    pub keep: Vec<String>,
    /// The number of the last batch that a person let start.
    pub confirmed: usize,
    /// The number of the batch that waits for a person.
    pub awaiting: Option<usize>,
    /// Record the decisions and start nothing.
    pub hold: bool,
    /// The state that the change was in when the run was asked for.
    pub asked_in: Option<State>,
}

words! {
    pub enum Status {
        Pending,
        /// The intent is committed, and the host may or may not have acted.
        Started,
        /// A manual step that waits for its sign-off.
        Waiting,
        Done,
        /// There was nothing to do.
        Unneeded,
        /// A person chose to go on without it.
        Skipped,
        /// Written, then put back because a trigger's validation failed.
        Restored,
        Failed,
        Unknown,
    }
}

impl Status {
    pub fn is_settled(self) -> bool {
        matches!(self, Self::Done | Self::Unneeded | Self::Skipped | Self::Restored)
    }
}

words! {
    /// What a person says about an action that is stuck.
    pub enum Decision { Retry, Skip, MarkDone }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decided {
    pub decision: Decision,
    /// Who decided, and why.
    pub note: Message,
}

/// An action of a run, with everything that a worker needs to carry on from another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Progress {
    pub position: i32,
    pub action: Action,
    /// What was approved for it, which a later look at the host may not exceed.
    pub approved: Signed,
    pub status: Status,
    pub attempt: u32,
    /// How many of its operations are behind it.
    pub ops_done: usize,
    /// Whether it has changed anything, which makes its triggers due.
    pub changed: bool,
    /// A person skipped it or marked it done, so the last plan does not ask for it.
    pub waived: bool,
    /// A trigger that is due whatever this run changes.
    pub due: bool,
    /// The position and attempt of the action whose files this one puts back after a failed validation.
    pub restores: Option<(i32, u32)>,
    /// The files that its command `touches`, as they were before it.
    pub touched: Vec<Put>,
    pub learned: BTreeMap<String, Variable>,
    pub reason: Option<Message>,
    #[serde(skip)]
    pub decision: Option<Decided>,
}

impl Progress {
    pub fn new(position: i32, action: Action, approved: Signed) -> Self {
        Self {
            position,
            action,
            approved,
            status: Status::Pending,
            attempt: 1,
            ops_done: 0,
            changed: false,
            waived: false,
            due: false,
            restores: None,
            touched: Vec::new(),
            learned: BTreeMap::new(),
            reason: None,
            decision: None,
        }
    }

    /// The store fills in the times.
    pub fn row(&self, masker: &Masker) -> ActionRow {
        let Action { id, target, name, notify, after_all, .. } = &self.action;
        ActionRow {
            position: self.position,
            stage: id.stage.clone(),
            host: id.host.clone(),
            target: target.clone(),
            name: masker.text(name.as_bytes()),
            trigger: self.action.trigger().map(String::from),
            after_all: *after_all,
            notify: notify.clone(),
            is_undo: matches!(id.origin, Origin::Entry(_)),
            is_empty: self.action.ops.is_empty() && self.approved.fingerprints.is_empty(),
            status: self.status,
            changed: self.changed,
            reason: self.reason.clone().map(|reason| masker.message(reason)),
            started_at: None,
            finished_at: None,
        }
    }

    pub fn blobs(&self) -> impl Iterator<Item = BlobId> {
        self.action.puts().chain(&self.touched).flat_map(Put::blobs)
    }
}

/// The part of [`Progress`] that anyone may see.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ActionRow {
    pub position: i32,
    pub stage: String,
    pub host: HostName,
    pub target: HostName,
    pub name: String,
    pub trigger: Option<String>,
    pub is_undo: bool,
    /// It stands for a ledger entry with nothing to undo.
    pub is_empty: bool,
    pub after_all: bool,
    pub notify: Vec<String>,
    pub status: Status,
    pub changed: bool,
    pub reason: Option<Message>,
    pub started_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
}

/// A numbered piece of a run's log: masked output, or a sentence of the worker's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LogChunk {
    pub number: i64,
    pub host: Option<HostName>,
    pub position: Option<i32>,
    pub text: String,
    pub note: Option<Message>,
}

impl LogChunk {
    /// Small enough to index and to send at once.
    pub const BYTES: usize = 32 << 10;

    /// The store gives it its number.
    pub fn of(action: Option<&Progress>, text: impl Into<String>) -> Self {
        let (host, position) = action.map(|progress| (progress.action.id.host.clone(), progress.position)).unzip();
        Self { number: 0, host, position, text: text.into(), note: None }
    }

    /// Text in pieces of at most that size, cut between lines or words where it can be.
    pub fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
        std::iter::from_fn(move || {
            let head = &text[..text.floor_char_boundary(Self::BYTES)];
            let gap = head.rfind('\n').or_else(|| head.rfind(' ')).filter(|_| head.len() < text.len());
            let piece;
            (piece, text) = text.split_at(gap.map_or(head.len(), |gap| gap + 1));
            Some(piece).filter(|piece| !piece.is_empty())
        })
    }
}
