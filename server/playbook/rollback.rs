//! A rollback: an ordinary plan, built from the ledger.

use super::document::stage_name;
use super::planner::{Aim, Pass, Planner};
use super::world::{Depth, Halt, Viewpoint, World};
use crate::model::*;
use crate::msg;
use std::collections::{BTreeSet, HashSet};

pub struct Rollback<'a> {
    /// For the revision that was applied last.
    pub planner: &'a Planner<'a>,
    /// What has not been undone yet, oldest first.
    pub entries: &'a [(EntryId, Entry)],
    pub blobs: &'a Blobs,
    /// Paths and hosts that a person chose to leave as they are.
    pub keep: &'a [String],
}

impl<'a> Rollback<'a> {
    pub fn plan(&self, facts: &'a Facts) -> Planning<Plan> {
        let playbook = self.planner.playbook;
        let mut pass =
            Pass::new(self.planner, facts, Aim::Converge, self.planner.history.variables.clone(), HashSet::new());
        pass.world.blobs.extend(self.blobs);
        for (index, name) in self.stage_order().into_iter().enumerate() {
            if playbook.rollback().texts_of("keep").any(|kept| kept == name) {
                pass.plan.notes.push(msg!("rollback-stage-kept", name = name));
                continue;
            }
            // A rolling change is rolled back as gently, but waits for nobody and leaves no host behind.
            let pace = playbook
                .stages()
                .iter()
                .find(|stage| stage_name(stage) == name)
                .and_then(|stage| pass.pace(stage).ok());
            pass.plan.stages.push(Pace {
                name: name.into(),
                confirm: false,
                tolerate: None,
                ..pace.unwrap_or_default()
            });
            pass.world.stage = index;
            self.stage(&mut pass, name);
        }
        pass.plan.goals = pass.host_checks(playbook.rollback().items_of("goals"), true);
        pass.plan.goals.retain(|goal| !self.keeps(&goal.host));
        pass.world.hosts.retain(|host| !self.keeps(host));
        pass.plan.notes.extend(self.keep.iter().map(|kept| msg!("rollback-kept", name = kept)));
        pass.finish()
    }

    fn keeps(&self, name: &str) -> bool {
        self.keep.iter().any(|kept| kept == name)
    }

    /// The playbook's order first, then the rest from last to first.
    fn stage_order(&self) -> Vec<&'a str> {
        let fired = self.planner.history.triggers.iter().rev().filter(|past| past.fired).map(|past| &past.action);
        let actions = self.entries.iter().rev().map(|(_, entry)| &entry.action).chain(fired);
        let touched = || actions.clone().map(|action| action.id.stage.as_str());
        let ordered =
            self.planner.playbook.rollback().texts_of("order").filter(|name| touched().any(|stage| stage == *name));
        let mut seen = HashSet::new();
        ordered.chain(touched()).filter(|name| seen.insert(*name)).collect()
    }

    fn stage(&self, pass: &mut Pass<'_, 'a>, name: &str) {
        let mut entries: Vec<_> =
            self.entries.iter().rev().filter(|(_, entry)| entry.action.id.stage == name).collect();
        entries.retain(|(_, entry)| {
            !self.keeps(&entry.action.target) && !entry.put().is_some_and(|put| self.keeps(&put.path))
        });
        let mut actions = Vec::new();
        for (id, entry) in entries {
            let Action { target, name, ops, .. } = &entry.action;
            if entry.failed || ops.iter().any(Op::is_irreversible) {
                let key = if entry.failed { "rollback-failed-command" } else { "rollback-irreversible" };
                pass.plan.notes.push(msg!(key, host = target, step = name));
                continue;
            }
            let _ = pass.world.system(target);
            match undo(&mut pass.world, entry, &mut pass.plan.notes) {
                Ok(ops) => actions.push(Action {
                    id: ActionId { origin: Origin::Entry(*id), item: None, ..entry.action.id.clone() },
                    ops,
                    after_all: false,
                    ..entry.action.clone()
                }),
                Err(halt) => pass.halted(halt, None, Some(&entry.action.target)),
            }
        }
        for past in self
            .planner
            .history
            .triggers
            .iter()
            .filter(|past| past.action.id.stage == name && !self.keeps(&past.action.target))
        {
            let notified = actions.iter().any(|action| !action.ops.is_empty() && action.notifies(&past.action));
            if notified || past.fired {
                let _ = pass.world.system(&past.action.target);
                // Its own writes were undone above, and must not be made again.
                let ops = past.action.ops.iter().filter(|op| op.put().is_none()).map(fired_again).collect();
                actions.push(Action { ops, ..past.action.clone() });
            }
        }
        actions.sort_by_key(|action| action.after_all);
        pass.plan.actions.extend(actions);
    }
}

