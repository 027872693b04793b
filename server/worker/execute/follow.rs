//! Following a running command: its output into the log, answers to its prompts, and its end.
//!
//! All of it can be worked out again from the output file on the host, so a new link or a new
//! worker logs no line twice and sends no answer twice.

use super::{Executor, Interrupt};
use crate::model::*;
use crate::msg;
use crate::ssh::{JobState, OpId, Polled};
use crate::store::NewChunk;
use crate::workflow::Update;
use bstr::ByteSlice;
use std::time::{Duration, Instant};

/// What one poll brings at most, so a full one means that more is waiting.
const POLL_BYTES: usize = 1 << 20;
/// How long output is still read after a command has exited and left a daemon holding it.
const LINGER: Duration = Duration::from_millis(400);

pub enum Followed {
    Ended {
        output: Output,
        answered: Vec<bool>,
    },
    /// It was stopped, and nothing of it is left running.
    Cancelled,
    Lost(Message),
}

/// Output that has been read and is not in the log yet.
struct Unlogged {
    bytes: Vec<u8>,
    /// Where in the output they start.
    offset: usize,
}

impl Executor<'_> {
    pub(super) async fn follow(
        &self,
        progress: &Progress,
        id: OpId,
        command: &Command,
        resumed: bool,
    ) -> Result<Followed, Interrupt> {
        let host = &progress.action.target;
        let stored = if resumed {
            self.job.db().await?.stored_bytes(self.job.run().id, id.position, &id.to_string()).await?
        } else {
            0
        };
        let is_judged = command.expect.reads_output() || !command.answers.is_empty() || !command.capture.is_empty();
        let mut offset = if is_judged { 0 } else { stored };
        let mut unlogged = Unlogged { bytes: Vec::new(), offset: stored };
        let mut whole = Vec::new();
        let mut prompts = Prompts::new(&command.answers);
        let (mut active, mut looked) = (Instant::now(), Instant::now());
        let (mut exited, mut cancelled) = (None, false);
        loop {
            let ask_if_alive = resumed && offset <= stored || looked.elapsed() > Duration::from_secs(1);
            looked = if ask_if_alive { Instant::now() } else { looked };
            let Polled { bytes, state } =
                self.job.fleet.session(host).await?.poll(&self.journal, id, offset, ask_if_alive).await?;
            unlogged.bytes.extend(bytes.get(stored.saturating_sub(offset)..).unwrap_or_default());
            offset += bytes.len();
            whole.extend(bytes.iter().filter(|_| is_judged));
            let has_more = bytes.len() >= POLL_BYTES;
            let is_over = !has_more
                && match state {
                    JobState::Running => false,
                    JobState::Exited { drained, .. } => {
                        drained || exited.get_or_insert_with(Instant::now).elapsed() > LINGER
                    }
                    JobState::Lost { .. } => true,
                };
            let cut = offset > limits::COMMAND_OUTPUT_BYTES;
            // Output that was cut short may end inside a secret.
            let is_whole =
                is_over && !cut && !cancelled && matches!(&state, JobState::Exited { ending, .. } if !ending.timed_out);
            let mut update = self.log_chunks(progress, id, &mut unlogged, bytes.is_empty() || is_over, is_whole);
            if is_over && cut {
                update.note(Some(progress), msg!("log-cut", limit = limits::COMMAND_OUTPUT_BYTES >> 20));
            }
            if !update.log.is_empty() {
                self.job.record(update).await?;
            }
            while let Some(number) = prompts.next(&whole) {
                let text = command.answers[number].send.trim_end_matches('\n');
                self.job.fleet.session(host).await?.answer(&self.journal, id, number, text).await?;
            }
            match state {
                JobState::Exited { ending, .. } if is_over && cancelled && ending.status != 0 => {
                    return Ok(Followed::Cancelled);
                }
                JobState::Exited { ending, .. } if is_over => {
                    return Ok(Followed::Ended {
                        output: Output { bytes: whole, cut, ..ending },
                        answered: prompts.answered,
                    });
                }
                JobState::Lost { restarted } if is_over => {
                    return Ok(Followed::Lost(if restarted {
                        msg!("unknown-restarted")
                    } else {
                        msg!("unknown-supervisor-gone")
                    }));
                }
                JobState::Running if self.job.stop() == Some(Stop::Now) && !cancelled => {
                    if let Some(survivors) = self.job.fleet.session(host).await?.stop(&self.journal, id).await? {
                        return Ok(Followed::Lost(msg!("unknown-survivors", processes = survivors)));
                    }
                    cancelled = true;
                }
                _ if has_more => {}
                _ => {
                    // Quick commands end in milliseconds; a silent hour should not keep the host busy.
                    active = if bytes.is_empty() { active } else { Instant::now() };
                    let floor = Duration::from_millis(if offset == 0 || exited.is_some() { 2 } else { 10 });
                    tokio::time::sleep((active.elapsed() / 8).clamp(floor, Duration::from_millis(250))).await;
                }
            }
        }
    }

    /// Whole lines; and when the output is quiet, as at a prompt, the rest as far as that is safe.
    fn log_chunks(
        &self,
        progress: &Progress,
        id: OpId,
        unlogged: &mut Unlogged,
        is_quiet: bool,
        is_whole: bool,
    ) -> Update {
        let masker = self.job.masker();
        let mut update = Update::default();
        let mut done = 0;
        while done < unlogged.bytes.len() {
            let rest = &unlogged.bytes[done..];
            let head = &rest[..rest.len().min(LogChunk::BYTES)];
            let wanted = match head.rfind_byte(b'\n') {
                _ if is_quiet && head.len() == rest.len() => head.len(),
                Some(end) => end + 1,
                None if head.len() < rest.len() => head.len(),
                None => break,
            };
            let view = &rest[..rest.len().min(wanted + 2 * limits::SECRET_BYTES)];
            // A secret longer than a chunk goes into one chunk whole.
            let cut =
                match [wanted, view.len()].into_iter().map(|wanted| masker.safe_cut(view, wanted)).find(|cut| *cut > 0)
                {
                    _ if is_whole && wanted == rest.len() => wanted,
                    Some(cut) => cut,
                    None if is_whole => rest.len(),
                    None => break,
                };
            done += cut;
            update.log.push(NewChunk {
                chunk: LogChunk::of(Some(progress), masker.output(&rest[..cut])),
                progress: Some((id.to_string(), unlogged.offset + done)),
            });
        }
        unlogged.bytes.drain(..done);
        unlogged.offset += done;
        update
    }
}

