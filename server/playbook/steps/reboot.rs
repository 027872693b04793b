//! `reboot`: restart the host, and wait until it has booted.

use super::*;
use crate::model::{Check, Command, Expect, Op, Shell, Undo};
use crate::playbook::grammar::TIMEOUT;
use serde::Deserialize;

const SECONDS: u64 = 15 * 60;

pub const KIND: Kind = Kind { name: "reboot", shape: Shape::Map(&[TIMEOUT]), lint: no_rules, plan };

#[derive(Deserialize)]
struct Reboot {
    timeout: Option<u64>,
}

fn plan(context: &mut Context) -> Result<(), Halt> {
    let shell = |text: &str, timeout_seconds| Shell { text: text.into(), timeout_seconds, ..Shell::default() };
    let seconds = context.arguments::<Reboot>()?.timeout.unwrap_or(SECONDS);
    context.made.is_risky = true;
    if !context
        .perform(Op::Run(Command { reboots: true, ..Command::plain(shell("reboot", seconds), Undo::Nothing) }.into()))
    {
        return Ok(());
    }
    // sshd is up before the rest. A unit that failed is for the goals to judge.
    let expect = Expect {
        matches: vec!["^(running|degraded|no systemd)$".into()],
        exit: vec!["any".into()],
        ..Expect::default()
    };
    let booted =
        shell("if test -d /run/systemd/system; then systemctl is-system-running; else echo no systemd; fi", 30);
    context.perform(Op::Check(Check { shell: booted, expect, within_seconds: seconds }.into()));
    Ok(())
}
