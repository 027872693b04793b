//! What pages and the API share: how a failure becomes a response, and how queries are read.

use crate::model::{Problem, RunId, limits};
use crate::msg;
use crate::view::Language;
use crate::workflow::{Error, LogFilter, Portal};
use axum::body::Body;
use axum::extract::FromRequestParts;
use axum::http::{HeaderMap, StatusCode, header, request::Parts};
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;

/// A failed request, before it is put into the reader's language and format.
#[derive(Clone)]
pub struct Failure {
    pub status: StatusCode,
    pub kind: &'static str,
    pub problems: Vec<Problem>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let (kind, status) = error.kind();
        Self { status: StatusCode::from_u16(status).unwrap_or_default(), kind, problems: error.into_problems() }
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let failure = Failure::from(self);
        (failure.status, axum::Extension(failure)).into_response()
    }
}

impl Failure {
    /// The failure that a response stands for, whether a use case or axum itself refused.
    pub async fn of(mut response: Response) -> Result<Response, Failure> {
        if let Some(failure) = response.extensions_mut().remove() {
            return Err(failure);
        }
        let status = response.status();
        let is_plain =
            response.headers().get(header::CONTENT_TYPE).is_none_or(|kind| kind.as_bytes().starts_with(b"text/plain"));
        if !status.is_client_error() || !is_plain {
            return Ok(response);
        }
        let said = axum::body::to_bytes(response.into_body(), 1 << 16).await.unwrap_or_default();
        let (kind, message) = match status {
            StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED => ("not_found", msg!("not-found")),
            StatusCode::PAYLOAD_TOO_LARGE => {
                ("invalid", msg!("request-too-large", limit = limits::REQUEST_BYTES >> 20))
            }
            StatusCode::FORBIDDEN => ("forbidden", msg!("request-cross-site")),
            _ => ("invalid", msg!("request-malformed", reason = String::from_utf8_lossy(&said))),
        };
        Err(Failure { status, kind, problems: vec![message.into()] })
    }
}

pub fn preferred_language(headers: &HeaderMap) -> Language {
    Language::preferred(headers.get(header::ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok()).unwrap_or_default())
}

/// A query string in which a key may repeat, and an empty value is no value.
pub struct Params<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Params<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Error> {
        let pairs: Vec<&str> =
            parts.uri.query().unwrap_or_default().split('&').filter(|pair| !pair.ends_with('=')).collect();
        serde_html_form::from_str(&pairs.join("&"))
            .map(Self)
            .map_err(|error| msg!("request-malformed", reason = error).into())
    }
}

pub async fn log_download(
    portal: &Portal,
    run: RunId,
    filter: LogFilter,
    language: Language,
) -> Result<Response, Error> {
    portal.find_run(run).await?;
    Ok((
        [(header::CONTENT_TYPE, "text/plain; charset=utf-8")],
        Body::from_stream(portal.log_text(run, filter, language)),
    )
        .into_response())
}
