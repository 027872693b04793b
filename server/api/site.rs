//! Hosts, credentials, secrets and users.

use super::{Caller, Reply};
use crate::model::{Credential, Host, HostName, PRODUCTION, Role};
use crate::workflow::{Import, Portal};
use axum::Json;
use axum::extract::{Path, State};
use serde::Deserialize;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

pub(super) async fn hosts(State(portal): State<Portal>, caller: Caller) -> Reply {
    caller.reply(portal.hosts().await?)
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub(super) struct HostFields {
    address: Option<String>,
    port: Option<std::num::NonZeroU16>,
    user: Option<String>,
    credential: String,
    sudo: bool,
    jump: Option<HostName>,
    environment: Option<String>,
    groups: BTreeSet<String>,
    variables: BTreeMap<String, String>,
}

pub(super) async fn save_host(
    State(portal): State<Portal>,
    caller: Caller,
    Path(name): Path<String>,
    Json(fields): Json<HostFields>,
) -> Reply {
    let HostFields { address, port, user, credential, sudo, jump, environment, groups, variables } = fields;
    let host = Host {
        name: HostName::parse(&name)?,
        address: address.unwrap_or(name.clone()),
        port: port.map_or(22, u16::from),
        user: user.unwrap_or("root".into()),
        environment: environment.unwrap_or(PRODUCTION.into()),
        keys: Vec::new(),
        credential,
        sudo,
        jump,
        groups,
        variables,
    };
    portal.save_host(&caller.user, host, portal.host(&name).await.is_err()).await?;
    caller.reply(portal.host(&name).await?)
}

pub(super) async fn delete_host(State(portal): State<Portal>, caller: Caller, Path(name): Path<String>) -> Reply {
    portal.delete_host(&caller.user, &name).await?;
    caller.reply(json!({ "name": name }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Key {
    fingerprint: String,
}

pub(super) async fn confirm_key(
    State(portal): State<Portal>,
    caller: Caller,
    Path(name): Path<String>,
    Json(key): Json<Key>,
) -> Reply {
    portal.confirm_key(&caller.user, &name, &key.fingerprint).await?;
    caller.reply(portal.host(&name).await?)
}

pub(super) async fn import(State(portal): State<Portal>, caller: Caller, Json(import): Json<Import>) -> Reply {
    caller.reply(portal.import_hosts(&caller.user, &import).await?)
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Selection {
    hosts: Vec<String>,
}

pub(super) async fn test_hosts(
    State(portal): State<Portal>,
    caller: Caller,
    Json(selection): Json<Selection>,
) -> Reply {
    caller.reply(portal.test_hosts(&caller.user, &selection.hosts).await?)
}

pub(super) async fn credentials(State(portal): State<Portal>, caller: Caller) -> Reply {
    caller.reply(portal.credentials(&caller.user).await?)
}

pub(super) async fn save_credential(
    State(portal): State<Portal>,
    caller: Caller,
    Path(name): Path<String>,
    Json(credential): Json<Credential>,
) -> Reply {
    portal.save_credential(&caller.user, &name, &credential).await?;
    caller.reply(json!({ "name": name }))
}

pub(super) async fn delete_credential(State(portal): State<Portal>, caller: Caller, Path(name): Path<String>) -> Reply {
    portal.delete_credential(&caller.user, &name).await?;
    caller.reply(json!({ "name": name }))
}

pub(super) async fn secrets(State(portal): State<Portal>, caller: Caller) -> Reply {
    caller.reply(portal.secrets(&caller.user).await?)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SecretValue {
    value: String,
}

pub(super) async fn set_secret(
    State(portal): State<Portal>,
    caller: Caller,
    Path(name): Path<String>,
    Json(secret): Json<SecretValue>,
) -> Reply {
    caller.reply(json!({ "name": name, "version": portal.set_secret(&caller.user, &name, &secret.value).await? }))
}

pub(super) async fn users(State(portal): State<Portal>, caller: Caller) -> Reply {
    caller.reply(portal.users(&caller.user).await?)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewUser {
    name: String,
    password: String,
    roles: Vec<Role>,
}

pub(super) async fn add_user(State(portal): State<Portal>, caller: Caller, Json(new): Json<NewUser>) -> Reply {
    caller.reply(portal.add_user(Some(&caller.user), &new.name, &new.password, &new.roles).await?)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct UserFields {
    roles: Vec<Role>,
    #[serde(default)]
    disabled: bool,
    password: Option<String>,
}

pub(super) async fn update_user(
    State(portal): State<Portal>,
    caller: Caller,
    Path(name): Path<String>,
    Json(fields): Json<UserFields>,
) -> Reply {
    portal.update_user(&caller.user, &name, &fields.roles, fields.disabled, fields.password.as_deref()).await?;
    caller.reply(portal.user_named(&name).await?)
}

pub(super) async fn verify_audit(State(portal): State<Portal>, caller: Caller) -> Reply {
    caller.reply(portal.verify_audit(&caller.user).await?)
}
