//! What a change's earlier runs mean for its next plan.

use crate::model::*;
use std::collections::HashSet;

#[derive(Clone, Default)]
pub struct History {
    pub variables: Variables,
    /// One-shot operations that have run, each with its stage and host.
    pub ran: Vec<(String, HostName, Op)>,
    /// Actions that a person skipped or marked done in the last run.
    pub waived: HashSet<ActionId>,
    /// Hosts that failed within a stage's tolerance, of which nothing more is asked.
    pub excused: HashSet<HostName>,
    /// Triggers that have run, or are owed, in the order of their stages.
    pub(super) triggers: Vec<PastTrigger>,
}

#[derive(Clone)]
pub(super) struct PastTrigger {
    pub action: Action,
    pub fired: bool,
    /// Something that notifies it has changed since it last ran.
    pub due: bool,
}

impl History {
    /// From the actions of each run that applied the change, oldest first.
    pub fn of(runs: &[Vec<Progress>]) -> Self {
        let mut history = Self::default();
        for run in runs {
            history.waived.clear();
            let notifiers: Vec<&Action> = run
                .iter()
                .filter(|other| other.changed && !other.action.notify.is_empty())
                .map(|other| &other.action)
                .collect();
            for progress in run.iter().filter(|progress| progress.restores.is_none()) {
                let Progress { action, status, .. } = progress;
                history.variables.entry(action.id.host.clone()).or_default().extend(progress.learned.clone());
                if progress.waived {
                    history.waived.insert(action.id.clone());
                }
                if action.trigger().is_none() {
                    let ran = action.ops.iter().take(progress.ops_done).filter(|op| op.is_one_shot());
                    history.ran.extend(ran.map(|op| (action.id.stage.clone(), action.id.host.clone(), op.clone())));
                    continue;
                }
                let notified = progress.due || notifiers.iter().any(|other| other.notifies(action));
                let trigger = PastTrigger {
                    action: action.clone(),
                    fired: progress.changed,
                    due: notified && !status.is_settled(),
                };
                match history.triggers.iter_mut().find(|past| past.action.id == action.id) {
                    Some(past) => *past = PastTrigger { fired: past.fired || trigger.fired, ..trigger },
                    None => history.triggers.push(trigger),
                }
            }
        }
        history
    }

    pub fn is_due(&self, id: &ActionId) -> bool {
        self.triggers.iter().any(|past| past.due && past.action.id == *id)
    }
}

/// Whether two one-shot operations do the same thing, whatever is expected or undone of them.
pub(super) fn same_deed(a: &Op, b: &Op, masker: &Masker) -> bool {
    // A secret that has been rotated since is still the same secret.
    let masked = |shell: &Shell| Shell {
        env: shell.env.iter().map(|(name, value)| (name.clone(), masker.text(value.as_bytes()))).collect(),
        timeout_seconds: 0,
        ..shell.clone()
    };
    match (a, b) {
        (Op::Run(a), Op::Run(b)) => a.shell.text == b.shell.text && masked(&a.shell) == masked(&b.shell),
        (Op::Manual { text: a, .. }, Op::Manual { text: b, .. }) => a == b,
        _ => false,
    }
}