fn fired_again(op: &Op) -> Op {
    let mut op = op.clone();
    if let Op::Run(command) = &mut op
        && let Some(text) = command.on_rollback.take()
    {
        command.shell.text = text;
    }
    op
}

/// Plans one entry's undo on what its host holds now.
pub fn undo_entry(facts: &Facts, entry: &Entry, blobs: &Blobs) -> Planning<Result<(Vec<Op>, Blobs), Message>> {
    let mut world = World::new(facts, None);
    world.blobs.extend(blobs);
    let ops = undo(&mut world, entry, &mut Vec::new());
    world.conclude_one(ops)
}

fn undo(world: &mut World, entry: &Entry, notes: &mut Vec<Message>) -> Result<Vec<Op>, Halt> {
    let Action { target: host, ops, .. } = &entry.action;
    let op = match ops.first() {
        Some(Op::Put(put)) => return undo_put(world, entry, put, notes),
        Some(Op::Run(command)) if let Undo::By(text) = &command.undo => {
            Op::Run(Command::plain(Shell { text: text.clone(), ..command.shell.clone() }, Undo::Irreversible).into())
        }
        Some(Op::Manual { undo: Undo::By(text), .. }) => Op::Manual { text: text.clone(), undo: Undo::Irreversible },
        _ => return Ok(Vec::new()),
    };
    world.commanded.insert(host.clone());
    Ok(vec![op])
}

fn undo_put(world: &mut World, entry: &Entry, done: &Put, notes: &mut Vec<Message>) -> Result<Vec<Op>, Halt> {
    let from = Viewpoint { host: entry.action.target.clone(), user: done.user.clone() };
    let located = world.locate(&from, &done.path, Depth::Itself)?;
    let conflict = || Halt::from(msg!("rollback-replaced", path = done.path));
    let wanted = match (&done.before, &done.after, &located.node) {
        (before, _, now) if now == before => return Ok(Vec::new()),
        (Node::Absent, Node::Directory(_), Node::Directory(_)) => {
            let children: BTreeSet<_> = world.children(&from, &located.path)?.into_iter().collect();
            if !children.is_empty() && !world.commanded.contains(&from.host) {
                notes.push(msg!(
                    "rollback-directory-kept",
                    host = from.host,
                    path = done.path,
                    names = listed(children)
                ));
                return Ok(Vec::new());
            }
            Node::Absent
        }
        (before, after, now) if now == after => before.clone(),
        (Node::Directory(old), Node::Directory(new), Node::Directory(now)) => {
            Node::Directory(revert_attributes(old, new, now))
        }
        (before @ (Node::Absent | Node::File(..)), after @ Node::File(_, new), current @ Node::File(_, now)) => {
            let [old_bytes, new_bytes, bytes] = [before, after, current].map(|node| world.blobs.of(node));
            // Lines mean nothing in a binary that was replaced, so it cannot be merged.
            if bytes != new_bytes && lines::is_binary_edit(&old_bytes, &new_bytes) {
                return Err(conflict());
            }
            let merged = lines::revert(&old_bytes, &new_bytes, &bytes);
            let merged =
                merged.map_err(|conflict| msg!("rollback-conflict", path = done.path, line = conflict.line))?;
            match before.attributes() {
                None if merged.is_empty() => Node::Absent,
                old => Node::File(world.blobs.add(merged), revert_attributes(old.unwrap_or(new), new, now)),
            }
        }
        _ => return Err(conflict()),
    };
    if wanted == located.node {
        return Ok(Vec::new());
    }
    if located.parent.is_none() {
        return Err(msg!("directory-missing", path = located.path.parent()).into());
    }
    let mut put = located.put(&done.user, wanted);
    put.hidden |= done.hidden;
    put.like = entry.backup.clone().filter(|_| located.node == Node::Absent && done.user.is_none());
    world.write(&from.host, &put);
    Ok(vec![Op::Put(put.into())])
}

/// Each attribute goes back, unless someone has set it again since.
fn revert_attributes(old: &Attributes, new: &Attributes, now: &Attributes) -> Attributes {
    fn pick<T: PartialEq + Clone>(old: &T, new: &T, now: &T) -> T {
        if now == new { old.clone() } else { now.clone() }
    }
    Attributes {
        mode: pick(&old.mode, &new.mode, &now.mode),
        owner: pick(&old.owner, &new.owner, &now.owner),
        group: pick(&old.group, &new.group, &now.group),
    }
}
