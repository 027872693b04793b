//! Holding a run: claiming it, keeping the claim alive, and letting go.

use super::job::Job;
use super::{Worker, apply, planning};
use crate::model::{RunId, RunState, Stop};
use crate::store::{Claim, Signal, is_outage};
use crate::workflow::{Ending, Error, LeaseLost};
use anyhow::Result;
use futures::FutureExt;
use std::panic::AssertUnwindSafe;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

pub async fn work_on(worker: &Worker, id: RunId) -> Result<()> {
    let signals = worker.store.subscribe();
    let Some(claim) = worker.store.read().await?.claim_run(id, worker.takeover).await? else { return Ok(()) };
    let (tell, stop) = watch::channel(claim.run.stop);
    // A task of its own, so that it beats while the planner computes.
    let mut heartbeat = AbortOnDropHandle::new(tokio::spawn(beat(worker.clone(), claim.clone(), signals, tell)));
    let work = async {
        let ending = match Job::load(worker, &claim, stop).await? {
            Ok(job) if claim.run.kind.changes_hosts() => apply::carry_out(&job).await?,
            Ok(job) => planning::carry_out(&job).await?,
            Err(ending) => ending,
        };
        worker.portal.finish(&claim, ending).await
    };
    let result = tokio::select! {
        result = AssertUnwindSafe(work).catch_unwind() => result.unwrap_or_else(|_| Err(anyhow::anyhow!("the worker panicked"))),
        _ = &mut heartbeat => Err(LeaseLost.into()),
        () = worker.shutdown.cancelled() => return worker.store.read().await?.release_run(&claim).await,
    };
    match result {
        // The next worker would only meet the same fault, so a person has to look.
        Err(error) if !error.is::<LeaseLost>() && !is_outage(&error) => {
            worker.portal.finish(&claim, Ending::new(RunState::Failed, vec![Error::log(&error)])).await
        }
        result => result,
    }
}

/// Returns when another worker has the run.
async fn beat(
    worker: Worker,
    claim: Claim,
    mut signals: tokio::sync::broadcast::Receiver<Signal>,
    stop: watch::Sender<Option<Stop>>,
) {
    loop {
        let cancelled =
            async { while signals.recv().await.is_ok_and(|signal| signal != Signal::Cancelled(claim.run.change)) {} };
        let _ = tokio::time::timeout(worker.takeover / 4, cancelled).await;
        match async { worker.store.read().await?.heartbeat(&claim).await }.await {
            Ok(None) => return,
            Ok(Some(asked)) => drop(stop.send_if_modified(|known| std::mem::replace(known, asked) != asked)),
            Err(error) => tracing::warn!(run = claim.run.id.0, "missed a heartbeat: {error}"),
        }
    }
}
