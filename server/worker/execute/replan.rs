//! Planning one action again in the middle of a run, within what was approved for it.

use super::Executor;
use super::lane::Lane;
use super::perform::Outcome;
use crate::model::*;
use crate::msg;
use crate::playbook::{Replanned, Trust, undo_entry};
use crate::view::{Language, Reporter, Terminal};
use crate::worker::gather::gather;
use crate::workflow::Update;
use anyhow::Result;

impl Executor<'_> {
    /// Leaves the action pending with fresh operations, or failed.
    pub(super) async fn replan(&self, progress: &mut Progress, give_up: bool) -> Result<()> {
        let mut update = Update::default();
        // Planning a step again would bring back a command of it that has run.
        let has_run = progress.action.ops[..progress.ops_done].iter().any(Op::is_one_shot);
        let fresh = if give_up || has_run {
            Err(msg!("reason-keeps-changing"))
        } else {
            self.fresh_operations(&progress.action).await?
        };
        let accepted = match fresh {
            Ok(fresh) => self.accept(progress, fresh, &mut update).await?,
            Err(cause) => Err(cause),
        };
        match accepted {
            Ok(()) => update.progress.push(progress.clone()),
            Err(cause) => self.conclude(progress, Outcome::Failed(cause), &mut update),
        }
        self.job.record(update).await
    }

    async fn fresh_operations(&self, action: &Action) -> Result<Result<Replanned, Message>> {
        let job = self.job;
        let planned = if let Origin::Entry(id) = action.id.origin {
            let mut db = job.db().await?;
            let entry = db.entry(id).await?;
            let blobs = db.blobs(&entry.put().into_iter().flat_map(Put::blobs).collect()).await?;
            drop(db);
            let ops = gather(&job.fleet, job.patience(), |facts| undo_entry(facts, &entry, &blobs)).await;
            ops.map(|(ops, blobs)| (Replanned { ops, ..Replanned::default() }, blobs))
        } else {
            let (masker, variables) = (job.masker(), self.memory().variables.clone());
            let planner = job.planner(
                &masker,
                &self.history,
                Trust::Everywhere,
                job.approved.as_ref().map(|manifest| &manifest.targets),
            );
            gather(&job.fleet, job.patience(), |facts| planner.replan(facts, action, &variables)).await
        };
        Ok(planned.map(|(replanned, blobs)| {
            self.memory().blobs.extend(&blobs);
            replanned
        }))
    }

    async fn accept(
        &self,
        progress: &mut Progress,
        fresh: Replanned,
        update: &mut Update,
    ) -> Result<Result<(), Message>> {
        let action = Action { ops: fresh.ops, ..progress.action.clone() };
        // An undo only ever takes back the change's own lines, wherever they now are.
        let is_undo = matches!(action.id.origin, Origin::Entry(_));
        if !is_undo && !progress.approved.covers(&self.job.key().sign(&action, &self.memory().blobs)) {
            return Ok(Err(msg!("reason-moved")));
        }
        if action.puts().any(|put| put.shared.is_some()) {
            let locked = self.job.worker.portal.lock_more(self.job.claim, &action.resources().collect()).await?;
            if let Some(reason) = locked.into_iter().next() {
                return Ok(Err(reason));
            }
        }
        self.job.conceal(&fresh.concealed);
        if progress.action.is_deferred() {
            let (masker, memory) = (self.job.masker(), self.memory());
            let reporter = Reporter { masker: &masker, blobs: &memory.blobs, reveal: false, with_undo: false };
            let mut text = Terminal::new(Language::En);
            action.ops.iter().for_each(|op| text.op(&reporter.op(op)));
            update.resolved.push((progress.position, text.take()));
        }
        (progress.action, progress.attempt, progress.ops_done) = (action, progress.attempt + 1, 0);
        progress.learned.extend(fresh.learned);
        self.learn(progress);
        self.remember(progress.blobs(), update);
        Ok(Ok(()))
    }

    /// A trigger's validation has failed, so the files that notified it are put back: the daemon
    /// must not find them at its next start. The undos are committed with the failure.
    pub(super) async fn restore_notifiers(&self, lane: &mut Lane, trigger: usize, update: &mut Update) -> Result<()> {
        let (run, trigger) = (self.job.run(), lane.actions[trigger].action.clone());
        let mut db = self.job.db().await?;
        let notifiers = db
            .progress(run.id)
            .await?
            .into_iter()
            .filter(|other| other.changed && other.restores.is_none() && other.action.notifies(&trigger));
        for notifier in notifiers.rev().filter(|_| self.job.situation.change.reverts.is_none()) {
            for (id, entry) in db
                .open_entries(run.change, Some((run.id, notifier.position)))
                .await?
                .into_iter()
                .rev()
                .filter(|(_, entry)| entry.put().is_some())
            {
                let unplanned = Op::Deferred { written: String::new(), why: msg!("nothing"), irreversible: false };
                let id = ActionId { origin: Origin::Entry(id), item: None, ..trigger.id.clone() };
                let action = Action {
                    id,
                    ops: vec![unplanned],
                    notify: Vec::new(),
                    after_all: trigger.after_all,
                    ..entry.action
                };
                let mut memory = self.memory();
                memory.last_position += 1;
                let approved = self.job.key().sign(&action, &memory.blobs);
                let progress = Progress {
                    restores: Some((notifier.position, notifier.attempt)),
                    ..Progress::new(memory.last_position, action, approved)
                };
                update.progress.push(progress.clone());
                lane.actions.push(progress);
            }
        }
        Ok(())
    }
}
