//! Signing in and out, the first administrator, and the choice of language.

use super::form::Form;
use super::frame::{Frame, LANGUAGE, SIGNED_IN};
use super::{Page, go_to, show};
use crate::model::User;
use crate::view::Language;
use crate::workflow::{Error, Portal};
use askama::Template;
use axum::extract::State;
use tower_sessions::Session;

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignIn {
    f: Frame,
    form: Form,
    is_setup: bool,
    awaits_setup: bool,
}

async fn render(portal: &Portal, f: Frame, form: Form, is_setup: bool) -> Page {
    let awaits_setup = !is_setup && portal.setup_token().await?.is_some();
    form.answer()(show(SignIn { f, form, is_setup, awaits_setup }))
}

/// Only ever a page of this site.
fn local(next: &str) -> &str {
    let is_local =
        next.starts_with('/') && !next.starts_with("//") && next.chars().all(|c| c.is_ascii_graphic() && c != '\\');
    if is_local { next } else { "/" }
}

pub async fn remember(session: &Session, user: &User) -> Result<(), Error> {
    session.cycle_id().await.map_err(anyhow::Error::from)?;
    Ok(session.insert(SIGNED_IN, (user.id, user.generation)).await.map_err(anyhow::Error::from)?)
}

pub async fn page(State(portal): State<Portal>, f: Frame, form: Form) -> Page {
    render(&portal, f, form, false).await
}

pub async fn sign_in(State(portal): State<Portal>, f: Frame, session: Session, form: Form) -> Page {
    match portal.sign_in(form.get("name"), form.get("password")).await {
        Ok(user) => remember(&session, &user).await.and(go_to(local(form.get("next")))),
        Err(error) => render(&portal, f, form.failed(error), false).await,
    }
}

pub async fn sign_out(session: Session) -> Page {
    session.flush().await.map_err(anyhow::Error::from)?;
    go_to("/sign-in")
}

pub async fn setup_page(State(portal): State<Portal>, f: Frame, form: Form) -> Page {
    portal.check_setup_token(form.get("token")).await?;
    render(&portal, f, form, true).await
}

pub async fn set_up(State(portal): State<Portal>, f: Frame, session: Session, form: Form) -> Page {
    match portal.set_up(form.get("token"), form.get("name"), form.get("password")).await {
        Ok(user) => remember(&session, &user).await.and(go_to("/")),
        Err(error) => render(&portal, f, form.failed(error), true).await,
    }
}

pub async fn set_language(session: Session, form: Form) -> Page {
    session.insert(LANGUAGE, Language::preferred(form.get("language"))).await.map_err(anyhow::Error::from)?;
    go_to(local(form.get("next")))
}
