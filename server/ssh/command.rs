//! The author's shell on a host: probes that are waited for, and commands that outlive the link.

use super::session::{Frame, Session, call, unexpected};
use super::shell::SILENCE;
use super::write::{Written, written};
use super::{Fault, Journal, OpId};
use crate::model::{Output, Shell, limits, quote};
use std::time::Duration;

pub struct Polled {
    pub bytes: Vec<u8>,
    pub state: JobState,
}

pub enum JobState {
    Running,
    /// `drained` is false while something that it started still holds its output open.
    Exited {
        ending: Output,
        drained: bool,
    },
    /// Its supervisor is gone and left no status.
    Lost {
        restarted: bool,
    },
}

impl Session {
    pub async fn probe(&mut self, shell: &Shell) -> Result<Output, Fault> {
        let frames = self.request(&probe_call(shell), probe_silence(shell)).await?;
        output(&frames[0].status, frames[0].bytes.clone(), limits::CHECK_OUTPUT_BYTES)
            .ok_or_else(|| unexpected(&frames))
    }

    /// Starts a command, unless this id has been started before.
    pub async fn start(
        &mut self,
        journal: &Journal,
        id: OpId,
        shell: &Shell,
        answer_lines: usize,
    ) -> Result<(), Fault> {
        let arguments = [id.to_string()]
            .into_iter()
            .chain(bounds(shell, limits::COMMAND_OUTPUT_BYTES))
            .chain([answer_lines.to_string()]);
        let frames = self.fenced(journal, &format!("{}\n{}", assignments(shell), call("start", arguments))).await?;
        match written(&frames[0], &self.folder(journal)) {
            Written::Failed(message) => Err(Fault::Refused(message)),
            _ => Ok(()),
        }
    }

    /// The next output of a command. Asking whether it still lives costs the host a process.
    pub async fn poll(
        &mut self,
        journal: &Journal,
        id: OpId,
        offset: usize,
        ask_if_alive: bool,
    ) -> Result<Polled, Fault> {
        let job = job(journal, id);
        let mut frames = self
            .request(&call("poll", [job.as_str(), &offset.to_string(), if ask_if_alive { "yes" } else { "" }]), SILENCE)
            .await?;
        let Frame { bytes, status } = frames.swap_remove(0);
        let state = match status.split_once(' ').unwrap_or((&status, "")) {
            ("running", _) => JobState::Running,
            (word @ ("lost" | "restarted"), _) => JobState::Lost { restarted: word == "restarted" },
            (word, status) => match output(status, Vec::new(), 0) {
                Some(ending) => JobState::Exited { ending, drained: word == "drained" },
                None => JobState::Lost { restarted: false },
            },
        };
        Ok(Polled { bytes, state })
    }

    pub async fn has_restarted(&mut self, journal: &Journal, id: OpId) -> Result<bool, Fault> {
        Ok(self.request(&format!("{}\nframe $?", call("has_restarted", [job(journal, id)])), SILENCE).await?[0].status
            == "0")
    }

    pub async fn answer(&mut self, journal: &Journal, id: OpId, number: usize, text: &str) -> Result<(), Fault> {
        let body = format!("CB_ANSWER={}\n{}", quote(text), call("answer", [id.to_string(), number.to_string()]));
        self.fenced(journal, &body).await.map(drop)
    }

    /// Ends a command and all that it started. Gives the ids of any process that would not go.
    pub async fn stop(&mut self, journal: &Journal, id: OpId) -> Result<Option<String>, Fault> {
        let frames = self.fenced(journal, &call("stop", [id.to_string()])).await?;
        Ok(Some(frames[0].said()).filter(|survivors| !survivors.is_empty()))
    }

    pub async fn discard(&mut self, journal: &Journal, ids: &[OpId]) -> Result<(), Fault> {
        self.fenced(journal, &call("discard", ids.iter().map(OpId::to_string))).await.map(drop)
    }
}

fn job(journal: &Journal, id: OpId) -> String {
    format!("{}/{}/{id}", journal.change, journal.run)
}

fn assignments(shell: &Shell) -> String {
    let env: String = shell.env.iter().map(|(name, value)| format!("export {name}={}\n", quote(value))).collect();
    format!(
        "CB_SCRIPT={} CB_ENV={} CB_SOURCE={}",
        quote(&shell.text),
        quote(&env),
        quote(shell.source.as_deref().unwrap_or_default())
    )
}

/// One byte more than the limit is kept, which tells output that was cut from output that fitted.
fn bounds(shell: &Shell, limit: usize) -> [String; 3] {
    [(limit + 1).to_string(), shell.timeout_seconds.to_string(), shell.user.clone().unwrap_or_default()]
}

pub(super) fn probe_call(shell: &Shell) -> String {
    format!("{}\n{}", assignments(shell), call("probe", bounds(shell, limits::CHECK_OUTPUT_BYTES)))
}

pub(super) fn probe_silence(shell: &Shell) -> Duration {
    SILENCE + Duration::from_secs(shell.timeout_seconds)
}

pub(super) fn output(status: &str, mut bytes: Vec<u8>, limit: usize) -> Option<Output> {
    let cut = bytes.len() > limit;
    bytes.truncate(limit);
    let timed_out = status == "timeout";
    Some(Output { status: if timed_out { 124 } else { status.parse().ok()? }, bytes, timed_out, cut })
}
