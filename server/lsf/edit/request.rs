//! Checks an edit by itself, so that nothing in it can break out of its line or contradict the rest.

use super::Edit;
use super::list::{identity, is_list};
use crate::lsf::schema::{self, Spec};
use crate::lsf::{FileKind, words};
use crate::model::{Message, listed};
use crate::msg;
use std::collections::HashSet;

#[derive(Clone, Copy)]
pub struct Target<'e> {
    pub spec: &'static Spec,
    /// Empty for a section that has no name.
    pub name: &'e str,
}

pub enum Change<'e> {
    Set(&'e str),
    Unset,
    Words { add: Vec<&'e str>, remove: Vec<&'e str> },
}

impl Change<'_> {
    /// The value for a key that is not there yet.
    pub fn initial(&self) -> Option<String> {
        match self {
            Self::Set(value) => Some(value.to_string()),
            Self::Words { add, .. } if !add.is_empty() => Some(add.join(" ")),
            _ => None,
        }
    }
}

type Checked<'e> = (Option<Target<'e>>, Vec<(&'e str, Change<'e>)>);

/// What to edit, which for lsf.conf is the file itself, and one change for each key.
pub fn check(kind: FileKind, edit: &Edit) -> Result<Checked<'_>, Message> {
    let mut changes = changes(edit)?;
    let mut seen = HashSet::new();
    for (key, _) in &changes {
        if !is_word(key) || !key.chars().all(|c| c.is_ascii_alphanumeric() || "_/".contains(c)) {
            return Err(msg!("lsf-edit-bad-name", name = words::excerpt(key)));
        }
        if !seen.insert(if kind == FileKind::Conf { key.to_string() } else { key.to_ascii_uppercase() }) {
            return Err(msg!("lsf-edit-contradiction", key = key));
        }
    }
    if kind == FileKind::Conf {
        let is_plain = edit.section.is_none() && edit.name.is_none() && !edit.absent;
        return if is_plain { Ok((None, changes)) } else { Err(msg!("lsf-edit-conf-sections")) };
    }
    if edit.absent && !changes.is_empty() {
        return Err(msg!("lsf-edit-absent-alone"));
    }
    let target = target(kind, edit)?;
    for (key, change) in &changes {
        let is_name = key.eq_ignore_ascii_case(target.spec.name_key);
        if is_name && !matches!(change, Change::Set(value) if *value == target.name) {
            return Err(msg!("lsf-edit-rename", key = key));
        }
    }
    changes.retain(|(key, _)| !key.eq_ignore_ascii_case(target.spec.name_key));
    Ok((Some(target), changes))
}

fn target(kind: FileKind, edit: &Edit) -> Result<Target<'_>, Message> {
    let Some(section) = &edit.section else {
        return Err(msg!("lsf-edit-needs-section", sections = listed(schema::section_names(kind))));
    };
    let spec = schema::find(kind, section).ok_or_else(|| schema::foreign_section(kind, section))?;
    match (edit.name.as_deref(), spec.name_key) {
        (None, "") => Ok(Target { spec, name: "" }),
        (None, key) => Err(msg!("lsf-edit-needs-name", section = spec.name, key = key)),
        (Some(_), "") => Err(msg!("lsf-edit-takes-no-name", section = spec.name)),
        (Some(name), _) if is_word(name) => Ok(Target { spec, name }),
        (Some(name), _) => Err(msg!("lsf-edit-bad-name", name = words::excerpt(name))),
    }
}

fn changes(edit: &Edit) -> Result<Vec<(&str, Change<'_>)>, Message> {
    let mut changes = Vec::new();
    for (key, value) in &edit.set {
        changes.push((key.as_str(), Change::Set(safe(key, value)?)));
    }
    changes.extend(edit.unset.iter().map(|key| (key.as_str(), Change::Unset)));
    for key in edit.add.keys().chain(edit.remove.keys().filter(|key| !edit.add.contains_key(*key))) {
        let (add, remove) = (list(key, edit.add.get(key))?, list(key, edit.remove.get(key))?);
        let removed: HashSet<_> = remove.iter().map(|word| identity(word)).collect();
        if add.iter().any(|word| removed.contains(&identity(word))) {
            return Err(msg!("lsf-edit-contradiction", key = key));
        }
        changes.push((key.as_str(), Change::Words { add, remove }));
    }
    Ok(changes)
}

fn list<'e>(key: &str, text: Option<&'e String>) -> Result<Vec<&'e str>, Message> {
    let text = words::bare(safe(key, text.map_or("", String::as_str))?);
    let mut list = words::split(text);
    if !is_list(text) {
        return Err(msg!("lsf-edit-bad-words", key = key));
    }
    let mut seen = HashSet::new();
    list.retain(|word| seen.insert(identity(word)));
    Ok(list)
}

fn safe<'e>(key: &str, value: &'e str) -> Result<&'e str, Message> {
    let value = value.trim_ascii();
    if value.contains(|c: char| c == '#' || (c.is_control() && c != '\t')) || value.ends_with('\\') {
        return Err(msg!("lsf-edit-bad-value", key = key));
    }
    Ok(value)
}

fn is_word(text: &str) -> bool {
    let breaks = |c: char| c.is_whitespace() || c.is_control() || "#=()\"".contains(c);
    let is_whole = !text.is_empty() && !text.contains(breaks) && !text.ends_with('\\') && words::is_balanced(text);
    is_whole && !words::among("Begin End", text)
}
