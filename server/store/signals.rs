//! The queue of jobs, and the announcements by which processes wake each other.

use super::{Db, Store};
use crate::model::{ChangeId, HostName, RunId};
use anyhow::Result;
use graphile_worker::{JobSpec, WorkerOptions};
use serde::{Deserialize, Serialize};
use sqlx::postgres::PgListener;
use std::time::Duration;
use tokio::sync::broadcast;

pub(super) const QUEUE_SCHEMA: &str = "graphile_worker";
const CHANNEL: &str = "changebook";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    Run(RunId),
    TestHosts(Vec<HostName>),
}

impl Job {
    pub const TASK: &str = "changebook";
}

/// Only says where to look: a listener that misses one loses time, never data.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Signal {
    Changed(ChangeId),
    Logged(ChangeId),
    Cancelled(ChangeId),
    HostsTested,
}

impl Db {
    /// A job is tried once. A run that nobody works on is found by its heartbeat, and taken again.
    pub async fn enqueue(&mut self, job: &Job) -> Result<()> {
        let mut queue = self.store.queue.clone().with_executor(self.sql());
        queue.add_raw_job(Job::TASK, job, JobSpec::builder().max_attempts(1).build()).await?;
        Ok(())
    }

    pub async fn announce(&mut self, signal: Signal) -> Result<()> {
        sqlx::query("select pg_notify($1, $2)")
            .bind(CHANNEL)
            .bind(serde_json::to_string(&signal)?)
            .execute(self.sql())
            .await?;
        Ok(())
    }
}

impl Store {
    pub fn queue_options(&self) -> WorkerOptions {
        WorkerOptions::default().pg_pool(self.pool.clone()).schema(QUEUE_SCHEMA)
    }

    pub fn subscribe(&self) -> broadcast::Receiver<Signal> {
        self.signals.subscribe()
    }

    /// Passes announcements on to this process's subscribers, for as long as it is polled.
    pub async fn relay_signals(self) {
        loop {
            let Err(error) = self.listen().await;
            tracing::warn!("lost the database's announcements: {error}");
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    }

    async fn listen(&self) -> Result<std::convert::Infallible> {
        let mut listener = PgListener::connect_with(&self.pool).await?;
        listener.listen(CHANNEL).await?;
        loop {
            let _ = self.signals.send(serde_json::from_str(listener.recv().await?.payload())?);
        }
    }
}
