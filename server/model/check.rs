//! Shell that an author wrote, and how its output is judged.

use super::{HostName, Message, RemotePath, words};
use crate::msg;
use bstr::ByteSlice;
use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Shell {
    /// Never holds a secret: those travel in `env`.
    pub text: String,
    pub env: BTreeMap<String, String>,
    pub user: Option<String>,
    /// Read first, where it exists.
    pub source: Option<RemotePath>,
    pub timeout_seconds: u64,
}

/// Read-only shell with what it should print.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub shell: Shell,
    pub expect: Expect,
    /// How long to keep trying.
    pub within_seconds: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Expect {
    pub contains: Vec<String>,
    pub lacks: Vec<String>,
    pub matches: Vec<String>,
    /// Statuses that pass, or `any`. Empty means 0.
    pub exit: Vec<String>,
}

/// How shell ended, and what it printed on both streams.
#[derive(Clone, Debug, Default)]
pub struct Output {
    pub status: i32,
    pub bytes: Vec<u8>,
    pub timed_out: bool,
    /// The output passed its limit, and `bytes` is only its start.
    pub cut: bool,
}

impl Expect {
    pub fn reads_output(&self) -> bool {
        !(self.contains.is_empty() && self.lacks.is_empty() && self.matches.is_empty())
    }

    pub fn judge(&self, shell: &Shell, output: &Output) -> Result<(), Message> {
        if output.timed_out {
            return Err(msg!("output-timed-out", seconds = shell.timeout_seconds));
        }
        const BROKEN_PIPE: i32 = 141;
        if output.cut && output.status == BROKEN_PIPE {
            return Err(msg!("check-output-cut", limit = output.bytes.len() >> 20));
        }
        let accepted = |exit: &String| exit == "any" || exit.parse() == Ok(output.status);
        if !(self.exit.iter().any(accepted) || self.exit.is_empty() && output.status == 0) {
            return Err(msg!("output-exit", status = output.status));
        }
        if let Some(text) = self.contains.iter().find(|text| !output.bytes.contains_str(text)) {
            return Err(msg!("output-without", text = text));
        }
        if let Some(text) = self.lacks.iter().find(|text| output.bytes.contains_str(text)) {
            return Err(msg!("output-with", text = text));
        }
        if let Some(text) = self.lacks.first().filter(|_| output.cut) {
            return Err(msg!("output-cut-unproved", text = text));
        }
        for text in &self.matches {
            if !pattern(text)?.is_match(&output.bytes.to_str_lossy()) {
                return Err(msg!("output-no-match", pattern = text));
            }
        }
        Ok(())
    }
}

/// Compiles an author's pattern. `^` and `$` match at every line.
pub fn pattern(text: &str) -> Result<Regex, Message> {
    compile(text, true)
}

/// Compiles a pattern for one line, in which a stray carriage return starts nothing.
pub fn line_pattern(text: &str) -> Result<Regex, Message> {
    compile(text, false)
}

fn compile(text: &str, for_many_lines: bool) -> Result<Regex, Message> {
    RegexBuilder::new(text).multi_line(for_many_lines).crlf(for_many_lines).build().map_err(|error| {
        let error = error.to_string();
        let reason = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        msg!("bad-pattern", pattern = text, reason = reason)
    })
}

words! {
    #[derive(Default)]
    pub enum Severity { #[default] Block, Warn }
}

/// A precheck or a goal, ready to run on one host.
#[derive(Clone, Debug)]
pub struct HostCheck {
    pub name: String,
    pub host: HostName,
    pub check: Check,
    pub severity: Severity,
    /// Whether the shell may run yet.
    pub trusted: bool,
}

words! {
    pub enum Verdict { Failed, Warned, NotChecked, Passed }
}

words! {
    pub enum Purpose { Precheck, Goal }
}

/// The kept result of a precheck or goal, already masked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckResult {
    pub purpose: Purpose,
    pub name: String,
    pub hosts: Vec<HostName>,
    pub command: String,
    pub verdict: Verdict,
    pub reason: Option<Message>,
    pub output: String,
}

impl CheckResult {
    pub fn headline(&self) -> Message {
        let headline = msg!(format!("check-{}", self.purpose), name = self.name, hosts = super::listed(&self.hosts));
        headline.because(Message::new(format!("verdict-{}", self.verdict)))
    }
}
