//! What a step kind works with while it plans one step on one host.

use super::document::Step;
use super::grammar;
use super::history::same_deed;
use super::planner::{Aim, Planner};
use super::render::Renderer;
use super::world::{Depth, Halt, Located, Viewpoint, World};
use crate::model::*;
use crate::msg;
use serde::{Deserialize, de::DeserializeOwned};
use std::collections::BTreeMap;
use std::sync::atomic::Ordering;

const COMMAND_SECONDS: u64 = 3600;
const CHECK_SECONDS: u64 = 30;

pub struct Context<'c, 'a> {
    pub planner: &'c Planner<'a>,
    pub aim: Aim,
    pub world: &'c mut World<'a>,
    pub renderer: &'c Renderer<'a>,
    pub step: Step<'a>,
    pub from: Viewpoint,
    /// What earlier runs have done once on this host in this stage, and no step has claimed yet.
    pub ran: &'c mut Vec<&'a Op>,
    pub made: Made,
}

/// What planning a step gave.
#[derive(Default)]
pub struct Made {
    /// Names the action when the author did not.
    pub subject: String,
    /// High risk, unless the author says otherwise.
    pub is_risky: bool,
    pub has_run: bool,
    pub ops: Vec<Op>,
    pub learned: BTreeMap<String, Variable>,
    pub concealed: Vec<String>,
}

#[derive(Deserialize, Default)]
pub struct Defaults {
    source: Option<RemotePath>,
    backup: Option<String>,
    timeout: Option<u64>,
}

impl Defaults {
    pub fn of(renderer: &Renderer) -> Result<Self, Halt> {
        renderer.fields(renderer.playbook.section("defaults"), grammar::DEFAULTS)
    }
}

/// Shell as an author writes it, for a check or a command.
#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Script {
    pub run: String,
    pub env: BTreeMap<String, String>,
    pub expect: Expect,
    pub within: u64,
    pub timeout: Option<u64>,
}

impl Script {
    pub fn check(self, defaults: Defaults, user: &Option<String>) -> Check {
        let timeout_seconds = self.timeout.unwrap_or(CHECK_SECONDS);
        let shell =
            Shell { text: self.run, env: self.env, user: user.clone(), source: defaults.source, timeout_seconds };
        Check { shell, expect: self.expect, within_seconds: self.within }
    }
}

/// The keys that say how a file or directory is owned and written.
#[derive(Deserialize, Default)]
pub struct Writing {
    pub mode: Option<Mode>,
    pub owner: Option<String>,
    pub group: Option<String>,
    pub backup: Option<String>,
    pub validate: Option<Script>,
}

#[derive(Deserialize, Default, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Presence {
    #[default]
    Present,
    Absent,
}

impl Context<'_, '_> {
    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T, Halt> {
        self.renderer.typed(self.step.body, self.step.kind.shape)
    }

    pub fn locate(&mut self, path: &RemotePath, depth: Depth) -> Result<Located, Halt> {
        if self.made.subject.is_empty() {
            self.made.subject = path.to_string();
        }
        self.world.locate(&self.from, path, depth)
    }

    pub fn missing(&self, what: Message) -> Halt {
        self.world.missing(&self.from.host, what)
    }

    /// The bytes of a file that must be there.
    pub fn content(&self, host: &HostName, located: &Located) -> Result<std::sync::Arc<[u8]>, Halt> {
        match located.node {
            Node::File(..) => Ok(self.world.blobs.of(&located.node)),
            Node::Absent => Err(self.world.missing(host, msg!("file-missing", path = located.path))),
            _ => Err(msg!("path-not-a-file", path = located.path).into()),
        }
    }

    pub fn check(&self, script: Script) -> Result<Check, Halt> {
        Ok(script.check(Defaults::of(self.renderer)?, &self.from.user))
    }

    /// Shell that may change the host, and so is given more time than a check.
    pub fn shell(&self, text: String, env: BTreeMap<String, String>, timeout: Option<u64>) -> Result<Shell, Halt> {
        let Defaults { source, timeout: default, .. } = Defaults::of(self.renderer)?;
        let timeout_seconds = timeout.or(default).unwrap_or(COMMAND_SECONDS);
        Ok(Shell { text, env, user: self.from.user.clone(), source, timeout_seconds })
    }

