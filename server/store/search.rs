//! Search over records, diffs, comments and logs.

use super::{Db, all, json, tokenize};
use crate::model::{Change, ChangeId, HostName, LogChunk, RunId, words};
use anyhow::Result;
use serde::{Deserialize, Serialize};

words! {
    pub enum Document { Record, Note, Plan, Log }
}

/// A change that holds every term, with one place where the first stands.
#[derive(Debug, Serialize, Deserialize)]
pub struct Found {
    #[serde(flatten)]
    pub change: Change,
    pub found_in: Document,
    pub run: Option<RunId>,
    pub host: Option<HostName>,
    pub excerpt: String,
}

impl Db {
    /// Replaces the document of this kind and name.
    pub async fn index(&mut self, change: ChangeId, kind: Document, name: &str, text: &str) -> Result<()> {
        let delete = sqlx::query("delete from documents where change_id = $1 and kind = $2 and name = $3");
        delete.bind(change.0).bind(kind.to_string()).bind(name).execute(self.sql()).await?;
        let pieces: Vec<&str> = LogChunk::pieces(text).collect();
        sqlx::query(
            "insert into documents (change_id, kind, name, piece, text, tokens)
             select $1, $2, $3, piece, text, array_to_tsvector(string_to_array(tokens, ' '))
             from unnest($4::text[], $5::text[]) with ordinality given (text, tokens, piece)",
        )
        .bind(change.0)
        .bind(kind.to_string())
        .bind(name)
        .bind(&pieces)
        .bind(pieces.iter().map(|piece| tokenize::for_index(piece)).collect::<Vec<_>>())
        .execute(self.sql())
        .await?;
        Ok(())
    }

    /// Newest first. The index narrows the search; each term is then looked for as it was typed.
    pub async fn search(&mut self, terms: &[String], before: Option<ChangeId>, most: usize) -> Result<Vec<Found>> {
        let (terms, queries): (Vec<&str>, Vec<String>) =
            terms.iter().filter_map(|term| Some((term.as_str(), tokenize::for_query(term)?))).unzip();
        let query = json(
            "with terms as (select lower(term) as term, query::tsquery, place from unnest($1::text[], $2::text[]) with ordinality given (term, query, place)),
             texts as not materialized (
                 select change_id, kind, null::bigint as run_id, null::text as host, text, tokens from documents
                 union all select change_id, 'log', run_id, host, text, tokens from log where tokens is not null
             ),
             candidates as (
                 select change_id from terms join texts on tokens @@ query where change_id < coalesce($3, 9223372036854775807)
                 group by change_id having count(distinct place) = cardinality($1) order by change_id desc
             ),
             found as (
                 select change_id from candidates where not exists (
                     select from terms where not exists (
                         select from texts where texts.change_id = candidates.change_id and tokens @@ query and strpos(lower(text), term) > 0)
                     offset 0)
                 order by change_id desc limit $4
             )
             select c.object || jsonb_build_object('found_in', kind, 'run', run_id, 'host', host, 'excerpt', substr(text, greatest(at - 60, 1), 200))
             from found join change_objects c on c.id = change_id, lateral (
                 select kind, run_id, host, text, strpos(lower(text), term) as at from terms join texts on tokens @@ query
                 where place = 1 and texts.change_id = found.change_id and strpos(lower(text), term) > 0
                 order by array_position(array['record', 'note', 'plan'], kind) limit 1
             ) best order by c.id desc",
        );
        Ok(all(query
            .bind(terms)
            .bind(queries)
            .bind(before.map(|id| id.0))
            .bind(most as i64)
            .fetch_all(self.sql())
            .await?))
    }
}
