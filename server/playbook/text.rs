//! A text file being edited line by line. Every other byte stays as it was.

use super::shape::{Field, Shape, optional};
use super::step::{Context, Presence, Writing};
use super::world::{Depth, Halt, Located};
use crate::model::{Message, Mode, Node, RemotePath, lines, listed};
use crate::msg;
use bstr::ByteSlice;
use serde::{Deserialize, de::DeserializeOwned};
use std::{borrow::Cow, ops::Range, sync::LazyLock};

pub const CREATE: Field = optional("create", Shape::Flag);
pub const BEFORE: Field = optional("before", Shape::Word);
pub const AFTER: Field = optional("after", Shape::Word);

/// The keys that every editing step has.
#[derive(Deserialize)]
pub struct Editing {
    pub path: RemotePath,
    #[serde(default)]
    pub state: Presence,
    #[serde(default)]
    pub create: bool,
    #[serde(flatten)]
    pub writing: Writing,
}

impl Editing {
    /// For a step whose file follows from its kind.
    pub fn of(path: &str, state: Presence, create: bool) -> Self {
        Self { path: RemotePath::root().join(path), state, create, writing: Writing::default() }
    }
}

/// Where new lines go; at the end when neither is given.
#[derive(Deserialize)]
pub struct Anchor {
    pub before: Option<String>,
    pub after: Option<String>,
}

pub struct Text<'b> {
    mark: &'b [u8],
    lines: Vec<Cow<'b, [u8]>>,
    ending: &'static [u8],
    pub hidden: bool,
}

/// Why an edit cannot be made.
pub enum Snag {
    /// An earlier command may yet bring it.
    Missing(Message),
    Wrong(Message),
    /// The pattern could be used to read a hidden file.
    Prying,
}

impl Context<'_, '_> {
    /// An editing step's keys: those that all have, and its kind's own.
    pub fn edit_arguments<T: DeserializeOwned>(&self) -> Result<(Editing, T), Halt> {
        #[derive(Deserialize)]
        struct Keys<T> {
            #[serde(flatten)]
            editing: Editing,
            #[serde(flatten)]
            own: T,
        }
        self.arguments().map(|Keys { editing, own }| (editing, own))
    }

    /// Plans what `edit` does to a file.
    pub fn edit(&mut self, editing: Editing, edit: impl FnOnce(&mut Text) -> Result<(), Snag>) -> Result<(), Halt> {
        let located = self.locate(&editing.path, Depth::Content)?;
        let bytes = match (&located.node, editing.state) {
            (Node::Absent, Presence::Absent) => return self.nothing_to_remove(&located),
            (Node::Absent, _) if editing.create => Default::default(),
            _ => self.content(&self.from.host, &located)?,
        };
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            return Err(msg!("file-utf16", path = located.path).into());
        }
        let is_private = located.hidden || self.planner.masker.finds(&bytes);
        let mut text = Text::new(&bytes, is_private && self.aim.is_shown_before_approval());
        let in_file = |cause| msg!("in-file", path = located.path).because(cause);
        match edit(&mut text) {
            Ok(()) => self.write_file(&located, text.into_bytes(), editing.writing, Mode(0o644)),
            Err(Snag::Missing(cause)) => Err(self.missing(in_file(cause))),
            Err(Snag::Wrong(cause)) => Err(in_file(cause).into()),
            Err(Snag::Prying) => Err(Halt::Later(msg!("later-hidden-pattern", path = located.path))),
        }
    }

    /// What is to be removed is not there, though an earlier command may bring it.
    pub fn nothing_to_remove(&self, located: &Located) -> Result<(), Halt> {
        match self.missing(msg!("file-missing", path = located.path)) {
            later @ Halt::Later(_) => Err(later),
            _ => Ok(()),
        }
    }
}

impl<'b> Text<'b> {
    pub fn new(bytes: &'b [u8], hidden: bool) -> Self {
        let (mark, body) = lines::split_mark(bytes);
        Self {
            mark,
            lines: lines::split(body).into_iter().map(Cow::from).collect(),
            ending: lines::ending(body),
            hidden,
        }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        [self.mark, &lines::join(&self.lines, self.ending)].concat()
    }

    pub fn all(&self) -> Range<usize> {
        0..self.lines.len()
    }

