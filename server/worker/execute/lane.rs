//! One host's way through one stage.

use super::Executor;
use super::perform::Outcome;
use super::queue::Queue;
use crate::model::*;
use crate::msg;
use crate::workflow::Update;
use anyhow::Result;
use std::collections::{HashMap, HashSet};

/// Neighbouring writes share a request and a commit. A cancel waits for at most this many.
const WRITES_AT_ONCE: usize = 32;
/// A file that changes under the worker this often is being written by something else.
const MOST_REPLANS: usize = 5;

pub struct Lane {
    pub host: HostName,
    pub actions: Vec<Progress>,
    /// Unknown outcomes about which the host has been asked already.
    asked: HashSet<i32>,
}

pub enum LaneEnd {
    Finished,
    /// Something is left that may not start now.
    Stopped,
    Failed(Message),
    Unknown(Message),
    Waiting(Message),
}

impl Lane {
    pub fn new(host: HostName, actions: Vec<Progress>) -> Self {
        Self { host, actions, asked: HashSet::new() }
    }

    fn is_due(&self, trigger: &Progress) -> bool {
        trigger.due || self.actions.iter().any(|other| other.changed && other.action.notifies(&trigger.action))
    }

    /// What was under way comes first, then files to put back, then the first action that is open.
    fn next(&self) -> Option<usize> {
        let first = |wanted: &dyn Fn(&Progress) -> bool| self.actions.iter().position(wanted);
        first(&|progress| {
            progress.status == Status::Started
                || progress.status == Status::Unknown && !self.asked.contains(&progress.position)
        })
        .or_else(|| first(&|progress| progress.status == Status::Unknown))
        .or_else(|| first(&|progress| progress.restores.is_some() && !progress.status.is_settled()))
        .or_else(|| first(&|progress| !progress.status.is_settled()))
    }

    /// The end of the actions that go together with the one at `start`.
    fn batch_end(&self, start: usize, queue: &Queue) -> usize {
        let first = &self.actions[start];
        let joins = |progress: &&Progress| {
            let Action { ops, target, .. } = &progress.action;
            let alike = progress.status == first.status
                && *target == first.action.target
                && progress.restores.is_some() == first.restores.is_some();
            alike
                && (progress.status != Status::Pending || !queue.is_behind(progress))
                && progress.action.trigger().is_none()
                && ops.iter().all(|op| op.put().is_some())
        };
        start + self.actions[start..].iter().take(WRITES_AT_ONCE).take_while(joins).count().max(1)
    }
}

impl Executor<'_> {
    pub(super) async fn advance(&self, lane: &mut Lane) -> Result<LaneEnd> {
        let end = self.walk(lane).await;
        self.queue.leave(&lane.actions);
        end
    }

    async fn walk(&self, lane: &mut Lane) -> Result<LaneEnd> {
        while let Some(mut index) = lane.next() {
            self.queue.leave(lane.actions.iter().filter(|progress| progress.status.is_settled()));
            let progress = &lane.actions[index];
            let about = |key: &'static str| {
                msg!(key, step = progress.action.name).because(progress.reason.clone().unwrap_or(msg!("nothing")))
            };
            match progress.status {
                Status::Failed => return Ok(LaneEnd::Failed(about("outcome-step-failed"))),
                Status::Waiting => return Ok(LaneEnd::Waiting(about("outcome-manual"))),
                Status::Unknown if lane.asked.contains(&progress.position) => {
                    return Ok(LaneEnd::Unknown(about("outcome-unknown")));
                }
                Status::Pending if progress.action.trigger().is_some() && !lane.is_due(progress) => {
                    let mut update = Update::default();
                    self.conclude(
                        &mut lane.actions[index],
                        Outcome::Unneeded(Some(msg!("reason-not-notified"))),
                        &mut update,
                    );
                    self.job.record(update).await?;
                    continue;
                }
                Status::Pending if !self.may_start(progress) => {
                    let owed = |other: &Progress| {
                        other.status == Status::Pending
                            && other.action.trigger().is_some()
                            && self.may_start(other)
                            && lane.is_due(other)
                    };
                    match lane
                        .actions
                        .iter()
                        .position(owed)
                        .filter(|_| lane.actions.iter().all(|other| other.status != Status::Failed))
                    {
                        Some(trigger) => index = trigger,
                        None => return Ok(LaneEnd::Stopped),
                    }
                }
                _ => {}
            }
            self.queue.wait(&lane.actions[index]).await;
            self.take_turn(lane, index).await?;
        }
        Ok(LaneEnd::Finished)
    }

    /// Performs the actions from `start` on, planning one again if its file has changed meanwhile.
    async fn take_turn(&self, lane: &mut Lane, start: usize) -> Result<()> {
        let mut entered = self.turns[&lane.actions[start].action.target].lock().await;
        let mut batch = start..lane.batch_end(start, &self.queue);
        for replans in 0.. {
            let first = &mut lane.actions[batch.start];
            if first.status == Status::Pending && (replans > 0 || first.action.is_deferred()) {
                self.replan(first, replans > MOST_REPLANS).await?;
                if first.status != Status::Pending {
                    break;
                }
            }
            let (offset, outcome, mut update) = self.perform(&mut lane.actions[batch.clone()], &mut entered).await?;
            let index = batch.start + offset;
            if matches!(outcome, Some(Outcome::Invalid(_))) {
                self.restore_notifiers(lane, index, &mut update).await?;
            }
            for progress in &mut lane.actions[batch.clone()] {
                if progress.status == Status::Unknown {
                    lane.asked.insert(progress.position);
                    self.decide_unknown(progress, &mut update).await;
                }
            }
            mark_restored(lane.actions.iter_mut().collect(), &mut update);
            self.job.record(update).await?;
            self.discard_output(&lane.actions[batch.start]).await;
            match outcome {
                Some(Outcome::Stale) => batch = index..index + 1,
                _ => break,
            }
        }
        Ok(())
    }
}

/// An action counts as restored once every file that it wrote has been put back.
pub fn mark_restored(actions: Vec<&mut Progress>, update: &mut Update) {
    let mut all_back = HashMap::new();
    for (original, progress) in actions.iter().filter_map(|progress| Some((progress.restores?, progress))) {
        *all_back.entry(original).or_insert(true) &= progress.status.is_settled();
    }
    for original in actions {
        if original.status == Status::Done && all_back.get(&(original.position, original.attempt)) == Some(&true) {
            (original.status, original.changed, original.ops_done) = (Status::Restored, false, 0);
            update.progress.push(original.clone());
        }
    }
}
