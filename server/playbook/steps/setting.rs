//! `setting`: one key's value, in a plain file or in a section of an INI file.

use super::*;
use crate::playbook::grammar::VALIDATE;
use crate::playbook::step::Presence;
use crate::playbook::text::{CREATE, Snag, Text, is_heading, numbers};
use bstr::ByteSlice;
use regex::bytes::Regex;
use serde::Deserialize;
use std::{ops::Range, sync::LazyLock};

pub const KIND: Kind = Kind {
    name: "setting",
    shape: Shape::Map(&[
        PATH,
        required("key", Shape::Word),
        optional("value", Shape::Content),
        optional("section", Shape::Word),
        optional("separator", Shape::Text),
        STATE,
        CREATE,
        MODE,
        OWNER,
        GROUP,
        BACKUP,
        VALIDATE,
    ]),
    lint: |body| needed_if_present(body, "value"),
    plan,
};

#[derive(Deserialize)]
pub struct Setting {
    pub key: String,
    #[serde(default)]
    pub value: String,
    pub section: Option<String>,
    pub separator: Option<String>,
}

fn plan(context: &mut Context) -> Result<(), Halt> {
    let (editing, setting) = context.edit_arguments::<Setting>()?;
    let state = editing.state;
    context.made.subject = format!("{} in {}", setting.key, editing.path);
    context.edit(editing, |text| setting.apply(text, state))
}

impl Setting {
    pub fn apply(&self, text: &mut Text, state: Presence) -> Result<(), Snag> {
        let value = self.value.trim();
        let separator = self.separator.clone().unwrap_or_else(|| usual_separator(text));
        if separator.is_empty() || [value, &separator].iter().any(|text| text.contains(['\r', '\n'])) {
            return Err(Snag::Wrong(msg!("bad-line")));
        }
        let is_plain = self.key.chars().all(|c| c.is_alphanumeric() || "._- ".contains(c))
            && ["", "=", ":"].contains(&separator.trim());
        if text.hidden && !is_plain {
            return Err(Snag::Prying);
        }
        let between = match separator.trim() {
            "" => r"(?:[ \t]+|$)".into(),
            sign => format!(r"[ \t]*{}[ \t]*", regex::escape(sign)),
        };
        let starts = |prefix: &str| {
            Regex::new(&format!(r"^[ \t]*{prefix}(?:export[ \t]+)?{}{between}", regex::escape(&self.key)))
                .map_err(|_| Snag::Wrong(msg!("bad-line")))
        };
        let (live, commented) = (starts("")?, starts(r"[#;][ \t]*")?);
        let lines = |within: Range<usize>, start: &Regex| {
            within.filter(|index| start.is_match(text.bytes(*index))).collect::<Vec<_>>()
        };
        let new_line = format!("{}{separator}{value}", self.key);

        let Some(within) = self.scope(text)? else {
            if let (Presence::Present, Some(section)) = (state, self.heading()) {
                text.append(&section);
                text.append(&new_line);
            }
            return Ok(());
        };
        let found = lines(within.clone(), &live);
        let values: Vec<Range<usize>> = found.iter().map(|index| value_of(text.bytes(*index), &live, value)).collect();
        let in_sections = lines(
            text.find(within.end..text.all().end, is_heading).first().map_or(0..0, |first| *first..text.all().end),
            &live,
        );
        match (state, &found[..]) {
            (_, []) if self.section.is_none() && !in_sections.is_empty() => {
                return Err(Snag::Wrong(msg!("setting-in-section", key = self.key, lines = numbers(&in_sections))));
            }
            (Presence::Absent, _) => text.remove(&found),
            (_, []) => {
                // Beside the commented default, or else after the last line that says anything.
                let before = lines(within.clone(), &commented)
                    .pop()
                    .or_else(|| text.find(within.clone(), |line| !line.trim().is_empty()).pop());
                let place = before.map_or(within.start, |index| index + 1);
                text.splice(place..place, [new_line.as_str()]);
            }
            _ if found
                .iter()
                .zip(&values)
                .all(|(index, part)| &text.bytes(*index)[part.clone()] == value.as_bytes()) => {}
            // A key that stood alone needs its separator.
            (_, [index]) if text.bytes(*index)[..values[0].start].ends_with_str(&self.key) => {
                text.patch(*index, values[0].clone(), &(separator + value))
            }
            (_, [index]) => text.patch(*index, values[0].clone(), value),
            _ => return Err(Snag::Wrong(msg!("setting-repeated", key = self.key, lines = numbers(&found)))),
        }
        Ok(())
    }

    fn heading(&self) -> Option<String> {
        self.section.as_ref().map(|section| format!("[{}]", section.trim_matches(['[', ']'])))
    }

    /// The lines that the key may stand on. Nothing, if its section is missing.
    fn scope(&self, text: &Text) -> Result<Option<Range<usize>>, Snag> {
        let Some(heading) = self.heading() else {
            // What follows sshd's `Match` holds only for some connections.
            let end = text.find(text.all(), |line| is_heading(line) || line.starts_with("Match ")).first().copied();
            return Ok(Some(0..end.unwrap_or(text.all().end)));
        };
        match text.find(text.all(), |line| line.trim().starts_with(&heading) && is_heading(line))[..] {
            [] => Ok(None),
            [index] => Ok(Some(text.section_from(index + 1))),
            ref several => Err(Snag::Wrong(msg!("anchor-ambiguous", anchor = heading, lines = numbers(several)))),
        }
    }
}

/// Where a line's value is, without a comment after it.
fn value_of(line: &[u8], start: &Regex, wanted: &str) -> Range<usize> {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)^((?:"[^"]*"|'[^']*'|.)*?)(?:[ \t]+#.*|[ \t]+; .*|[ \t]*)$"#).expect("a valid pattern")
    });
    let from = start.find(line).map_or(0, |found| found.end());
    let rest = &line[from..];
    let length = if rest.trim_end() == wanted.as_bytes() {
        Some(wanted.len())
    } else {
        VALUE.captures(rest).and_then(|found| Some(found.get(1)?.end()))
    };
    from..from + length.unwrap_or(rest.len())
}

/// What most of the file's own settings have between key and value.
fn usual_separator(text: &Text) -> String {
    static SETTING: LazyLock<regex::Regex> = LazyLock::new(|| {
        regex::Regex::new(r"^\s*(?:[\w.-]+(?: [\w.-]+)*?( ?= ?)|[\w.-]+(?:\s*(=)|(: )|\s+\S))")
            .expect("a valid pattern")
    });
    let mut counts = indexmap::IndexMap::<String, usize>::new();
    for index in text.all() {
        if let Some(found) = SETTING.captures(&text.line(index)) {
            *counts
                .entry(found.iter().skip(1).flatten().next().map_or(" ", |separator| separator.as_str()).into())
                .or_default() += 1;
        }
    }
    counts.into_iter().rev().max_by_key(|(_, count)| *count).map_or("=".into(), |(separator, _)| separator)
}
