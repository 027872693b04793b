//! What every page has: who is reading, in which language and zone. Also the error page.

use crate::http::{Failure, preferred_language};
use crate::model::*;
use crate::view::{Language, markdown};
use crate::workflow::{Error, Portal};
use askama::Template;
use axum::extract::{FromRequestParts, Request as HttpRequest, State as App};
use axum::http::{Method, request::Parts};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use jiff::{Timestamp, tz::TimeZone};
use std::{borrow::Borrow, fmt::Display};
use tower_sessions::Session;

pub const SIGNED_IN: &str = "user";
pub const LANGUAGE: &str = "language";

#[derive(Clone)]
pub struct Frame {
    pub user: Option<User>,
    pub language: Language,
    pub zone: TimeZone,
    /// The path and query to come back to.
    pub here: String,
}

impl<S: Sync> FromRequestParts<S> for Frame {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Error> {
        parts.extensions.get().cloned().ok_or(Error::SignedOut)
    }
}

impl Frame {
    pub fn actor(&self) -> Result<&User, Error> {
        self.user.as_ref().ok_or(Error::SignedOut)
    }

    pub fn can(&self, permission: Permission) -> bool {
        self.user.as_ref().is_some_and(|user| user.can(permission))
    }

    pub fn is_admin(&self) -> bool {
        self.can(Permission::Administer)
    }

    pub fn drafts(&self) -> bool {
        self.can(Permission::Draft)
    }

    pub fn is_in(&self, sections: &str) -> bool {
        let section = self.here.split(['/', '?']).nth(1).filter(|section| !section.is_empty()).unwrap_or("changes");
        sections.split(' ').any(|name| name == section)
    }

    pub fn asset(&self, path: &str) -> String {
        super::assets::url(path)
    }

    pub fn t(&self, key: impl AsRef<str>) -> String {
        self.language.text(key.as_ref())
    }

    /// A text with one argument, `$value`.
    pub fn with(&self, key: &str, value: impl Display) -> String {
        self.say(&crate::msg!(key.to_string(), value = value))
    }

    pub fn count(&self, key: &str, count: impl Borrow<usize>) -> String {
        self.say(&Message::new(key.to_string()).count(*count.borrow()))
    }

    pub fn word(&self, group: &str, variant: impl Display) -> String {
        self.language.word(group, variant)
    }

    /// The label of a form's field, or the name of a playbook's parameter.
    pub fn field(&self, name: &str) -> String {
        name.strip_prefix("param.").map_or_else(|| self.word("field", name), String::from)
    }

    pub fn say(&self, message: &Message) -> String {
        self.language.say(message)
    }

    pub fn problem(&self, problem: &Problem) -> String {
        self.language.problem(problem)
    }

    pub fn prose(&self, text: &str) -> String {
        markdown(text)
    }

    pub fn time(&self, time: impl Borrow<Timestamp>) -> String {
        shown_time(*time.borrow(), &self.zone)
    }

    pub fn window(&self, window: &Window) -> String {
        let zone = window.zone.as_deref().and_then(|name| time_zone(name).ok()).unwrap_or(self.zone.clone());
        let [start, end] = [window.start, window.end].map(|time| time.to_zoned_datetime(zone.clone()));
        if start.offset() != end.offset() {
            return format!("{} – {}", shown_time(window.start, &zone), shown_time(window.end, &zone));
        }
        let end_format = if start.date() == end.date() { "%R" } else { "%F %R" };
        format!("{} – {} {}", start.strftime("%F %R"), end.strftime(end_format), shown_offset(&end))
    }

    pub fn ago(&self, time: impl Borrow<Timestamp>) -> String {
        match Timestamp::now().duration_since(*time.borrow()).as_mins().max(0) as usize {
            0 => self.t("just-now"),
            minutes @ ..60 => self.count("minutes-ago", minutes),
            minutes @ ..2880 => self.count("hours-ago", minutes / 60),
            minutes => self.count("days-ago", minutes / 1440),
        }
    }

    pub fn took(&self, start: impl Borrow<Option<Timestamp>>, end: impl Borrow<Option<Timestamp>>) -> String {
        match start.borrow().zip(*end.borrow()).map(|(start, end)| end.duration_since(start).as_millis().max(0)) {
            None => String::new(),
            Some(millis @ ..1000) => format!("{millis} ms"),
            Some(millis @ ..60_000) => format!("{:.1} s", millis as f64 / 1000.0),
            Some(millis) => format!("{} min {} s", millis / 60_000, millis / 1000 % 60),
        }
    }
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage {
    f: Frame,
    failure: Failure,
}

/// Gives each request its frame, and turns any failure into a page.
pub async fn build(App(portal): App<Portal>, session: Session, mut request: HttpRequest, next: Next) -> Response {
    let language = session.get(LANGUAGE).await.ok().flatten().unwrap_or_else(|| preferred_language(request.headers()));
    let is_get = request.method() == Method::GET;
    let here = request.uri().path_and_query().filter(|_| is_get).map_or("/".into(), ToString::to_string);
    let mut f = Frame { user: None, language, zone: portal.zone.clone(), here };
    let user = match session.get(SIGNED_IN).await {
        Ok(Some((id, generation))) => portal.user_of_session(id, generation).await,
        Ok(None) => Err(Error::SignedOut),
        Err(error) => Err(Error::Fault(error.into())),
    };
    let response = match user {
        Err(error @ Error::Fault(_)) => error.into_response(),
        user => {
            f.user = user.ok();
            request.extensions_mut().insert(f.clone());
            next.run(request).await
        }
    };
    Failure::of(response)
        .await
        .unwrap_or_else(|failure| (failure.status, super::show(ErrorPage { f, failure })).into_response())
}

/// A form that is sent after its session has ended gets a page and no redirect, so that a reload can send it again.
pub async fn require_user(f: Frame, request: HttpRequest, next: Next) -> Response {
    match (&f.user, request.method() == Method::GET) {
        (Some(_), _) => next.run(request).await,
        (None, true) => {
            Redirect::to(&format!("/sign-in?{}", serde_html_form::to_string([("next", &f.here)]).unwrap_or_default()))
                .into_response()
        }
        (None, false) => Error::SignedOut.into_response(),
    }
}
