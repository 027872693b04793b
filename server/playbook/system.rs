//! For step kinds that set something other than a file: look with the product's own shell, then
//! plan an exact command with its guard and its undo.

use super::step::Context;
use super::world::Halt;
use crate::model::{Command, Finding, Guard, Op, Shell, Undo, quote};
use crate::msg;
use bstr::ByteSlice;
use std::collections::BTreeMap;

const LOOK_SECONDS: u64 = 60;

/// A change to the system that can be seen to have been made.
pub struct Deed {
    /// What it sets, such as `package vim`.
    pub sets: Vec<String>,
    pub run: String,
    /// Passes once it has been done.
    pub unless: String,
    pub undo: Undo,
}

/// A script from `steps/sh`, without its comments and with each `"$NAME"` replaced by its value.
pub fn script(text: &str, values: &[(&str, &str)]) -> String {
    let code: Vec<&str> = text.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
    // Split first, so that no value is searched for another's name.
    let fill = |part: &str| {
        let named = values.iter().find_map(|(name, value)| Some((value, part.strip_prefix(name)?.strip_prefix('"')?)));
        named.map_or_else(|| format!("\"${part}"), |(value, rest)| quote(value) + rest)
    };
    let code = code.join("\n");
    let mut parts = code.trim().split("\"$");
    parts.next().into_iter().map(String::from).chain(parts.map(fill)).collect()
}

/// Words as the arguments of a command.
pub fn arguments<T: AsRef<str>>(words: impl IntoIterator<Item = T>) -> String {
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

fn own_shell(text: String, timeout_seconds: u64) -> Shell {
    Shell { text, timeout_seconds, ..Shell::default() }
}

impl Context<'_, '_> {
    /// What read-only shell prints; or, if it fails, the end of that as the error.
    pub fn try_look(&mut self, text: &str) -> Result<Result<String, String>, Halt> {
        let output =
            self.world.output(&self.from.host, &own_shell(format!("export LC_ALL=C\n{text}"), LOOK_SECONDS))?;
        if output.timed_out {
            return Err(msg!("output-timed-out", seconds = LOOK_SECONDS).into());
        }
        let printed = output.bytes.trim_end().to_str_lossy();
        let lines: Vec<&str> = printed.lines().collect();
        Ok(if output.status == 0 {
            Ok(printed.to_string())
        } else {
            Err(lines[lines.len().saturating_sub(3)..].join(" "))
        })
    }

    /// As [`Self::try_look`], where a failure may be mended by an earlier command.
    pub fn look(&mut self, text: &str) -> Result<String, Halt> {
        self.try_look(text)?.map_err(|said| self.missing(msg!("host-said", said = said)))
    }

    /// What the host says of a thing is out of date if an earlier step sets it.
    pub fn unless_set_earlier(&self, thing: &str) -> Result<(), Halt> {
        match self.world.set.contains(&(self.from.host.clone(), thing.into())) {
            true => Err(Halt::Later(msg!("later-touched", path = thing))),
            false => Ok(()),
        }
    }

    pub fn own_command(&self, text: String, undo: Undo) -> Result<Command, Halt> {
        Ok(Command::plain(Shell { source: None, ..self.shell(text, BTreeMap::new(), None)? }, undo))
    }

    pub fn command_for(&mut self, Deed { sets, run, unless, undo }: Deed) -> Result<Command, Halt> {
        self.world.set.extend(sets.iter().map(|thing| (self.from.host.clone(), thing.clone())));
        let guard = Guard { creates: None, unless: Some(own_shell(unless, LOOK_SECONDS)), found: Finding::Needed };
        Ok(Command { guard: Some(guard), sets, ..self.own_command(run, undo)? })
    }

    pub fn deed(&mut self, deed: Deed) -> Result<(), Halt> {
        let command = self.command_for(deed)?;
        self.perform(Op::Run(command.into()));
        Ok(())
    }
}
