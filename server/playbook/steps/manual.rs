//! `manual`: something that a person does and signs off.

use super::*;
use crate::model::Op;
use serde::Deserialize;

pub const KIND: Kind = Kind {
    name: "manual",
    shape: Shape::Short(&[required("text", Shape::Text), optional("undo", Shape::Text), command::IRREVERSIBLE]),
    lint: no_rules,
    plan,
};

#[derive(Deserialize)]
struct Manual {
    text: String,
    undo: Option<String>,
    #[serde(default)]
    irreversible: bool,
}

fn plan(context: &mut Context) -> Result<(), Halt> {
    let manual: Manual = context.arguments()?;
    context.made.subject = headline(&manual.text);
    context.perform(Op::Manual { text: manual.text, undo: command::undo(manual.undo, manual.irreversible) });
    Ok(())
}
