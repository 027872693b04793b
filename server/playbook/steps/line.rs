//! `line`: one line of a file, added, replaced or removed.

use super::*;
use crate::playbook::grammar::VALIDATE;
use crate::playbook::step::Presence;
use crate::playbook::text::{AFTER, Anchor, BEFORE, CREATE, Snag, Text, is_heading, numbers};
use serde::Deserialize;

pub const KIND: Kind = Kind {
    name: "line",
    shape: Shape::Map(&[
        PATH,
        optional("line", Shape::Line),
        optional("match", Shape::Pattern),
        BEFORE,
        AFTER,
        STATE,
        CREATE,
        MODE,
        OWNER,
        GROUP,
        BACKUP,
        VALIDATE,
    ]),
    lint,
    plan,
};

#[derive(Deserialize)]
struct Line {
    line: Option<String>,
    r#match: Option<String>,
    #[serde(flatten)]
    anchor: Anchor,
}

fn lint(body: &Tree) -> Result<(), Message> {
    not_both(body, "before", "after")?;
    needed_if_present(body, "line")?;
    if body.has("line") || body.has("match") { Ok(()) } else { Err(msg!("missing-key", key = "line")) }
}

fn plan(context: &mut Context) -> Result<(), Halt> {
    let (editing, line) = context.edit_arguments::<Line>()?;
    let state = editing.state;
    context.edit(editing, |text| line.apply(text, state))
}

impl Line {
    fn apply(&self, text: &mut Text, state: Presence) -> Result<(), Snag> {
        let pattern = self.r#match.as_deref().map(|pattern| text.pattern(pattern)).transpose()?;
        let is_wanted = |line: &str| self.line.as_ref().is_some_and(|wanted| wanted.trim_end() == line.trim_end());
        // The same key in another section of an INI file is another setting.
        let within = match self.anchor.after.as_deref().is_some_and(is_heading) {
            true => text.section_from(text.place(&self.anchor)?),
            false => text.all(),
        };
        let found =
            text.find(within, |line| is_wanted(line) || pattern.as_ref().is_some_and(|pattern| pattern.is_match(line)));
        match (state, &found[..]) {
            (Presence::Absent, _) => text.remove(&found),
            (Presence::Present, []) => {
                let place = text.place(&self.anchor)?;
                text.splice(place..place, self.line.as_deref());
            }
            (Presence::Present, _) if found.iter().all(|index| is_wanted(&text.line(*index))) => {}
            (Presence::Present, [index]) => text.splice(*index..index + 1, self.line.as_deref()),
            (Presence::Present, _) => return Err(Snag::Wrong(msg!("match-ambiguous", lines = numbers(&found)))),
        }
        Ok(())
    }
}
