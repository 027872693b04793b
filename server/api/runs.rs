//! Runs and their logs.

use super::{Caller, Reply};
use crate::http::{Params, log_download};
use crate::model::RunId;
use crate::workflow::{Error, LogFilter, Portal};
use axum::extract::{Path, State};
use axum::response::Response;

pub(super) async fn show(State(portal): State<Portal>, caller: Caller, Path(id): Path<RunId>) -> Reply {
    caller.reply(portal.run_detail(id).await?)
}

pub(super) async fn follow(
    State(portal): State<Portal>,
    caller: Caller,
    Path(id): Path<RunId>,
    Params(filter): Params<LogFilter>,
) -> Reply {
    caller.reply(portal.follow(id, &filter).await?)
}

pub(super) async fn chunks(
    State(portal): State<Portal>,
    caller: Caller,
    Path(id): Path<RunId>,
    Params(filter): Params<LogFilter>,
) -> Reply {
    portal.find_run(id).await?;
    caller.reply(portal.log(id, &filter).await?)
}

pub(super) async fn log(
    State(portal): State<Portal>,
    caller: Caller,
    Path(id): Path<RunId>,
    Params(filter): Params<LogFilter>,
) -> Result<Response, Error> {
    log_download(&portal, id, filter, caller.language).await
}
