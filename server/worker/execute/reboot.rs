//! Waiting for a host to come back from a reboot that the change asked for.

use super::follow::Followed;
use super::{Executor, Interrupt};
use crate::model::{Command, Output, Progress};
use crate::msg;
use crate::ssh::{Fault, JobState, OpId, Trace};
use crate::workflow::Update;
use std::time::{Duration, Instant};

impl Executor<'_> {
    pub(super) async fn await_reboot(
        &self,
        progress: &Progress,
        id: OpId,
        command: &Command,
        entered: &mut bool,
        update: &mut Update,
    ) -> Result<Followed, Interrupt> {
        let started = Instant::now();
        let ended = |output| Ok(Followed::Ended { output, answered: Vec::new() });
        loop {
            let ask = async {
                let mut session = self.job.fleet.session(&progress.action.target).await?;
                // A diskless host comes back without its journal.
                if session.settle(&self.journal, id).await? == Trace::Gone
                    || session.has_restarted(&self.journal, id).await?
                {
                    return Ok(None);
                }
                session.poll(&self.journal, id, 0, false).await.map(Some)
            };
            match ask.await {
                Ok(None) => {
                    *entered = false;
                    return ended(Output::default());
                }
                // A status above 127 is only the shutdown ending the command.
                Ok(Some(polled)) => {
                    if let JobState::Exited { ending: ending @ Output { status: 1..128, .. }, .. } = polled.state {
                        let output = Output { bytes: polled.bytes, ..ending };
                        self.log_output(progress, &output, update);
                        return ended(output);
                    }
                }
                Err(Fault::Fenced) => return Err(Fault::Fenced.into()),
                // While it stops and starts, a host may refuse in any way.
                Err(_) => {}
            }
            if started.elapsed().as_secs() >= command.shell.timeout_seconds
                || self.job.stop() == Some(crate::model::Stop::Now)
            {
                return Ok(Followed::Lost(msg!("unknown-not-back", seconds = started.elapsed().as_secs())));
            }
            tokio::time::sleep((started.elapsed() / 8).clamp(Duration::from_millis(300), Duration::from_secs(5))).await;
        }
    }
}
