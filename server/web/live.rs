//! Server-sent events while a run lasts: `log` for output, `progress` when an action moves, then `ended`.

use super::Page;
use crate::http::Params;
use crate::model::RunId;
use crate::workflow::{Error, LogFilter, Portal};
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Sse};
use futures::Stream;

pub async fn events(
    State(portal): State<Portal>,
    Path(id): Path<RunId>,
    headers: HeaderMap,
    Params(mut filter): Params<LogFilter>,
) -> Page {
    portal.find_run(id).await?;
    if let Some(last) = headers.get("last-event-id").and_then(|value| value.to_str().ok()?.parse().ok()) {
        filter.after = last;
    }
    // The header stops nginx from holding lines back.
    Ok(([("x-accel-buffering", "no")], Sse::new(stream(portal, id, filter)).keep_alive(KeepAlive::default()))
        .into_response())
}

/// Reads the stored rows at the viewer's own pace, so a slow viewer holds up nobody.
fn stream(portal: Portal, id: RunId, mut filter: LogFilter) -> impl Stream<Item = anyhow::Result<Event>> {
    async_stream::try_stream! {
        // Other hosts' output is not sent, but their notes still move the grid.
        filter.with_all_notes = true;
        loop {
            let followed = portal.follow(id, &filter).await.map_err(Error::into_fault)?;
            if !followed.run.state.is_active() {
                yield Event::default().event("ended").data("-");
                break;
            }
            for chunk in followed.chunks.iter().filter(|chunk| chunk.note.is_none()) {
                yield Event::default().event("log").id(chunk.number.to_string()).json_data(chunk)?;
            }
            filter.after = followed.chunks.last().map_or(filter.after, |chunk| chunk.number);
            if followed.chunks.iter().any(|chunk| chunk.note.is_some()) {
                yield Event::default().event("progress").id(filter.after.to_string()).data("-");
            }
        }
    }
}
