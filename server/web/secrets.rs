//! The secret store.

use super::{Page, form::Form, frame::Frame, go_to, show};
use crate::workflow::{Portal, SecretRow};
use askama::Template;
use axum::extract::State;

#[derive(Template)]
#[template(path = "secrets.html")]
struct Secrets {
    f: Frame,
    form: Form,
    secrets: Vec<SecretRow>,
}

async fn render(portal: &Portal, f: Frame, form: Form) -> Page {
    form.answer()(show(Secrets { secrets: portal.secrets(f.actor()?).await?, f, form }))
}

pub async fn page(State(portal): State<Portal>, f: Frame) -> Page {
    render(&portal, f, Form::default()).await
}

pub async fn set(State(portal): State<Portal>, f: Frame, mut form: Form) -> Page {
    match portal.set_secret(f.actor()?, form.get("name"), form.get("value")).await {
        Ok(_) => go_to("/secrets"),
        Err(error) => {
            form.set("value", "");
            render(&portal, f, form.failed(error)).await
        }
    }
}
