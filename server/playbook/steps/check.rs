//! `check`: read-only shell that must pass before the next step.

use super::*;
use crate::model::Op;
use crate::playbook::grammar::CHECK;

pub const KIND: Kind = Kind { name: "check", shape: Shape::Short(CHECK), lint: no_rules, plan };

fn plan(context: &mut Context) -> Result<(), Halt> {
    let check = context.check(context.arguments()?)?;
    context.made.subject = headline(&check.shell.text);
    context.perform(Op::Check(check.into()));
    Ok(())
}
