//! Reading changes, runs and logs. Every signed-in user may.

use super::{Chain, ChangeFilter, CheckRound, Drifted, Error, Found, LogFilter, Portal, Result, Signal, next_signal};
use crate::model::*;
use crate::msg;
use crate::view::{Language, OpReport, PlanReport, Terminal};
use futures::Stream;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

/// Rows on a page of changes or search results.
pub const PAGE: usize = 50;

pub struct Detail {
    pub situation: Situation,
    pub runs: Vec<Run>,
    pub notes: Vec<Note>,
    pub events: Vec<AuditEvent>,
    pub locks: Vec<Lock>,
}

#[derive(Serialize, Deserialize)]
pub struct RunDetail {
    #[serde(flatten)]
    pub run: Run,
    pub actions: Vec<ActionRow>,
    pub checks: Vec<CheckRound>,
    /// What it planned, or what its last plan found left to do.
    pub plan: Option<PlanReport>,
    /// The number of the last chunk of its log.
    pub logged: i64,
}

#[derive(Serialize, Deserialize)]
pub struct Followed {
    pub run: Run,
    pub chunks: Vec<LogChunk>,
}

impl RunDetail {
    /// The last results of the prechecks and of the goals.
    pub fn last_checks(&self) -> Vec<&CheckRound> {
        let last =
            |purpose| self.checks.iter().rfind(|round| round.results.iter().any(|result| result.purpose == purpose));
        [last(Purpose::Precheck), last(Purpose::Goal)].into_iter().flatten().collect()
    }
}

impl Detail {
    pub fn latest(&self, kind: RunKind) -> Option<&Run> {
        self.runs.iter().rfind(|run| run.kind == kind)
    }
}

impl Portal {
    pub async fn detail_situation(&self, id: ChangeId) -> Result<Situation> {
        self.situation(&mut self.store.read().await?, id).await?.ok_or_else(|| Error::no_change(id))
    }

    pub async fn detail(&self, id: ChangeId) -> Result<Detail> {
        let mut db = self.store.read().await?;
        let situation = self.situation(&mut db, id).await?.ok_or_else(|| Error::no_change(id))?;
        Ok(Detail {
            situation,
            runs: db.runs(id).await?,
            notes: db.notes(id).await?,
            events: db.events(id).await?,
            locks: db.locks(Some(id)).await?,
        })
    }

    pub async fn revision(&self, id: ChangeId, number: i32) -> Result<Draft> {
        Ok(self.store.read().await?.revision(id, number.max(1)).await?)
    }

    pub async fn changes(&self, filter: &ChangeFilter) -> Result<Vec<Change>> {
        Ok(self.store.read().await?.changes(filter, PAGE).await?)
    }

    pub async fn drifted(&self) -> Result<Vec<Drifted>> {
        Ok(self.store.read().await?.drifted().await?)
    }

    pub async fn report(&self, run: RunId) -> Result<Option<PlanReport>> {
        Ok(self.store.read().await?.report(run).await?)
    }

    pub async fn ledger(&self, id: ChangeId) -> Result<Vec<LedgerRow>> {
        Ok(self.store.read().await?.ledger(id).await?)
    }

    /// What really happened for one row of the ledger.
    pub async fn entry_report(&self, id: ChangeId, entry: EntryId) -> Result<OpReport> {
        self.store.read().await?.entry_report(id, entry).await?.ok_or_else(|| Error::NotFound(msg!("not-found")))
    }

    pub async fn find_run(&self, id: RunId) -> Result<Run> {
        self.store.read().await?.run(id).await?.ok_or_else(|| Error::NotFound(msg!("not-found")))
    }

    pub async fn run_detail(&self, id: RunId) -> Result<RunDetail> {
        let run = self.find_run(id).await?;
        let mut db = self.store.read().await?;
        Ok(RunDetail {
            run,
            actions: db.action_rows(id).await?,
            checks: db.checks(id).await?,
            plan: db.report(id).await?,
            logged: db.last_chunk_number(id).await?,
        })
    }

    pub async fn log(&self, run: RunId, filter: &LogFilter) -> Result<Vec<LogChunk>> {
        Ok(self.store.read().await?.log(run, filter, 200).await?)
    }

    /// The run and its next chunks. While there are none and it is active, waits a while for some.
    pub async fn follow(&self, id: RunId, filter: &LogFilter) -> Result<Followed> {
        let mut signals = self.subscribe();
        let deadline = Instant::now() + Duration::from_secs(20);
        loop {
            // The run is read first: if it has ended, the chunks that follow are the last.
            let run = self.find_run(id).await?;
            let chunks = self.log(id, filter).await?;
            if !chunks.is_empty() || !run.state.is_active() || Instant::now() > deadline {
                return Ok(Followed { run, chunks });
            }
            next_signal(
                &mut signals,
                |signal| matches!(signal, Signal::Changed(id) | Signal::Logged(id) if id == run.change),
            )
            .await;
        }
    }

    /// A whole log as plain text, read as it is sent.
    pub fn log_text(
        &self,
        run: RunId,
        mut filter: LogFilter,
        language: Language,
    ) -> impl Stream<Item = anyhow::Result<String>> + use<> {
        let portal = self.clone();
        async_stream::try_stream! {
            let mut terminal = Terminal::new(language);
            while let chunks @ [.., last] = &portal.log(run, &filter).await.map_err(Error::into_fault)?[..] {
                filter.after = last.number;
                for chunk in chunks.iter().filter(|chunk| filter.position.is_none() || chunk.note.is_none()) {
                    terminal.log(chunk, filter.host.is_none() && filter.position.is_none());
                }
                yield terminal.take();
            }
        }
    }

    /// The end of each action's output on a host, and the number of the chunk that it reaches to.
    pub async fn log_tails(&self, run: RunId, host: &str) -> Result<(Vec<(LogChunk, bool)>, i64)> {
        let mut db = self.store.read().await?;
        let until = db.last_chunk_number(run).await?;
        Ok((db.log_tails(run, host, until, 64 << 10).await?, until))
    }

    /// Changes that hold every word of the query. Quotes keep words together.
    pub async fn search(&self, query: &str, before: Option<ChangeId>) -> Result<Vec<Found>> {
        let terms = Self::search_terms(query);
        if terms.len() > 16 || query.len() > 1000 {
            return Err(Error::in_field("q", msg!("search-too-long")));
        }
        Ok(self.store.read().await?.search(&terms, before, PAGE).await?)
    }

    pub fn search_terms(query: &str) -> Vec<String> {
        let parts = query.split(['"', '“', '”']).enumerate();
        let terms = parts.flat_map(
            |(index, part)| if index % 2 == 1 { vec![part.trim()] } else { part.split_whitespace().collect() },
        );
        terms.filter(|term| !term.is_empty()).map(String::from).collect()
    }

    pub async fn verify_audit(&self, actor: &User) -> Result<Chain> {
        super::allow(actor, Permission::Audit)?;
        Ok(self.store.read().await?.verify_chain().await?)
    }
}
