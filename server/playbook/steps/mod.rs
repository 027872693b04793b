//! The step kinds. Each file holds all of one kind: its keys, its rules and its plan.

mod account;
mod block;
mod check;
mod command;
mod cron;
mod directory;
mod file;
mod hosts_entry;
mod keys;
mod line;
mod link;
mod lsf;
mod manual;
mod mount;
mod package;
mod read;
mod reboot;
mod replace;
mod service;
mod setting;
mod sysctl;

use super::shape::{Field, Shape, optional, required};
use super::step::Context;
use super::world::Halt;
use super::yaml::Tree;
use crate::model::Message;
use crate::msg;

pub const KINDS: &[Kind] = &[
    file::KIND,
    directory::KIND,
    line::KIND,
    block::KIND,
    link::KIND,
    replace::KIND,
    setting::KIND,
    hosts_entry::KIND,
    lsf::KIND,
    package::KIND,
    service::KIND,
    mount::KIND,
    account::USER,
    account::GROUP,
    sysctl::KIND,
    cron::KIND,
    keys::AUTHORIZED_KEY,
    keys::KNOWN_HOST,
    reboot::KIND,
    command::KIND,
    check::KIND,
    read::KIND,
    manual::KIND,
];

pub struct Kind {
    pub name: &'static str,
    pub shape: Shape,
    /// Rules between its keys.
    pub lint: fn(&Tree) -> Result<(), Message>,
    pub plan: fn(&mut Context) -> Result<(), Halt>,
}

impl Kind {
    pub fn takes(&self, key: &str) -> bool {
        matches!(self.shape, Shape::Map(fields) | Shape::Short(fields) if fields.iter().any(|field| field.key == key))
    }
}

pub fn kind(name: &str) -> Option<&'static Kind> {
    KINDS.iter().find(|kind| kind.name == name)
}

const PATH: Field = required("path", Shape::Path);
const STATE: Field = optional("state", Shape::Choice(&["present", "absent"]));
const MODE: Field = optional("mode", Shape::Mode);
const OWNER: Field = optional("owner", Shape::Account);
const GROUP: Field = optional("group", Shape::Account);
const BACKUP: Field = optional("backup", Shape::Choice(&["central", "beside"]));

fn no_rules(_: &Tree) -> Result<(), Message> {
    Ok(())
}

fn not_both(body: &Tree, first: &str, second: &str) -> Result<(), Message> {
    if body.has(first) && body.has(second) {
        Err(msg!("keys-exclusive", first = first, second = second))
    } else {
        Ok(())
    }
}

/// `key` is required unless the step removes something.
fn needed_if_present(body: &Tree, key: &str) -> Result<(), Message> {
    if body.has(key) || body.text_of("state") == Some("absent") { Ok(()) } else { Err(msg!("missing-key", key = key)) }
}

/// The first line of some text, short enough to name an action.
fn headline(text: &str) -> String {
    let text = text.trim();
    let line: String = text.lines().next().unwrap_or_default().chars().take(72).collect();
    if line.len() < text.len() { line + " …" } else { line }
}
