//! The executor. Stages run in order; within one, each host advances along its own lane.
//! It knows only operations, so a change and its rollback are the same to it.

mod command;
mod decide;
mod entries;
mod follow;
mod lane;
mod perform;
mod queue;
mod reboot;
mod replan;
mod write;

use super::job::Job;
use crate::model::*;
use crate::msg;
use crate::playbook::History;
use crate::ssh::{Fault, Journal};
use crate::workflow::Update;
use anyhow::Result;
use futures::future::try_join_all;
use indexmap::IndexMap;
use lane::{Lane, LaneEnd, mark_restored};
use queue::Queue;
use serde::{Deserialize, Serialize};
use std::cell::{RefCell, RefMut};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// What a worker needs beside the actions.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub stages: Vec<Pace>,
    pub variables: Variables,
    pub concealed: Vec<String>,
    /// The one-shots of earlier runs, which a step that is known only now must not repeat.
    pub ran: Vec<(String, HostName, Op)>,
}

/// Why the stages did not run to their end.
pub enum Halt {
    Failed(Vec<Message>),
    Paused(Vec<Message>),
    Confirm { batch: usize, what: Message },
}

pub struct Executor<'a> {
    job: &'a Job<'a>,
    stages: Vec<Pace>,
    history: History,
    journal: Journal,
    /// Settle what is under way, and start nothing.
    hold: bool,
    memory: RefCell<Memory>,
    queue: Queue,
    /// One lane at a time acts on a host. The flag says that the host has the run's journal.
    turns: HashMap<HostName, tokio::sync::Mutex<bool>>,
}

struct Memory {
    blobs: Blobs,
    variables: Variables,
    last_position: i32,
}

/// What cuts an operation short.
enum Interrupt {
    Host(Fault),
    Portal(anyhow::Error),
}

impl From<Fault> for Interrupt {
    fn from(fault: Fault) -> Self {
        Self::Host(fault)
    }
}

impl From<anyhow::Error> for Interrupt {
    fn from(error: anyhow::Error) -> Self {
        Self::Portal(error)
    }
}

struct Stage<'p> {
    pace: &'p Pace,
    lanes: Vec<Lane>,
    /// The triggers that wait for every host.
    closing: Vec<Lane>,
}

impl<'a> Executor<'a> {
    pub fn new(job: &'a Job<'a>, setup: Setup, progress: &[Progress], blobs: Blobs, hold: bool) -> Self {
        let Setup { stages, mut variables, mut concealed, ran } = setup;
        let mut history = History::default();
        history.ran = ran;
        for Progress { action, learned, .. } in progress {
            variables.entry(action.id.host.clone()).or_default().extend(learned.clone());
            concealed
                .extend(learned.values().filter(|variable| variable.secret).map(|variable| variable.value.clone()));
        }
        job.conceal(&concealed);
        let run = job.run();
        // The time tells this run from one that had the same number before a restore from backup.
        let journal = Journal {
            change: format!("{}.{}", run.change, job.worker.store.site_id()),
            run: format!("{}-{}", run.created_at.strftime("%Y%m%d-%H%M%S"), run.id),
            lease: job.claim.lease,
        };
        let turns = progress.iter().map(|progress| (progress.action.target.clone(), false.into())).collect();
        let last_position = progress.iter().map(|progress| progress.position).max().unwrap_or(0);
        Self {
            job,
            stages,
            history,
            queue: Queue::default(),
            journal,
            hold,
            memory: RefCell::new(Memory { blobs, variables, last_position }),
            turns,
        }
    }

