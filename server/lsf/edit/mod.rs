//! One edit of one file. It is made a key at a time, each on a fresh reading of the bytes.

mod keys;
mod list;
mod request;
mod source;
mod table;

use super::document::{Document, Section};
use super::line::{self, Line};
use super::schema::Shape;
use super::{FileKind, words};
use crate::model::{Message, listed};
use crate::msg;
use indexmap::IndexMap;
use request::{Change, Target};
use source::{Patch, Source};

#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default)]
pub struct Edit {
    /// Absent for lsf.conf.
    pub section: Option<String>,
    /// The row of a table, or which of several `KEY = value` sections.
    pub name: Option<String>,
    /// Keys or columns, with their values.
    pub set: IndexMap<String, String>,
    /// Keys to remove, or cells to put back to `()`.
    pub unset: Vec<String>,
    /// Space-separated words that a list must hold.
    pub add: IndexMap<String, String>,
    /// Words that it must not hold.
    pub remove: IndexMap<String, String>,
    /// Removes the whole row or section.
    pub absent: bool,
}

/// The file after the edit. Bytes that the edit is not about stay as they were.
pub fn edit(kind: FileKind, bytes: &[u8], edit: &Edit) -> Result<Vec<u8>, Message> {
    let (target, changes) = request::check(kind, edit)?;
    let mut bytes = bytes.to_vec();
    let mut apply = |step: &Step| {
        let lines = line::read(kind, &bytes);
        let document = Document::new(kind, &lines);
        if let Some((line, fault)) = document.faults.first() {
            return Err(msg!("lsf-edit-broken", line = line.number).because(fault.clone()));
        }
        let patches = step(Source(&bytes), &document)?;
        let changed = !patches.is_empty();
        bytes = Source(&bytes).patched(patches);
        Ok(changed)
    };
    let Some(target) = target else {
        for (key, change) in &changes {
            apply(&|source, document| keys::change_conf(source, document, key, change))?;
        }
        return Ok(bytes);
    };
    if edit.absent {
        apply(&|source, document| Ok(remove(source, document, find(document, &target)?)))?;
        return Ok(bytes);
    }
    // Taking something out of what is not there is no reason to create it.
    let creates = changes.is_empty() || changes.iter().any(|(_, change)| change.initial().is_some());
    let is_new = apply(&|source, document| match find(document, &target)? {
        None if creates && target.spec.shape == Shape::Table => table::create(source, document, &target, &changes),
        None if creates => keys::create(source, document, &target, &changes),
        _ => Ok(vec![]),
    })?;
    for (key, change) in &changes {
        apply(&|source, document| match find(document, &target)? {
            Some(Found::Row(section, _)) => table::widen(source, section, target.spec, key, change),
            _ => Ok(vec![]),
        })?;
        apply(&|source, document| match find(document, &target)? {
            Some(Found::Row(section, row)) => table::change(source, section, row, key, change),
            Some(Found::Keys(section)) if !is_new => keys::change(source, section, key, change),
            _ => Ok(vec![]),
        })?;
    }
    Ok(bytes)
}

type Changes<'e> = [(&'e str, Change<'e>)];
type Step<'s> = dyn Fn(Source, &Document) -> Result<Vec<Patch>, Message> + 's;

enum Found<'d> {
    Keys(&'d Section<'d>),
    Row(&'d Section<'d>, &'d Line),
}

fn find<'d>(document: &'d Document, target: &Target) -> Result<Option<Found<'d>>, Message> {
    let Target { spec, name } = *target;
    let wanted = spec.identity(name);
    let mut found = Vec::new();
    for section in document.named(spec.name) {
        if section.is_table() {
            let Some((header, rows)) = section.body.split_first() else { continue };
            let Some(column) = section.name_column(&header.cells()) else { continue };
            let is_it = |row: &Line| row.cells().get(column).is_some_and(|cell| spec.identity(cell) == wanted);
            found.extend(rows.iter().filter(|row| is_it(row)).map(|row| (*row, Found::Row(section, row))));
        } else if spec.name_key.is_empty() {
            found.push((section.begin, Found::Keys(section)));
        } else {
            let named = section.settings(spec.name_key).filter(|(_, value)| words::bare(value) == name);
            found.extend(named.map(|(line, _)| (line, Found::Keys(section))));
        }
    }
    let label = if name.is_empty() { spec.name } else { name };
    only(label, found.iter().map(|(line, _)| *line).collect())?;
    if let Some((_, Found::Keys(section))) = found.first() {
        only(label, vec![section.begin])?;
        only(label, section.end.into_iter().collect())?;
    }
    Ok(found.pop().map(|(_, found)| found))
}

/// The one line that gives `name` at all times, if any does.
fn only<'l>(name: &str, lines: Vec<&'l Line>) -> Result<Option<&'l Line>, Message> {
    let numbers = || listed(lines.iter().map(|line| line.number));
    if lines.iter().any(|line| !line.branch.is_empty()) {
        Err(msg!("lsf-edit-conditional", name = name, lines = numbers()))
    } else if lines.len() > 1 {
        Err(msg!("lsf-edit-twice", name = name, lines = numbers()))
    } else {
        Ok(lines.first().copied())
    }
}

fn remove(source: Source, document: &Document, found: Option<Found>) -> Vec<Patch> {
    match found {
        None => vec![],
        Some(Found::Row(_, row)) => vec![Patch::delete(row.span.clone())],
        Some(Found::Keys(section)) => {
            let (start, end) = (section.begin.span.start, section.end.unwrap_or(section.begin).span.end);
            // One of the empty lines round it goes too, so that adding and removing leaves no trace.
            let is_empty = |line: &&Line| source.0[line.span.clone()].trim_ascii().is_empty();
            let before = document.lines.iter().find(|line| line.span.end == start).filter(is_empty);
            let is_apart = document.lines.iter().find(|line| line.span.start == end).is_none_or(|line| is_empty(&line));
            vec![Patch::delete(before.filter(|_| is_apart).map_or(start, |line| line.span.start)..end)]
        }
    }
}

/// A new section, at the end unless LSF wants it ahead of another.
fn new_section(source: Source, document: &Document, target: &Target, body: Vec<String>) -> Result<Patch, Message> {
    let spec = target.spec;
    let mut lines = [vec![format!("Begin {}", spec.name)], body, vec![format!("End {}", spec.name)]].concat();
    if let Some(next) = document.sections.iter().find(|section| words::among(spec.ahead_of, section.name)) {
        only(next.name, vec![next.begin])?;
        lines.push(String::new());
        return Ok(source.insert(next.begin.span.start, &lines));
    }
    if !document.lines.is_empty() {
        lines.insert(0, String::new());
    }
    Ok(source.insert(source.0.len(), &lines))
}
