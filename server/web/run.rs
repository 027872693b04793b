//! A run on a page: the grid of hosts by stages, beside one host's log.

use super::plan::{ChecksPart, PlanPart};
use super::{Page, frame::Frame, show};
use crate::http::{Params, log_download};
use crate::model::*;
use crate::view::{Grid, Standing, standings};
use crate::workflow::{Error, LogFilter, Portal, RunDetail};
use askama::Template;
use axum::extract::{Path, State as App};
use serde::Deserialize;
use std::collections::{BTreeMap, HashMap};

#[derive(Default, Deserialize)]
pub struct Selection {
    pub run: Option<RunId>,
    pub host: Option<String>,
}

#[derive(Template)]
#[template(path = "parts/run.html")]
pub struct RunPart<'a> {
    f: &'a Frame,
    pub detail: RunDetail,
    grid: Grid,
    host: String,
    /// Whether the reader chose the host. Otherwise the page goes to the one in trouble.
    is_chosen: bool,
    outputs: HashMap<i32, Tail>,
    /// The number of the last chunk that `outputs` takes in. The live stream goes on from there.
    pub until: i64,
    standings: BTreeMap<Standing, Vec<HostName>>,
}

#[derive(Default)]
struct Tail {
    text: String,
    is_cut: bool,
}

impl<'a> RunPart<'a> {
    pub async fn load(
        portal: &Portal,
        f: &'a Frame,
        id: RunId,
        host: Option<String>,
        ledger: &[LedgerRow],
    ) -> Result<Self, Error> {
        let detail = portal.run_detail(id).await?;
        let grid = Grid::of(&detail.actions);
        let is_chosen = host.is_some();
        let host = host.or(grid.host_to_show().map(HostName::to_string)).unwrap_or_default();
        let (chunks, until) = portal.log_tails(id, &host).await?;
        let mut outputs = HashMap::<i32, Tail>::new();
        for (chunk, is_cut) in chunks {
            outputs.entry(chunk.position.unwrap_or_default()).or_insert(Tail { is_cut, ..Tail::default() }).text +=
                &chunk.text;
        }
        let has_stopped = matches!(detail.run.state, RunState::Failed | RunState::Paused);
        let standings = if has_stopped { standings(&detail.actions, ledger) } else { BTreeMap::new() };
        Ok(Self { f, detail, grid, host, is_chosen, outputs, until, standings })
    }

    fn actions(&self) -> Vec<&ActionRow> {
        self.detail.actions.iter().filter(|action| *action.host == self.host && !action.is_empty).collect()
    }

    /// Running output is open and finished output folded; trouble opens itself.
    fn is_open(&self, action: &ActionRow) -> bool {
        matches!(action.status, Status::Started | Status::Waiting | Status::Failed | Status::Unknown)
    }

    /// Whether any action waits for a person's decision.
    pub fn is_stuck(&self) -> bool {
        self.detail
            .actions
            .iter()
            .any(|action| matches!(action.status, Status::Waiting | Status::Failed | Status::Unknown))
    }

    /// Chosen for the reader only where there is one sensible answer.
    pub fn likely_decision(&self) -> Option<Decision> {
        let any = |status| self.detail.actions.iter().any(|action| action.status == status);
        match (any(Status::Unknown), any(Status::Waiting), any(Status::Failed)) {
            (false, true, false) => Some(Decision::MarkDone),
            (false, false, true) if self.detail.run.state == RunState::Failed => Some(Decision::Retry),
            _ => None,
        }
    }
}

pub async fn fragment(
    App(portal): App<Portal>,
    f: Frame,
    Path(id): Path<RunId>,
    Params(selection): Params<Selection>,
) -> Page {
    let run = portal.find_run(id).await?;
    let ledger = if run.state.is_active() { Vec::new() } else { portal.ledger(run.change).await? };
    show(RunPart::load(&portal, &f, id, selection.host, &ledger).await?)
}

pub async fn log(App(portal): App<Portal>, f: Frame, Path(id): Path<RunId>, Params(filter): Params<LogFilter>) -> Page {
    log_download(&portal, id, filter, f.language).await
}
