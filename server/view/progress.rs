//! A run at a glance: hosts by stages, and where each host stands after a failure.

use crate::model::{ActionRow, HostName, LedgerRow, Status, words};
use indexmap::IndexSet;
use std::collections::{BTreeMap, BTreeSet, HashSet};

pub struct Grid {
    pub stages: Vec<String>,
    pub rows: Vec<(HostName, Vec<Option<Cell>>)>,
}

/// One host's actions in one stage.
#[derive(Clone, Copy)]
pub struct Cell {
    pub status: Status,
    pub settled: usize,
    pub total: usize,
}

/// The status that a reader most needs to see comes last.
fn urgency(status: Status) -> usize {
    use Status::*;
    [Unneeded, Done, Skipped, Restored, Pending, Started, Waiting, Failed, Unknown]
        .iter()
        .position(|other| *other == status)
        .unwrap_or(0)
}

impl Grid {
    pub fn of(actions: &[ActionRow]) -> Self {
        let actions = || actions.iter().filter(|action| !action.is_empty);
        let stages: IndexSet<&str> = actions().map(|action| action.stage.as_str()).collect();
        let mut rows = BTreeMap::<&HostName, Vec<Option<Cell>>>::new();
        for (action, column) in
            actions().filter_map(|action| Some((action, stages.get_index_of(action.stage.as_str())?)))
        {
            let row = rows.entry(&action.host).or_insert_with(|| vec![None; stages.len()]);
            let cell = row[column].get_or_insert(Cell { status: action.status, settled: 0, total: 0 });
            cell.status = std::cmp::max_by_key(cell.status, action.status, |status| urgency(*status));
            cell.settled += usize::from(action.status.is_settled());
            cell.total += 1;
        }
        Self {
            stages: stages.into_iter().map(String::from).collect(),
            rows: rows.into_iter().map(|(host, cells)| (host.clone(), cells)).collect(),
        }
    }

    /// The host whose log to open: the first in trouble, or else the first.
    pub fn host_to_show(&self) -> Option<&HostName> {
        let in_trouble =
            |cells: &[Option<Cell>]| cells.iter().flatten().any(|cell| urgency(cell.status) > urgency(Status::Started));
        self.rows.iter().find(|(_, cells)| in_trouble(cells)).or(self.rows.first()).map(|(host, _)| host)
    }
}

words! {
    pub enum Standing {
        Unknown,
        /// Files are written, and the trigger that loads them has not run.
        NotReloaded,
        Changed,
        /// A command ran and failed; nothing else is changed.
        Attempted,
        Restored,
        Untouched,
    }
}

/// The hosts of a run, by what the change has left on them.
pub fn standings(actions: &[ActionRow], ledger: &[LedgerRow]) -> BTreeMap<Standing, Vec<HostName>> {
    let mut found = BTreeSet::new();
    for row in ledger.iter().filter(|row| !row.is_undo) {
        let standing = match (row.undone, row.summary.failed) {
            (true, _) => Standing::Restored,
            (false, true) => Standing::Attempted,
            (false, false) => Standing::Changed,
        };
        found.insert((&row.summary.host, standing));
    }
    let owed: HashSet<_> = (actions.iter().filter(|action| !action.status.is_settled()))
        .filter_map(|action| {
            Some((&action.stage, action.trigger.as_ref()?, (!action.after_all).then_some(&action.host)))
        })
        .collect();
    let fired: HashSet<_> = actions
        .iter()
        .filter(|action| action.changed)
        .filter_map(|action| Some((&action.stage, action.trigger.as_ref()?)))
        .collect();
    for action in actions {
        let is_owed =
            |name| [Some(&action.host), None].into_iter().any(|host| owed.contains(&(&action.stage, name, host)));
        let standing = match action.status {
            Status::Unknown => Standing::Unknown,
            _ if action.changed && action.notify.iter().any(is_owed) => Standing::NotReloaded,
            // The file is back, but a daemon has already loaded the other one.
            Status::Restored if action.notify.iter().any(|name| fired.contains(&(&action.stage, name))) => {
                Standing::NotReloaded
            }
            _ => Standing::Untouched,
        };
        found.insert((&action.target, standing));
    }
    let mut found = Vec::from_iter(found);
    found.dedup_by_key(|(host, _)| *host);
    let mut standings = BTreeMap::<_, Vec<_>>::new();
    for (host, standing) in found {
        standings.entry(standing).or_default().push(host.clone());
    }
    standings
}
