//! `authorized_key` and `known_host`: lines of a user's SSH files. Whole keys are compared, never prefixes.

use super::*;
use crate::model::{KnownNames, Mode, Node, RemotePath, quote};
use crate::playbook::step::{Presence, Writing};
use crate::playbook::text::{Editing, Snag, Text, numbers};
use crate::playbook::world::Depth;
use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;
use serde::Deserialize;
use std::sync::LazyLock;

const USER: Field = required("user", Shape::Account);

pub const AUTHORIZED_KEY: Kind = Kind {
    name: "authorized_key",
    shape: Shape::Map(&[USER, required("key", Shape::List(&Shape::Text)), optional("options", Shape::Word), STATE]),
    lint: no_rules,
    plan: authorize,
};

pub const KNOWN_HOST: Kind = Kind {
    name: "known_host",
    shape: Shape::Map(&[
        USER,
        required("names", Shape::List(&Shape::Name)),
        optional("keys", Shape::List(&Shape::Text)),
        STATE,
    ]),
    lint: |body| needed_if_present(body, "keys"),
    plan: know,
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Step {
    user: String,
    #[serde(alias = "key")]
    keys: Vec<String>,
    options: Option<String>,
    names: Vec<String>,
    state: Presence,
}

/// A line that holds a key.
struct KeyLine {
    /// Its options, or its host names with any marker.
    before: String,
    /// The type and the data.
    key: String,
    comment: String,
}

impl KeyLine {
    fn read(line: &str) -> Option<Self> {
        static LINE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"^((?:@\S+\s+)?(?:"(?:\\.|[^"\\])*"|[^\s"])+\s+)??((?:ssh|ecdsa|sk)-\S+)\s+(AAAA[A-Za-z0-9+/]+=*)(?:\s+(.*))?$"#).expect("a valid pattern")
        });
        let found = LINE.captures(line.trim()).filter(|_| !line.trim_start().starts_with('#'))?;
        let part = |index| found.get(index).map_or("", |part| part.as_str().trim());
        Some(Self { before: part(1).into(), key: format!("{} {}", part(2), part(3)), comment: part(4).into() })
    }

    /// A key's data is a row of fields, each after its length, so one cut short while pasting shows.
    fn is_whole(&self) -> bool {
        let (kind, data) = self.key.split_once(' ').unwrap_or_default();
        let Ok(data) = BASE64_STANDARD.decode(data) else { return false };
        let (mut rest, mut fields) = (&data[..], Vec::new());
        while let Some((field, later)) = rest
            .split_first_chunk()
            .and_then(|(length, later)| later.split_at_checked(u32::from_be_bytes(*length) as usize))
        {
            fields.push(field);
            rest = later;
        }
        rest.is_empty() && fields.len() > 1 && fields[0] == kind.as_bytes()
    }
}

impl Step {
    /// The keys as given: one a line, with the comments of `ssh-keyscan` passed over.
    fn given(&self) -> Result<Vec<KeyLine>, Message> {
        let lines = self
            .keys
            .iter()
            .flat_map(|text| text.lines())
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#'));
        let keys = lines
            .map(|line| KeyLine::read(line).filter(KeyLine::is_whole).ok_or(msg!("bad-key-line")))
            .collect::<Result<Vec<_>, _>>()?;
        if keys.is_empty() && self.state == Presence::Present { Err(msg!("bad-key-line")) } else { Ok(keys) }
    }

    /// Edits a file in the user's ~/.ssh, making both if need be.
    fn edit(
        &self,
        context: &mut Context,
        file: &str,
        edit: impl FnOnce(&mut Text) -> Result<(), Snag>,
    ) -> Result<(), Halt> {
        context.unless_set_earlier(&format!("user {}", self.user))?;
        let row = context.try_look(&format!("getent passwd {}", quote(&self.user)))?;
        let row = row.map_err(|_| context.missing(msg!("account-missing", name = self.user)))?;
        let folder = RemotePath::parse(row.split(':').nth(5).unwrap_or_default())?.join(".ssh");
        // As the user: root may be squashed in a home, and must not follow a link that they planted.
        if context.from.user.is_none() && context.world.system(&context.from.host)?.user != self.user {
            context.from.user = Some(self.user.clone());
        }
        let mut editing = Editing::of(&folder.join(file), self.state, true);
        let private = |mode| Writing { mode: Some(Mode(mode)), owner: Some(self.user.clone()), ..Writing::default() };
        if context.locate(&editing.path, Depth::Content)?.node == Node::Absent && self.state == Presence::Present {
            if context.locate(&folder, Depth::Outline)?.node == Node::Absent {
                directory::make(context, &folder, private(0o700))?;
            }
            editing.writing = private(0o600);
        }
        context.edit(editing, edit)
    }
}

fn key_lines(text: &Text) -> Vec<(usize, KeyLine)> {
    text.all().filter_map(|index| Some((index, KeyLine::read(&text.line(index))?))).collect()
}

fn authorize(context: &mut Context) -> Result<(), Halt> {
    let step: Step = context.arguments()?;
    let given = step.given()?;
    let labels = given.iter().map(|line| {
        if line.comment.is_empty() { format!("…{}", &line.key[line.key.len() - 12..]) } else { line.comment.clone() }
    });
    context.made.subject = format!("{}: {}", step.user, crate::model::listed(labels));
    step.edit(context, "authorized_keys", |text| {
        for wanted in &given {
            let same: Vec<_> = key_lines(text).into_iter().filter(|(_, line)| line.key == wanted.key).collect();
            let indexes: Vec<usize> = same.iter().map(|(index, _)| *index).collect();
            let options = step.options.as_ref().unwrap_or(&wanted.before);
            let line = format!("{options} {} {}", wanted.key, wanted.comment);
            if KeyLine::read(&line).is_none_or(|read| read.key != wanted.key) {
                return Err(Snag::Wrong(msg!("bad-key-options")));
            }
            match (step.state, &indexes[..]) {
                (Presence::Absent, _) => text.remove(&indexes),
                (_, []) => text.append(line.trim()),
                // With no options asked for, a key that someone has restricted stays restricted.
                _ if options.is_empty() || same.iter().any(|(_, line)| line.before == *options) => {}
                (_, [index]) => text.splice(*index..index + 1, [line.trim()]),
                _ => return Err(Snag::Wrong(msg!("key-repeated", lines = numbers(&indexes)))),
            }
        }
        Ok(())
    })
}

fn know(context: &mut Context) -> Result<(), Halt> {
    let step: Step = context.arguments()?;
    let given = step.given()?;
    let names: indexmap::IndexSet<&str> = step.names.iter().map(String::as_str).collect();
    context.made.subject = format!("{}: {}", step.user, crate::model::listed(&names));
    let covers = |line: &KeyLine, name: &str| {
        !line.before.starts_with('@') && KnownNames::read(&line.before).is_some_and(|names| names.include(name))
    };
    step.edit(context, "known_hosts", |text| {
        if step.state == Presence::Present {
            for wanted in &given {
                let lines = key_lines(text);
                let missing: Vec<&str> = names
                    .iter()
                    .copied()
                    .filter(|name| !lines.iter().any(|(_, line)| line.key == wanted.key && covers(line, name)))
                    .collect();
                if !missing.is_empty() {
                    text.append(&format!("{} {}", missing.join(","), wanted.key));
                }
            }
            return Ok(());
        }
        let mut emptied = Vec::new();
        for (index, line) in key_lines(text)
            .into_iter()
            .filter(|(_, line)| given.is_empty() || given.iter().any(|wanted| wanted.key == line.key))
        {
            // Other names on the line keep their key, and a wildcard is nobody's own.
            let leaves = |listed: &&str| {
                names
                    .iter()
                    .any(|name| listed.eq_ignore_ascii_case(name) || listed.starts_with('|') && covers(&line, name))
            };
            match line.before.split(',').partition::<Vec<_>, _>(leaves) {
                (leaving, _) if leaving.is_empty() || line.before.starts_with('@') => {}
                (_, staying) if staying.is_empty() => emptied.push(index),
                (_, staying) => text.splice(
                    index..index + 1,
                    [format!("{} {} {}", staying.join(","), line.key, line.comment).trim_end()],
                ),
            }
        }
        text.remove(&emptied);
        Ok(())
    })
}
