//! Edits the rows of a table. Every row is built from the header found in the file.

use super::request::{Change, Target};
use super::source::{Patch, Source};
use super::{Changes, list, new_section, only};
use crate::lsf::document::{Document, Section};
use crate::lsf::line::Line;
use crate::lsf::schema::{LIST_COLUMNS, Spec};
use crate::lsf::{FileKind, words};
use crate::{model::Message, msg};

const DEFAULT: &str = "()";

/// Adds a row, last, because order carries meaning: masters first, and subgroups before their groups.
pub fn create(source: Source, document: &Document, target: &Target, changes: &Changes) -> Result<Vec<Patch>, Message> {
    let sections: Vec<_> = document.named(target.spec.name).collect();
    let lasting = sections.iter().rev().find(|section| section.begin.branch.is_empty());
    let Some(section) = lasting.or(sections.last()) else {
        return Ok(vec![new_section(source, document, target, new_table(target, changes)?)?]);
    };
    let end = section.end.unwrap_or(section.begin);
    only(section.name, vec![end])?;
    if section.body.is_empty() {
        return Ok(vec![source.insert(end.span.start, &new_table(target, changes)?)]);
    }
    let header = header(section)?;
    let cells = row(&header.cells(), section.name_column(&header.cells()).unwrap_or(0), target.name, changes)?;
    Ok(vec![source.insert(end.span.start, &[laid_out(&cells, &source.cell_columns(header))])])
}

/// Adds the column that a change needs to the header, and a default to every row.
pub fn widen(
    source: Source,
    section: &Section,
    spec: &Spec,
    key: &str,
    change: &Change,
) -> Result<Vec<Patch>, Message> {
    if position(header(section)?, key).is_some() {
        return Ok(vec![]);
    }
    let column = spec.column(key)?;
    if change.initial().is_none_or(|value| words::is_default(&value)) {
        return Ok(vec![]);
    }
    if section.has_include {
        return Err(msg!("lsf-edit-included-rows", column = column));
    }
    let width = |line: &Line| source.column(line, line.end());
    // One very long row should not push the new column off the screen.
    let edge = section.body.iter().map(|line| width(line)).filter(|width| *width < 100).max().unwrap_or(0);
    let patch = |(index, line): (usize, &&Line)| {
        let gap = " ".repeat(edge.saturating_sub(width(line)) + 2);
        Patch::new(line.end()..line.end(), gap + if index == 0 { column } else { DEFAULT })
    };
    Ok(section.body.iter().enumerate().map(patch).collect())
}

pub fn change(
    source: Source,
    section: &Section,
    row: &Line,
    key: &str,
    change: &Change,
) -> Result<Vec<Patch>, Message> {
    let (header, cells) = (header(section)?, row.cells());
    if cells.len() != header.cells().len() || !cells.iter().all(|cell| is_cell(cell)) {
        return Err(msg!("lsf-edit-bad-row", line = row.number));
    }
    let Some(index) = position(header, key) else { return Ok(vec![]) };
    let (old, span) = (cells[index], row.cell_spans().swap_remove(index));
    let set = |value: &str| {
        let new = cell(key, value)?;
        let is_same = words::same(words::bare(old), words::bare(&new)) || (words::is_default(old) && new == DEFAULT);
        Ok::<_, Message>((!is_same).then(|| new.into_bytes()))
    };
    let new = match change {
        Change::Set(value) => set(value)?,
        Change::Unset => set("")?,
        Change::Words { add, .. } if words::is_default(old) => set(&add.join(" "))?,
        Change::Words { add, remove } => list::reword(key, &source.0[span.clone()], old, add, remove)?
            .map(|list| if words::is_wrapped(old) { list.bytes } else { [b"(", &list.bytes[..], b")"].concat() }),
    };
    Ok(new.map(|new| source.replace(span, new)).into_iter().collect())
}

fn header<'l>(section: &Section<'l>) -> Result<&'l Line, Message> {
    let header = section.body.first().copied().unwrap_or(section.begin);
    only(section.name, vec![header])?;
    // Without this, the first row of a table that has lost its header would be taken for one.
    let is_header = section.spec.is_some_and(|spec| header.cells().iter().any(|cell| spec.column(cell).is_ok()));
    if !is_header || header.text.contains(['(', '[']) {
        return Err(msg!("lsf-edit-bad-header", line = header.number));
    }
    Ok(header)
}

fn position(header: &Line, key: &str) -> Option<usize> {
    header.cells().iter().position(|column| column.eq_ignore_ascii_case(key))
}

fn new_table(Target { spec, name }: &Target, changes: &Changes) -> Result<Vec<String>, Message> {
    let mut header: Vec<&str> = [spec.name_key].into_iter().chain(spec.header.split_ascii_whitespace()).collect();
    for (key, change) in changes {
        let column = spec.column(key)?;
        if change.initial().is_some() && !header.contains(&column) {
            header.insert(header.len() - usize::from(header.ends_with(&["DESCRIPTION"])), column);
        }
    }
    let mut rows = vec![header.iter().map(|column| column.to_string()).collect(), row(&header, 0, name, changes)?];
    // With no Host section every host takes jobs, and with one only those that it covers.
    if spec.file == FileKind::Hosts && spec.is_of_hosts() && !words::among("default", name) {
        rows.push(row(&header, 0, "default", &[])?);
    }
    let mut columns = vec![0];
    for index in 0..header.len() {
        columns.push(columns[index] + rows.iter().map(|row| row[index].chars().count()).max().unwrap_or(0) + 2);
    }
    Ok(rows.iter().map(|row| laid_out(row, &columns)).collect())
}

fn row(header: &[&str], name_column: usize, name: &str, changes: &Changes) -> Result<Vec<String>, Message> {
    let value = |(index, column): (usize, &&str)| {
        let change = changes.iter().find(|(key, _)| key.eq_ignore_ascii_case(column));
        let value = change.and_then(|(_, change)| change.initial()).unwrap_or_default();
        if index == name_column { Ok(name.to_string()) } else { cell(column, &value) }
    };
    header.iter().enumerate().map(value).collect()
}

fn cell(column: &str, value: &str) -> Result<String, Message> {
    let is_list = value.contains(words::is_space) || value.contains('(') || words::among(LIST_COLUMNS, column);
    let needs_wrapping = value.is_empty() || (is_list && value != "-" && !words::is_wrapped(value));
    let cell = if needs_wrapping { format!("({value})") } else { value.to_string() };
    if is_cell(&cell) { Ok(cell) } else { Err(msg!("lsf-edit-bad-cell", key = column)) }
}

/// Whether it ends where it seems to, whatever is put after it.
fn is_cell(text: &str) -> bool {
    words::is_wrapped(text) || (!text.starts_with('(') && !text.ends_with('\\') && words::is_balanced(text))
}

fn laid_out(cells: &[String], columns: &[usize]) -> String {
    let (mut line, mut width) = (String::new(), 0);
    for (cell, column) in cells.iter().zip(columns) {
        let gap = column.saturating_sub(width).max(usize::from(width > 0));
        line.push_str(&" ".repeat(gap));
        line.push_str(cell);
        width += gap + cell.chars().count();
    }
    line
}
