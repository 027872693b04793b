//! Where a later change set the same thing, the later one owns it.

use super::world::FileKey;
use crate::model::*;
use crate::msg;
use std::collections::{BTreeSet, HashSet};

/// Takes out of a drift plan what later changes account for. Their goals for those hosts only warn.
pub fn cede_to_later(plan: &mut Plan, later: &[(ChangeId, Entry)], blobs: &Blobs) {
    let mut ceded = BTreeSet::new();
    let mut hosts = HashSet::new();
    for action in &mut plan.actions {
        action.ops.retain(|op| {
            let Some(put) = op.put() else { return true };
            let key = FileKey::of(&action.target, &put.path, &put.shared);
            let theirs = later.iter().filter_map(|(change, entry)| Some((change, &entry.action.target, entry.put()?)));
            let theirs: Vec<_> =
                theirs.filter(|(_, host, put)| FileKey::of(host, &put.path, &put.shared) == key).collect();
            let puts: Vec<&Put> = theirs.iter().map(|(.., put)| *put).collect();
            let Some((owner, ..)) = theirs.last().filter(|_| explains(&puts, blobs, put, &plan.blobs)) else {
                return true;
            };
            ceded.insert((put.path.clone(), **owner));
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