    /// A line without its ending. Bytes that are not UTF-8 read as one unknown character each.
    pub fn line(&self, index: usize) -> Cow<'_, str> {
        lines::bare(&self.lines[index]).to_str_lossy()
    }

    /// A line's own bytes, for an edit that must keep part of it.
    pub fn bytes(&self, index: usize) -> &[u8] {
        lines::bare(&self.lines[index])
    }

    /// Puts `new` in place of part of a line.
    pub fn patch(&mut self, index: usize, part: Range<usize>, new: &str) {
        self.lines[index].to_mut().splice(part, new.bytes());
    }

    pub fn append(&mut self, line: &str) {
        self.splice(self.lines.len()..self.lines.len(), [line]);
    }

    /// For an edit that does not go by lines: gets every byte and the file's line ending.
    pub fn rewrite(&mut self, edit: impl FnOnce(&[u8], &[u8]) -> Result<Vec<u8>, Snag>) -> Result<(), Snag> {
        self.lines = vec![edit(&self.lines.concat(), self.ending)?.into()];
        Ok(())
    }

    pub fn find(&self, within: Range<usize>, wanted: impl Fn(&str) -> bool) -> Vec<usize> {
        within.filter(|index| wanted(&self.line(*index))).collect()
    }

    /// Compiles a pattern to try on this file.
    ///
    /// Whether a pattern matched is a bit of the file, and enough bits are the file. So before
    /// approval a hidden file takes only a pattern that names a key, like `^#?PermitRootLogin `.
    pub fn pattern(&self, text: &str) -> Result<regex::Regex, Snag> {
        static NAMES_A_KEY: LazyLock<regex::Regex> = LazyLock::new(|| {
            let space = r"(\\s|[ ]|\[ \\t\])";
            let key = r"([A-Za-z0-9_-]|\\\.)+";
            let pattern = format!(r"\A\^((#|{space})[*?])*{key}({space}\+?|({space}\*)?[=:]({space}\*)?)(\.\*\$?)?\z");
            regex::Regex::new(&pattern).expect("a valid pattern")
        });
        if self.hidden && !NAMES_A_KEY.is_match(text) {
            return Err(Snag::Prying);
        }
        crate::model::line_pattern(text).map_err(Snag::Wrong)
    }

    /// Puts `new` in place of some lines. One that reads the same is left exactly as it is.
    pub fn splice<'t>(&mut self, range: Range<usize>, new: impl IntoIterator<Item = &'t str>) {
        let old = &self.lines[range.clone()];
        let ending = old.first().map_or(self.ending, |line| &line[lines::bare(line).len()..]).to_vec();
        let line = |(offset, text): (usize, &str)| match old.get(offset) {
            Some(old) if lines::bare(old) == text.as_bytes() => old.clone(),
            _ => [text.as_bytes(), &ending].concat().into(),
        };
        let new: Vec<_> = new.into_iter().enumerate().map(line).collect();
        self.lines.splice(range, new);
    }

    pub fn remove(&mut self, sorted: &[usize]) {
        let mut indexes = 0..;
        self.lines.retain(|_| indexes.next().is_some_and(|index| sorted.binary_search(&index).is_err()));
    }

    /// The index at which new lines go.
    pub fn place(&self, anchor: &Anchor) -> Result<usize, Snag> {
        let Some(wanted) = anchor.after.as_ref().or(anchor.before.as_ref()) else { return Ok(self.lines.len()) };
        match self.find(self.all(), |line| line.trim() == wanted)[..] {
            [] => Err(Snag::Missing(msg!("anchor-missing", anchor = wanted))),
            [index] => Ok(index + usize::from(anchor.after.is_some())),
            ref several => Err(Snag::Wrong(msg!("anchor-ambiguous", anchor = wanted, lines = numbers(several)))),
        }
    }

    /// The lines from `start` up to the next `[section]` heading.
    pub fn section_from(&self, start: usize) -> Range<usize> {
        start..(start..self.lines.len()).find(|index| is_heading(&self.line(*index))).unwrap_or(self.lines.len())
    }
}

pub fn is_heading(line: &str) -> bool {
    let line = line.split(['#', ';']).next().unwrap_or_default().trim();
    line.starts_with('[') && line.ends_with(']') && !line.starts_with("[ ")
}

/// Where the words of a table's row are, up to a comment.
pub fn fields(line: &[u8]) -> Vec<Range<usize>> {
    static WORD: LazyLock<regex::bytes::Regex> =
        LazyLock::new(|| regex::bytes::Regex::new(r"(?-u)[^ \t]+").expect("a valid pattern"));
    WORD.find_iter(line).take_while(|word| !word.as_bytes().starts_with(b"#")).map(|word| word.range()).collect()
}

/// Line numbers for a message.
pub fn numbers(indexes: &[usize]) -> String {
    listed(indexes.iter().map(|index| index + 1))
}
