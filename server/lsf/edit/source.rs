//! The bytes being edited, and replacements of parts of them.

use crate::lsf::line::Line;
use crate::model::lines;
use bstr::ByteSlice;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Source<'b>(pub &'b [u8]);

pub struct Patch {
    pub span: Range<usize>,
    pub bytes: Vec<u8>,
}

impl Patch {
    pub fn new(span: Range<usize>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { span, bytes: bytes.into() }
    }

    pub fn delete(span: Range<usize>) -> Self {
        Self::new(span, "")
    }
}

impl Source<'_> {
    /// The patches are in order and do not overlap.
    pub fn patched(self, patches: Vec<Patch>) -> Vec<u8> {
        let (mut bytes, mut at) = (Vec::with_capacity(self.0.len()), 0);
        for patch in patches {
            bytes.extend(&self.0[at..patch.span.start]);
            bytes.extend(patch.bytes);
            at = patch.span.end;
        }
        bytes.extend(&self.0[at..]);
        bytes
    }

    /// New lines at the start of a line or the end of the file, with the file's own ending.
    pub fn insert(self, at: usize, new: &[String]) -> Patch {
        let ending = lines::ending(self.0);
        let (_, before) = lines::split_mark(&self.0[..at]);
        let mut bytes = Vec::new();
        if let Some(last) = before.lines_with_terminator().next_back().filter(|_| at == self.0.len()) {
            if !last.ends_with(b"\n") {
                bytes.extend(ending);
            }
            // A dangling continuation would swallow the first new line.
            if last.trim_ascii_end().ends_with(b"\\") {
                bytes.extend(ending);
            }
        }
        bytes.extend(new.iter().flat_map(|line| [line.as_bytes(), ending].concat()));
        Patch::new(at..at, bytes)
    }

    /// The column on screen of a byte of a line.
    pub fn column(self, line: &Line, at: usize) -> usize {
        advance(0, &self.0[line.span.start..at])
    }

    /// The column on screen of each of a line's cells.
    pub fn cell_columns(self, line: &Line) -> Vec<usize> {
        let (mut at, mut column) = (line.span.start, 0);
        let next = |cell: Range<usize>| {
            (at, column) = (cell.start, advance(column, &self.0[at..cell.start]));
            column
        };
        line.cell_spans().into_iter().map(next).collect()
    }

    /// Replaces a value. What follows it on the line stays in its column if there is room.
    pub fn replace(self, span: Range<usize>, mut new: Vec<u8>) -> Patch {
        let gap = self.0[span.end..].iter().take_while(|byte| **byte == b' ').count();
        let next = self.0.get(span.end + gap).filter(|byte| !byte.is_ascii_whitespace());
        if next.is_none() || gap == 1 || new.contains(&b'\n') || self.0[span.clone()].contains(&b'\n') {
            return Patch::new(span, new);
        }
        let room = advance(0, &self.0[span.clone()]) + gap;
        new.resize(new.len() + room.saturating_sub(advance(0, &new)).max(1), b' ');
        Patch::new(span.start..span.end + gap, new)
    }
}

fn advance(column: usize, bytes: &[u8]) -> usize {
    bytes.chars().fold(column, |column, c| match c {
        '\n' => 0,
        '\t' => column / 8 * 8 + 8,
        _ => column + 1,
    })
}
