//! The ledger, and the file contents that it refers to.

use super::{Db, all, json};
use crate::model::*;
use anyhow::{Result, ensure};
use serde::de::DeserializeOwned;
use sqlx::types::Json;
use std::collections::{BTreeSet, HashSet};

pub struct NewEntry {
    pub position: i32,
    /// Unique within the run, so that entering the same thing again adds nothing.
    pub op: String,
    pub entry: Entry,
    pub summary: EntrySummary,
    /// What a reader sees of it, as JSON.
    pub report: String,
    pub is_undo: bool,
}

type SealedEntry = (i64, i64, i64, String, Vec<u8>);

impl Db {
    pub async fn add_entries(&mut self, run: &Run, entries: &[NewEntry]) -> Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        let vault = self.vault();
        let sealed = entries
            .iter()
            .map(|new| vault.seal_json(&format!("entry {} {}", run.id, new.op), &new.entry))
            .collect::<Result<Vec<_>>>()?;
        let row = |new: &NewEntry| {
            let subjects: Vec<_> =
                new.entry.action.ops.iter().flat_map(|op| op.subjects(&new.entry.action.target)).collect();
            let resources: Vec<_> = new.entry.action.resources().collect();
            serde_json::json!({ "position": new.position, "op": new.op, "subjects": subjects, "resources": resources, "summary": new.summary, "is_undo": new.is_undo })
        };
        sqlx::query(
            "insert into ledger (change_id, run_id, position, op, subjects, resources, summary, is_undo, report, sealed)
             select $1, $2, (new->>'position')::int, new->>'op', array(select jsonb_array_elements_text(new->'subjects')),
                 new->'resources', new->'summary', (new->>'is_undo')::boolean, report::json, sealed
             from unnest($3::jsonb[], $4::text[], $5::bytea[]) with ordinality given (new, report, sealed, place) order by place
             on conflict (run_id, op) do update set summary = excluded.summary, report = excluded.report, sealed = excluded.sealed",
        )
        .bind(run.change.0)
        .bind(run.id.0)
        .bind(entries.iter().map(|new| Json(row(new))).collect::<Vec<_>>())
        .bind(entries.iter().map(|new| new.report.as_str()).collect::<Vec<_>>())
        .bind(sealed)
        .execute(self.sql())
        .await?;
        Ok(())
    }

    pub async fn mark_undone(&mut self, ids: &[EntryId]) -> Result<()> {
        if !ids.is_empty() {
            sqlx::query("update ledger set undone = true where id = any ($1)")
                .bind(ids.iter().map(|id| id.0).collect::<Vec<_>>())
                .execute(self.sql())
                .await?;
        }
        Ok(())
    }

    pub async fn ledger(&mut self, change: ChangeId) -> Result<Vec<LedgerRow>> {
        let query = json(
            "select summary || jsonb_build_object('id', id, 'run', run_id, 'at', at, 'is_undo', is_undo, 'undone', undone)
             from ledger where change_id = $1 order by id",
        );
        Ok(all(query.bind(change.0).fetch_all(self.sql()).await?))
    }

    pub async fn entry_report<Report: DeserializeOwned + Send + Unpin + 'static>(
        &mut self,
        change: ChangeId,
        id: EntryId,
    ) -> Result<Option<Report>> {
        let query = json("select report from ledger where change_id = $1 and id = $2");
        Ok(query.bind(change.0).bind(id.0).fetch_optional(self.sql()).await?.map(|row| row.0))
    }

    /// What a change has done and not undone, oldest first; or only what one action did.
    pub async fn open_entries(
        &mut self,
        change: ChangeId,
        action: Option<(RunId, i32)>,
    ) -> Result<Vec<(EntryId, Entry)>> {
        let query = sqlx::query_as(
            "select id, change_id, run_id, op, sealed from ledger
             where change_id = $1 and not undone and not is_undo and ($2::bigint is null or run_id = $2 and position = $3) order by id",
        );
        let rows = query
            .bind(change.0)
            .bind(action.map(|(run, _)| run.0))
            .bind(action.map(|(_, position)| position))
            .fetch_all(self.sql())
            .await?;
        rows.into_iter().map(|row: SealedEntry| Ok((EntryId(row.0), self.open_entry(&row)?))).collect()
    }

    pub async fn entry(&mut self, id: EntryId) -> Result<Entry> {
        let row = sqlx::query_as("select id, change_id, run_id, op, sealed from ledger where id = $1")
            .bind(id.0)
            .fetch_one(self.sql())
            .await?;
        self.open_entry(&row)
    }

    /// What other changes have done to these subjects since this one last ran, and have not undone.
    pub async fn later_entries(&mut self, change: ChangeId, subjects: &[String]) -> Result<Vec<(ChangeId, Entry)>> {
        let query = sqlx::query_as(
            "select id, change_id, run_id, op, sealed from ledger
             where subjects && $2 and change_id <> $1 and not undone and not is_undo
                 and run_id > (select max(id) from runs where change_id = $1 and kind = 'apply')
                 and not exists (select from changes where id = change_id and repairs = $1)
             order by id",
        );
        let rows = query.bind(change.0).bind(subjects).fetch_all(self.sql()).await?;
        rows.into_iter().map(|row: SealedEntry| Ok((ChangeId(row.1), self.open_entry(&row)?))).collect()
    }

    fn open_entry(&self, (_, _, run, op, sealed): &SealedEntry) -> Result<Entry> {
        self.vault().open_json(&format!("entry {run} {op}"), sealed)
    }

    /// Stores those of these contents that are not stored yet.
    pub async fn save_blobs(&mut self, ids: &BTreeSet<BlobId>, blobs: &Blobs) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let vault = self.vault();
        let keys: Vec<Vec<u8>> = ids.iter().map(|id| vault.hash_key.hash(&id.0).to_vec()).collect();
        let stored: Vec<Vec<u8>> =
            sqlx::query_scalar("select id from blobs where id = any ($1)").bind(&keys).fetch_all(self.sql()).await?;
        let stored: HashSet<_> = stored.into_iter().collect();
        let mut missing = ids.iter().zip(keys).filter(|(_, key)| !stored.contains(key)).peekable();
        while missing.peek().is_some() {
            let (mut keys, mut sealed, mut size) = (Vec::new(), Vec::new(), 0);
            while let Some((id, key)) = missing.next_if(|_| size < 8 << 20) {
                let bytes = blobs.get(*id).ok_or_else(|| anyhow::anyhow!("a file's content was not loaded"))?;
                size += bytes.len();
                sealed.push(vault.seal(&format!("blob {}", hex::encode(&key)), bytes)?);
                keys.push(key);
            }
            let query =
                sqlx::query("insert into blobs select * from unnest($1::bytea[], $2::bytea[]) on conflict do nothing");
            query.bind(keys).bind(sealed).execute(self.sql()).await?;
        }
        Ok(())
    }

    pub async fn blobs(&mut self, ids: &BTreeSet<BlobId>) -> Result<Blobs> {
        let vault = self.vault();
        let keys: Vec<Vec<u8>> = ids.iter().map(|id| vault.hash_key.hash(&id.0).to_vec()).collect();
        let rows: Vec<(Vec<u8>, Vec<u8>)> =
            sqlx::query_as("select id, sealed from blobs where id = any ($1)").bind(keys).fetch_all(self.sql()).await?;
        ensure!(rows.len() == ids.len(), "a file's content is missing from the database");
        let mut blobs = Blobs::default();
        for (key, sealed) in rows {
            blobs.add(vault.open(&format!("blob {}", hex::encode(key)), &sealed)?);
        }
        Ok(blobs)
    }
}
