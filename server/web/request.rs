//! The buttons of a change's page. A refusal comes back on that page, with what was typed.

use super::run::Selection;
use super::{Page, change, form::Form, frame::Frame, go_to};
use crate::model::{ChangeId, NoteKind, Request, Stop, split_list};
use crate::msg;
use crate::workflow::{Error, Portal, Resumption, RollbackRequest};
use axum::extract::{Path, State};

async fn answer(portal: &Portal, f: Frame, id: ChangeId, form: Form, result: Result<String, Error>) -> Page {
    match result {
        Ok(next) => go_to(next),
        Err(error) => change::render(portal, f, id, Selection::default(), form.failed(error), None).await,
    }
}

pub async fn make(
    State(portal): State<Portal>,
    f: Frame,
    Path((id, request)): Path<(ChangeId, Request)>,
    form: Form,
) -> Page {
    let result = carry_out(&portal, &f, id, request, &form).await;
    answer(&portal, f, id, form, result).await
}

/// Gives the place to go to next.
async fn carry_out(portal: &Portal, f: &Frame, id: ChangeId, request: Request, form: &Form) -> Result<String, Error> {
    let user = f.actor()?;
    let place = match request {
        Request::Plan => portal.plan(user, id).await.map(|_| "#plan"),
        Request::Submit => portal.submit(user, id).await.map(|()| ""),
        Request::Approve => portal.approve(user, id, form.get("digest"), form.get("text")).await.map(|()| ""),
        Request::Reject => portal.reject(user, id, form.get("text")).await.map(|()| "#review"),
        Request::Run => portal.run(user, id).await.map(|_| "#run"),
        Request::Cancel => {
            portal.cancel(user, id, form.get("stop").parse().unwrap_or(Stop::AfterStep)).await.map(|_| "#run")
        }
        Request::Resume | Request::Settle => {
            let hosts = split_list(form.get("hosts")).map(String::from).collect();
            let resumption = Resumption {
                decision: form.get("decision").parse().ok(),
                reason: form.get("reason").into(),
                hosts,
                hold: request == Request::Settle,
            };
            portal.resume(user, id, &resumption).await.map(|_| "#run")
        }
        Request::Amend => portal.amend(user, id).await.map(|()| "/edit"),
        Request::Rollback => portal.roll_back(user, id, form.get("digest")).await.map(|_| "#run"),
        Request::Drift => portal.check_drift(Some(user), id).await.map(|_| "#drift"),
        Request::Withdraw | Request::Close => portal.end(Some(user), id, request).await.map(|()| ""),
        Request::Revert | Request::Repair => {
            return Ok(format!("/changes/{}/edit", portal.draft_from(user, id, request, f.language).await?));
        }
        Request::Edit => Err(Error::NotFound(msg!("not-found"))),
    };
    Ok(format!("/changes/{id}{}", place?))
}

pub async fn plan_rollback(State(portal): State<Portal>, f: Frame, Path(id): Path<ChangeId>, form: Form) -> Page {
    let keep = form
        .get("keep")
        .split([',', '，', '\n'])
        .map(str::trim)
        .filter(|kept| !kept.is_empty())
        .map(String::from)
        .collect();
    let result = portal.plan_rollback(f.actor()?, id, RollbackRequest { keep }).await;
    answer(&portal, f, id, form, result.map(|_| format!("/changes/{id}#rollback"))).await
}

pub async fn add_note(State(portal): State<Portal>, f: Frame, Path(id): Path<ChangeId>, form: Form) -> Page {
    let kind = form.get("kind").parse().unwrap_or(NoteKind::Comment);
    let result = portal.add_note(f.actor()?, id, kind, form.get("text")).await;
    let section = if kind == NoteKind::Comment { "review" } else { "appendices" };
    answer(&portal, f, id, form, result.map(|()| format!("/changes/{id}#{section}"))).await
}
