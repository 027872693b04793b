//! Files as lines of bytes: what differs, and how to take one edit back out.

use bstr::ByteSlice;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};
use std::ops::Range;

/// Each line with its ending. A lone carriage return ends no line.
pub fn split(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.lines_with_terminator().collect()
}

/// A byte-order mark, which belongs to the file and not to its first line; and the rest.
pub fn split_mark(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(if bytes.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 })
}

/// A line without its ending.
pub fn bare(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line)
}

/// The ending that most of the file's lines have.
pub fn ending(bytes: &[u8]) -> &'static [u8] {
    if bytes.find_iter("\r\n").count() * 2 > bytes.find_iter("\n").count() { b"\r\n" } else { b"\n" }
}

/// Joins lines, keeping them apart where one that was last is last no longer.
pub fn join<T: AsRef<[u8]>>(lines: &[T], ending: &[u8]) -> Vec<u8> {
    let mut bytes: Vec<u8> = Vec::new();
    for line in lines {
        if bytes.last().is_some_and(|last| *last != b'\n') {
            // A bare carriage return before a new LF would turn into an ending and leave the line.
            bytes.extend(if bytes.ends_with(b"\r") { b"\r\n" } else { ending });
        }
        bytes.extend(line.as_ref());
    }
    bytes
}

pub fn diff(old: &[&[u8]], new: &[&[u8]]) -> Vec<DiffOp> {
    capture_diff_slices(Algorithm::Myers, old, new)
}

/// The lines removed and the lines added, without their endings.
pub fn changed<'a>(before: &'a [u8], after: &'a [u8]) -> (Vec<&'a [u8]>, Vec<&'a [u8]>) {
    let (old, new) = (bare_lines(before), bare_lines(after));
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for op in diff(&old, &new).iter().filter(|op| op.tag() != DiffTag::Equal) {
        removed.extend(&old[op.old_range()]);
        added.extend(&new[op.new_range()]);
    }
    (removed, added)
}

/// Whether what differs holds a NUL. A text line added to a file that has one elsewhere is still text.
pub fn is_binary_edit(before: &[u8], after: &[u8]) -> bool {
    let with_nul = |bytes| bare_lines(bytes).into_iter().filter(|line| line.contains(&0));
    (before.contains(&0) || after.contains(&0)) && !with_nul(before).eq(with_nul(after))
}

fn bare_lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.lines_with_terminator().map(bare).collect()
}

/// Someone has since rewritten a line that the edit wrote.
#[derive(Debug, PartialEq)]
pub struct Conflict {
    /// Its number in the file as it is now.
    pub line: usize,
}

/// Takes the edit from `before` to `after` back out of `current`, keeping every later edit.
///
/// Merge tools call edits on neighbouring lines a conflict. Here they are the usual case, as when
/// two changes each add a line at the end, so only an edit of the very same lines is one.
pub fn revert(before: &[u8], after: &[u8], current: &[u8]) -> Result<Vec<u8>, Conflict> {
    if current == after || current == before {
        return Ok(before.to_vec());
    }
    let [(old_mark, before), (new_mark, after), (mark, current)] = [before, after, current].map(split_mark);
    let (old, new, now) = (bare_lines(before), bare_lines(after), bare_lines(current));
    let (fates, foreign) = follow(&new, &now);
    let old_lines = split(before);
    let mut slots: Vec<Vec<&[u8]>> = split(current).into_iter().map(|line| vec![line]).chain([vec![]]).collect();
    let mut insertions: Vec<(usize, Range<usize>)> = Vec::new();

    for op in diff(&old, &new).iter().filter(|op| op.tag() != DiffTag::Equal) {
        let (removed, added) = (&old[op.old_range()], &fates[op.new_range()]);
        // The lines that someone else put between this edit's surviving neighbours.
        let start = fates[..op.new_range().start].iter().rev().find_map(Fate::kept).map_or(0, |line| line + 1);
        let end = fates[op.new_range().end..].iter().find_map(Fate::kept).unwrap_or(now.len());
        let theirs: Vec<&[u8]> = (start..end).filter(|line| foreign[*line]).map(|line| now[line]).collect();
        let put_back = !removed.is_empty() && theirs.windows(removed.len()).any(|lines| lines == removed);

        let mut first = None;
        for fate in added {
            match *fate {
                Fate::Kept(line) | Fate::Moved(line) => {
                    slots[line].clear();
                    first.get_or_insert(line);
                }
                Fate::Rewritten(line) if !put_back => return Err(Conflict { line: line + 1 }),
                Fate::Deleted if !removed.is_empty() && !put_back => return Err(Conflict { line: start + 1 }),
                Fate::Rewritten(_) | Fate::Deleted => {}
            }
        }
        if !put_back {
            insertions.push((first.unwrap_or(start), op.old_range()));
        }
    }
    for (at, lines) in insertions.into_iter().rev() {
        slots[at].splice(0..0, old_lines[lines].iter().copied());
    }
    Ok([if mark == new_mark { old_mark } else { mark }, &join(&slots.concat(), ending(current))].concat())
}

/// What became of a line. The numbers are places in the later file.
#[derive(Clone, Copy)]
enum Fate {
    Kept(usize),
    Moved(usize),
    Rewritten(usize),
    Deleted,
}

impl Fate {
    fn kept(&self) -> Option<usize> {
        match self {
            Self::Kept(line) => Some(*line),
            _ => None,
        }
    }
}

/// The fate of each of `earlier`'s lines, and which of `later`'s lines are new.
fn follow(earlier: &[&[u8]], later: &[&[u8]]) -> (Vec<Fate>, Vec<bool>) {
    let ops = diff(earlier, later);
    let mut fates = vec![Fate::Deleted; earlier.len()];
    let mut foreign = vec![true; later.len()];
    for op in &ops {
        for (offset, line) in op.old_range().enumerate() {
            let start = op.new_range().start;
            match op.tag() {
                DiffTag::Equal => (fates[line], foreign[start + offset]) = (Fate::Kept(start + offset), false),
                DiffTag::Replace => fates[line] = Fate::Rewritten(start),
                DiffTag::Delete | DiffTag::Insert => {}
            }
        }
    }
    let mut arrivals = std::collections::HashMap::<&[u8], Vec<usize>>::new();
    for line in (0..later.len()).rev().filter(|line| foreign[*line]) {
        arrivals.entry(later[line]).or_default().push(line);
    }
    for (fate, text) in fates.iter_mut().zip(earlier).filter(|(fate, _)| fate.kept().is_none()) {
        if let Some(line) = arrivals.get_mut(text).and_then(Vec::pop) {
            (*fate, foreign[line]) = (Fate::Moved(line), false);
        }
    }
    (fates, foreign)
}

/// A space that only looks like one, as pasting from a web page or a Chinese input method leaves.
pub fn odd_space(line: &str) -> Option<super::Message> {
    let space = line.chars().find(|c| c.is_whitespace() && !c.is_ascii())?;
    Some(crate::msg!("odd-space", code = format!("U+{:04X}", u32::from(space))))
}
