//! The one place where a host's bytes become text that may be stored: masked, and safe to print.

use super::{Argument, Message, limits};
use aho_corasick::AhoCorasick;
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use bstr::ByteSlice;
use std::{collections::BTreeSet, ops::Range, sync::LazyLock};

pub const MASK: &str = "***";

/// Lines of a longer secret are masked by themselves from this length on.
const LINE_MIN_BYTES: usize = 8;

#[derive(Clone, Default)]
pub struct Masker {
    patterns: BTreeSet<Vec<u8>>,
    automaton: Option<AhoCorasick>,
}

impl Masker {
    /// This masker, with more secrets.
    pub fn and<T: AsRef<str>>(&self, secrets: impl IntoIterator<Item = T>) -> Self {
        let mut patterns = self.patterns.clone();
        for secret in secrets {
            let secret = secret.as_ref().trim();
            if secret.len() < limits::SECRET_MIN_BYTES {
                continue;
            }
            // A diff shows a key line by line, and tools print what they were given in base64.
            let lines =
                secret.lines().map(str::trim).filter(|line| line.len() >= LINE_MIN_BYTES && !line.starts_with("-----"));
            patterns.extend(lines.chain([secret]).map(|text| text.as_bytes().to_vec()));
            let whole_groups = &secret.as_bytes()[..secret.len() / 3 * 3];
            if whole_groups.len() >= LINE_MIN_BYTES {
                patterns.extend(
                    [secret.as_bytes(), whole_groups].map(|bytes| BASE64_STANDARD_NO_PAD.encode(bytes).into_bytes()),
                );
            }
        }
        if patterns.len() == self.patterns.len() {
            return self.clone();
        }
        let automaton = AhoCorasick::new(&patterns).expect("secrets are far smaller than the automaton's limit");
        Self { patterns, automaton: Some(automaton) }
    }

    pub fn finds(&self, bytes: &[u8]) -> bool {
        self.automaton.as_ref().is_some_and(|automaton| automaton.is_match(bytes))
    }

    /// Whether any part of a secret lies in `range`.
    pub fn overlaps(&self, bytes: &[u8], range: Range<usize>) -> bool {
        self.spans(bytes).iter().any(|span| span.start < range.end && range.start < span.end)
    }

    /// A file's line or an author's text: masked, with every byte that is not text made visible.
    pub fn text(&self, bytes: &[u8]) -> String {
        let mut text = String::with_capacity(bytes.len());
        for chunk in self.mask(bytes).utf8_chunks() {
            for c in chunk.valid().chars() {
                // Direction marks could make a reviewer read a command in another order than it runs.
                let deceives = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
                if deceives || c.is_control() && c != '\n' && c != '\t' {
                    text.extend(c.escape_default());
                } else {
                    text.push(c);
                }
            }
            text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
        }
        text
    }

    /// A command's output: as [`Self::text`], less the codes that drive a terminal.
    pub fn output(&self, bytes: &[u8]) -> String {
        static CODES: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
            regex::bytes::Regex::new(r"(?-u)\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|\([0-9A-B])")
                .expect("a valid pattern")
        });
        // Masked before and after: a colour code may split a secret, or be part of one.
        let plain = CODES.replace_all(&self.mask(bytes), &b""[..]).replace("\r\n", "\n").replace("\r", "\n");
        self.text(&plain)
    }

    pub fn message(&self, mut message: Message) -> Message {
        for argument in message.args.values_mut() {
            match argument {
                Argument::Text(text) => *text = self.output(text.as_bytes()),
                Argument::Nested(nested) => *nested = self.message(nested.clone()),
                Argument::Count(_) => {}
            }
        }
        message
    }

    /// The most of `bytes`, up to `wanted`, that can be masked without seeing what follows:
    /// the cut is inside no secret, no possible start of one, and no character.
    pub fn safe_cut(&self, bytes: &[u8], wanted: usize) -> usize {
        let longest = self.patterns.iter().map(Vec::len).max().unwrap_or(0);
        let unfinished = (bytes.len().saturating_sub(longest)..bytes.len()).find(|start| {
            let tail = &bytes[*start..];
            let later = (std::ops::Bound::Excluded(tail), std::ops::Bound::Unbounded);
            self.patterns.range::<[u8], _>(later).next().is_some_and(|pattern| pattern.starts_with(tail))
        });
        let mut cut = wanted.min(unfinished.unwrap_or(bytes.len()));
        if let Some(start) = (cut.saturating_sub(3)..cut).rfind(|index| bytes[*index] >= 0xc0)
            && start + bytes[start].leading_ones() as usize > cut
        {
            cut = start;
        }
        self.spans(bytes).into_iter().find(|span| span.start < cut && cut < span.end).map_or(cut, |span| span.start)
    }

    fn mask(&self, bytes: &[u8]) -> Vec<u8> {
        let mut masked = Vec::with_capacity(bytes.len());
        let mut copied = 0;
        for span in self.spans(bytes) {
            masked.extend(&bytes[copied..span.start]);
            masked.extend(MASK.as_bytes());
            copied = span.end;
        }
        masked.extend(&bytes[copied..]);
        masked
    }

    /// Where secrets are, with overlaps merged so that no tail of one is left showing.
    fn spans(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        let Some(automaton) = &self.automaton else { return Vec::new() };
        let mut found: Vec<_> = automaton.find_overlapping_iter(bytes).map(|found| found.range()).collect();
        found.sort_by_key(|span| span.start);
        found.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        found
    }
}
