//! Performing actions: commit the intent, do each operation at most once, and gather what to record.

use super::{Executor, Interrupt};
use crate::model::*;
use crate::msg;
use crate::ssh::{Fault, OpId};
use crate::worker::checks::{kept_output, try_check};
use crate::worker::gather::{Patience, persist};
use crate::workflow::{LeaseLost, Update};
use anyhow::Result;

/// How an action ended, or why it cannot go on.
#[derive(Clone)]
pub enum Outcome {
    Done,
    Unneeded(Option<Message>),
    /// It had not begun, and may not begin now.
    NotStarted,
    /// A file no longer holds what the plan saw.
    Stale,
    Waiting,
    Failed(Message),
    /// A command's `validate` failed.
    Invalid(Message),
    Unknown(Message),
}

/// One go at a batch of actions on one host.
pub struct Attempt<'b> {
    /// From the action that is under way on.
    pub actions: &'b mut [Progress],
    /// Something may be under way on the host, so its journal is asked before anything is sent.
    pub in_doubt: bool,
    pub update: &'b mut Update,
    /// Which of `actions` an outcome is about. Those before it have finished.
    pub stopped_at: usize,
}

pub fn op_id(progress: &Progress, index: usize) -> OpId {
    OpId { position: progress.position, attempt: progress.attempt, index }
}

