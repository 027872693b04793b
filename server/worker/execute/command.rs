//! One command: its guard, its validation, the files that it touches, and its verdict.

use super::follow::Followed;
use super::perform::{Attempt, Outcome, op_id};
use super::{Executor, Interrupt};
use crate::model::*;
use crate::msg;
use crate::ssh::{Fault, Trace};
use crate::workflow::Update;
use bstr::ByteSlice;

impl Executor<'_> {
    pub(super) async fn command(
        &self,
        attempt: &mut Attempt<'_>,
        command: &Command,
        entered: &mut bool,
    ) -> Result<Option<Outcome>, Interrupt> {
        let Attempt { actions: [progress, ..], in_doubt, update, .. } = attempt else { return Ok(None) };
        let (host, id) = (progress.action.target.clone(), op_id(progress, progress.ops_done));
        let trace = if *in_doubt {
            self.job.fleet.session(&host).await?.settle(&self.journal, id).await?
        } else {
            Trace::Unclaimed
        };
        match trace {
            Trace::Gone => {
                *entered = false;
                return Ok(Some(Outcome::Unknown(msg!("unknown-journal-gone"))));
            }
            Trace::Unclaimed if !self.may_start(progress) => return Ok(Some(Outcome::NotStarted)),
            Trace::Unclaimed => {
                if let Some(guard) = &command.guard {
                    match self.is_needless(&host, &command.shell, guard).await? {
                        Ok(false) => {}
                        Ok(true) => {
                            (progress.ops_done, progress.reason) =
                                (progress.ops_done + 1, Some(msg!("reason-guard-passed")));
                            return Ok(None);
                        }
                        Err(cause) => return Ok(Some(Outcome::Failed(cause))),
                    }
                }
                if let Some(check) = &command.validate {
                    let mut logged = Update::default();
                    let verdict = self.check(progress, check, &mut logged).await?;
                    self.job.record(logged).await?;
                    if let Err(cause) = verdict {
                        return Ok(Some(Outcome::Invalid(msg!("validation-failed").because(cause))));
                    }
                }
                self.back_up_touched(progress, command, update).await?;
                let lines =
                    command.answers.iter().map(|answer| answer.send.trim_end_matches('\n').split('\n').count()).sum();
                self.job.fleet.session(&host).await?.start(&self.journal, id, &command.shell, lines).await?;
                *in_doubt = true;
            }
            Trace::Claimed | Trace::Done => {}
        }

        let followed = match command.reboots {
            true => self.await_reboot(progress, id, command, entered, update).await?,
            false => self.follow(progress, id, command, trace != Trace::Unclaimed).await?,
        };
        self.enter_touched(progress, update).await?;
        let verdict = match followed {
            Followed::Lost(why) => return Ok(Some(Outcome::Unknown(why))),
            Followed::Cancelled => Err(msg!("reason-cancelled")),
            Followed::Ended { output, answered } => {
                progress.reason = output.cut.then(|| msg!("log-cut", limit = limits::COMMAND_OUTPUT_BYTES >> 20));
                self.judge(progress, command, &output, &answered)
            }
        };
        self.enter_op(progress, progress.ops_done, None, verdict.is_err(), update);
        if verdict.is_ok() {
            (progress.ops_done, progress.changed) = (progress.ops_done + 1, true);
        }
        Ok(verdict.err().map(Outcome::Failed))
    }

    async fn is_needless(&self, host: &HostName, shell: &Shell, guard: &Guard) -> Result<Result<bool, Message>, Fault> {
        let exists = guard.creates.as_ref().map(|path| Shell {
            text: format!("test -e {}", quote(path)),
            user: shell.user.clone(),
            timeout_seconds: 30,
            ..Shell::default()
        });
        for probe in exists.iter().chain(&guard.unless) {
            match self.job.fleet.session(host).await?.probe(probe).await? {
                Output { timed_out: true, .. } => {
                    return Ok(Err(msg!("guard-timed-out", seconds = probe.timeout_seconds)));
                }
                Output { status: 0, .. } => return Ok(Ok(true)),
                _ => {}
            }
        }
        Ok(Ok(false))
    }

    /// The old contents are on the host and in the portal before the command starts.
    async fn back_up_touched(
        &self,
        progress: &mut Progress,
        command: &Command,
        update: &mut Update,
    ) -> Result<(), Interrupt> {
        if command.touches.is_empty() {
            return Ok(());
        }
        let (host, user) = (&progress.action.target, &command.shell.user);
        // The command may rewrite a link, or write through it.
        let mut touched = self.inspect(host, user, &command.touches, false).await?;
        let links: Vec<_> =
            touched.iter().filter(|put| matches!(put.before, Node::Link(_))).map(|put| put.path.clone()).collect();
        touched.extend(self.inspect(host, user, &links, true).await?);
        let mut session = self.job.fleet.session(host).await?;
        for (index, put) in touched.iter().enumerate() {
            if let Some(backup) = session.backup_place(&self.journal, &touch_id(progress, index), put) {
                session.keep(&self.journal, put, &backup).await?;
            }
        }
        drop(session);
        progress.touched = touched;
        // Operations that this action has done already are recorded with the count of them.
        let mut recorded = std::mem::take(update);
        self.remember(progress.blobs(), &mut recorded);
        recorded.progress.push(progress.clone());
        Ok(self.job.record(recorded).await?)
    }

    pub(super) async fn enter_touched(&self, progress: &Progress, update: &mut Update) -> Result<(), Fault> {
        let Some(first) = progress.touched.first() else { return Ok(()) };
        let host = &progress.action.target;
        let paths: Vec<_> = progress.touched.iter().map(|put| put.path.clone()).collect();
        let now =
            self.inspect(host, &first.user, &paths, false).await.map_err(|fault| Fault::Lost(fault.into_message()))?;
        let session = self.job.fleet.session(host).await?;
        for (index, (before, now)) in
            progress.touched.iter().zip(now).enumerate().filter(|(_, (before, now))| before.before != now.before)
        {
            let id = touch_id(progress, index);
            let backup = session.backup_place(&self.journal, &id, before);
            let put = Put { after: now.before, hidden: before.hidden || now.hidden, ..before.clone() };
            self.remember(put.blobs(), update);
            self.add_entry(progress, id, Op::Put(put.into()), backup, false, update);
        }
        Ok(())
    }

    fn judge(
        &self,
        progress: &mut Progress,
        command: &Command,
        output: &Output,
        answered: &[bool],
    ) -> Result<(), Message> {
        let unasked = command.answers.iter().zip(answered).find(|(answer, answered)| answer.required && !**answered);
        command.expect.judge(&command.shell, output)?;
        if let Some((answer, _)) = unasked {
            return Err(msg!("prompt-never-came", prompt = answer.prompt));
        }
        let text = output.bytes.to_str_lossy();
        for (name, wanted) in &command.capture {
            let found = pattern(wanted)?
                .captures(&text)
                .and_then(|found| found.get(1).or(found.get(0)))
                .ok_or_else(|| msg!("capture-no-match", name = name, pattern = wanted))?;
            // Part of a secret is secret too.
            let secret = self.job.masker().overlaps(text.as_bytes(), found.range());
            progress.learned.insert(name.clone(), Variable { value: found.as_str().into(), secret });
        }
        self.learn(progress);
        Ok(())
    }

    /// Makes what an action took known to later steps.
    pub(super) fn learn(&self, progress: &Progress) {
        self.memory().variables.entry(progress.action.id.host.clone()).or_default().extend(progress.learned.clone());
        self.job.conceal(
            &progress
                .learned
                .values()
                .filter(|variable| variable.secret)
                .map(|variable| variable.value.clone())
                .collect::<Vec<_>>(),
        );
    }
}

fn touch_id(progress: &Progress, index: usize) -> String {
    format!("{}-t{index}", op_id(progress, progress.ops_done))
}
