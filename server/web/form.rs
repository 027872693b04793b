//! A form as it was typed, with what is wrong with it. A form that fails is shown again whole.

use super::Page;
use crate::http::Failure;
use crate::model::Problem;
use crate::workflow::Error;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

#[derive(Clone, Default)]
pub struct Form {
    values: Vec<(String, String)>,
    pub problems: Vec<Problem>,
    status: StatusCode,
}

impl<S: Send + Sync> FromRequest<S> for Form {
    type Rejection = Response;

    async fn from_request(request: Request, state: &S) -> Result<Self, Response> {
        let axum::Form(values) = axum::Form::<Vec<(String, String)>>::from_request(request, state)
            .await
            .map_err(IntoResponse::into_response)?;
        // Browsers send every line break as CRLF.
        Ok(values.into_iter().map(|(name, value)| (name, value.replace("\r\n", "\n"))).collect())
    }
}

impl<Name: Into<String>, Value: Into<String>> FromIterator<(Name, Value)> for Form {
    fn from_iter<T: IntoIterator<Item = (Name, Value)>>(values: T) -> Self {
        Self {
            values: values.into_iter().map(|(name, value)| (name.into(), value.into())).collect(),
            ..Self::default()
        }
    }
}

impl Form {
    pub fn get(&self, name: impl AsRef<str>) -> &str {
        self.all(name.as_ref()).first().copied().unwrap_or_default()
    }

    pub fn all(&self, name: &str) -> Vec<&str> {
        self.values.iter().filter(|(key, _)| key == name).map(|(_, value)| value.as_str()).collect()
    }

    pub fn has(&self, name: &str, value: impl ToString) -> bool {
        self.all(name).contains(&value.to_string().as_str())
    }

    /// The value, unless it is blank.
    pub fn given(&self, name: &str) -> Option<String> {
        Some(self.get(name).to_string()).filter(|value| !value.trim().is_empty())
    }

    /// The values whose names start with `prefix`, by the rest of their names.
    pub fn under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.values.iter().filter_map(move |(name, value)| Some((name.strip_prefix(prefix)?, value.as_str())))
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.values.retain(|(key, _)| key != name);
        self.values.push((name.into(), value.to_string()));
    }

    pub fn problems_in(&self, name: impl AsRef<str>) -> Vec<&Problem> {
        self.problems.iter().filter(|problem| problem.field.as_deref() == Some(name.as_ref())).collect()
    }

    /// This form with the reasons why it failed.
    pub fn failed(self, error: Error) -> Self {
        let Failure { status, problems, .. } = error.into();
        Self { status, problems, ..self }
    }

    /// Gives a page that shows this form the status of its failure.
    pub fn answer(&self) -> impl FnOnce(Page) -> Page + use<> {
        let status = self.status;
        move |page| Ok((status, page?).into_response())
    }
}
