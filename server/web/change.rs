//! A change: record, plan, review, run and evidence, on one page.

use super::plan::PlanPart;
use super::run::{RunPart, Selection};
use super::{Page, form::Form, frame::Frame, show};
use crate::http::Params;
use crate::model::*;
use crate::view::{Next, PlanReport};
use crate::workflow::{Detail, Error, Portal};
use askama::Template;
use axum::extract::{Path, State as App};
use strum::VariantArray;

/// The ledger's first rows; the API and the command line give all.
const MOST_LEDGER_ROWS: usize = 1000;

#[derive(Template)]
#[template(path = "change.html")]
struct ChangePage<'a> {
    f: &'a Frame,
    form: Form,
    change: &'a Change,
    draft: &'a Draft,
    detail: &'a Detail,
    next: Next,
    /// The run that the page follows while it lasts.
    live: Option<&'a Run>,
    plan: Option<Planned<'a>>,
    rollback: Option<Planned<'a>>,
    drift: Option<Planned<'a>>,
    run: Option<RunPart<'a>>,
    ledger: &'a [LedgerRow],
    revealed: bool,
}

/// A run that changes nothing, with what it found.
struct Planned<'a> {
    run: &'a Run,
    report: Option<PlanReport>,
}

enum Happening<'a> {
    Note(&'a Note),
    Event(&'a AuditEvent),
}

impl ChangePage<'_> {
    fn plan_part<'p>(&'p self, plan: &'p PlanReport) -> PlanPart<'p> {
        PlanPart { f: self.f, plan }
    }

    /// Comments and events in the order in which they happened.
    fn timeline(&self) -> Vec<Happening<'_>> {
        let notes = self
            .detail
            .notes
            .iter()
            .filter(|note| note.kind == NoteKind::Comment)
            .map(|note| (note.at, Happening::Note(note)));
        let events = self
            .detail
            .events
            .iter()
            .filter(|event| event.what.key != "event-note")
            .map(|event| (event.at, Happening::Event(event)));
        let mut all: Vec<_> = notes.chain(events).collect();
        all.sort_by_key(|(at, _)| *at);
        all.into_iter().map(|(_, happening)| happening).collect()
    }

    fn appendix(&self, kind: &NoteKind) -> Vec<&Note> {
        self.detail.notes.iter().filter(|note| note.kind == *kind).collect()
    }

    /// A digest is shown by its start, as a commit is.
    fn event(&self, event: &AuditEvent) -> String {
        let mut what = event.what.clone();
        if let Some(Argument::Text(digest)) = what.args.get_mut("digest") {
            digest.truncate(12);
        }
        self.f.say(&what)
    }

    fn attempts(&self) -> Vec<&Run> {
        self.detail.runs.iter().filter(|run| run.kind.changes_hosts()).collect()
    }

    fn is_stuck(&self) -> bool {
        self.run.as_ref().is_some_and(RunPart::is_stuck)
    }

    fn is_published(&self) -> bool {
        crate::playbook::library::is_published(&self.draft.playbook)
    }

    /// With anything invisible made visible, as in a diff.
    fn playbook(&self) -> String {
        Masker::default().text(self.draft.playbook.trim_start_matches('\u{feff}').replace("\r\n", "\n").as_bytes())
    }

    fn reviews(&self) -> bool {
        self.live.is_none() && self.f.can(Permission::Review) && self.detail.situation.allows(Request::Reject)
    }

    fn may_reveal(&self) -> bool {
        !self.revealed
            && self
                .f
                .user
                .as_ref()
                .is_some_and(|user| user.can(Permission::Review) && !self.detail.situation.editors.contains(&user.name))
    }

    fn may_decide(&self) -> bool {
        self.f.can(Permission::Run) && self.detail.situation.allows(Request::Settle)
    }

    fn entries(&self) -> Vec<&LedgerRow> {
        let mut rows: Vec<_> = self.ledger.iter().filter(|row| !row.is_undo).collect();
        rows.sort_by_key(|row| &row.summary.host);
        rows.truncate(MOST_LEDGER_ROWS);
        rows
    }

    fn entries_left_out(&self) -> usize {
        self.ledger.iter().filter(|row| !row.is_undo).count().saturating_sub(MOST_LEDGER_ROWS)
    }
}

async fn planned<'a>(portal: &Portal, run: Option<&'a Run>) -> Result<Option<Planned<'a>>, Error> {
    let Some(run) = run else { return Ok(None) };
    Ok(Some(Planned { run, report: portal.report(run.id).await? }))
}

pub async fn render(
    portal: &Portal,
    f: Frame,
    id: ChangeId,
    selection: Selection,
    form: Form,
    revealed: Option<PlanReport>,
) -> Page {
    let f = &Frame { here: format!("/changes/{id}"), ..f };
    let detail = &portal.detail(id).await?;
    let Situation { change, draft, last_run, .. } = &detail.situation;
    let ledger = &portal.ledger(id).await?;
    // A plan that is being made, or that broke off, stands in for the one before it.
    let newest = detail.latest(RunKind::Plan).filter(|run| {
        run.revision == change.revision && Some(run.id) > change.plan && detail.situation.allows(Request::Plan)
    });
    let mut plan = planned(portal, newest.or(detail.runs.iter().find(|run| Some(run.id) == change.plan))).await?;
    let is_revealed = revealed.is_some();
    if let Some(plan) = plan.as_mut().filter(|_| is_revealed) {
        plan.report = revealed;
    }
    let is_current = |run: &&Run| last_run.as_ref().is_some_and(|last| run.id > last.id);
    let attempts = || detail.runs.iter().filter(|run| run.kind.changes_hosts());
    let run = match attempts().find(|run| Some(run.id) == selection.run).or(attempts().next_back()) {
        Some(run) => Some(RunPart::load(portal, f, run.id, selection.host, ledger).await?),
        None => None,
    };
    let page = ChangePage {
        next: Next::of(&detail.situation, f.actor()?),
        live: detail.runs.iter().rfind(|run| run.state.is_active()),
        rollback: planned(
            portal,
            detail
                .latest(RunKind::RollbackPlan)
                .filter(is_current)
                .filter(|_| detail.situation.allows(Request::Rollback)),
        )
        .await?,
        drift: planned(portal, detail.latest(RunKind::Drift).filter(|_| change.done_at.is_some())).await?,
        revealed: is_revealed,
        f,
        form,
        change,
        draft,
        detail,
        plan,
        run,
        ledger,
    };
    page.form.answer()(show(page))
}

pub async fn page(
    App(portal): App<Portal>,
    f: Frame,
    Path(id): Path<ChangeId>,
    Params(selection): Params<Selection>,
) -> Page {
    render(&portal, f, id, selection, Form::default(), None).await
}

pub async fn reveal(App(portal): App<Portal>, f: Frame, Path(id): Path<ChangeId>) -> Page {
    let report = portal.reveal(f.actor()?, id).await?;
    render(&portal, f, id, Selection::default(), Form::default(), Some(report)).await
}
