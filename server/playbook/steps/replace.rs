//! `replace`: every place in a file where some text, or a pattern, stands.

use super::*;
use crate::playbook::grammar::VALIDATE;
use crate::playbook::text::Snag;
use bstr::ByteSlice;
use regex::bytes::RegexBuilder;
use serde::Deserialize;

pub const KIND: Kind = Kind {
    name: "replace",
    shape: Shape::Map(&[
        PATH,
        optional("text", Shape::Content),
        optional("pattern", Shape::Pattern),
        required("with", Shape::Content),
        BACKUP,
        VALIDATE,
    ]),
    lint: |body| {
        not_both(body, "text", "pattern").and(if body.has("pattern") {
            Ok(())
        } else {
            needed_if_present(body, "text")
        })
    },
    plan,
};

#[derive(Deserialize)]
struct Replace {
    #[serde(default)]
    text: String,
    pattern: Option<String>,
    with: String,
}

fn plan(context: &mut Context) -> Result<(), Halt> {
    let (editing, replace) = context.edit_arguments::<Replace>()?;
    context.edit(editing, |text| {
        if text.hidden {
            return Err(Snag::Prying);
        }
        text.rewrite(|old, ending| {
            let new = replace.apply(old, ending)?;
            if new != old && replace.apply(&new, ending).is_ok_and(|again| again != new) {
                return Err(Snag::Wrong(msg!("replace-never-settles")));
            }
            Ok(new)
        })
    })
}

impl Replace {
    fn apply(&self, bytes: &[u8], ending: &[u8]) -> Result<Vec<u8>, Snag> {
        let [text, with] = [&self.text, &self.with].map(|text| text.as_bytes().replace("\n", ending));
        let (new, is_found) = match &self.pattern {
            Some(pattern) => {
                let regex = RegexBuilder::new(pattern).multi_line(true).crlf(true).build();
                let regex =
                    regex.map_err(|error| Snag::Wrong(msg!("bad-pattern", pattern = pattern, reason = error)))?;
                // What a replacement with groups gave cannot be looked for.
                (regex.replace_all(bytes, &with).into(), regex.is_match(bytes) || with.contains(&b'$'))
            }
            None if text.is_empty() => return Err(Snag::Wrong(msg!("value-empty"))),
            // Where the new text holds the old, a place that is done already is left alone.
            None if with.contains_str(&text) => (
                bstr::join(&with, bytes.split_str(&with).map(|part| part.replace(&text, &with))),
                bytes.contains_str(&text),
            ),
            None => (bytes.replace(&text, &with), bytes.contains_str(&text)),
        };
        if is_found || bytes.contains_str(&with) { Ok(new) } else { Err(Snag::Missing(msg!("replace-not-found"))) }
    }
}
