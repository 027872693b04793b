//! Runs, and the lease by which exactly one worker has each.

use super::{Db, Job, Signal, all, json};
use crate::model::*;
use anyhow::Result;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::types::Json;
use std::time::Duration;

pub struct NewRun<'a> {
    pub change: ChangeId,
    pub kind: RunKind,
    pub revision: i32,
    pub basis: Option<RunId>,
    pub requested_by: Option<&'a str>,
    pub options: RunOptions,
}

/// A worker's hold on a run.
#[derive(Clone, Debug)]
pub struct Claim {
    pub run: Run,
    pub lease: i64,
}

impl Db {
    /// Stores a run and queues it.
    pub async fn add_run(&mut self, new: NewRun<'_>) -> Result<RunId> {
        let query = sqlx::query_scalar(
            "insert into runs (change_id, kind, revision, basis, requested_by, options) values ($1, $2, $3, $4, $5, $6) returning id",
        );
        let query =
            query.bind(new.change.0).bind(new.kind.to_string()).bind(new.revision).bind(new.basis.map(|id| id.0));
        let id = RunId(query.bind(new.requested_by).bind(Json(new.options)).fetch_one(self.sql()).await?);
        self.enqueue(&Job::Run(id)).await?;
        self.announce(Signal::Changed(new.change)).await?;
        Ok(id)
    }

    pub async fn requeue_run(&mut self, id: RunId, options: &RunOptions) -> Result<()> {
        sqlx::query("update runs set state = 'queued', options = $2, stop = null, outcome = '[]', finished_at = null, heartbeat = now() where id = $1")
            .bind(id.0)
            .bind(Json(options))
            .execute(self.sql())
            .await?;
        self.enqueue(&Job::Run(id)).await
    }

    pub async fn run(&mut self, id: RunId) -> Result<Option<Run>> {
        Ok(json("select object from run_objects where id = $1")
            .bind(id.0)
            .fetch_optional(self.sql())
            .await?
            .map(|row| row.0))
    }

    /// Every run that changes hosts, and the newest of each other kind; oldest first.
    pub async fn runs(&mut self, change: ChangeId) -> Result<Vec<Run>> {
        let query = json(
            "select object from run_objects where change_id = $1 and (kind in ('apply', 'rollback')
                 or id in (select max(id) from runs where change_id = $1 group by kind)
                 or id in (select plan from changes where id = $1)) order by id",
        );
        Ok(all(query.bind(change.0).fetch_all(self.sql()).await?))
    }

    /// Runs that are queued or running, and that no worker has spoken for lately.
    pub async fn abandoned_runs(&mut self, silence: Duration) -> Result<Vec<RunId>> {
        let query = sqlx::query_scalar(
            "select id from runs where state in ('queued', 'running') and heartbeat < now() - make_interval(secs => $1)",
        );
        Ok(query.bind(silence.as_secs_f64()).fetch_all(self.sql()).await?.into_iter().map(RunId).collect())
    }

    /// Takes a run that is queued or abandoned.
    ///
    /// Leases follow the clock, so they still rise after the database is restored from a backup.
    /// The gap between two leaves room for a worker to count its reconnections.
    pub async fn claim_run(&mut self, id: RunId, silence: Duration) -> Result<Option<Claim>> {
        let query = sqlx::query_scalar(
            "update runs set state = 'running', heartbeat = now(), lease = greatest(
                 (select max(lease) + 1000000 from runs other where other.change_id = runs.change_id),
                 (extract(epoch from clock_timestamp()) * 1000000)::bigint)
             where id = (
                 select id from runs where id = $1 and (state = 'queued' or state = 'running' and heartbeat < now() - make_interval(secs => $2))
                 for update
             ) returning lease",
        );
        let Some(lease) = query.bind(id.0).bind(silence.as_secs_f64()).fetch_optional(self.sql()).await? else {
            return Ok(None);
        };
        Ok(self.run(id).await?.map(|run| Claim { run, lease }))
    }

    /// Whether the claim still stands. If so, nobody can take it until this transaction ends.
    pub async fn holds(&mut self, claim: &Claim) -> Result<bool> {
        let query = sqlx::query("select from runs where id = $1 and lease = $2 and state = 'running' for key share");
        Ok(query.bind(claim.run.id.0).bind(claim.lease).fetch_optional(self.sql()).await?.is_some())
    }

    /// Renews a claim, and gives any request to stop. Nothing, if the claim is lost.
    pub async fn heartbeat(&mut self, claim: &Claim) -> Result<Option<Option<Stop>>> {
        let query = json(
            "update runs set heartbeat = now() where id = $1 and lease = $2 returning coalesce(to_jsonb(stop), 'null')",
        );
        Ok(query.bind(claim.run.id.0).bind(claim.lease).fetch_optional(self.sql()).await?.map(|row| row.0))
    }

    /// Hands a run back to the queue.
    pub async fn release_run(&mut self, claim: &Claim) -> Result<()> {
        let query = sqlx::query("update runs set state = 'queued' where id = $1 and lease = $2 and state = 'running'");
        query.bind(claim.run.id.0).bind(claim.lease).execute(self.sql()).await?;
        self.enqueue(&Job::Run(claim.run.id)).await
    }

    /// A request to stop now is never softened by a later one.
    pub async fn ask_to_stop(&mut self, run: &Run, stop: Stop) -> Result<()> {
        let query = sqlx::query("update runs set stop = $2 where id = $1 and stop is distinct from 'now'");
        query.bind(run.id.0).bind(stop.to_string()).execute(self.sql()).await?;
        self.announce(Signal::Cancelled(run.change)).await
    }

    pub async fn end_run(
        &mut self,
        run: &Run,
        state: RunState,
        outcome: &[Message],
        awaiting: Option<usize>,
    ) -> Result<()> {
        sqlx::query(
            "update runs set state = $2, outcome = $3, finished_at = now(), options = options || jsonb_build_object('awaiting', $4::bigint) where id = $1",
        )
        .bind(run.id.0)
        .bind(state.to_string())
        .bind(Json(outcome))
        .bind(awaiting.map(|batch| batch as i64))
        .execute(self.sql())
        .await?;
        self.announce(Signal::Changed(run.change)).await
    }

    /// Keeps what a worker needs beside the actions. From here on the run counts as begun.
    pub async fn save_setup(&mut self, id: RunId, setup: &(impl Serialize + Sync)) -> Result<()> {
        let sealed = self.vault().seal_json(&format!("run {id}"), setup)?;
        sqlx::query("update runs set sealed = $2 where id = $1").bind(id.0).bind(sealed).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn setup<T: DeserializeOwned>(&mut self, id: RunId) -> Result<T> {
        let sealed: Vec<u8> =
            sqlx::query_scalar("select sealed from runs where id = $1").bind(id.0).fetch_one(self.sql()).await?;
        self.vault().open_json(&format!("run {id}"), &sealed)
    }
}
