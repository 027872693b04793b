//! Adds words to a list and takes words out of it, leaving the others and their spacing alone.

use super::source::{Patch, Source};
use crate::lsf::words;
use crate::{model::Message, msg};
use std::collections::HashSet;
use std::ops::Range;

pub struct Reworded {
    pub bytes: Vec<u8>,
    pub count: usize,
}

/// `[a, 1]` and `[a,1]` are one word.
pub fn identity(word: &str) -> String {
    word.split_ascii_whitespace().collect()
}

/// Whether each word stays what it is when its neighbours come and go.
pub fn is_list(text: &str) -> bool {
    words::is_balanced(text)
        && !text.contains(['"', '('])
        && !words::split(text).iter().any(|word| word.ends_with('\\'))
}

/// The new value, unless it is right already. `text` is how LSF reads the bytes `raw`.
pub fn reword(key: &str, raw: &[u8], text: &str, add: &[&str], remove: &[&str]) -> Result<Option<Reworded>, Message> {
    let inside = inside(key, text);
    if !is_list(&text[inside.clone()]) {
        return Err(msg!("lsf-edit-not-a-list", key = key));
    }
    let shift = |span: Range<usize>| inside.start + span.start..inside.start + span.end;
    let spans: Vec<_> = words::spans(&text[inside.clone()]).into_iter().map(shift).collect();
    let present: HashSet<_> = spans.iter().map(|span| identity(&text[span.clone()])).collect();
    let unwanted: HashSet<_> = remove.iter().map(|word| identity(word)).collect();

    let (mut patches, mut kept) = (Vec::new(), 0);
    for (index, span) in spans.iter().enumerate() {
        if !unwanted.contains(&identity(&text[span.clone()])) {
            kept += 1;
        } else if kept > 0 {
            patches.push(Patch::delete(spans[index - 1].end..span.end));
        } else {
            patches.push(Patch::delete(span.start..spans.get(index + 1).map_or(span.end, |next| next.start)));
        }
    }
    let new: Vec<&str> = add.iter().copied().filter(|word| !present.contains(&identity(word))).collect();
    if !new.is_empty() {
        let end = spans.last().map_or(inside.start, |span| span.end);
        patches.push(Patch::new(end..end, format!("{}{}", if kept > 0 { " " } else { "" }, new.join(" "))));
    }
    Ok((!patches.is_empty()).then(|| Reworded { bytes: Source(raw).patched(patches), count: kept + new.len() }))
}

/// The list within its parentheses, quotes or `USER_SHARES[…]`.
fn inside(key: &str, text: &str) -> Range<usize> {
    let shares = text.find("USER_SHARES").and(text.find('[')).zip(text.rfind(']'));
    match shares {
        Some((open, close)) if open < close && words::among("FAIRSHARE", key) => open + 1..close,
        _ if words::is_wrapped(text) || words::is_quoted(text) => 1..text.len() - 1,
        _ => 0..text.len(),
    }
}
