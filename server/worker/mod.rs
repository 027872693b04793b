//! The worker: takes runs from the queue, and takes over those whose worker has gone silent.
//!
//! There is one way to stop: drop the work. Whether that is SIGTERM, a crash or a lost database,
//! the next worker carries on from what was committed and from what the hosts' journals say.

mod apply;
mod checks;
mod execute;
mod gather;
mod job;
mod lease;
mod planning;
mod recorder;

use crate::model::{HostName, RunId};
use crate::ssh::Fleet;
use crate::store::{Job, Store};
use crate::workflow::Portal;
use graphile_worker::{IntoTaskHandlerResult, TaskHandler, WorkerContext};
use serde::{Deserialize, Serialize};
use std::{sync::Arc, time::Duration};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

#[derive(Clone)]
pub struct Worker {
    pub portal: Portal,
    pub store: Store,
    /// How long a run's worker may be silent before another takes over.
    pub takeover: Duration,
    pub drift_every: Option<Duration>,
    pub shutdown: CancellationToken,
    pub tasks: TaskTracker,
}

impl std::fmt::Debug for Worker {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Worker")
    }
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Task(Job);

impl TaskHandler for Task {
    const IDENTIFIER: &'static str = Job::TASK;

    /// The queue only hands work out. A run may last for days, and has a lease of its own.
    async fn run(self, context: WorkerContext) -> impl IntoTaskHandlerResult {
        match (context.get_ext::<Worker>(), self.0) {
            (Some(worker), Job::Run(id)) => worker.take(id),
            (Some(worker), Job::TestHosts(hosts)) => drop(tokio::spawn(worker.clone().test_hosts(hosts))),
            (None, _) => {}
        }
    }
}

impl Worker {
    /// Works until `shutdown`, then hands its runs back to the queue.
    pub async fn work(self) {
        self.shutdown.run_until_cancelled(async { tokio::join!(self.serve_queue(), self.sweep()) }).await;
        self.tasks.close();
        self.tasks.wait().await;
    }

    async fn serve_queue(&self) {
        // A PostgreSQL restart can end the queue's own loop.
        loop {
            let options = self
                .store
                .queue_options()
                .concurrency(2)
                .poll_interval(Duration::from_secs(1))
                .listen_os_shutdown_signals(false);
            let served = async {
                anyhow::Ok(options.add_extension(self.clone()).define_job::<Task>().init().await?.run().await?)
            };
            if let Err(error) = served.await {
                tracing::warn!("the queue stopped, and is started again: {error}");
            }
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    }

    async fn sweep(&self) {
        loop {
            let swept = async {
                let abandoned = self.store.read().await?.abandoned_runs(self.takeover).await?;
                abandoned.into_iter().for_each(|id| self.take(id));
                self.portal.keep_up(self.drift_every).await
            };
            if let Err(error) = swept.await {
                tracing::warn!("cannot look for work: {error:#}");
            }
            tokio::time::sleep((self.takeover / 4).min(Duration::from_secs(1))).await;
        }
    }

    fn take(&self, id: RunId) {
        let worker = self.clone();
        // Each run has a thread, so planning a large one holds up no page and no other run.
        self.tasks.spawn_blocking(move || {
            if let Err(error) = tokio::runtime::Handle::current().block_on(lease::work_on(&worker, id)) {
                tracing::warn!(run = id.0, "left for the next worker: {error:#}");
            }
        });
    }

    async fn test_hosts(self, hosts: Vec<HostName>) {
        let tested = async {
            let mut db = self.store.read().await?;
            let fleet = Fleet::new(Arc::new(db.inventory().await?), db.credentials().await?);
            drop(db);
            let tests = hosts.iter().map(|host| async { (host.clone(), fleet.test(host).await) });
            self.portal.record_contacts(&futures::future::join_all(tests).await).await
        };
        if let Err(error) = tested.await {
            tracing::warn!("cannot test hosts: {error:#}");
        }
    }
}