impl Executor<'_> {
    /// Gives the index and outcome of the action that stopped the batch, if one did, and what to record.
    pub(super) async fn perform(
        &self,
        batch: &mut [Progress],
        entered: &mut bool,
    ) -> Result<(usize, Option<Outcome>, Update)> {
        let mut update = Update::default();
        let mut in_doubt = batch[0].status != Status::Pending;
        let mut patience = Patience::new(self.job.patience());
        let mut index = 0;
        let outcome = loop {
            let Some(progress) = batch.get_mut(index) else { break None };
            if progress.ops_done == progress.action.ops.len() {
                self.finish(progress, &mut update);
                index += 1;
                continue;
            }
            let mut attempt = Attempt { actions: &mut batch[index..], in_doubt, update: &mut update, stopped_at: 0 };
            let result = self.next_operations(&mut attempt, entered).await;
            in_doubt = attempt.in_doubt;
            let fault = match result {
                Ok(None) => {
                    patience.renew();
                    continue;
                }
                Ok(outcome) => {
                    let finished = index..index + attempt.stopped_at;
                    index = finished.end;
                    batch[finished].iter_mut().for_each(|progress| self.finish(progress, &mut update));
                    break outcome;
                }
                Err(Interrupt::Portal(error)) => return Err(error),
                Err(Interrupt::Host(Fault::Fenced)) => return Err(LeaseLost.into()),
                Err(Interrupt::Host(fault)) => fault,
            };
            let is_check = matches!(batch[index].action.ops[batch[index].ops_done], Op::Check(_));
            in_doubt |= matches!(fault, Fault::Lost(_)) && batch[index].status != Status::Pending;
            if matches!(&fault, Fault::Refused(message) if message.key == "journal-gone") && std::mem::take(entered) {
                continue;
            }
            if is_check || self.job.stop().is_some() || !patience.allows(&fault).await {
                let cause = fault.into_message();
                break Some(if in_doubt && !is_check {
                    Outcome::Unknown(msg!("unknown-unreachable").because(cause))
                } else {
                    Outcome::Failed(cause)
                });
            }
        };
        if let (Some(outcome), [stopped, rest @ ..]) = (&outcome, &mut batch[index..]) {
            self.conclude(stopped, outcome.clone(), &mut update);
            let unreachable = matches!(outcome, Outcome::Unknown(why) if why.key == "unknown-unreachable");
            for progress in rest.iter_mut().filter(|progress| progress.status != Status::Pending) {
                let is_in_doubt = unreachable && progress.ops_done < progress.action.ops.len();
                self.conclude(progress, if is_in_doubt { outcome.clone() } else { Outcome::NotStarted }, &mut update);
            }
        }
        Ok((index, outcome, update))
    }

    /// Does the next operation, or a row of writes. Gives an outcome if the batch cannot go on.
    async fn next_operations(
        &self,
        attempt: &mut Attempt<'_>,
        entered: &mut bool,
    ) -> Result<Option<Outcome>, Interrupt> {
        let first = &attempt.actions[0];
        let op = first.action.ops[first.ops_done].clone();
        if first.status == Status::Pending && !matches!(op, Op::Manual { .. }) {
            if first.action.ops.iter().any(|op| matches!(op, Op::Put(_) | Op::Run(_))) {
                self.enter(&first.action.target, entered).await?;
            }
            self.commit_intent(attempt.actions).await?;
        }
        match op {
            Op::Put(_) => self.write(attempt, entered).await,
            Op::Run(command) => self.command(attempt, &command, entered).await,
            Op::Manual { .. } => Ok(Some(Outcome::Waiting)),
            Op::Deferred { .. } => Ok(Some(Outcome::Stale)),
            Op::Check(check) => {
                let progress = &mut attempt.actions[0];
                let failure = self.check(progress, &check, attempt.update).await?.err();
                progress.ops_done += usize::from(failure.is_none());
                Ok(failure.map(Outcome::Failed))
            }
        }
    }

    /// The journal must exist before any intent does, or its absence could not be told from its loss.
    pub(super) async fn enter(&self, host: &HostName, entered: &mut bool) -> Result<(), Fault> {
        if !*entered {
            self.job.fleet.session(host).await?.enter(&self.journal).await?;
            *entered = true;
        }
        Ok(())
    }

    async fn commit_intent(&self, batch: &mut [Progress]) -> Result<()> {
        let mut intent = Update::default();
        for progress in batch {
            (progress.status, progress.reason) = (Status::Started, None);
            if progress.action.ops.iter().any(|op| op.put().is_none_or(|put| put.validate.is_some())) {
                intent.note(Some(progress), msg!("log-step", step = progress.action.name));
            }
            intent.progress.push(progress.clone());
        }
        self.job.record(intent).await
    }

    /// Runs a check on an action's host, and logs what it printed.
    pub(super) async fn check(
        &self,
        progress: &Progress,
        check: &Check,
        update: &mut Update,
    ) -> Result<Result<(), Message>, Fault> {
        let (output, verdict) = try_check(self.job, &progress.action.target, check, self.job.patience()).await?;
        self.log_output(progress, &output, update);
        Ok(verdict)
    }

    pub(super) fn log_output(&self, progress: &Progress, output: &Output, update: &mut Update) {
        update.output(Some(progress), &kept_output(&self.job.masker(), output));
        if output.cut {
            update.note(Some(progress), msg!("check-output-cut", limit = limits::CHECK_OUTPUT_BYTES >> 20));
        }
    }

    /// Concludes an action whose operations are all behind it.
    fn finish(&self, progress: &mut Progress, update: &mut Update) {
        let checked = progress.action.ops.iter().any(|op| matches!(op, Op::Check(_)));
        let outcome = if progress.changed || checked || !progress.learned.is_empty() {
            Outcome::Done
        } else {
            Outcome::Unneeded(progress.reason.take())
        };
        self.conclude(progress, outcome, update);
    }

    /// Sets an action's status from its outcome, and adds it to what will be recorded.
    pub(super) fn conclude(&self, progress: &mut Progress, outcome: Outcome, update: &mut Update) {
        let (status, reason) = match outcome {
            Outcome::Done => (Status::Done, progress.reason.take().filter(|reason| reason.key == "log-cut")),
            Outcome::Unneeded(reason) => (Status::Unneeded, reason),
            Outcome::NotStarted | Outcome::Stale => (Status::Pending, None),
            Outcome::Waiting => match &progress.action.ops[progress.ops_done] {
                Op::Manual { text, .. } => (Status::Waiting, Some(msg!("verbatim", text = text))),
                _ => (Status::Waiting, None),
            },
            Outcome::Failed(reason) | Outcome::Invalid(reason) => (Status::Failed, Some(reason)),
            Outcome::Unknown(reason) => (Status::Unknown, Some(reason)),
        };
        self.set_status(progress, status, reason, update);
    }

    pub(super) fn set_status(
        &self,
        progress: &mut Progress,
        status: Status,
        reason: Option<Message>,
        update: &mut Update,
    ) {
        (progress.status, progress.reason) = (status, reason);
        // A directory that had to stay is still this change's.
        let stays = progress.reason.as_ref().is_some_and(|reason| reason.key == "reason-directory-kept");
        if let (Origin::Entry(entry), Status::Done | Status::Unneeded, false) =
            (&progress.action.id.origin, status, stays)
        {
            update.undone.push(*entry);
        }
        if status != Status::Pending && !progress.action.ops.is_empty() {
            let note = msg!(format!("log-{status}"), step = progress.action.name)
                .because(progress.reason.clone().unwrap_or(msg!("nothing")));
            update.note(Some(progress), note);
        }
        update.progress.retain(|earlier| earlier.position != progress.position);
        update.progress.push(progress.clone());
    }

    /// Deletes a finished command's output from the host, now that the portal has it.
    pub(super) async fn discard_output(&self, progress: &Progress) {
        let commands = progress.action.ops.iter().enumerate().filter(|(_, op)| matches!(op, Op::Run(_)));
        let ids: Vec<OpId> = commands.map(|(index, _)| op_id(progress, index)).collect();
        let ran = progress.changed || progress.status == Status::Failed;
        if ids.is_empty() || !ran || progress.status == Status::Unknown {
            return;
        }
        let discarded =
            persist(&self.job.fleet, &progress.action.target, std::time::Duration::from_secs(1), async |session| {
                session.discard(&self.journal, &ids).await
            });
        if let Err(fault) = discarded.await {
            tracing::warn!(host = %progress.action.target, "a command's output stays on its host: {}", fault.into_message().key);
        }
    }
}
