//! A table's row and a `KEY = value` section in one form, so that a rule need not know which it has.

use crate::lsf::document::{Document, Section};
use crate::lsf::line::{Branch, Line, together};
use crate::lsf::schema::Spec;
use crate::lsf::words;
use std::collections::HashSet;

/// Bounds the work of comparing one key's values with another's.
const MOST_BRANCHES: usize = 16;

pub struct Entry<'l> {
    pub spec: &'static Spec,
    pub name: &'l str,
    pub line: &'l Line,
    /// Without cells that ask for the default, and none at all for a row that does not fit its header.
    pub fields: Vec<Field<'l>>,
    /// No `#INCLUDE` can bring it more keys.
    pub is_whole: bool,
}

#[derive(Clone, Copy)]
pub struct Field<'l> {
    pub key: &'l str,
    /// Without its outer parentheses.
    pub value: &'l str,
    pub line: &'l Line,
}

pub fn all<'l>(document: &Document<'l>) -> Vec<Entry<'l>> {
    let mut entries = Vec::new();
    for section in &document.sections {
        match section.spec {
            Some(spec) if section.is_table() => entries.extend(rows(section, spec)),
            Some(spec) => entries.push(keys(section, spec)),
            None => {}
        }
    }
    entries
}

fn rows<'l>(section: &Section<'l>, spec: &'static Spec) -> Vec<Entry<'l>> {
    let header = section.body.first().map(|line| line.cells()).unwrap_or_default();
    let name_column = section.name_column(&header);
    let entry = |line: &'l Line| {
        let cells = line.cells();
        let fits = cells.len() == header.len() && !cells.iter().any(|cell| words::is_unclosed(cell));
        let fitting = header.iter().zip(&cells).filter(|(_, cell)| fits && !words::is_default(cell));
        let fields = fitting.map(|(key, cell)| Field { key, value: words::bare(cell), line }).collect();
        let name = name_column.and_then(|column| cells.get(column).copied()).unwrap_or_default();
        Entry { spec, name, line, fields, is_whole: true }
    };
    section.body.iter().skip(1).copied().map(entry).collect()
}

fn keys<'l>(section: &Section<'l>, spec: &'static Spec) -> Entry<'l> {
    let field = |line: &'l Line| line.pair().map(|(key, value)| Field { key, value: words::bare(value), line });
    let fields: Vec<_> = section.body.iter().copied().filter_map(field).collect();
    let named = fields.iter().rfind(|field| field.is(spec.name_key));
    let (name, line) = named.map_or(("", section.begin), |field| (field.value, field.line));
    Entry { spec, name, line, fields, is_whole: !section.has_include }
}

impl<'l> Entry<'l> {
    /// The values of a key that are in force at some time: the last, or the last in each branch.
    pub fn get(&self, key: &str) -> Vec<Field<'l>> {
        let mut found: Vec<Field> = Vec::new();
        for field in self.fields.iter().rev().filter(|field| field.is(key)).take(MOST_BRANCHES) {
            if !found.iter().any(|later| field.line.branch.starts_with(&later.line.branch)) {
                found.push(*field);
            }
        }
        found
    }

    /// The values of a key that are in force along with a field.
    pub fn beside(&self, field: &Field, key: &str) -> Vec<Field<'l>> {
        let mut found = self.get(key);
        found.retain(|other| together(&other.line.branch, &field.line.branch));
        // The last that holds throughout the field's branch hides all before it.
        let hiding = found.iter().position(|other| field.line.branch.starts_with(&other.line.branch));
        found.truncate(hiding.map_or(found.len(), |index| index + 1));
        found
    }

    pub fn value(&self, key: &str) -> Option<&'l str> {
        self.fields.iter().rfind(|field| field.is(key)).map(|field| field.value)
    }
}

impl<'l> Field<'l> {
    /// Whether its key is one of these space-separated ones.
    pub fn is(&self, keys: &str) -> bool {
        words::among(keys, self.key)
    }

    pub fn words(&self) -> impl Iterator<Item = &'l str> + use<'l> {
        self.value.split_ascii_whitespace()
    }
}

/// Tells a repeat from the same name in another `#if` branch.
#[derive(Default)]
pub struct Seen<'l> {
    exactly: HashSet<(String, &'l [usize])>,
    within: HashSet<(String, &'l [usize])>,
}

impl<'l> Seen<'l> {
    pub fn is_repeat(&mut self, name: String, branch: &'l Branch) -> bool {
        let outer = || (0..=branch.len()).map(|depth| (name.clone(), &branch[..depth]));
        let here = (name.clone(), &branch[..]);
        let is_repeat = self.within.contains(&here) || outer().any(|key| self.exactly.contains(&key));
        self.within.extend(outer());
        self.exactly.insert(here);
        is_repeat
    }
}
