//! Importing an inventory.

use super::{Page, form::Form, frame::Frame, show};
use crate::model::Message;
use crate::msg;
use crate::workflow::{CredentialRow, Import, ImportResult, Portal};
use askama::Template;
use axum::extract::State;

#[derive(Template)]
#[template(path = "import.html")]
struct ImportPage {
    f: Frame,
    form: Form,
    credentials: Vec<CredentialRow>,
    result: Vec<Message>,
}

async fn render(portal: &Portal, f: Frame, form: Form, result: Vec<Message>) -> Page {
    form.answer()(show(ImportPage { credentials: portal.credentials(f.actor()?).await?, f, form, result }))
}

pub async fn page(State(portal): State<Portal>, f: Frame) -> Page {
    render(&portal, f, Form::default(), Vec::new()).await
}

pub async fn import(State(portal): State<Portal>, f: Frame, form: Form) -> Page {
    let [inventory, credential, known_hosts] =
        ["inventory", "credential", "known_hosts"].map(|name| form.get(name).to_string());
    match portal
        .import_hosts(
            f.actor()?,
            &Import { inventory, credential, known_hosts, environment: form.given("environment") },
        )
        .await
    {
        Ok(ImportResult { added, updated, unchanged, notes }) => {
            let summary = msg!("import-result", added = added, updated = updated, unchanged = unchanged);
            render(&portal, f, Form::default(), [vec![summary], notes].concat()).await
        }
        Err(error) => render(&portal, f, form.failed(error), Vec::new()).await,
    }
}
