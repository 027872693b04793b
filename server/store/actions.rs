//! The progress of each action of a run.

use super::{Db, all, json, texts};
use crate::model::*;
use anyhow::Result;
use sqlx::types::Json;

/// Keeps each statement, and the pause before it, short.
const ROWS_PER_STATEMENT: usize = 2_000;

fn row(run: RunId, position: i32) -> String {
    format!("action {run} {position}")
}

impl Db {
    pub async fn save_progress(&mut self, run: RunId, progress: &[Progress], masker: &Masker) -> Result<()> {
        let vault = self.vault();
        for batch in progress.chunks(ROWS_PER_STATEMENT) {
            let summaries: Vec<_> = batch.iter().map(|progress| Json(progress.row(masker))).collect();
            let sealed = batch
                .iter()
                .map(|progress| vault.seal_json(&row(run, progress.position), progress))
                .collect::<Result<Vec<_>>>()?;
            sqlx::query(
                "insert into actions (run_id, position, host, status, summary, sealed)
                 select $1, (summary->>'position')::int, summary->>'host', summary->>'status', summary, sealed
                 from unnest($2::jsonb[], $3::bytea[]) given (summary, sealed)
                 on conflict (run_id, position) do update
                 set status = excluded.status, summary = excluded.summary, sealed = excluded.sealed,
                     decision = case when excluded.status = 'started' then actions.decision end,
                     started_at = case when excluded.status = 'started' and actions.status = 'pending' then clock_timestamp() else actions.started_at end,
                     finished_at = case when excluded.status not in ('pending', 'started', 'waiting') then clock_timestamp() end",
            )
            .bind(run.0)
            .bind(summaries)
            .bind(sealed)
            .execute(self.sql())
            .await?;
        }
        Ok(())
    }

    pub async fn progress(&mut self, run: RunId) -> Result<Vec<Progress>> {
        let query =
            sqlx::query_as("select position, sealed, decision from actions where run_id = $1 order by position");
        let rows: Vec<(i32, Vec<u8>, Option<Json<Decided>>)> = query.bind(run.0).fetch_all(self.sql()).await?;
        let vault = self.vault();
        let open = |(position, sealed, decision): (i32, Vec<u8>, Option<Json<Decided>>)| {
            Ok(Progress {
                decision: decision.map(|decision| decision.0),
                ..vault.open_json(&row(run, position), &sealed)?
            })
        };
        rows.into_iter().map(open).collect()
    }

    pub async fn action_rows(&mut self, run: RunId) -> Result<Vec<ActionRow>> {
        let query = json(
            "select summary || jsonb_build_object('started_at', started_at, 'finished_at', finished_at) from actions where run_id = $1 order by position",
        );
        Ok(all(query.bind(run.0).fetch_all(self.sql()).await?))
    }

    /// Leaves a person's decision for the worker, on the actions that have one of these statuses.
    /// Gives how many there are.
    pub async fn decide(
        &mut self,
        run: RunId,
        statuses: &[Status],
        hosts: &[String],
        decided: &Decided,
    ) -> Result<u64> {
        let query = sqlx::query(
            "update actions set decision = $4 where run_id = $1 and status = any ($2) and ($3 = '{}' or host = any ($3))",
        );
        Ok(query
            .bind(run.0)
            .bind(texts(statuses))
            .bind(hosts)
            .bind(Json(decided))
            .execute(self.sql())
            .await?
            .rows_affected())
    }

    /// Whatever was under way when a run broke off has an outcome that nobody knows.
    pub async fn doubt_started(&mut self, run: RunId) -> Result<u64> {
        let query = sqlx::query(
            "update actions set status = 'unknown', summary = summary || '{\"status\": \"unknown\"}' where run_id = $1 and status = 'started'",
        );
        Ok(query.bind(run.0).execute(self.sql()).await?.rows_affected())
    }
}
