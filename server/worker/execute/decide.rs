//! Carrying out what a person decided about actions that were stuck.

use super::Executor;
use crate::model::*;
use crate::workflow::Update;
use anyhow::Result;

impl Executor<'_> {
    /// An unknown outcome waits: its host is asked first, and a real answer beats any decision.
    pub(super) async fn apply_decisions(&self, all: &mut [Progress]) -> Result<()> {
        let mut update = Update::default();
        for progress in all
            .iter_mut()
            .filter(|progress| matches!(progress.status, Status::Failed | Status::Restored | Status::Waiting))
        {
            if let Some(decided) = progress.decision.take() {
                self.decide(progress, decided, &mut update);
            }
        }
        if update.progress.is_empty() { Ok(()) } else { self.job.record(update).await }
    }

    /// The host has been asked, and could not tell.
    pub(super) async fn decide_unknown(&self, progress: &mut Progress, update: &mut Update) {
        let Some(decided) = progress.decision.take() else { return };
        let unreachable = progress.reason.as_ref().is_some_and(|reason| reason.key == "unknown-unreachable");
        // The first attempt may still be running there.
        if unreachable && decided.decision == Decision::Retry {
            return;
        }
        if !unreachable {
            let _ = self.enter_touched(progress, update).await;
        }
        // Whatever may have happened stays in the ledger. A write that did not is undone at no cost.
        if decided.decision != Decision::MarkDone {
            let is_command = matches!(progress.action.ops[progress.ops_done], Op::Run(_));
            self.enter_op(progress, progress.ops_done, None, is_command, update);
        }
        self.decide(progress, decided, update);
    }

    fn decide(&self, progress: &mut Progress, Decided { decision, note }: Decided, update: &mut Update) {
        let status = match (decision, progress.status) {
            (Decision::Retry, _) => {
                progress.attempt += 1;
                update.note(Some(progress), note.clone());
                Status::Pending
            }
            (_, Status::Restored) => Status::Restored,
            (Decision::Skip, _) => Status::Skipped,
            (Decision::MarkDone, _) => {
                (progress.ops_done..progress.action.ops.len())
                    .for_each(|index| self.enter_op(progress, index, None, false, update));
                (progress.ops_done, progress.changed) = (progress.action.ops.len(), true);
                Status::Done
            }
        };
        progress.touched.clear();
        progress.waived = decision != Decision::Retry;
        self.set_status(progress, status, Some(note), update);
    }
}
