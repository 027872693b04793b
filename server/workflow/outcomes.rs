//! What a worker reports. Every write checks that the worker still has the run.

use super::{Error, Held, Portal};
use crate::model::*;
use crate::msg;
use crate::store::{Claim, Db, Document, NewChunk, NewEntry, NewPlan, Signal};
use crate::view::{Language, PlanReport, Terminal};
use anyhow::{Result, ensure};
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Debug, thiserror::Error)]
#[error("another worker has taken the run")]
pub struct LeaseLost;

/// Progress that is committed together.
#[derive(Default)]
pub struct Update {
    pub progress: Vec<Progress>,
    /// Contents that `progress` or `entries` refer to and that may not be stored yet.
    pub new_blobs: BTreeSet<BlobId>,
    pub blobs: Blobs,
    pub entries: Vec<NewEntry>,
    pub undone: Vec<EntryId>,
    pub log: Vec<NewChunk>,
    pub checks: Vec<CheckResult>,
    /// What steps that were known only at run time turned out to be, by position, for search.
    pub resolved: Vec<(i32, String)>,
}

impl Update {
    pub fn merge(&mut self, other: Update) {
        self.progress.extend(other.progress);
        self.new_blobs.extend(other.new_blobs);
        self.blobs.extend(&other.blobs);
        self.entries.extend(other.entries);
        self.undone.extend(other.undone);
        self.log.extend(other.log);
        self.checks.extend(other.checks);
        self.resolved.extend(other.resolved);
    }

    /// The results of prechecks or goals, to be kept and logged.
    pub fn of_checks(checks: Vec<CheckResult>) -> Self {
        let mut update = Self::default();
        for result in &checks {
            update.note(None, result.headline());
            update.output(None, &result.output);
        }
        Self { checks, ..update }
    }

    pub fn note(&mut self, action: Option<&Progress>, note: Message) {
        self.log.push(NewChunk { chunk: LogChunk { note: Some(note), ..LogChunk::of(action, "") }, progress: None });
    }

    /// Logs output that is whole and masked.
    pub fn output(&mut self, action: Option<&Progress>, text: &str) {
        self.log.extend(
            LogChunk::pieces(text).map(|piece| NewChunk { chunk: LogChunk::of(action, piece), progress: None }),
        );
    }
}

/// How a run ended.
pub struct Ending {
    pub state: RunState,
    pub outcome: Vec<Message>,
    /// What it planned, or what its last plan found left to do.
    pub plan: Option<NewPlan<PlanReport>>,
    /// The batch that waits for a person.
    pub awaiting: Option<usize>,
    /// It was refused because the hosts no longer give the approved plan; `plan` is the new one.
    pub moved: bool,
    pub roll_back: bool,
}

impl Ending {
    pub fn new(state: RunState, outcome: Vec<Message>) -> Self {
        Self { state, outcome, plan: None, awaiting: None, moved: false, roll_back: false }
    }
}

async fn write(db: &mut Db, run: &Run, update: &Update, masker: &Masker) -> Result<()> {
    db.save_blobs(&update.new_blobs, &update.blobs).await?;
    db.save_progress(run.id, &update.progress, masker).await?;
    db.add_entries(run, &update.entries).await?;
    db.mark_undone(&update.undone).await?;
    db.append_log(run, &update.log).await?;
    if !update.checks.is_empty() {
        db.add_checks(run.id, &update.checks).await?;
    }
    for (position, text) in &update.resolved {
        db.index(run.change, Document::Plan, &format!("{} {position}", run.id), text).await?;
    }
    if !update.progress.is_empty() || !update.checks.is_empty() {
        db.announce(Signal::Changed(run.change)).await?;
    }
    Ok(())
}

impl Portal {
    async fn hold_for(&self, claim: &Claim) -> Result<Held> {
        let mut held = self.hold(None, claim.run.change).await.map_err(Error::into_fault)?;
        ensure!(held.db.holds(claim).await?, LeaseLost);
        Ok(held)
    }

    pub async fn record(&self, claim: &Claim, update: &Update, masker: &Masker) -> Result<()> {
        let mut db = self.store.begin().await?;
        ensure!(db.holds(claim).await?, LeaseLost);
        write(&mut db, &claim.run, update, masker).await?;
        db.commit().await
    }

    /// Takes locks that the plan could not foresee. Gives the reasons if it cannot.
    pub async fn lock_more(&self, claim: &Claim, resources: &BTreeSet<Resource>) -> Result<Vec<Message>> {
        let mut held = self.hold_for(claim).await?;
        let locked = held.lock(resources).await?;
        held.db.commit().await?;
        Ok(locked)
    }

