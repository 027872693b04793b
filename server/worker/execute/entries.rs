//! Entering what happened in the ledger.

use super::Executor;
use super::perform::op_id;
use crate::model::*;
use crate::store::NewEntry;
use crate::view::Reporter;
use crate::workflow::Update;

impl Executor<'_> {
    /// Enters one of an action's own operations. Checks change nothing, and have no entry.
    pub(super) fn enter_op(
        &self,
        progress: &Progress,
        index: usize,
        backup: Option<String>,
        failed: bool,
        update: &mut Update,
    ) {
        let op = &progress.action.ops[index];
        if !matches!(op, Op::Check(_) | Op::Deferred { .. }) {
            self.add_entry(progress, op_id(progress, index).to_string(), op.clone(), backup, failed, update);
        }
    }

    pub(super) fn add_entry(
        &self,
        progress: &Progress,
        id: String,
        op: Op,
        backup: Option<String>,
        failed: bool,
        update: &mut Update,
    ) {
        let (masker, memory) = (self.job.masker(), self.memory());
        let report = Reporter { masker: &masker, blobs: &memory.blobs, reveal: false, with_undo: false }.op(&op);
        let Action { id: action_id, target, name, risk, notify, after_all, ops: _ } = &progress.action;
        let action = Action {
            id: action_id.clone(),
            target: target.clone(),
            name: name.clone(),
            risk: *risk,
            notify: notify.clone(),
            after_all: *after_all,
            ops: vec![op],
        };
        let entry = Entry { action, backup, failed };
        update.entries.retain(|earlier| earlier.op != id);
        update.entries.push(NewEntry {
            position: progress.position,
            op: id,
            summary: entry.summary(self.job.key(), &masker, &memory.blobs),
            report: serde_json::json!(report).to_string(),
            is_undo: self.job.run().kind == RunKind::Rollback || progress.restores.is_some(),
            entry,
        });
    }

    /// Has contents that were learned during the run stored with an update.
    pub(super) fn remember(&self, ids: impl Iterator<Item = BlobId>, update: &mut Update) {
        let memory = self.memory();
        for id in ids {
            update.blobs.share(&memory.blobs, id);
            update.new_blobs.insert(id);
        }
    }
}
