//! `block`: lines between two marker comments.

use super::*;
use crate::playbook::grammar::VALIDATE;
use crate::playbook::step::Presence;
use crate::playbook::text::{AFTER, Anchor, BEFORE, CREATE, Snag, Text, numbers};
use serde::Deserialize;

pub const KIND: Kind = Kind {
    name: "block",
    shape: Shape::Map(&[
        PATH,
        required("marker", Shape::Word),
        optional("content", Shape::Content),
        optional("comment", Shape::Word),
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
    lint: |body| not_both(body, "before", "after").and(needed_if_present(body, "content")),
    plan,
};

#[derive(Deserialize)]
struct Block {
    marker: String,
    #[serde(default)]
    content: String,
    comment: Option<String>,
    #[serde(flatten)]
    anchor: Anchor,
}

fn plan(context: &mut Context) -> Result<(), Halt> {
    let (editing, block) = context.edit_arguments::<Block>()?;
    let state = editing.state;
    context.edit(editing, |text| block.apply(text, state))
}

impl Block {
    fn apply(&self, text: &mut Text, state: Presence) -> Result<(), Snag> {
        let [begin, end] = ["BEGIN", "END"]
            .map(|edge| format!("{} {edge} changebook {}", self.comment.as_deref().unwrap_or("#"), self.marker));
        let body: Vec<&str> = self.content.lines().map(|line| line.trim_end_matches('\r')).collect();
        if body.iter().any(|line| line.trim() == begin || line.trim() == end) {
            return Err(Snag::Wrong(msg!("block-holds-marker")));
        }
        let [begins, ends] = [&begin, &end].map(|marker| text.find(text.all(), |line| line.trim() == marker));
        match (&begins[..], &ends[..], state) {
            ([], [], Presence::Absent) => {}
            ([], [], Presence::Present) => {
                let place = text.place(&self.anchor)?;
                text.splice(place..place, [&*begin].into_iter().chain(body).chain([&*end]));
            }
            ([first], [last], Presence::Absent) if first < last => text.splice(*first..last + 1, []),
            ([first], [last], Presence::Present) if first < last => text.splice(first + 1..*last, body),
            _ => {
                return Err(Snag::Wrong(msg!(
                    "block-markers-broken",
                    marker = self.marker,
                    lines = numbers(&[begins, ends].concat())
                )));
            }
        }
        Ok(())
    }
}
