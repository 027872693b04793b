//! With `run_on`, several lanes write on one host. Each was planned on the result of those before
//! it, so they write in the plan's order.

use crate::model::{HostName, Progress};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use tokio::sync::Notify;

#[derive(Default)]
pub struct Queue {
    /// For each host, the positions of the writes still to come, each with its lane.
    writes: RefCell<HashMap<HostName, BTreeMap<i32, HostName>>>,
    moved: Notify,
}

impl Queue {
    pub fn fill<'p>(&self, actions: impl Iterator<Item = &'p Progress>) {
        let is_write = |progress: &&Progress| progress.action.is_deferred() || progress.action.puts().next().is_some();
        for Progress { action, position, .. } in
            actions.filter(is_write).filter(|progress| !progress.status.is_settled())
        {
            self.writes
                .borrow_mut()
                .entry(action.target.clone())
                .or_default()
                .insert(*position, action.id.host.clone());
        }
    }

    pub fn leave<'p>(&self, actions: impl IntoIterator<Item = &'p Progress>) {
        let mut writes = self.writes.borrow_mut();
        let left = actions
            .into_iter()
            .filter_map(|progress| writes.get_mut(&progress.action.target)?.remove(&progress.position));
        if left.count() > 0 {
            self.moved.notify_waiters();
        }
    }

    /// Whether another lane has an earlier write to make on this action's host.
    pub fn is_behind(&self, Progress { action, position, restores, .. }: &Progress) -> bool {
        let writes = self.writes.borrow();
        // Only a lane's next action waits, and only for earlier ones, so no two wait for each other.
        let is_first_foreign = |writes: &BTreeMap<i32, HostName>| {
            writes.contains_key(position) && writes.range(..position).any(|(_, lane)| *lane != action.id.host)
        };
        restores.is_none() && action.trigger().is_none() && writes.get(&action.target).is_some_and(is_first_foreign)
    }

    pub async fn wait(&self, progress: &Progress) {
        while self.is_behind(progress) {
            self.moved.notified().await;
        }
    }
}
