//! The inside of a line: cells, lists and bracketed clauses.

use std::ops::Range;

pub fn is_space(c: char) -> bool {
    c.is_ascii_whitespace()
}

/// Whether a space-separated list holds a word, in any case.
pub fn among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(word))
}

/// Whether two texts differ only in spacing.
pub fn same(first: &str, second: &str) -> bool {
    first.split_ascii_whitespace().eq(second.split_ascii_whitespace())
}

/// Splits at spaces, but not inside parentheses or brackets.
pub fn split(text: &str) -> Vec<&str> {
    spans(text).into_iter().map(|span| &text[span]).collect()
}

pub fn spans(text: &str) -> Vec<Range<usize>> {
    let (bytes, mut spans, mut at) = (text.as_bytes(), Vec::new(), 0);
    while at < bytes.len() {
        let start = at;
        if bytes[at].is_ascii_whitespace() {
            at += 1;
            continue;
        }
        while at < bytes.len() && !bytes[at].is_ascii_whitespace() {
            at = if b"([".contains(&bytes[at]) { closing(text, at).map_or(bytes.len(), |end| end + 1) } else { at + 1 };
            if bytes[start] == b'(' {
                break;
            }
        }
        spans.push(start..at);
    }
    spans
}

/// Where the parenthesis or bracket at `open` is closed.
fn closing(text: &str, open: usize) -> Option<usize> {
    let (opener, closer) = if text.as_bytes().get(open)? == &b'(' { (b'(', b')') } else { (b'[', b']') };
    let mut depth = 0_isize;
    let length = text.as_bytes()[open..].iter().position(|byte| {
        depth += isize::from(*byte == opener) - isize::from(*byte == closer);
        depth == 0
    })?;
    Some(open + length)
}

pub fn is_wrapped(text: &str) -> bool {
    text.starts_with('(') && closing(text, 0) == Some(text.len() - 1)
}

/// Whether a cell opens a parenthesis that runs to the end of the line.
pub fn is_unclosed(cell: &str) -> bool {
    cell.starts_with('(') && !is_wrapped(cell)
}

pub fn is_quoted(text: &str) -> bool {
    text.len() > 1 && text.starts_with('"') && text.ends_with('"')
}

/// A value without its one outer pair of parentheses or quotes.
pub fn bare(text: &str) -> &str {
    if is_wrapped(text) || is_quoted(text) { text[1..text.len() - 1].trim_ascii() } else { text }
}

/// Whether a cell asks for the default.
pub fn is_default(cell: &str) -> bool {
    cell == "-" || bare(cell).is_empty()
}

pub fn is_balanced(text: &str) -> bool {
    let mut open = Vec::new();
    text.chars().all(|c| match c {
        '(' | '[' => {
            open.push(c);
            true
        }
        ')' => open.pop() == Some('('),
        ']' => open.pop() == Some('['),
        _ => true,
    }) && open.is_empty()
}

/// Reads `a[x y] b [z]` as heads, each with what its brackets hold. A head may be empty.
pub fn clauses(text: &str) -> Vec<(&str, Option<&str>)> {
    let (mut clauses, mut rest) = (Vec::new(), text.trim_ascii());
    while !rest.is_empty() {
        let (head, after) = rest.split_at(rest.find(|c| is_space(c) || c == '[').unwrap_or(rest.len()));
        rest = after.trim_ascii_start();
        if rest.starts_with('[') {
            let end = closing(rest, 0).unwrap_or(rest.len());
            clauses.push((head, Some(rest[1..end].trim_ascii())));
            rest = rest.get(end + 1..).unwrap_or_default().trim_ascii_start();
        } else {
            clauses.push((head, None));
        }
    }
    clauses
}

/// Enough of a file's text to know it by in a message.
pub fn excerpt(text: &str) -> String {
    let words: Vec<&str> = text.split(is_space).filter(|word| !word.is_empty()).take(40).collect();
    let mut chars = words.iter().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let shown: String = chars.by_ref().take(80).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
    if chars.next().is_some() { shown + "…" } else { shown }
}
