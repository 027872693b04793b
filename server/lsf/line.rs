//! A file as LSF's logical lines. Each knows its bytes, so an edit replaces those and no others.

use super::{FileKind, words};
use crate::model::lines;
use std::ops::Range;

/// Bounds the cost of comparing branches. Real files hardly nest at all.
const DEEPEST: usize = 8;

pub struct Line {
    /// That of its first physical line, from 1.
    pub number: usize,
    /// With its continuations, comment and ending.
    pub span: Range<usize>,
    /// What LSF reads, byte for byte as long as in the file: a continuation is blanks here, and a
    /// byte that is not UTF-8 is one control character.
    pub text: String,
    /// Where `text` starts in the file.
    pub start: usize,
    pub role: Role,
    pub branch: Branch,
    /// A `#` stands inside a word or a quotation.
    pub is_cut: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Empty, or only a comment.
    Blank,
    Code,
    If,
    Elif,
    Else,
    Endif,
    Include,
}

/// The `#if` arms round a line, outermost first, each known by the number of the line that opens it.
pub type Branch = Vec<usize>;

/// Whether, whenever the inner of two branches is in force, the other is too.
pub fn together(first: &Branch, second: &Branch) -> bool {
    first.starts_with(second) || second.starts_with(first)
}

impl Line {
    /// Where `text` ends in the file.
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// The two sides of `KEY = value`.
    pub fn pair(&self) -> Option<(&str, &str)> {
        let (key, value) = self.text.split_once('=')?;
        let key = key.trim_ascii();
        (!key.is_empty() && !key.contains(words::is_space)).then_some((key, value.trim_ascii()))
    }

    pub fn cells(&self) -> Vec<&str> {
        words::split(&self.text)
    }

    /// Where each cell lies in the file.
    pub fn cell_spans(&self) -> Vec<Range<usize>> {
        words::spans(&self.text).into_iter().map(|span| self.start + span.start..self.start + span.end).collect()
    }
}

pub fn read(kind: FileKind, bytes: &[u8]) -> Vec<Line> {
    let (mark, body) = lines::split_mark(bytes);
    let mut offset = mark.len();
    let mut physical = lines::split(body).into_iter().map(same_length).zip(1..);
    let (mut read, mut arms) = (Vec::new(), Branch::new());
    while let Some((mut raw, number)) = physical.next() {
        let directive = directive(&raw);
        let (mut code, mut length, mut is_cut) = (String::new(), raw.len(), false);
        while directive.is_none() {
            if let Some(before) = before_comment(kind, &raw) {
                code.push_str(before);
                is_cut = code.ends_with(|c| !words::is_space(c)) || code.matches('"').count() % 2 == 1;
                break;
            }
            let Some(before) = raw.trim_ascii_end().strip_suffix('\\') else {
                code.push_str(&raw);
                break;
            };
            code.push_str(before);
            code.push_str(&" ".repeat(raw.len() - before.len()));
            let Some((next, _)) = physical.next() else { break };
            length += next.len();
            raw = next;
        }
        if directive.is_some() {
            code = raw;
        }
        if matches!(directive, Some(Role::Elif | Role::Else | Role::Endif)) {
            arms.pop();
        }
        if matches!(directive, Some(Role::If | Role::Elif | Role::Else)) {
            arms.push(number);
        }
        let text = code.trim_ascii().to_string();
        read.push(Line {
            number,
            span: offset..offset + length,
            start: offset + code.len() - code.trim_ascii_start().len(),
            role: directive.unwrap_or(if text.is_empty() { Role::Blank } else { Role::Code }),
            text,
            branch: arms.iter().take(DEEPEST).copied().collect(),
            is_cut,
        });
        offset += length;
    }
    read
}

fn same_length(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| '\u{1a}'));
    }
    text
}

/// Quotes protect a `#` only in lsf.conf, which shells read too.
fn before_comment(kind: FileKind, line: &str) -> Option<&str> {
    let mut quoted = false;
    let at = line.bytes().position(|byte| {
        quoted ^= byte == b'"' && kind == FileKind::Conf;
        byte == b'#' && !quoted
    })?;
    Some(&line[..at])
}

/// `# If …` is prose: a directive has no space after its `#`.
fn directive(line: &str) -> Option<Role> {
    let line = line.trim_ascii().strip_prefix('#')?;
    let (word, rest) = line.split_at(line.find(|c| words::is_space(c) || "(\"#".contains(c)).unwrap_or(line.len()));
    match word {
        "if" => Some(Role::If),
        "elif" => Some(Role::Elif),
        "else" => Some(Role::Else),
        "endif" => Some(Role::Endif),
        _ => (word.eq_ignore_ascii_case("include") && rest.trim_ascii().starts_with('"')).then_some(Role::Include),
    }
}
