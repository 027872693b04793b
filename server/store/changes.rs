//! Changes, with their revisions, approvals and notes.

use super::{Db, Signal, all, json, texts};
use crate::model::*;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use std::time::Duration;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChangeFilter {
    /// Any of these; all when empty.
    #[serde(rename = "state")]
    pub states: Vec<State>,
    pub class: Option<Class>,
    pub author: Option<String>,
    /// A host of its plan.
    pub host: Option<String>,
    /// Only older changes, for the next page.
    pub before: Option<ChangeId>,
}

/// A finished change whose last check did not come out clean.
#[derive(Debug, Serialize, Deserialize)]
pub struct Drifted {
    pub change: Change,
    pub run: Run,
}

impl Db {
    pub async fn add_change(
        &mut self,
        author: &str,
        reverts: Option<ChangeId>,
        repairs: Option<ChangeId>,
    ) -> Result<ChangeId> {
        let query = sqlx::query_scalar(
            "insert into changes (title, class, author, reverts, repairs) values ('', '', $1, $2, $3) returning id",
        );
        Ok(ChangeId(
            query.bind(author).bind(reverts.map(|id| id.0)).bind(repairs.map(|id| id.0)).fetch_one(self.sql()).await?,
        ))
    }

    /// A new revision has no plan and no approvals.
    pub async fn add_revision(&mut self, id: ChangeId, author: &str, draft: &Draft) -> Result<()> {
        sqlx::query(
            "with changed as (
                 update changes set revision = revision + 1, title = $3->>'title', class = $3->>'class', \"window\" = $3->'window',
                     window_end = ($3->'window'->>'end')::timestamptz, plan = null, digest = null, updated_at = now()
                 where id = $1 returning revision
             )
             insert into revisions (change_id, number, author, draft) select $1, revision, $2, $3 from changed",
        )
        .bind(id.0)
        .bind(author)
        .bind(Json(draft))
        .execute(self.sql())
        .await?;
        self.void_approvals(id).await
    }

    pub async fn revision(&mut self, id: ChangeId, number: i32) -> Result<Draft> {
        Ok(json("select draft from revisions where change_id = $1 and number = $2")
            .bind(id.0)
            .bind(number)
            .fetch_one(self.sql())
            .await?
            .0)
    }

    /// Makes every other writer of the change wait for this transaction.
    pub async fn lock_change(&mut self, id: ChangeId) -> Result<()> {
        sqlx::query("select from changes where id = $1 for no key update").bind(id.0).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn situation(&mut self, id: ChangeId) -> Result<Option<Situation>> {
        let query = json(
            "select jsonb_build_object(
                 'now', clock_timestamp(),
                 'change', c.object,
                 'draft', (select draft from revisions where change_id = c.id and number = c.revision),
                 'editors', array(select distinct author from revisions where change_id = c.id),
                 'approvals', array(select to_jsonb(a) from approvals a where change_id = c.id and a.digest = c.digest and not voided order by at),
                 'production_hosts', array(select name from hosts where name = any (p.targets) and definition->>'environment' = $2 order by name),
                 'locks_on_plan', array(select object from lock_objects where change_id <> c.id and resource in (select jsonb_array_elements(p.resources))),
                 'locks_on_ledger', array(
                     select object from lock_objects where change_id <> c.id and resource in (
                         select jsonb_array_elements(resources) from ledger where change_id = c.id and not undone and not is_undo)),
                 'last_run', last.object,
                 'has_run', exists (select from run_objects where change_id = c.id and begun),
                 'unknown_outcomes', (select count(*) from actions where run_id = last.id and status = 'unknown'),
                 'open_entries', (select count(*) from ledger where change_id = c.id and not undone and not is_undo))
             from change_objects c
             left join plans p on p.run_id = c.plan
             left join lateral (
                 select id, object from run_objects
                 where change_id = c.id and kind in ('apply', 'rollback') and (begun or state in ('queued', 'running'))
                 order by id desc limit 1
             ) last on true
             where c.id = $1",
        );
        Ok(query.bind(id.0).bind(PRODUCTION).fetch_optional(self.sql()).await?.map(|row| row.0))
    }

    pub async fn set_state(&mut self, id: ChangeId, state: State) -> Result<()> {
        sqlx::query(
            "update changes set state = $2, updated_at = now(),
                 done_at = case $2 when 'done' then coalesce(done_at, now()) when 'failed' then null when 'paused' then null
                     when 'rolled_back' then null else done_at end
             where id = $1",
        )
        .bind(id.0)
        .bind(state.to_string())
        .execute(self.sql())
        .await?;
        self.announce(Signal::Changed(id)).await
    }

    /// A closed change that another has rolled back has nothing left to drift.
    pub async fn mark_reverted(&mut self, id: ChangeId) -> Result<()> {
        sqlx::query("update changes set done_at = null where id = $1").bind(id.0).execute(self.sql()).await?;
        Ok(())
    }

    /// A change and its repairs, up to one of them, oldest first.
    pub async fn lineage(&mut self, first: ChangeId, last: ChangeId) -> Result<Vec<ChangeId>> {
        let query = sqlx::query_scalar("select id from changes where id = $1 or repairs = $1 and id <= $2 order by id");
        Ok(query.bind(first.0).bind(last.0).fetch_all(self.sql()).await?.into_iter().map(ChangeId).collect())
    }

    pub async fn set_plan(&mut self, id: ChangeId, plan: RunId, digest: Option<&str>) -> Result<()> {
        sqlx::query("update changes set plan = $2, digest = $3 where id = $1")
            .bind(id.0)
            .bind(plan.0)
            .bind(digest)
            .execute(self.sql())
            .await?;
        Ok(())
    }

    /// Newest first.
    pub async fn changes(&mut self, filter: &ChangeFilter, most: usize) -> Result<Vec<Change>> {
        let query = json(
            "select object from change_objects c
             where ($1 = '{}' or state = any ($1)) and ($2::text is null or class = $2) and ($3::text is null or author = $3)
                 and ($4::text is null or exists (select from plans where run_id = c.plan and $4 = any (targets)))
                 and id < coalesce($5, 9223372036854775807)
             order by id desc limit $6",
        );
        let query = query
            .bind(texts(&filter.states))
            .bind(filter.class.map(|class| class.to_string()))
            .bind(&filter.author)
            .bind(&filter.host);
        Ok(all(query.bind(filter.before.map(|id| id.0)).bind(most as i64).fetch_all(self.sql()).await?))
    }

    /// Those whose window has passed unused, and those that have been done for a day.
    pub async fn overdue_changes(&mut self) -> Result<Vec<ChangeId>> {
        let ids: Vec<i64> = sqlx::query_scalar(
            "select id from changes where state in ('in_review', 'approved') and window_end <= now()
                 or state = 'done' and greatest(window_end, done_at) < now() - interval '1 day' limit 100",
        )
        .fetch_all(self.sql())
        .await?;
        Ok(ids.into_iter().map(ChangeId).collect())
    }

    /// Takes the finished change that has gone longest unchecked, unless two checks are under way.
    pub async fn next_drift_check(&mut self, every: Duration) -> Result<Option<ChangeId>> {
        let query = sqlx::query_scalar(
            "update changes set drift_asked_at = now() where id = (
                 select id from changes
                 where done_at is not null and reverts is null and greatest(done_at, drift_asked_at) < now() - make_interval(secs => $1)
                     and (select count(*) from runs where kind = 'drift' and state in ('queued', 'running')) < 2
                 order by greatest(done_at, drift_asked_at) limit 1 for no key update skip locked
             ) returning id",
        );
        Ok(query.bind(every.as_secs_f64()).fetch_optional(self.sql()).await?.map(ChangeId))
    }

    pub async fn set_drift(&mut self, id: ChangeId, run: RunId) -> Result<()> {
        sqlx::query("update changes set drift = greatest(drift, $2), drift_asked_at = now() where id = $1")
            .bind(id.0)
            .bind(run.0)
            .execute(self.sql())
            .await?;
        Ok(())
    }

    pub async fn drifted(&mut self) -> Result<Vec<Drifted>> {
        let query = json(
            "select jsonb_build_object('change', c.object, 'run', r.object) from change_objects c join run_objects r on r.id = c.drift
             where c.done_at is not null and r.state <> 'done' order by c.id desc limit 500",
        );
        Ok(all(query.fetch_all(self.sql()).await?))
    }

    pub async fn add_approval(&mut self, id: ChangeId, reviewer: &str, digest: &str) -> Result<()> {
        let query = sqlx::query(
            "insert into approvals (change_id, reviewer, digest) values ($1, $2, $3) on conflict do nothing",
        );
        query.bind(id.0).bind(reviewer).bind(digest).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn void_approvals(&mut self, id: ChangeId) -> Result<()> {
        self.void_approvals_except(id, "").await.map(drop)
    }

    /// Says whether any was voided.
    pub async fn void_approvals_except(&mut self, id: ChangeId, digest: &str) -> Result<bool> {
        let query =
            sqlx::query("update approvals set voided = true where change_id = $1 and not voided and digest <> $2");
        Ok(query.bind(id.0).bind(digest).execute(self.sql()).await?.rows_affected() > 0)
    }

    /// Gives the note's number.
    pub async fn add_note(&mut self, id: ChangeId, kind: NoteKind, author: &str, text: &str) -> Result<i64> {
        let query = sqlx::query_scalar(
            "insert into notes (change_id, kind, author, text) values ($1, $2, $3, $4) returning id",
        );
        Ok(query.bind(id.0).bind(kind.to_string()).bind(author).bind(text).fetch_one(self.sql()).await?)
    }

    pub async fn notes(&mut self, id: ChangeId) -> Result<Vec<Note>> {
        Ok(all(json("select to_jsonb(notes) from notes where change_id = $1 order by id")
            .bind(id.0)
            .fetch_all(self.sql())
            .await?))
    }
}
