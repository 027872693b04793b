//! Search tokens. PostgreSQL's own parser misses Chinese words, addresses and paths.

use std::collections::HashSet;

/// Longer runs are cut to this, in the index and in a query alike.
const TOKEN_CHARS: usize = 40;

/// Chinese, Japanese and Korean put no spaces between words.
fn is_ideograph(c: char) -> bool {
    c >= '\u{2e80}' && c.is_alphanumeric()
}

/// Runs of letters and digits, or of ideographs, with which of the two each is.
fn runs(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let ideographs = is_ideograph(rest.chars().next()?);
        let (run, after) = rest
            .split_at(rest.find(|c: char| !c.is_alphanumeric() || is_ideograph(c) != ideographs).unwrap_or(rest.len()));
        rest = after;
        Some((run, ideographs))
    })
}

fn word(run: &str) -> &str {
    &run[..run.char_indices().nth(TOKEN_CHARS).map_or(run.len(), |(end, _)| end)]
}

/// Every `size` neighbouring characters.
fn grams(run: &str, size: usize) -> impl Iterator<Item = &str> {
    let ends = run.char_indices().map(|(start, c)| start + c.len_utf8()).skip(size - 1);
    run.char_indices().zip(ends).map(|((start, _), end)| &run[start..end])
}

/// Words, single ideographs and pairs of them, parted by spaces.
pub fn for_index(text: &str) -> String {
    let text = text.to_lowercase();
    let mut tokens = HashSet::new();
    for (run, ideographs) in runs(&text) {
        if ideographs {
            tokens.extend(grams(run, 1).chain(grams(run, 2)));
        } else {
            tokens.insert(word(run));
        }
    }
    Vec::from_iter(tokens).join(" ")
}

/// A `tsquery` for the documents that may hold `term`. Its last word may be the start of a longer
/// one, unless it is a number: 10.0.0.2 is not 10.0.0.28.
pub fn for_query(term: &str) -> Option<String> {
    let term = term.to_lowercase();
    let mut tokens = Vec::new();
    let mut runs = runs(&term).peekable();
    while let Some((run, ideographs)) = runs.next() {
        if ideographs {
            tokens.extend(grams(run, run.chars().count().min(2)).map(|gram| format!("'{gram}'")));
        } else {
            let is_start = runs.peek().is_none() && run.len() >= 3 && !run.ends_with(|c: char| c.is_numeric());
            tokens.push(format!("'{}'{}", word(run), if is_start { ":*" } else { "" }));
        }
    }
    (!tokens.is_empty()).then(|| tokens.join(" & "))
}
