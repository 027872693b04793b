//! Where a later change set the same thing, the later one owns it.

use crate::model::*;
use crate::msg;
use std::collections::{BTreeSet, HashMap, HashSet};

/// Takes out of a drift plan what later changes account for. Their goals for those hosts only warn.
pub fn cede_to_later(plan: &mut Plan, later: &[(ChangeId, Entry)], blobs: &Blobs) {
    let mut by_subject = HashMap::<String, Vec<(ChangeId, &Op)>>::new();
    for (change, Entry { action, .. }) in later.iter().filter(|(_, entry)| !entry.failed) {
        for op in &action.ops {
            op.subjects(&action.target)
                .into_iter()
                .for_each(|subject| by_subject.entry(subject).or_default().push((*change, op)));
        }
    }
    let mut ceded = BTreeSet::new();
    let mut hosts = HashSet::new();
    for action in &mut plan.actions {
        action.ops.retain(|op| {
            let subjects = op.subjects(&action.target);
            let theirs: Vec<_> = subjects.iter().filter_map(|subject| by_subject.get(subject)).collect();
            let explained = |theirs: &&Vec<(ChangeId, &Op)>| {
                let puts: Vec<&Put> = theirs.iter().filter_map(|(_, op)| op.put()).collect();
                op.put().is_none_or(|put| explains(&puts, blobs, put, &plan.blobs))
            };
            let is_theirs = theirs.len() == subjects.len() && theirs.iter().all(explained);
            let Some((owner, _)) = theirs.last().and_then(|theirs| theirs.last()).filter(|_| is_theirs) else {
                return true;
            };
            ceded.insert((op.put().map_or_else(|| action.name.clone(), |put| put.path.to_string()), *owner));
            hosts.insert(action.id.host.clone());
            false
        });
    }
    plan.actions.retain(|action| !action.ops.is_empty());
    plan.notes.extend(ceded.into_iter().map(|(path, owner)| msg!("drift-owned-by", path = path, owner = owner)));
    for goal in plan.goals.iter_mut().filter(|goal| hosts.contains(&goal.host)) {
        goal.severity = Severity::Warn;
    }
}

/// Whether `repair` would only take back what the `later` operations did.
fn explains(later: &[&Put], later_blobs: &Blobs, repair: &Put, blobs: &Blobs) -> bool {
    let contents: Vec<_> = later.iter().map(|put| (later_blobs.of(&put.before), later_blobs.of(&put.after))).collect();
    let (mut taken, mut given) = (HashSet::new(), HashSet::new());
    for (before, after) in &contents {
        let (removed, added) = lines::changed(before, after);
        taken.extend(removed);
        given.extend(added);
    }
    let (now, wanted) = (blobs.of(&repair.before), blobs.of(&repair.after));
    let (removed, added) = lines::changed(&now, &wanted);
    let outline = repair.before.outline();
    let outline_explained = outline == repair.after.outline()
        || later
            .iter()
            .rfind(|put| put.before.outline() != put.after.outline())
            .is_some_and(|put| put.after.outline() == outline);
    outline_explained
        && removed.iter().all(|line| given.contains(line))
        && added.iter().all(|line| taken.contains(line))
}
