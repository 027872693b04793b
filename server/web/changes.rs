//! The list of changes. Its filters live in the URL.

use super::{Page, form::Form, frame::Frame, show};
use crate::http::Params;
use crate::model::{Change, Class, State};
use crate::workflow::{ChangeFilter, PAGE, Portal};
use askama::Template;
use strum::VariantArray;

#[derive(Template)]
#[template(path = "changes.html")]
struct Changes {
    f: Frame,
    form: Form,
    changes: Vec<Change>,
    /// The query of the next page.
    older: Option<String>,
    is_filtered: bool,
    has_hosts: bool,
}

pub async fn page(
    portal: axum::extract::State<Portal>,
    f: Frame,
    Params(filter): Params<ChangeFilter>,
    form: Form,
) -> Page {
    let changes = portal.changes(&filter).await?;
    let next = changes.get(PAGE - 1).map(|last| ChangeFilter { before: Some(last.id), ..filter.clone() });
    let older = next.and_then(|next| serde_html_form::to_string(next).ok());
    let has_hosts = !changes.is_empty() || !portal.hosts().await?.is_empty();
    show(Changes { f, form, changes, older, is_filtered: filter != ChangeFilter::default(), has_hosts })
}