/// Each answer is used once, for the first match of its prompt after the prompt answered before.
struct Prompts {
    patterns: Vec<Option<regex::Regex>>,
    answered: Vec<bool>,
    /// What lies before this has been answered, or searched in vain.
    from: usize,
}

impl Prompts {
    fn new(answers: &[Answer]) -> Self {
        Self {
            patterns: answers.iter().map(|answer| pattern(&answer.prompt).ok()).collect(),
            answered: vec![false; answers.len()],
            from: 0,
        }
    }

    fn next(&mut self, output: &[u8]) -> Option<usize> {
        const LONGEST_PROMPT: usize = 8 << 10;
        let open = || {
            self.patterns
                .iter()
                .zip(&self.answered)
                .enumerate()
                .filter_map(|(number, (pattern, answered))| Some((number, pattern.as_ref().filter(|_| !answered)?)))
        };
        open().next()?;
        // One stand-in for each byte that is not text, so that places in both are the same.
        let text: String = output[self.from..]
            .utf8_chunks()
            .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(|_| '?')))
            .collect();
        let Some((_, number, end)) = open()
            .filter_map(|(number, pattern)| pattern.find(&text).map(|found| (found.start(), number, found.end())))
            .min()
        else {
            self.from = self.from.max(output.len().saturating_sub(LONGEST_PROMPT));
            return None;
        };
        self.answered[number] = true;
        self.from += end;
        Some(number)
    }
}
