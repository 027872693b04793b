//! Which change holds each host and shared file.

use super::{Db, all, json};
use crate::model::{ChangeId, Lock, Resource};
use anyhow::Result;
use sqlx::types::Json;
use std::collections::BTreeSet;

impl Db {
    /// Other changes' locks on these resources. Nobody takes a lock until this transaction ends.
    pub async fn rival_locks(&mut self, change: ChangeId, resources: &BTreeSet<Resource>) -> Result<Vec<Lock>> {
        sqlx::query("select pg_advisory_xact_lock(hashtext('changebook locks'))").execute(self.sql()).await?;
        let query = json(
            "select object from lock_objects where change_id <> $1 and resource in (select jsonb_array_elements($2))",
        );
        Ok(all(query.bind(change.0).bind(Json(resources)).fetch_all(self.sql()).await?))
    }

    pub async fn take_locks(&mut self, change: ChangeId, resources: &BTreeSet<Resource>) -> Result<()> {
        sqlx::query(
            "insert into locks select jsonb_array_elements($2), $1 on conflict (resource) do update set change_id = $1",
        )
        .bind(change.0)
        .bind(Json(resources))
        .execute(self.sql())
        .await?;
        Ok(())
    }

    pub async fn release_locks(&mut self, change: ChangeId) -> Result<()> {
        sqlx::query("delete from locks where change_id = $1").bind(change.0).execute(self.sql()).await?;
        Ok(())
    }

    /// Every lock, or one change's.
    pub async fn locks(&mut self, holder: Option<ChangeId>) -> Result<Vec<Lock>> {
        let query =
            json("select object from lock_objects where $1::bigint is null or change_id = $1 order by resource");
        Ok(all(query.bind(holder.map(|id| id.0)).fetch_all(self.sql()).await?))
    }
}
