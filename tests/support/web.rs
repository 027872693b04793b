//! A browser without scripts: it keeps cookies, sends forms and reads pages by CSS selector.

use reqwest::blocking::{Client, ClientBuilder, RequestBuilder};
use scraper::{Html, Selector};

pub(super) fn client() -> ClientBuilder {
    Client::builder().no_proxy().tls_certs_only([]).timeout(std::time::Duration::from_secs(120))
}

pub struct Visitor {
    pub url: String,
    pub http: Client,
}

pub struct Page {
    pub status: u16,
    /// Where the redirects ended.
    pub path: String,
    pub headers: reqwest::header::HeaderMap,
    pub html: String,
}

impl Visitor {
    pub fn new(url: &str) -> Self {
        Self { url: url.into(), http: client().cookie_store(true).build().unwrap() }
    }

    pub fn get(&self, path: &str) -> Page {
        Page::of(self.http.get(format!("{}{path}", self.url)))
    }

    pub fn post(&self, path: &str, form: &[(&str, &str)]) -> Page {
        Page::of(self.http.post(format!("{}{path}", self.url)).form(form))
    }
}

impl Page {
    pub fn of(request: RequestBuilder) -> Self {
        let response = request.send().unwrap();
        Self {
            status: response.status().as_u16(),
            path: response.url().path().into(),
            headers: response.headers().clone(),
            html: response.text().unwrap(),
        }
    }

    /// The text of everything that a selector matches; for an input, its value.
    pub fn all(&self, selector: &str) -> Vec<String> {
        let text = |element: scraper::ElementRef| {
            element.attr("value").map_or_else(
                || element.text().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" "),
                String::from,
            )
        };
        Html::parse_document(&self.html).select(&Selector::parse(selector).unwrap()).map(text).collect()
    }

    #[track_caller]
    pub fn has(&self, selector: &str, text: &str) -> &Self {
        let found = self.all(selector);
        assert!(
            found.iter().any(|found| found.contains(text)),
            "no {selector} has {text:?}: {found:?} in {:?}",
            self.all("main")
        );
        self
    }
}
