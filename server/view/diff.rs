//! A diff as a reader may see it.

use crate::model::{MASK, Masker, lines, words};
use serde::{Deserialize, Serialize};
use similar::{ChangeTag, DiffOp, DiffTag, TextDiff};
use std::collections::HashSet;

const CONTEXT: usize = 3;
const SHOWN_BINARY_BYTES: usize = 16 << 10;
const MOST_LINES: usize = 20_000;
const MOST_LINE_BYTES: usize = 8 << 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diff {
    pub hunks: Vec<Vec<DiffLine>>,
    pub added: usize,
    pub removed: usize,
    /// Lines past the limit of what is shown.
    pub left_out: usize,
    /// The sizes before and after, for content that is not lines.
    pub binary: Option<(usize, usize)>,
}

words! {
    pub enum LineKind { Context, Removed, Added }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiffLine {
    pub kind: LineKind,
    pub old: Option<usize>,
    pub new: Option<usize>,
    /// The text in pieces, each with whether it is a changed word.
    pub parts: Vec<(bool, String)>,
    pub concealed: bool,
    pub lacks_newline: bool,
}

impl DiffLine {
    pub fn sign(&self) -> char {
        match self.kind {
            LineKind::Context => ' ',
            LineKind::Removed => '-',
            LineKind::Added => '+',
        }
    }

    pub fn text(&self) -> String {
        self.parts.iter().map(|(_, text)| text.as_str()).collect()
    }
}

/// How much of a file a reader may see.
#[derive(Clone, Copy, Default)]
pub struct Visibility {
    pub hidden: bool,
    /// The added lines are the author's own.
    pub authored: bool,
}

impl Diff {
    pub fn of_texts(before: &str, after: &str) -> Self {
        Self::new(before.as_bytes(), after.as_bytes(), &Masker::default(), Visibility::default())
    }

    pub(super) fn new(before: &[u8], after: &[u8], masker: &Masker, visibility: Visibility) -> Self {
        if before == after {
            return Self::default();
        }
        // A short file is shown whatever it holds, so that one NUL cannot hide a script from its reviewer.
        if before.len().max(after.len()) > SHOWN_BINARY_BYTES && lines::is_binary_edit(before, after) {
            return Self { binary: Some((before.len(), after.len())), ..Self::default() };
        }
        let (old, new) = (lines::split(before), lines::split(after));
        let ops = lines::diff(&old, &new);
        let changed = || ops.iter().filter(|op| op.tag() != DiffTag::Equal);
        // The line that a secret replaces, or that replaces one, is likely a secret too.
        let has_secret = changed()
            .flat_map(|op| old[op.old_range()].iter().chain(&new[op.new_range()]))
            .any(|line| masker.finds(line));
        let private = visibility.hidden || has_secret;
        // A last line that gains its newline counts as added, and is not the author's.
        let existing: HashSet<&[u8]> = old.iter().filter(|_| private).map(|line| lines::bare(line)).collect();
        let ending = lines::ending(if before.is_empty() { b"" } else { before });
        let line = |kind, bytes: &[u8], old: Option<usize>, new: Option<usize>| {
            let concealed = match kind {
                LineKind::Context => visibility.hidden,
                LineKind::Removed => private,
                LineKind::Added => private && (!visibility.authored || existing.contains(lines::bare(bytes))),
            };
            // An ending other than the file's own stays in, and shows as \r.
            let text = if concealed {
                MASK.into()
            } else {
                masker.text(bytes.strip_suffix(ending).or(bytes.strip_suffix(b"\n")).unwrap_or(bytes))
            };
            let (old, new) = (old.map(|index| index + 1), new.map(|index| index + 1));
            DiffLine {
                kind,
                old,
                new,
                parts: vec![(false, shortened(text))],
                concealed,
                lacks_newline: !bytes.ends_with(b"\n"),
            }
        };

        let (removed, added) =
            (changed().map(|op| op.old_range().len()).sum(), changed().map(|op| op.new_range().len()).sum());
        let mut diff = Self { added, removed, ..Self::default() };
        let mut room = MOST_LINES;
        for group in similar::group_diff_ops(ops.clone(), if visibility.hidden { 0 } else { CONTEXT }) {
            let mut hunk = Vec::new();
            for op in group {
                let mut fitting = |range: std::ops::Range<usize>| {
                    let shown = range.len().min(room);
                    room -= shown;
                    diff.left_out += range.len() - shown;
                    range.take(shown)
                };
                if let DiffOp::Equal { old_index, new_index, .. } = op {
                    hunk.extend(fitting(op.old_range()).map(|index| {
                        line(LineKind::Context, old[index], Some(index), Some(new_index + index - old_index))
                    }));
                    continue;
                }
                let mut removed: Vec<_> = fitting(op.old_range())
                    .map(|index| line(LineKind::Removed, old[index], Some(index), None))
                    .collect();
                let mut added: Vec<_> =
                    fitting(op.new_range()).map(|index| line(LineKind::Added, new[index], None, Some(index))).collect();
                removed.iter_mut().zip(&mut added).take(200).for_each(|(removed, added)| mark_words(removed, added));
                hunk.extend(removed.into_iter().chain(added));
            }
            diff.hunks.extend((!hunk.is_empty()).then_some(hunk));
        }
        diff
    }
}

fn shortened(text: String) -> String {
    let end = text.floor_char_boundary(MOST_LINE_BYTES);
    if end < text.len() { format!("{} … (+{} B)", &text[..end], text.len() - end) } else { text }
}

/// Marks the words that differ, if the two lines are alike enough for that to help.
fn mark_words(removed: &mut DiffLine, added: &mut DiffLine) {
    let (old, new) = (removed.text(), added.text());
    if removed.concealed || added.concealed || old.len() + new.len() > 1000 {
        return;
    }
    let words = |text| str::split_inclusive(text, [' ', '\t', '=', ':', ',', '/']).collect::<Vec<_>>();
    let (old, new) = (words(&old), words(&new));
    let diff = TextDiff::from_slices(&old, &new);
    if diff.ratio() < 0.4 {
        return;
    }
    let side = |other| {
        diff.iter_all_changes()
            .filter(|change| change.tag() != other)
            .map(|change| (change.tag() != ChangeTag::Equal, change.value().to_string()))
            .collect()
    };
    (removed.parts, added.parts) = (side(ChangeTag::Insert), side(ChangeTag::Delete));
}
