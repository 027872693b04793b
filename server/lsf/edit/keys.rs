//! Edits `KEY = value` lines, in a section or in lsf.conf.

use super::request::{Change, Target};
use super::source::{Patch, Source};
use super::{Changes, list, new_section, only};
use crate::lsf::document::{Document, Section};
use crate::lsf::words;
use crate::{model::Message, msg};

pub fn create(source: Source, document: &Document, target: &Target, changes: &Changes) -> Result<Vec<Patch>, Message> {
    let mut pairs = Vec::new();
    if !target.name.is_empty() {
        pairs.push((target.spec.name_key, target.name.to_string()));
    }
    for (key, change) in changes {
        pairs.extend(initial(key, change)?.map(|value| (*key, value)));
    }
    let width = pairs.iter().map(|(key, _)| key.len()).max().unwrap_or(0);
    let body = pairs.iter().map(|(key, value)| format!("{} = {value}", padded(key, width))).collect();
    Ok(vec![new_section(source, document, target, body)?])
}

pub fn change(source: Source, section: &Section, key: &str, change: &Change) -> Result<Vec<Patch>, Message> {
    let initial = initial(key, change)?;
    let Some(line) = only(key, section.settings(key).map(|(line, _)| line).collect())? else {
        let Some(value) = initial else { return Ok(vec![]) };
        // Without the key the queue is open to all, so a first word would shut the others out.
        if matches!(change, Change::Words { .. }) && words::among("Queue", section.name) && is_gate(key) {
            return Err(msg!("lsf-edit-would-narrow", key = key));
        }
        let end = section.end.unwrap_or(section.begin);
        return Ok(vec![source.insert(end.span.start, &[aligned(source, section, key, &value)])]);
    };
    let old = line.pair().map_or("", |(_, value)| value);
    let span = line.end() - old.len()..line.end();
    let mut new = match change {
        Change::Unset => return Ok(vec![Patch::delete(line.span.clone())]),
        Change::Set(value) if words::same(old, value) => return Ok(vec![]),
        Change::Set(value) => value.as_bytes().to_vec(),
        Change::Words { add, remove } => match list::reword(key, &source.0[span.clone()], old, add, remove)? {
            None => return Ok(vec![]),
            Some(list) if list.count == 0 => return Err(msg!("lsf-edit-would-empty", key = key)),
            Some(list) => list.bytes,
        },
    };
    if old.is_empty() {
        new.insert(0, b' ');
    }
    Ok(vec![source.replace(span, new)])
}

pub fn change_conf(source: Source, document: &Document, key: &str, change: &Change) -> Result<Vec<Patch>, Message> {
    let initial = change.initial();
    let wanted = initial.as_deref().map(unquoted);
    if wanted.is_some_and(|value| value.contains('"') || value.ends_with('\\')) {
        return Err(msg!("lsf-edit-bad-quotes", key = key));
    }
    let lines = document.loose.iter().copied().filter(|line| line.pair().is_some_and(|(found, _)| found == key));
    let Some(line) = only(key, lines.collect())? else {
        let Some(value) = wanted else { return Ok(vec![]) };
        let quote = if needs_quotes(value) || initial.as_deref().is_some_and(words::is_quoted) { "\"" } else { "" };
        return Ok(vec![source.insert(source.0.len(), &[format!("{key}={quote}{value}{quote}")])]);
    };
    let old = line.pair().map_or("", |(_, value)| value);
    let was_quoted = words::is_quoted(old);
    let is_sound = line.text.len() == key.len() + 1 + old.len() && (was_quoted || !old.contains(words::is_space));
    let (value, quoted) = match change {
        Change::Unset => return Ok(vec![Patch::delete(line.span.clone())]),
        Change::Set(value) if is_sound && words::same(unquoted(old), unquoted(value)) => return Ok(vec![]),
        Change::Set(value) => (unquoted(value).into(), was_quoted || words::is_quoted(value) || needs_quotes(value)),
        Change::Words { add, remove } => {
            let raw = &source.0[line.end() - old.len()..line.end()];
            let Some(list) = list::reword(key, raw, old, add, remove)? else { return Ok(vec![]) };
            (list.bytes, !was_quoted)
        }
    };
    let quote: &[u8] = if quoted { b"\"" } else { b"" };
    Ok(vec![source.replace(line.start + key.len()..line.end(), [b"=", quote, &value, quote].concat())])
}

fn initial(key: &str, change: &Change) -> Result<Option<String>, Message> {
    match (change, change.initial()) {
        (Change::Set(""), _) => Err(msg!("lsf-edit-would-empty", key = key)),
        (Change::Words { .. }, Some(shares)) if words::among("FAIRSHARE", key) => {
            Ok(Some(format!("USER_SHARES[{shares}]")))
        }
        (_, value) => Ok(value),
    }
}

fn is_gate(key: &str) -> bool {
    words::among("HOSTS USERS", key)
}

/// A new line, laid out like the section's last.
fn aligned(source: Source, section: &Section, key: &str, value: &str) -> String {
    let model = section.body.iter().rev().find_map(|line| Some((*line, line.pair()?.0, line.text.find('=')?)));
    let Some((line, its_key, equals)) = model else { return format!("{key} = {value}") };
    let indent = source.column(line, line.start);
    let margin = " ".repeat(indent);
    if equals == its_key.len() {
        return format!("{margin}{key}={value}");
    }
    let width = source.column(line, line.start + equals).saturating_sub(indent + 1);
    format!("{margin}{} = {value}", padded(key, width))
}

fn padded(key: &str, width: usize) -> String {
    key.to_string() + &" ".repeat(width.saturating_sub(key.len()))
}

fn unquoted(value: &str) -> &str {
    if words::is_quoted(value) { &value[1..value.len() - 1] } else { value }
}

/// LSF's own scripts read lsf.conf with a shell.
fn needs_quotes(value: &str) -> bool {
    value.contains(|c| words::is_space(c) || ";&|<>()'".contains(c))
}
