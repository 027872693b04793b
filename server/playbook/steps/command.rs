//! `command`: shell that changes a host, with its guard and its undo.

use super::*;
use crate::model::{Answer, Command, Expect, Finding, Guard, Node, Op, RemotePath, Undo};
use crate::playbook::grammar::{ENV, EXPECT, RUN, TIMEOUT, VALIDATE};
use crate::playbook::planner::Aim;
use crate::playbook::shape::flag;
use crate::playbook::step::Script;
use crate::playbook::world::Depth;
use serde::Deserialize;
use std::collections::BTreeMap;

const ANSWER: &[Field] =
    &[required("prompt", Shape::Pattern), required("send", Shape::Content), optional("required", Shape::Flag)];
pub const IRREVERSIBLE: Field = optional("irreversible", Shape::Flag);

pub const KIND: Kind = Kind {
    name: "command",
    shape: Shape::Short(&[
        RUN,
        ENV,
        optional("creates", Shape::Path),
        optional("unless", Shape::Shell),
        optional("undo", Shape::Shell),
        IRREVERSIBLE,
        optional("answers", Shape::List(&Shape::Map(ANSWER))),
        EXPECT,
        TIMEOUT,
        VALIDATE,
        optional("touches", Shape::List(&Shape::Path)),
        optional("capture", Shape::Dictionary(&Shape::Identifier, &Shape::Pattern)),
    ]),
    lint,
    plan,
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Step {
    run: String,
    env: BTreeMap<String, String>,
    creates: Option<RemotePath>,
    unless: Option<String>,
    undo: Option<String>,
    irreversible: bool,
    answers: Vec<Answer>,
    expect: Expect,
    timeout: Option<u64>,
    validate: Option<Script>,
    touches: Vec<RemotePath>,
    capture: BTreeMap<String, String>,
}

fn lint(body: &Tree) -> Result<(), Message> {
    match (body.has("undo"), body.text_of("irreversible").is_some_and(|text| flag(text) == Ok(true))) {
        (false, false) => Err(msg!("command-needs-undo")),
        (true, true) => not_both(body, "undo", "irreversible"),
        _ => Ok(()),
    }
}

pub fn undo(text: Option<String>, irreversible: bool) -> Undo {
    match text {
        _ if irreversible => Undo::Irreversible,
        Some(text) if text.trim() != "none" => Undo::By(text),
        _ => Undo::Nothing,
    }
}

fn plan(context: &mut Context) -> Result<(), Halt> {
    let step: Step = context.arguments()?;
    context.made.subject = headline(&step.run);
    // Asked before the guard is, so that they share a round trip.
    let changed: Vec<_> =
        step.touches.iter().chain(&step.creates).map(|path| context.locate(path, Depth::Outline)).collect();
    let guard = match (&step.creates, &step.unless) {
        (None, None) => None,
        _ => match guard(context, &step)? {
            None => return Ok(()),
            guard => guard,
        },
    };
    let command = Command {
        guard,
        validate: step.validate.map(|script| context.check(script)).transpose()?,
        answers: step.answers,
        expect: step.expect,
        touches: step.touches,
        capture: step.capture,
        ..Command::plain(context.shell(step.run, step.env, step.timeout)?, undo(step.undo, step.irreversible))
    };
    let touched = command.touches.len();
    if !context.perform(Op::Run(command.into())) {
        return Ok(());
    }
    for (index, located) in changed.into_iter().enumerate() {
        match located {
            Ok(located) if index < touched && matches!(located.node, Node::Directory(_)) => {
                return Err(msg!("path-not-a-file", path = located.path).into());
            }
            Ok(located) => context.world.forget(&context.from.host, &located),
            Err(Halt::Later(_)) => {}
            Err(halt) => return Err(halt),
        }
    }
    Ok(())
}

/// The guard of a command that may have to run; nothing for one that need not.
fn guard(context: &mut Context, step: &Step) -> Result<Option<Guard>, Halt> {
    let host = context.from.host.clone();
    let script = |run: &String| Script { run: run.clone(), env: step.env.clone(), ..Script::default() };
    let unless = step.unless.as_ref().map(|run| context.check(script(run))).transpose()?.map(|check| check.shell);
    let trusted = unless.as_ref().filter(|_| context.planner.trusts(&host));
    let output = trusted.map(|shell| context.world.output(&host, shell));
    if let Some(path) = &step.creates {
        match context.locate(path, Depth::Outline) {
            Ok(located) if located.node != Node::Absent => return Ok(None),
            // A socket or a device is no file to edit, but it does exist.
            Err(Halt::Fail(problem)) if problem.message.key == "path-special" => return Ok(None),
            Ok(_) | Err(Halt::Later(_)) => {}
            Err(halt) => return Err(halt),
        }
    }
    let found = match (output.transpose()?, &unless) {
        (None, Some(_)) => Finding::NotChecked,
        (Some(output), Some(shell)) if output.timed_out => {
            return Err(msg!("guard-timed-out", seconds = shell.timeout_seconds).into());
        }
        // An earlier step may undo what the guard sees now.
        (Some(output), _)
            if output.status == 0 && context.aim == Aim::Apply && context.world.altered.contains(&host) =>
        {
            Finding::PassesNow
        }
        (Some(output), _) if output.status == 0 => return Ok(None),
        _ => Finding::Needed,
    };
    Ok(Some(Guard { creates: step.creates.clone(), unless, found }))
}
