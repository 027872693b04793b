//! What signs in to hosts.

use super::{Page, form::Form, frame::Frame, go_to, show};
use crate::model::Credential;
use crate::workflow::{CredentialRow, Portal};
use askama::Template;
use axum::extract::{Path, State};

#[derive(Template)]
#[template(path = "credentials.html")]
struct Credentials {
    f: Frame,
    form: Form,
    credentials: Vec<CredentialRow>,
}

async fn render(portal: &Portal, f: Frame, form: Form) -> Page {
    form.answer()(show(Credentials { credentials: portal.credentials(f.actor()?).await?, f, form }))
}

pub async fn page(State(portal): State<Portal>, f: Frame) -> Page {
    render(&portal, f, Form::default()).await
}

pub async fn save(State(portal): State<Portal>, f: Frame, form: Form) -> Page {
    let credential = Credential {
        private_key: form.given("private_key"),
        passphrase: form.given("passphrase"),
        certificate: form.given("certificate"),
        agent: form.has("agent", true),
        password: form.given("password"),
        sudo_password: form.given("sudo_password"),
    };
    match portal.save_credential(f.actor()?, form.get("name"), &credential).await {
        Ok(()) => go_to("/credentials"),
        Err(error) => render(&portal, f, form.failed(error)).await,
    }
}

pub async fn delete(State(portal): State<Portal>, f: Frame, Path(name): Path<String>) -> Page {
    match portal.delete_credential(f.actor()?, &name).await {
        Ok(()) => go_to("/credentials"),
        Err(error) => render(&portal, f, Form::default().failed(error)).await,
    }
}