    fn memory(&self) -> RefMut<'_, Memory> {
        self.memory.borrow_mut()
    }

    /// Gives why it halted, if it did, and the hosts that failed within their stage's tolerance.
    pub async fn run(&self, mut progress: Vec<Progress>) -> Result<(Option<Halt>, BTreeSet<HostName>)> {
        self.apply_decisions(&mut progress).await?;
        let mut stages = self.arrange(progress);
        if self.hold {
            let lanes = stages.iter_mut().flat_map(|stage| stage.lanes.iter_mut().chain(&mut stage.closing));
            try_join_all(lanes.map(|lane| self.advance(lane))).await?;
        }
        let mut excused = BTreeSet::new();
        let mut batches = 0;
        for stage in &mut stages {
            if let Some(halt) = self.run_stage(stage, &mut batches, &mut excused).await? {
                return Ok((Some(halt), excused));
            }
        }
        Ok((None, excused))
    }

    fn arrange(&self, progress: Vec<Progress>) -> Vec<Stage<'_>> {
        let mut lanes = BTreeMap::<(String, bool), IndexMap<HostName, Vec<Progress>>>::new();
        for progress in progress {
            let Action { id, after_all, .. } = &progress.action;
            lanes.entry((id.stage.clone(), *after_all)).or_default().entry(id.host.clone()).or_default().push(progress);
        }
        let mut take = |pace: &Pace, after_all| {
            lanes
                .remove(&(pace.name.clone(), after_all))
                .into_iter()
                .flatten()
                .map(|(host, actions)| Lane::new(host, actions))
                .collect()
        };
        self.stages.iter().map(|pace| Stage { pace, lanes: take(pace, false), closing: take(pace, true) }).collect()
    }

    async fn run_stage(
        &self,
        stage: &mut Stage<'_>,
        batches: &mut usize,
        excused: &mut BTreeSet<HostName>,
    ) -> Result<Option<Halt>> {
        let Stage { pace, lanes, closing } = stage;
        let mut tolerance = pace.tolerate.map_or(0, |share| share.of(lanes.len()));
        let sizes = pace.batches(lanes.len());
        let (mut rest, mut halt) = (&mut lanes[..], None);
        for (index, size) in sizes.iter().enumerate() {
            let (batch, later) = rest.split_at_mut(*size);
            rest = later;
            *batches += 1;
            // With batches a person is asked between them; without, before the stage.
            let asks = pace.confirm && (index > 0 || pace.batch.is_empty());
            if asks && *batches > self.job.run().options.confirmed && self.job.stop().is_none() {
                let hosts = listed(batch.iter().map(|lane| &lane.host));
                return Ok(Some(Halt::Confirm {
                    batch: *batches,
                    what: msg!(
                        "outcome-confirm",
                        stage = pace.name,
                        number = index + 1,
                        of = sizes.len(),
                        hosts = hosts
                    ),
                }));
            }
            halt = self.run_batch(batch, &mut tolerance, excused).await?;
            if halt.is_some() {
                break;
            }
        }
        // At the window's end, triggers that are due still run.
        if halt.as_ref().is_some_and(
            |halt| !matches!(halt, Halt::Paused(why) if why.iter().any(|why| why.key == "outcome-window-over")),
        ) {
            return Ok(halt);
        }
        for trigger in closing.iter_mut().flat_map(|lane| &mut lane.actions) {
            trigger.due |= lanes
                .iter()
                .flat_map(|lane| &lane.actions)
                .any(|other| other.changed && other.action.notifies(&trigger.action));
        }
        // The others' changes need these triggers, even if the host that runs them has failed.
        let closed = self.run_batch(closing, &mut 0, &mut BTreeSet::new()).await?;
        let mut update = Update::default();
        mark_restored(lanes.iter_mut().chain(closing).flat_map(|lane| &mut lane.actions).collect(), &mut update);
        if !update.progress.is_empty() {
            self.job.record(update).await?;
        }
        Ok(closed.or(halt))
    }

    async fn run_batch(
        &self,
        batch: &mut [Lane],
        tolerance: &mut usize,
        excused: &mut BTreeSet<HostName>,
    ) -> Result<Option<Halt>> {
        let lanes: Vec<&mut Lane> = batch.iter_mut().filter(|lane| !excused.contains(&lane.host)).collect();
        self.queue.fill(lanes.iter().flat_map(|lane| &lane.actions));
        let ends = try_join_all(
            lanes.into_iter().map(|lane| async { anyhow::Ok((self.advance(lane).await?, lane.host.clone())) }),
        )
        .await?;
        let (mut failed, mut unknown, mut waiting, mut stopped) = (Vec::new(), Vec::new(), Vec::new(), false);
        for (end, host) in ends {
            match end {
                LaneEnd::Finished => {}
                LaneEnd::Stopped => stopped = true,
                LaneEnd::Failed(what) => failed.push((host, what)),
                LaneEnd::Unknown(what) => unknown.push((host, what)),
                LaneEnd::Waiting(what) => waiting.push((host, what)),
            }
        }
        let cancelled = Vec::from_iter(self.job.stop().map(|_| msg!("outcome-cancelled")));
        let is_clean = failed.is_empty() && waiting.is_empty() && !stopped;
        Ok(Some(if !unknown.is_empty() {
            Halt::Paused([by_hosts(unknown), by_hosts(failed), cancelled].concat())
        } else if failed.len() > *tolerance || !cancelled.is_empty() && !is_clean {
            Halt::Failed([cancelled, by_hosts(failed)].concat())
        } else if stopped {
            Halt::Paused(vec![if self.hold { msg!("outcome-held") } else { msg!("outcome-window-over") }])
        } else if !waiting.is_empty() {
            Halt::Paused(by_hosts(waiting))
        } else {
            *tolerance -= failed.len();
            excused.extend(failed.into_iter().map(|(host, _)| host));
            return Ok(None);
        }))
    }

    /// After the window's end only a trigger that is due may start.
    fn may_start(&self, progress: &Progress) -> bool {
        let in_time = progress.action.trigger().is_some() || progress.restores.is_some() || !self.job.window_is_over();
        in_time && !self.hold && self.job.stop().is_none()
    }
}

/// Each sentence once, with the hosts that it is true of.
fn by_hosts(found: Vec<(HostName, Message)>) -> Vec<Message> {
    let mut grouped = IndexMap::<Message, Vec<HostName>>::new();
    for (host, message) in found {
        grouped.entry(message).or_default().push(host);
    }
    grouped
        .into_iter()
        .take(20)
        .map(|(message, hosts)| msg!("on-hosts", hosts = listed(hosts)).because(message))
        .collect()
}
