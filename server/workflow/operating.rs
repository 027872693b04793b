//! Asking for runs: plan, run, cancel, resume, roll back and check for drift.

use super::{Error, Held, Portal, Result};
use crate::model::*;
use crate::msg;
use crate::store::NewRun;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Resumption {
    /// Without one, a failed change retries its failed steps and a paused one just goes on.
    pub decision: Option<Decision>,
    pub reason: String,
    /// The hosts that the decision is for; all when empty.
    pub hosts: Vec<String>,
    /// Record the decision and start nothing.
    pub hold: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RollbackRequest {
    /// Paths and hosts to leave as they are.
    pub keep: Vec<String>,
}

impl Portal {
    pub async fn plan(&self, actor: &User, id: ChangeId) -> Result<RunId> {
        let mut held = self.gate(Some(actor), id, Request::Plan).await?;
        let run = held.queue(RunKind::Plan, held.situation.change.revision, None, Vec::new()).await?;
        held.commit().await?;
        Ok(run)
    }

    pub async fn run(&self, actor: &User, id: ChangeId) -> Result<RunId> {
        let mut held = self.gate(Some(actor), id, Request::Run).await?;
        let Change { revision, plan, digest, .. } = held.situation.change.clone();
        let locked = held.lock_plan().await?;
        if !locked.is_empty() {
            return Err(held.refuse(Request::Run, locked).await);
        }
        let run = held.queue(RunKind::Apply, revision, plan, Vec::new()).await?;
        held.step(Event::Asked(Request::Run)).await?;
        held.audit(msg!("event-run", digest = digest.unwrap_or_default()));
        held.commit().await?;
        Ok(run)
    }

    pub async fn cancel(&self, actor: &User, id: ChangeId, stop: Stop) -> Result<RunId> {
        let mut held = self.gate(Some(actor), id, Request::Cancel).await?;
        let run = held.last_run()?;
        if run.state.is_active() {
            held.db.ask_to_stop(&run, stop).await?;
        } else {
            held.db.end_run(&run, RunState::Failed, &[msg!("outcome-cancelled")], run.options.awaiting).await?;
        }
        held.step(Event::Asked(Request::Cancel)).await?;
        held.audit(Message::new(format!("event-cancel-{stop}")));
        held.commit().await?;
        Ok(run.id)
    }

    pub async fn resume(&self, actor: &User, id: ChangeId, resumption: &Resumption) -> Result<RunId> {
        let request = if resumption.hold { Request::Settle } else { Request::Resume };
        let mut held = self.gate(Some(actor), id, request).await?;
        let (run, state) = (held.last_run()?, held.situation.change.state);
        let reason = held.words("reason", &resumption.reason).await?;
        // Only a decision that a person names applies to an unknown outcome or a manual step.
        let (decision, stuck): (_, &[Status]) = match resumption.decision {
            Some(Decision::Retry) => (Decision::Retry, &[Status::Failed, Status::Restored, Status::Unknown]),
            Some(_) if reason.is_empty() => return Err(Error::in_field("reason", msg!("reason-missing"))),
            Some(decision) => (decision, &[Status::Failed, Status::Restored, Status::Unknown, Status::Waiting]),
            None if state == State::Failed && !resumption.hold => {
                (Decision::Retry, &[Status::Failed, Status::Restored])
            }
            None => (Decision::Retry, &[]),
        };
        if !resumption.hold {
            let locked =
                if run.kind == RunKind::Rollback { held.lock_ledger().await? } else { held.lock_plan().await? };
            if !locked.is_empty() {
                return Err(held.refuse(request, locked).await);
            }
        }
        let note = msg!(format!("decided-{decision}"), name = actor.name, reason = reason);
        // A sign-off is not about some other host's failure, unless that host is named.
        let asks = |row: &ActionRow| matches!(row.status, Status::Waiting | Status::Unknown);
        let is_narrow = state == State::Paused
            && resumption.hosts.is_empty()
            && held.db.action_rows(run.id).await?.iter().any(asks);
        let stuck: Vec<Status> = stuck
            .iter()
            .copied()
            .filter(|status| !is_narrow || matches!(status, Status::Waiting | Status::Unknown))
            .collect();
        let decided = held.db.decide(run.id, &stuck, &resumption.hosts, &Decided { decision, note }).await? as usize;
        if decided == 0
            && resumption.decision.is_some_and(|decision| decision != Decision::Retry || !resumption.hosts.is_empty())
        {
            return Err(Error::Refused(vec![msg!("gate-nothing-stuck")]));
        }
        let confirmed = run.options.awaiting.filter(|_| !resumption.hold).unwrap_or(run.options.confirmed);
        held.db
            .requeue_run(run.id, &RunOptions { confirmed, hold: resumption.hold, asked_in: Some(state), ..run.options })
            .await?;
        held.step(Event::Asked(request)).await?;
        let event = if decided > 0 {
            msg!(format!("event-decided-{decision}"), reason = reason).count(decided)
        } else {
            msg!("event-resume", reason = reason)
        };
        held.audit(event);
        held.commit().await?;
        Ok(run.id)
    }

    /// Plans a rollback, and changes nothing.
    pub async fn plan_rollback(&self, actor: &User, id: ChangeId, request: RollbackRequest) -> Result<RunId> {
        let mut held = self.gate(Some(actor), id, Request::Rollback).await?;
        let keep = request
            .keep
            .iter()
            .map(|kept| RemotePath::parse(kept).map_or(kept.trim().into(), |path| path.to_string()))
            .collect::<Vec<String>>();
        let ledger = held.db.ledger(id).await?;
        let known = || ledger.iter().flat_map(|row| [Some(&*row.summary.host), row.summary.path.as_deref()]).flatten();
        if let Some(stray) = keep.iter().find(|kept| !known().any(|name| name == *kept)) {
            return Err(Error::in_field(
                "keep",
                msg!("rollback-keep-unknown", name = stray)
                    .because(suggest(stray, known().collect::<std::collections::BTreeSet<_>>())),
            ));
        }
        let applied = held.last_applied().await?;
        let run = held.queue(RunKind::RollbackPlan, applied.revision, None, keep).await?;
        held.commit().await?;
        Ok(run)
    }

    /// Runs the rollback that was last planned, if it has the digest that the person was shown.
    pub async fn roll_back(&self, actor: &User, id: ChangeId, digest: &str) -> Result<RunId> {
        let mut held = self.gate(Some(actor), id, Request::Rollback).await?;
        let last = held.last_run()?.id;
        let shown = |run: &Run| {
            run.kind == RunKind::RollbackPlan && run.id > last && run.digest.as_deref() == Some(digest.trim())
        };
        let Some(preview) = held.db.runs(id).await?.into_iter().find(shown) else {
            return Err(held.refuse(Request::Rollback, vec![msg!("gate-rollback-not-shown")]).await);
        };
        let locked = held.lock_ledger().await?;
        if !locked.is_empty() {
            return Err(held.refuse(Request::Rollback, locked).await);
        }
        let run = held.start_rollback(preview.revision, Some(preview.id), preview.options.keep).await?;
        held.commit().await?;
        Ok(run)
    }

    /// `actor` is absent for the scheduled check.
    pub async fn check_drift(&self, actor: Option<&User>, id: ChangeId) -> Result<RunId> {
        let mut held = self.gate(actor, id, Request::Drift).await?;
        let applied = held.last_applied().await?;
        let run = held.queue(RunKind::Drift, applied.revision, applied.basis, Vec::new()).await?;
        held.commit().await?;
        Ok(run)
    }
}

impl Held {
    async fn queue(
        &mut self,
        kind: RunKind,
        revision: i32,
        basis: Option<RunId>,
        keep: Vec<String>,
    ) -> anyhow::Result<RunId> {
        let options = RunOptions { keep, asked_in: Some(self.situation.change.state), ..RunOptions::default() };
        self.db
            .add_run(NewRun {
                change: self.situation.change.id,
                kind,
                revision,
                basis,
                requested_by: self.actor.as_deref(),
                options,
            })
            .await
    }

    pub(super) async fn start_rollback(
        &mut self,
        revision: i32,
        preview: Option<RunId>,
        keep: Vec<String>,
    ) -> anyhow::Result<RunId> {
        let run = self.queue(RunKind::Rollback, revision, preview, keep).await?;
        self.step(Event::Asked(Request::Rollback)).await?;
        self.audit(if preview.is_some() { msg!("event-rollback") } else { msg!("event-rollback-automatic") });
        Ok(run)
    }

    fn last_run(&self) -> anyhow::Result<Run> {
        self.situation.last_run.clone().ok_or_else(|| anyhow::anyhow!("{} has no run", self.id()))
    }

    async fn last_applied(&mut self) -> anyhow::Result<Run> {
        let applied = self.db.runs(self.id()).await?.into_iter().rfind(|run| run.kind == RunKind::Apply && run.begun);
        applied.ok_or_else(|| anyhow::anyhow!("{} was never applied", self.id()))
    }

    async fn lock_plan(&mut self) -> anyhow::Result<Vec<Message>> {
        let Some(plan) = self.situation.change.plan else { return Ok(Vec::new()) };
        let resources = self.db.plan_resources(plan).await?;
        self.lock(&resources).await
    }

    async fn lock_ledger(&mut self) -> anyhow::Result<Vec<Message>> {
        let entries = self.db.open_entries(self.id(), None).await?;
        self.lock(&entries.iter().flat_map(|(_, entry)| entry.action.resources()).collect()).await
    }
}