    /// What was asked for, then what the path has now, then what a new one would get.
    pub fn attributes(&mut self, located: &Located, writing: &Writing, mode: Mode) -> Result<Attributes, Halt> {
        // All are asked before any is needed, so that they share a round trip.
        let owner = writing.owner.clone().map(|name| self.account(Query::User(name.clone()), name));
        let group = writing.group.clone().map(|name| self.account(Query::Group(name.clone()), name));
        let current = match located.node.attributes() {
            Some(attributes) => attributes.clone(),
            None => self.fresh_attributes(located, mode)?,
        };
        Ok(Attributes {
            mode: writing.mode.unwrap_or(current.mode),
            owner: owner.transpose()?.unwrap_or(current.owner),
            group: group.transpose()?.unwrap_or(current.group),
        })
    }

    fn fresh_attributes(&mut self, located: &Located, mode: Mode) -> Result<Attributes, Halt> {
        let system = self.world.system(&self.from.host)?;
        let (owner, group) = match &self.from.user {
            None => (&system.user, &system.group),
            Some(user) => match self.world.ask(&self.from.host, Query::User(user.clone()))? {
                Fact::Account { name, group } => (name, group),
                _ => return Err(self.missing(msg!("account-missing", name = user))),
            },
        };
        let inherited = located.parent.as_ref().filter(|parent| parent.mode.has(0o2000)).map(|parent| &parent.group);
        Ok(Attributes { mode, owner: owner.clone(), group: inherited.unwrap_or(group).clone() })
    }

    /// The host's own name for a user or group, so that `0` and `root` compare equal.
    pub fn account(&mut self, query: Query, typed: String) -> Result<String, Halt> {
        let thing = format!("{} {typed}", if matches!(query, Query::User(_)) { "user" } else { "group" });
        match self.world.ask(&self.from.host, query)? {
            Fact::Account { name, .. } => Ok(name.clone()),
            _ if typed.parse::<u32>().is_ok() || self.world.set.contains(&(self.from.host.clone(), thing)) => Ok(typed),
            _ => Err(self.missing(msg!("account-missing", name = typed))),
        }
    }

    /// The step's content comes from somewhere that its author may not read.
    pub fn make_private(&self) {
        self.renderer.scope.shared.printed_private.store(true, Ordering::Relaxed);
    }

    fn is_private(&self) -> bool {
        self.renderer.scope.shared.printed_private.load(Ordering::Relaxed)
    }

    /// Plans a file to hold `bytes`. `mode` is for a file that is new and was given none.
    pub fn write_file(&mut self, located: &Located, bytes: Vec<u8>, writing: Writing, mode: Mode) -> Result<(), Halt> {
        if matches!(located.node, Node::Directory(_)) {
            return Err(msg!("path-not-a-file", path = located.path).into());
        }
        if bytes.len() > limits::FILE_BYTES {
            return Err(msg!("file-too-large", path = located.path, limit = limits::FILE_BYTES >> 20).into());
        }
        let mode = if self.is_private() || self.planner.masker.finds(&bytes) { Mode(mode.0 & 0o700) } else { mode };
        let attributes = self.attributes(located, &writing, mode)?;
        let after = Node::File(self.world.blobs.add(bytes), attributes);
        self.put(located, after, writing)
    }

    pub fn put(&mut self, located: &Located, after: Node, writing: Writing) -> Result<(), Halt> {
        if located.node == after {
            return Ok(());
        }
        if located.parent.is_none() {
            return Err(self.missing(msg!("directory-missing", path = located.path.parent())));
        }
        let validate =
            writing.validate.filter(|_| after.blob().is_some()).map(|script| self.check(script)).transpose()?;
        let backup = writing.backup.or(Defaults::of(self.renderer)?.backup);
        let mut put = Put {
            authored: !self.is_private(),
            backup_beside: backup.as_deref() == Some("beside"),
            validate,
            ..located.put(&self.from.user, after)
        };
        put.hidden |= !put.authored;
        self.world.write(&self.from.host, &put);
        self.made.ops.push(Op::Put(put.into()));
        Ok(())
    }

    /// Plans an operation that is no write. Says whether it is in the plan.
    pub fn perform(&mut self, op: Op) -> bool {
        let leaves_no_trace = op.is_one_shot() || matches!(op, Op::Check(_));
        let earlier =
            self.ran.iter().position(|past| same_deed(past, &op, self.planner.masker)).filter(|_| op.is_one_shot());
        self.made.has_run |= earlier.map(|index| self.ran.swap_remove(index)).is_some();
        let planned = earlier.is_none() && !(leaves_no_trace && self.aim == Aim::Converge);
        if planned {
            self.made.ops.push(op);
        }
        planned
    }
}
