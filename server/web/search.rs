//! Search results, with the words marked.

use super::{Page, frame::Frame, show};
use crate::http::Params;
use crate::model::ChangeId;
use crate::workflow::{Document, Found, PAGE, Portal};
use askama::Template;
use axum::extract::State;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Query {
    #[serde(default)]
    q: String,
    before: Option<ChangeId>,
}

#[derive(Template)]
#[template(path = "search.html")]
struct Search {
    f: Frame,
    query: String,
    found: Vec<Found>,
    terms: Option<regex::Regex>,
}

impl Search {
    /// An excerpt in pieces, each with whether it is one of the terms.
    fn marked<'a>(&self, excerpt: &'a str) -> Vec<(bool, &'a str)> {
        let (mut pieces, mut done) = (Vec::new(), 0);
        for found in self.terms.iter().flat_map(|terms| terms.find_iter(excerpt)) {
            pieces.extend([(false, &excerpt[done..found.start()]), (true, found.as_str())]);
            done = found.end();
        }
        pieces.push((false, &excerpt[done..]));
        pieces
    }

    fn link(&self, found: &Found) -> String {
        let place = match (found.found_in, found.run.zip(found.host.as_ref())) {
            (_, Some((run, host))) => format!("?run={run}&host={host}#run"),
            (Document::Note, _) => "#review".into(),
            (Document::Plan, _) => "#plan".into(),
            (Document::Log, _) => "#run".into(),
            (Document::Record, _) => String::new(),
        };
        format!("/changes/{}{place}", found.change.id)
    }
}

pub async fn page(State(portal): State<Portal>, f: Frame, Params(Query { q, before }): Params<Query>) -> Page {
    let found = portal.search(&q, before).await?;
    let terms: Vec<_> = Portal::search_terms(&q).iter().map(|term| regex::escape(term)).collect();
    show(Search { f, query: q, found, terms: regex::Regex::new(&format!("(?i){}", terms.join("|"))).ok() })
}
