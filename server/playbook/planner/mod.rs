//! The planner. It is called again with more facts until it has no question left.

mod lint;
mod pass;

use super::document::{Playbook, Step, stage_name};
use super::history::History;
use super::params::Bound;
use super::world::{FileKey, Halt};
use crate::model::*;
use crate::msg;
pub(super) use pass::Pass;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

pub struct Planner<'a> {
    pub playbook: &'a Playbook,
    pub draft: &'a Draft,
    pub bound: &'a Bound,
    pub inventory: &'a Arc<Inventory>,
    pub masker: &'a Masker,
    pub history: &'a History,
    pub trust: Trust,
    /// After approval, the only hosts that may be asked anything.
    pub approved_hosts: Option<&'a BTreeSet<HostName>>,
}

/// Where the author's shell may run while planning.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    Nowhere,
    OutsideProduction,
    Everywhere,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    /// Everything that a run would do.
    Apply,
    /// What is left to do. Leaves out what leaves no trace: one-shots, checks and triggers.
    Converge,
    /// One step, in the middle of a run.
    Step,
}

impl Aim {
    pub(super) fn is_shown_before_approval(self) -> bool {
        self == Self::Apply
    }
}

/// One step, planned again on what its host holds now.
#[derive(Default)]
pub struct Replanned {
    pub ops: Vec<Op>,
    pub learned: BTreeMap<String, Variable>,
    pub concealed: Vec<String>,
}

impl<'a> Planner<'a> {
    /// `at_start` says that a run is about to begin, which decides which prechecks block.
    pub fn plan(&self, facts: &'a Facts, aim: Aim, at_start: bool) -> Planning<Plan> {
        let pass = |unchanged| {
            let mut pass = Pass::new(self, facts, aim, self.history.variables.clone(), unchanged);
            pass.stages();
            if aim == Aim::Apply {
                pass.lint();
            }
            pass.checks(at_start);
            pass.finish()
        };
        match pass(HashSet::new()) {
            Planning::Ready(plan) => match unchanged_in_the_end(&plan) {
                unchanged if unchanged.is_empty() => Planning::Ready(plan),
                unchanged => pass(unchanged),
            },
            need => need,
        }
    }

    /// Plans one action's step again. An action that stands for unknown items gets all of them.
    pub fn replan(
        &self,
        facts: &'a Facts,
        action: &Action,
        variables: &Variables,
    ) -> Planning<Result<(Replanned, Blobs), Message>> {
        let mut pass = Pass::new(self, facts, Aim::Step, variables.clone(), HashSet::new());
        let result = match self.step_of(&action.id) {
            Some((stage, step)) => pass.one_step(stage, step, action),
            None => Err(msg!("moved-differs", host = action.target, step = action.name).into()),
        };
        pass.finish_one(result)
    }

    fn step_of(&self, id: &ActionId) -> Option<(&'a super::yaml::Tree, Step<'a>)> {
        let stage = self.playbook.stages().iter().find(|stage| stage_name(stage) == id.stage)?;
        let tree = match &id.origin {
            Origin::Step(index) => stage.items_of("steps").get(*index),
            Origin::Trigger(name) => stage.items_of("triggers").iter().find(|tree| tree.text_of("name") == Some(name)),
            Origin::Entry(_) => None,
        };
        Some((stage, Step::of(tree?)?))
    }

    pub(super) fn trusts(&self, host: &HostName) -> bool {
        match self.trust {
            Trust::Nowhere => false,
            Trust::OutsideProduction => self.inventory.hosts.get(host).is_some_and(|host| !host.is_production()),
            Trust::Everywhere => true,
        }
    }

    /// The hosts that names select, less those that the change leaves out.
    pub(super) fn select(&self, names: &[String]) -> Result<Vec<HostName>, Message> {
        let names: Vec<String> = names.iter().flat_map(|names| split_list(names)).map(String::from).collect();
        let mut hosts = self.inventory.select(&names)?;
        hosts.retain(|host| !self.draft.left_out.contains(host));
        if hosts.len() > limits::HOSTS_PER_CHANGE {
            return Err(msg!("too-many-hosts", limit = limits::HOSTS_PER_CHANGE));
        }
        Ok(hosts)
    }

    /// The one host that stands for a group.
    pub(super) fn first_of(&self, names: &[String]) -> Result<HostName, Halt> {
        let hosts = self.select(names)?;
        let approved = hosts.iter().find(|host| self.approved_hosts.is_some_and(|approved| approved.contains(*host)));
        Ok(approved.or(hosts.first()).ok_or_else(|| msg!("no-host-selected", names = listed(names)))?.clone())
    }
}

/// Files that several steps change and that end as they began, with no command to see them
/// in between: a `file` step and a later `line` step on it, on a second run.
fn unchanged_in_the_end(plan: &Plan) -> HashSet<FileKey> {
    struct Course<'p> {
        first: &'p Node,
        last: &'p Node,
        commands_at_first: usize,
        seen: bool,
    }
    let mut commands = HashMap::<&HostName, usize>::new();
    let mut courses = HashMap::<FileKey, Course>::new();
    for action in plan.actions.iter().filter(|action| action.trigger().is_none()) {
        let commands = commands.entry(&action.target).or_default();
        for op in &action.ops {
            match op {
                Op::Put(put) => {
                    let new =
                        Course { first: &put.before, last: &put.after, commands_at_first: *commands, seen: false };
                    let course = courses.entry(FileKey::of(&action.target, &put.path, &put.shared)).or_insert(new);
                    (course.last, course.seen) = (&put.after, course.commands_at_first != *commands);
                }
                Op::Run(command) if command.guard.as_ref().is_some_and(|guard| guard.found == Finding::PassesNow) => {}
                _ => *commands += 1,
            }
        }
    }
    courses.into_iter().filter(|(_, course)| course.first == course.last && !course.seen).map(|(key, _)| key).collect()
}
