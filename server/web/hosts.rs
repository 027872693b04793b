//! The list of hosts, with their connections, keys and locks.

use super::{Page, form::Form, frame::Frame, go_to, show};
use crate::model::{HostName, Lock, Resource};
use crate::workflow::{HostRow, Portal};
use askama::Template;
use axum::extract::{Path, State};
use std::collections::HashMap;

const MOST_ROWS: usize = 500;

#[derive(Template)]
#[template(path = "hosts.html")]
struct Hosts {
    f: Frame,
    form: Form,
    rows: Vec<HostRow>,
    /// How many fit the filter, and how many there are.
    matching: usize,
    total: usize,
    locks: HashMap<HostName, Lock>,
}

pub async fn page(State(portal): State<Portal>, f: Frame, form: Form) -> Page {
    let mut rows = portal.hosts().await?;
    let (total, wanted) = (rows.len(), form.get("filter").trim().to_lowercase());
    let fits = |text: &str| text.to_lowercase().contains(&wanted);
    rows.retain(|HostRow { host, .. }| {
        fits(&host.name)
            || fits(&host.address)
            || fits(&host.environment)
            || host.groups.iter().any(|group| fits(group))
    });
    let matching = rows.len();
    rows.truncate(MOST_ROWS);
    let on_host =
        |lock: Lock| if let Resource::Host(host) = &lock.resource { Some((host.clone(), lock)) } else { None };
    let locks = portal.locks().await?.into_iter().filter_map(on_host).collect();
    show(Hosts { f, form, rows, matching, total, locks })
}

pub async fn test(State(portal): State<Portal>, f: Frame, form: Form) -> Page {
    let names = Vec::from_iter(form.given("host"));
    portal.test_hosts(f.actor()?, &names).await?;
    go_to(names.first().map_or("/hosts".into(), |name| super::host::path(name)))
}

pub async fn confirm_key(State(portal): State<Portal>, f: Frame, Path(name): Path<String>, form: Form) -> Page {
    portal.confirm_key(f.actor()?, &name, form.get("fingerprint")).await?;
    portal.test_hosts(f.actor()?, std::slice::from_ref(&name)).await?;
    go_to(if form.has("from", "host") { super::host::path(&name) } else { "/hosts".into() })
}