    /// Passes the gates once more, takes the locks and stores the actions; or says why not.
    pub async fn begin(
        &self,
        claim: &Claim,
        setup: &(impl Serialize + Sync),
        update: &Update,
        masker: &Masker,
    ) -> Result<Vec<Message>> {
        let mut held = self.hold_for(claim).await?;
        let mut unmet = if claim.run.kind == RunKind::Apply { held.situation.unmet_to_apply() } else { Vec::new() };
        if held.situation.last_run.as_ref().is_some_and(|run| run.stop.is_some()) {
            unmet.push(msg!("outcome-cancelled"));
        }
        if unmet.is_empty() {
            unmet =
                held.lock(&update.progress.iter().flat_map(|progress| progress.action.resources()).collect()).await?;
        }
        if unmet.is_empty() {
            held.db.save_setup(claim.run.id, setup).await?;
            write(&mut held.db, &claim.run, update, masker).await?;
            held.db.commit().await?;
        }
        Ok(unmet)
    }

    pub async fn finish(&self, claim: &Claim, mut ending: Ending) -> Result<()> {
        let run = &claim.run;
        let indexed = ending.plan.as_ref().map(|plan| Terminal::new(Language::En).plan(&plan.report).take());
        let mut held = self.hold_for(claim).await?;
        let digest = match &ending.plan {
            Some(plan) => held.db.save_plan(run.id, plan).await?,
            None => None,
        };
        if run.kind.changes_hosts() {
            if held.db.doubt_started(run.id).await? > 0 {
                (ending.state, ending.roll_back) = (RunState::Paused, false);
            }
            held.conclude(run, &ending).await?;
        }
        held.db.end_run(run, ending.state, &ending.outcome, ending.awaiting).await?;
        match (run.kind, indexed) {
            (RunKind::Drift, _) => held.db.set_drift(run.change, run.id).await?,
            (RunKind::Plan, Some(text)) => held.adopt(run, digest, &text).await?,
            (RunKind::Apply, Some(text)) if ending.moved => held.adopt(run, digest, &text).await?,
            _ => {}
        }
        if ending.state == RunState::Drifted {
            held.audit(msg!("event-drifted"));
        }
        if ending.roll_back && held.db.run(run.id).await?.is_some_and(|run| run.stop.is_none()) {
            held.start_rollback(run.revision, None, Vec::new()).await?;
        }
        held.db.commit().await
    }
}

impl Held {
    async fn conclude(&mut self, run: &Run, ending: &Ending) -> Result<()> {
        let begun = self.situation.last_run.as_ref().is_some_and(|run| run.begun);
        let (event, key) = match ending.state {
            _ if ending.moved => (Event::Moved, "event-moved"),
            _ if !begun => (Event::Blocked(run.options.asked_in.unwrap_or(State::Approved)), "event-blocked"),
            RunState::Done if run.kind == RunKind::Rollback => (Event::RolledBack, "event-rolled-back"),
            RunState::Done => (Event::Done, "event-done"),
            RunState::Paused => (Event::Paused, "event-paused"),
            _ => (Event::Failed, "event-failed"),
        };
        self.step(event).await?;
        self.audit(Message::new(key).because(ending.outcome.first().cloned().unwrap_or(msg!("nothing"))));
        if ending.moved {
            self.db.void_approvals(self.id()).await?;
        }
        if let Some(original) = self.situation.change.reverts.filter(|_| event == Event::Done) {
            self.db.mark_reverted(original).await?;
            self.db.audit(None, Some(original), msg!("event-reverted-by", id = self.id()));
        }
        Ok(())
    }

    /// Makes a new plan the change's own, unless the change has moved on while it was being made.
    async fn adopt(&mut self, run: &Run, digest: Option<String>, text: &str) -> Result<()> {
        let (id, change) = (self.id(), self.situation.change.clone());
        if change.revision != run.revision || change.plan > Some(run.id) || !self.situation.allows(Request::Plan) {
            return Ok(());
        }
        self.db.set_plan(id, run.id, digest.as_deref()).await?;
        self.db.index(id, Document::Plan, &format!("revision {}", run.revision), text).await?;
        self.db.audit(
            run.requested_by.as_deref(),
            Some(id),
            digest.as_ref().map_or(msg!("event-planned-incomplete"), |digest| msg!("event-planned", digest = digest)),
        );
        // An incomplete plan blocks the run but voids nothing: the host may only be down for now.
        let Some(digest) = digest else { return Ok(()) };
        if self.db.void_approvals_except(id, &digest).await? {
            self.db.audit(None, Some(id), msg!("event-approvals-voided"));
            if change.state == State::Approved {
                self.step(Event::Moved).await?;
            }
        }
        if self.situation.change.state == State::InReview && change.class.policy().approvals == 0 {
            self.approve_if_enough().await?;
        }
        Ok(())
    }
}
