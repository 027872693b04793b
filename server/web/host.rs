//! One host: how it is reached, and its key.

use super::{Page, form::Form, frame::Frame, go_to, show};
use crate::model::{Host, HostName, PRODUCTION, Permission, split_list};
use crate::msg;
use crate::workflow::{CredentialRow, Error, HostRow, Portal, allow};
use askama::Template;
use axum::extract::{Path, State};

#[derive(Template)]
#[template(path = "host.html")]
struct HostPage {
    f: Frame,
    form: Form,
    /// Absent for a host that is being added.
    row: Option<HostRow>,
    credentials: Vec<CredentialRow>,
}

pub fn path(name: &str) -> String {
    format!("/hosts/{}", askama::filters::urlencode_strict(name).map(|name| name.0.to_string()).unwrap_or_default())
}

async fn render(portal: &Portal, f: Frame, form: Form, row: Option<HostRow>) -> Page {
    let credentials = if f.is_admin() { portal.credentials(f.actor()?).await? } else { Vec::new() };
    form.answer()(show(HostPage { f, form, row, credentials }))
}

pub async fn new(State(portal): State<Portal>, f: Frame) -> Page {
    allow(f.actor()?, Permission::Administer)?;
    render(&portal, f, Form::from_iter([("port", "22"), ("user", "root"), ("environment", PRODUCTION)]), None).await
}

pub async fn page(State(portal): State<Portal>, f: Frame, Path(name): Path<String>) -> Page {
    let row = portal.host(&name).await?;
    let host = row.host.clone();
    let form = Form::from_iter([
        ("address", host.address),
        ("port", host.port.to_string()),
        ("user", host.user),
        ("credential", host.credential),
        ("sudo", host.sudo.to_string()),
        ("jump", host.jump.map(|jump| jump.to_string()).unwrap_or_default()),
        ("environment", host.environment),
        ("groups", Vec::from_iter(host.groups).join(", ")),
        ("variables", host.variables.iter().map(|(name, value)| format!("{name}={value}\n")).collect()),
    ]);
    render(&portal, f, form, Some(row)).await
}

fn host(name: &str, form: &Form) -> Result<Host, Error> {
    let named = |field, text: &str| HostName::parse(text).map_err(|message| Error::in_field(field, message));
    let variable =
        |line: &str| line.split_once('=').map(|(name, value)| (name.trim().to_string(), value.trim().to_string()));
    let variables =
        form.get("variables").lines().filter(|line| !line.trim().is_empty()).map(variable).collect::<Option<_>>();
    let port = form.get("port").trim().parse().ok().filter(|port| *port > 0);
    Ok(Host {
        name: named("name", name)?,
        address: form.given("address").as_deref().unwrap_or(name).trim().into(),
        port: port.ok_or_else(|| Error::in_field("port", msg!("bad-port", text = form.get("port"))))?,
        user: form.get("user").trim().into(),
        credential: form.get("credential").into(),
        sudo: form.has("sudo", true),
        jump: form.given("jump").map(|jump| named("jump", &jump)).transpose()?,
        keys: Vec::new(),
        environment: form.get("environment").trim().into(),
        groups: split_list(form.get("groups")).map(String::from).collect(),
        variables: variables.ok_or_else(|| Error::in_field("variables", msg!("inventory-assignment")))?,
    })
}

pub async fn create(State(portal): State<Portal>, f: Frame, form: Form) -> Page {
    allow(f.actor()?, Permission::Administer)?;
    let name = form.get("name").trim().to_string();
    match async { portal.save_host(f.actor()?, host(&name, &form)?, true).await }.await {
        // Testing it at once brings up the key to confirm.
        Ok(()) => portal.test_hosts(f.actor()?, std::slice::from_ref(&name)).await.and(go_to(path(&name))),
        Err(error) => render(&portal, f, form.failed(error), None).await,
    }
}

pub async fn save(State(portal): State<Portal>, f: Frame, Path(name): Path<String>, form: Form) -> Page {
    allow(f.actor()?, Permission::Administer)?;
    match async { portal.save_host(f.actor()?, host(&name, &form)?, false).await }.await {
        Ok(()) => go_to("/hosts"),
        Err(error) => render(&portal, f, form.failed(error), Some(portal.host(&name).await?)).await,
    }
}

pub async fn delete(State(portal): State<Portal>, f: Frame, Path(name): Path<String>) -> Page {
    portal.delete_host(f.actor()?, &name).await?;
    go_to("/hosts")
}
