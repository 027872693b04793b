//! The JSON API. Each handler reads its request, calls one use case, and answers.

mod changes;
mod runs;
mod site;

pub use changes::{ChangeReply, Started};

use crate::http::{Failure, preferred_language};
use crate::model::{Message, User};
use crate::view::Language;
use crate::workflow::{Error, Portal};
use axum::extract::{FromRequestParts, Request, State};
use axum::http::{header, request::Parts};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post, put};
use axum::{Json, Router};
use serde::Serialize;
use serde_json::{Value, json};

pub fn router(portal: Portal) -> Router {
    Router::new()
        .route("/changes", get(changes::list).post(changes::create))
        .route("/changes/{id}", get(changes::show).put(changes::edit))
        .route("/changes/{id}/ledger", get(changes::ledger))
        .route("/changes/{id}/notes", post(changes::add_note))
        .route("/changes/{id}/reveal", post(changes::reveal))
        .route("/changes/{id}/rollback/plan", post(changes::plan_rollback))
        .route("/changes/{id}/{request}", post(changes::request))
        .route("/runs/{id}", get(runs::show))
        .route("/runs/{id}/follow", get(runs::follow))
        .route("/runs/{id}/chunks", get(runs::chunks))
        .route("/runs/{id}/log", get(runs::log))
        .route("/search", get(changes::search))
        .route("/drift", get(changes::drifted))
        .route("/hosts", get(site::hosts))
        .route("/hosts/{name}", put(site::save_host).delete(site::delete_host))
        .route("/hosts/{name}/key", post(site::confirm_key))
        .route("/inventory/import", post(site::import))
        .route("/inventory/test", post(site::test_hosts))
        .route("/credentials", get(site::credentials))
        .route("/credentials/{name}", put(site::save_credential).delete(site::delete_credential))
        .route("/secrets", get(site::secrets))
        .route("/secrets/{name}", put(site::set_secret))
        .route("/users", get(site::users).post(site::add_user))
        .route("/users/{name}", put(site::update_user))
        .route("/audit/verify", get(site::verify_audit))
        .fallback(async || axum::http::StatusCode::NOT_FOUND)
        .layer(from_fn_with_state(portal.clone(), authenticate))
        .with_state(portal)
}

/// Who is asking. No route is reached without one.
#[derive(Clone)]
struct Caller {
    user: User,
    language: Language,
}

type Reply = Result<Json<Value>, Error>;

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Error> {
        parts.extensions.get().cloned().ok_or(Error::SignedOut)
    }
}

impl Caller {
    fn reply(&self, value: impl Serialize) -> Reply {
        let mut value = serde_json::to_value(value).map_err(anyhow::Error::from)?;
        add_texts(&mut value, self.language);
        Ok(Json(value))
    }
}

/// Gives every message its `text`, so that a client needs no translations of its own.
fn add_texts(value: &mut Value, language: Language) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| add_texts(item, language)),
        Value::Object(fields) if fields.contains_key("key") => {
            let message = serde_json::from_value::<Message>(Value::Object(fields.clone()));
            fields.extend(message.ok().map(|message| ("text".to_string(), language.say(&message).into())));
        }
        // The keys of these two are the user's own.
        Value::Object(fields) => fields
            .iter_mut()
            .filter(|(name, _)| *name != "params" && *name != "variables")
            .for_each(|(_, field)| add_texts(field, language)),
        _ => {}
    }
}

async fn authenticate(State(portal): State<Portal>, mut request: Request, next: Next) -> Response {
    let language = preferred_language(request.headers());
    let token =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    let response = match portal.user_of_token(token.unwrap_or_default().trim().to_string().as_str()).await {
        Ok(user) => {
            request.extensions_mut().insert(Caller { user, language });
            next.run(request).await
        }
        Err(error) => error.into_response(),
    };
    Failure::of(response).await.unwrap_or_else(|Failure { status, kind, problems }| {
        let mut body = json!({ "error": kind, "problems": problems });
        add_texts(&mut body, language);
        (status, Json(body)).into_response()
    })
}
