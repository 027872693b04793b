//! Changes.

use super::{Caller, Reply};
use crate::http::Params;
use crate::model::*;
use crate::msg;
use crate::view::Next;
use crate::workflow::{ChangeFilter, Detail, Error, Portal, Resumption, RollbackRequest};
use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, State as App};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

#[derive(Serialize, Deserialize)]
pub struct ChangeReply {
    #[serde(flatten)]
    pub change: Change,
    pub draft: Draft,
    pub approvals: Vec<Approval>,
    pub next: Option<Request>,
    /// Why the caller cannot make the next request now.
    pub waiting: Vec<Message>,
    pub runs: Vec<Run>,
    pub locks: Vec<Lock>,
    pub notes: Vec<Note>,
    pub events: Vec<AuditEvent>,
}

/// The answer to a request that a worker will carry out.
#[derive(Serialize, Deserialize)]
pub struct Started {
    pub run: RunId,
}

pub(super) async fn show(App(portal): App<Portal>, caller: Caller, Path(id): Path<ChangeId>) -> Reply {
    let Detail { situation, runs, notes, events, locks } = portal.detail(id).await?;
    let Next { request: next, waiting, .. } = Next::of(&situation, &caller.user);
    let Situation { change, draft, approvals, .. } = situation;
    caller.reply(ChangeReply { change, draft, approvals, next, waiting, runs, locks, notes, events })
}

pub(super) async fn list(App(portal): App<Portal>, caller: Caller, Params(filter): Params<ChangeFilter>) -> Reply {
    caller.reply(portal.changes(&filter).await?)
}

pub(super) async fn create(portal: App<Portal>, caller: Caller, Json(mut draft): Json<Draft>) -> Reply {
    if draft.language.is_empty() {
        draft.language = caller.language.to_string();
    }
    let id = portal.create(&caller.user, draft).await?;
    show(portal, caller, Path(id)).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Edit {
    revision: i32,
    draft: Draft,
}

pub(super) async fn edit(portal: App<Portal>, caller: Caller, id: Path<ChangeId>, Json(edit): Json<Edit>) -> Reply {
    portal.edit(&caller.user, *id, edit.revision, edit.draft).await?;
    show(portal, caller, id).await
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Review {
    digest: String,
    text: String,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Cancel {
    after_step: bool,
}

/// A body that may be left out.
fn optional<T: DeserializeOwned + Default>(body: &[u8]) -> Result<T, Error> {
    if body.is_empty() {
        Ok(T::default())
    } else {
        serde_json::from_slice(body).map_err(|error| msg!("request-malformed", reason = error).into())
    }
}

pub(super) async fn request(
    portal: App<Portal>,
    caller: Caller,
    Path((mut id, request)): Path<(ChangeId, Request)>,
    body: Bytes,
) -> Reply {
    let user = &caller.user;
    let started = |run| caller.reply(Started { run });
    match request {
        Request::Plan => return started(portal.plan(user, id).await?),
        Request::Run => return started(portal.run(user, id).await?),
        Request::Drift => return started(portal.check_drift(Some(user), id).await?),
        Request::Resume => return started(portal.resume(user, id, &optional(&body)?).await?),
        Request::Settle => {
            return started(portal.resume(user, id, &Resumption { hold: true, ..optional(&body)? }).await?);
        }
        Request::Rollback => return started(portal.roll_back(user, id, &optional::<Review>(&body)?.digest).await?),
        Request::Cancel => {
            let stop = if optional::<Cancel>(&body)?.after_step { Stop::AfterStep } else { Stop::Now };
            return started(portal.cancel(user, id, stop).await?);
        }
        Request::Submit => portal.submit(user, id).await?,
        Request::Approve => {
            let review: Review = optional(&body)?;
            portal.approve(user, id, &review.digest, &review.text).await?;
        }
        Request::Reject => portal.reject(user, id, &optional::<Review>(&body)?.text).await?,
        Request::Amend => portal.amend(user, id).await?,
        Request::Withdraw | Request::Close => portal.end(Some(user), id, request).await?,
        Request::Revert | Request::Repair => id = portal.draft_from(user, id, request, caller.language).await?,
        Request::Edit => return Err(Error::NotFound(msg!("not-found"))),
    }
    show(portal, caller, Path(id)).await
}

pub(super) async fn plan_rollback(
    App(portal): App<Portal>,
    caller: Caller,
    Path(id): Path<ChangeId>,
    body: Bytes,
) -> Reply {
    caller.reply(Started { run: portal.plan_rollback(&caller.user, id, optional::<RollbackRequest>(&body)?).await? })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewNote {
    kind: Option<NoteKind>,
    text: String,
}

pub(super) async fn add_note(
    portal: App<Portal>,
    caller: Caller,
    id: Path<ChangeId>,
    Json(note): Json<NewNote>,
) -> Reply {
    portal.add_note(&caller.user, *id, note.kind.unwrap_or(NoteKind::Comment), &note.text).await?;
    show(portal, caller, id).await
}

pub(super) async fn reveal(App(portal): App<Portal>, caller: Caller, Path(id): Path<ChangeId>) -> Reply {
    caller.reply(portal.reveal(&caller.user, id).await?)
}

pub(super) async fn ledger(App(portal): App<Portal>, caller: Caller, Path(id): Path<ChangeId>) -> Reply {
    portal.detail_situation(id).await?;
    caller.reply(portal.ledger(id).await?)
}

#[derive(Deserialize)]
pub(super) struct Search {
    #[serde(default)]
    q: String,
    before: Option<ChangeId>,
}

pub(super) async fn search(App(portal): App<Portal>, caller: Caller, Params(search): Params<Search>) -> Reply {
    caller.reply(portal.search(&search.q, search.before).await?)
}

pub(super) async fn drifted(App(portal): App<Portal>, caller: Caller) -> Reply {
    caller.reply(portal.drifted().await?)
}
