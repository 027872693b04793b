//! The client of the JSON API.

use super::{Console, Exit, Failure, Result};
use crate::model::Problem;
use anyhow::{Context, anyhow};
use reqwest::{Method, StatusCode, Url, header};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

pub struct Client {
    pub console: Console,
    pub url: Url,
    token: String,
    http: reqwest::Client,
}

/// A reply, both as the program reads it and as `--json` prints it.
pub struct Reply<T> {
    pub value: T,
    pub json: Value,
}

impl Client {
    pub fn new(console: Console) -> anyhow::Result<Self> {
        let url = std::env::var("CHANGEBOOK_URL").unwrap_or("http://127.0.0.1:8080".into());
        let url = Url::parse(&url)
            .ok()
            .filter(|url| url.has_host())
            .with_context(|| format!("CHANGEBOOK_URL is {url}; write it like http://127.0.0.1:8080"))?;
        let token = std::env::var("CHANGEBOOK_TOKEN").context(
            "set CHANGEBOOK_TOKEN to an API token, made on your account page or by `changebook admin token`",
        )?;
        let mut http = reqwest::Client::builder().connect_timeout(std::time::Duration::from_secs(10));
        if url.scheme() == "http" {
            // Reading the system's certificates would take longer than most commands.
            http = http.tls_certs_only([]);
        }
        Ok(Self { console, url, token: token.trim().into(), http: http.build()? })
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &[&str], query: &impl Serialize) -> Result<Reply<T>> {
        let mut url = self.url_of(path);
        url.set_query(Some(&serde_html_form::to_string(query).context("cannot write the query")?));
        self.send(self.http.get(url)).await
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &[&str], body: &impl Serialize) -> Result<Reply<T>> {
        self.send(self.http.request(Method::POST, self.url_of(path)).json(body)).await
    }

    pub async fn put<T: DeserializeOwned>(&self, path: &[&str], body: &impl Serialize) -> Result<Reply<T>> {
        self.send(self.http.request(Method::PUT, self.url_of(path)).json(body)).await
    }

    fn url_of(&self, path: &[&str]) -> Url {
        let mut url = self.url.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().push("api").extend(path);
        }
        url
    }

    async fn send<T: DeserializeOwned>(&self, request: reqwest::RequestBuilder) -> Result<Reply<T>> {
        #[derive(Deserialize)]
        struct Refusal {
            problems: Vec<Problem>,
        }
        let away = |error: reqwest::Error| {
            Failure::Away(anyhow!(error.without_url()).context(format!("no answer from the portal at {}", self.url)))
        };
        let request =
            request.bearer_auth(&self.token).header(header::ACCEPT_LANGUAGE, self.console.language.to_string());
        let response = request.send().await.map_err(away)?;
        let status = response.status();
        let json: Value = response.json().await.map_err(away)?;
        if status.is_success() {
            return Ok(Reply {
                value: T::deserialize(&json).context("the portal's answer is not one that this version knows")?,
                json,
            });
        }
        let problems = Refusal::deserialize(&json).with_context(|| format!("the portal answered {status}"))?.problems;
        Err(match status {
            StatusCode::SERVICE_UNAVAILABLE => Failure::Away(anyhow!("the portal cannot reach its database")),
            StatusCode::CONFLICT | StatusCode::FORBIDDEN => Failure::Problems { exit: Exit::Refused, problems },
            _ => Failure::Problems { exit: Exit::Failed, problems },
        })
    }
}
