//! Feeds a planner the facts that it asks for, every host at once.

use crate::model::{Blobs, Facts, HostName, Planning};
use crate::ssh::{Fault, Fleet, Session};
use futures::future::join_all;
use std::time::{Duration, Instant};

/// Decides whether to try a host again after its link has failed.
pub struct Patience {
    span: Duration,
    since: Option<Instant>,
}

impl Patience {
    pub fn new(span: Duration) -> Self {
        Self { span, since: None }
    }

    pub fn renew(&mut self) {
        self.since = None;
    }

    /// Waits a little if another try is worth it.
    pub async fn allows(&mut self, fault: &Fault) -> bool {
        let waited = self.since.get_or_insert_with(Instant::now).elapsed();
        let again = fault.may_pass() && waited < self.span;
        if again {
            tokio::time::sleep((waited / 4).clamp(Duration::from_millis(20), Duration::from_secs(2))).await;
        }
        again
    }
}

/// Does something that is safe to repeat, over a new link if the old one fails.
pub async fn persist<T>(
    fleet: &Fleet,
    host: &HostName,
    patience: Duration,
    mut work: impl AsyncFnMut(&mut Session) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let mut patience = Patience::new(patience);
    loop {
        let result = match fleet.session(host).await {
            Ok(mut session) => work(&mut session).await,
            Err(fault) => Err(fault),
        };
        match result {
            Err(fault) if patience.allows(&fault).await => {}
            result => return result,
        }
    }
}

pub async fn gather<T>(fleet: &Fleet, patience: Duration, plan: impl Fn(&Facts) -> Planning<T>) -> T {
    let mut facts = Facts::default();
    loop {
        let needs = match plan(&facts) {
            Planning::Ready(result) => return result,
            Planning::Need(needs) => needs,
        };
        let asked = needs.into_iter().map(|(host, queries)| async move {
            let mut blobs = Blobs::default();
            let answers =
                persist(fleet, &host, patience, async |session| session.ask(&queries, &mut blobs).await).await;
            (answers.map(|answers| (answers, blobs)), host)
        });
        for (answers, host) in join_all(asked).await {
            match answers {
                Ok((answers, blobs)) => {
                    facts.hosts.entry(host).or_default().extend(answers);
                    facts.blobs.extend(&blobs);
                }
                Err(fault) => drop(facts.unreachable.insert(host, fault.into_message())),
            }
        }
    }
}
