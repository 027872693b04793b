//! A run's log, as numbered chunks. The live view, a reconnect and a download all read these rows.

use super::{Db, Signal, all, json, tokenize};
use crate::model::{LogChunk, Run, RunId};
use anyhow::Result;
use sqlx::types::Json;

#[derive(Default)]
pub struct NewChunk {
    pub chunk: LogChunk,
    /// For a command's output: its operation, and how many of its bytes are stored with this chunk.
    pub progress: Option<(String, usize)>,
}

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct LogFilter {
    pub after: i64,
    pub host: Option<String>,
    pub position: Option<i32>,
    /// Lets the worker's sentences about every host through the other filters.
    #[serde(skip)]
    pub with_all_notes: bool,
}

impl Db {
    /// Numbers the chunks on from the last. Only the run's worker calls it, so there are no gaps.
    pub async fn append_log(&mut self, run: &Run, chunks: &[NewChunk]) -> Result<()> {
        if chunks.is_empty() {
            return Ok(());
        }
        let details = |new: &NewChunk| {
            let (op, bytes) = new.progress.clone().unzip();
            Json(
                serde_json::json!({ "host": new.chunk.host, "position": new.chunk.position, "note": new.chunk.note, "op": op, "bytes": bytes }),
            )
        };
        sqlx::query(
            "insert into log (run_id, number, change_id, host, position, op, stored_bytes, note, text, tokens)
             select $1, (select coalesce(max(number), 0) from log where run_id = $1) + place, $2, new->>'host', (new->>'position')::int,
                 new->>'op', (new->>'bytes')::bigint, nullif(new->'note', 'null'), text, array_to_tsvector(string_to_array(nullif(tokens, ''), ' '))
             from unnest($3::jsonb[], $4::text[], $5::text[]) with ordinality given (new, text, tokens, place)",
        )
        .bind(run.id.0)
        .bind(run.change.0)
        .bind(chunks.iter().map(details).collect::<Vec<_>>())
        .bind(chunks.iter().map(|new| new.chunk.text.as_str()).collect::<Vec<_>>())
        .bind(chunks.iter().map(|new| tokenize::for_index(&new.chunk.text)).collect::<Vec<_>>())
        .execute(self.sql())
        .await?;
        self.announce(Signal::Logged(run.change)).await
    }

    /// How much of a command's output is in the log already.
    pub async fn stored_bytes(&mut self, run: RunId, position: i32, op: &str) -> Result<usize> {
        let query = sqlx::query_scalar(
            "select coalesce(max(stored_bytes), 0) from log where run_id = $1 and position = $2 and op = $3",
        );
        let bytes: i64 = query.bind(run.0).bind(position).bind(op).fetch_one(self.sql()).await?;
        Ok(bytes.try_into()?)
    }

    pub async fn log(&mut self, run: RunId, filter: &LogFilter, most: usize) -> Result<Vec<LogChunk>> {
        let query = json(
            "select json_build_object('number', number, 'host', host, 'position', position, 'text', text, 'note', note) from log
             where run_id = $1 and number > $2 
                 and (($3::text is null or host = $3) and ($4::int is null or position = $4) or $6 and note is not null)
             order by number limit $5",
        );
        Ok(all(query
            .bind(run.0)
            .bind(filter.after)
            .bind(&filter.host)
            .bind(filter.position)
            .bind(most as i64)
            .bind(filter.with_all_notes)
            .fetch_all(self.sql())
            .await?))
    }

    pub async fn last_chunk_number(&mut self, run: RunId) -> Result<i64> {
        Ok(sqlx::query_scalar("select coalesce(max(number), 0) from log where run_id = $1")
            .bind(run.0)
            .fetch_one(self.sql())
            .await?)
    }

    /// The end of each action's output on one host, up to chunk `until`: about `bytes` of each.
    /// With each chunk comes whether earlier ones were left out.
    pub async fn log_tails(
        &mut self,
        run: RunId,
        host: &str,
        until: i64,
        bytes: usize,
    ) -> Result<Vec<(LogChunk, bool)>> {
        let query = json(
            "select json_build_array(json_build_object('number', number, 'host', host, 'position', position, 'text', text), total > $4) from (
                 select number, host, position, text, sum(octet_length(text)) over (partition by position) as total,
                     sum(octet_length(text)) over (partition by position order by number desc) - octet_length(text) as later
                 from log where run_id = $1 and number <= $3 and note is null
                     and position in (select position from actions where run_id = $1 and host = $2)
             ) chunks where later < $4 order by number",
        );
        Ok(all(query.bind(run.0).bind(host).bind(until).bind(bytes as i64).fetch_all(self.sql()).await?))
    }
}
