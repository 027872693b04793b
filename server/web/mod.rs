//! The pages. One file a page: what it reads, its template's struct, and its handlers.

mod account;
mod assets;
mod change;
mod changes;
mod credentials;
mod draft;
mod drift;
mod form;
mod frame;
mod host;
mod hosts;
mod import;
mod live;
mod plan;
mod request;
mod run;
mod search;
mod secrets;
mod sign_in;
mod users;

use crate::workflow::{Error, Portal};
use axum::Router;
use axum::middleware::{from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use tower_http::csrf::CsrfLayer;

type Page = Result<Response, Error>;

pub fn router(portal: Portal) -> Router {
    let signed_in = Router::new()
        .route("/", get(changes::page))
        .route("/changes", get(changes::page))
        .route("/changes/new", get(draft::new).post(draft::create))
        .route("/changes/playbook", post(draft::check_playbook))
        .route("/changes/{id}", get(change::page))
        .route("/changes/{id}/edit", get(draft::edit).post(draft::save))
        .route("/changes/{id}/notes", post(request::add_note))
        .route("/changes/{id}/reveal", post(change::reveal))
        .route("/changes/{id}/rollback/plan", post(request::plan_rollback))
        .route("/changes/{id}/ledger/{entry}", get(plan::entry))
        .route("/changes/{id}/{request}", post(request::make))
        .route("/runs/{id}", get(run::fragment))
        .route("/runs/{id}/events", get(live::events))
        .route("/runs/{id}/log", get(run::log))
        .route("/search", get(search::page))
        .route("/drift", get(drift::page))
        .route("/hosts", get(hosts::page))
        .route("/hosts/{name}", get(host::page).post(host::save))
        .route("/hosts/{name}/key", post(hosts::confirm_key))
        .route("/hosts/{name}/delete", post(host::delete))
        .route("/inventory/new", get(host::new).post(host::create))
        .route("/inventory/import", get(import::page).post(import::import))
        .route("/inventory/test", post(hosts::test))
        .route("/credentials", get(credentials::page).post(credentials::save))
        .route("/credentials/{name}/delete", post(credentials::delete))
        .route("/secrets", get(secrets::page).post(secrets::set))
        .route("/users", get(users::page).post(users::add))
        .route("/users/{name}", post(users::update))
        .route("/account", get(account::page))
        .route("/account/password", post(account::change_password))
        .route("/account/tokens", post(account::add_token))
        .route("/account/tokens/{id}/revoke", post(account::revoke_token))
        .route_layer(from_fn(frame::require_user));
    signed_in
        .route("/sign-in", get(sign_in::page).post(sign_in::sign_in))
        .route("/sign-out", post(sign_in::sign_out))
        .route("/setup", get(sign_in::setup_page).post(sign_in::set_up))
        .route("/language", post(sign_in::set_language))
        .fallback(async || axum::http::StatusCode::NOT_FOUND)
        .layer(CsrfLayer::new())
        .layer(from_fn_with_state(portal.clone(), frame::build))
        .route("/static/{*path}", get(assets::serve))
        .with_state(portal)
}

fn show(page: impl askama::Template) -> Page {
    Ok(axum::response::Html(page.render().map_err(anyhow::Error::from)?).into_response())
}

fn go_to(path: impl AsRef<str>) -> Page {
    Ok(Redirect::to(path.as_ref()).into_response())
}
