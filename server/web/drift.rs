//! Finished changes whose hosts are no longer as they left them.

use super::{Page, frame::Frame, show};
use crate::workflow::{Drifted, Portal};
use askama::Template;
use axum::extract::State;

#[derive(Template)]
#[template(path = "drift.html")]
struct Drift {
    f: Frame,
    drifted: Vec<Drifted>,
}

pub async fn page(State(portal): State<Portal>, f: Frame) -> Page {
    show(Drift { f, drifted: portal.drifted().await? })
}
