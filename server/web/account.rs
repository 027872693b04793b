//! A user's own page: API tokens and password.

use super::{Page, form::Form, frame::Frame, go_to, show};
use crate::model::TokenId;
use crate::workflow::{Portal, TokenRow};
use askama::Template;
use axum::extract::{Path, State};
use tower_sessions::Session;

#[derive(Template)]
#[template(path = "account.html")]
struct Account {
    f: Frame,
    form: Form,
    tokens: Vec<TokenRow>,
    new_token: Option<String>,
}

async fn render(portal: &Portal, f: Frame, form: Form, new_token: Option<String>) -> Page {
    form.answer()(show(Account { tokens: portal.tokens(f.actor()?).await?, f, form, new_token }))
}

pub async fn page(State(portal): State<Portal>, f: Frame, form: Form) -> Page {
    render(&portal, f, form, None).await
}

pub async fn add_token(State(portal): State<Portal>, f: Frame, form: Form) -> Page {
    match portal.add_token(f.actor()?, form.get("name")).await {
        Ok(token) => render(&portal, f, Form::default(), Some(token)).await,
        Err(error) => render(&portal, f, form.failed(error), None).await,
    }
}

pub async fn revoke_token(State(portal): State<Portal>, f: Frame, Path(id): Path<TokenId>) -> Page {
    portal.revoke_token(f.actor()?, id).await?;
    go_to("/account")
}

pub async fn change_password(State(portal): State<Portal>, f: Frame, session: Session, form: Form) -> Page {
    match portal.change_password(f.actor()?, form.get("current"), form.get("password")).await {
        Ok(user) => super::sign_in::remember(&session, &user).await.and(go_to("/account?changed=password")),
        Err(error) => render(&portal, f, form.failed(error), None).await,
    }
}
