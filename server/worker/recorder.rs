//! Commits a run's progress. What many hosts report at once goes in one transaction.

use crate::model::Masker;
use crate::store::Claim;
use crate::workflow::{Portal, Update};
use anyhow::Result;
use std::{cell::RefCell, sync::Arc};

pub struct Recorder {
    portal: Portal,
    claim: Claim,
    /// What waits for the next transaction, and that transaction's number.
    waiting: RefCell<(Update, u64)>,
    /// The number of transactions committed, or nothing after one has failed.
    committed: tokio::sync::Mutex<Option<u64>>,
}

impl Recorder {
    pub fn new(portal: Portal, claim: Claim) -> Self {
        Self { portal, claim, waiting: RefCell::default(), committed: Some(0).into() }
    }

    /// Returns once the update is durable. Whoever gets the turn commits for all who are waiting.
    pub async fn record(&self, update: Update, masker: Arc<Masker>) -> Result<()> {
        let mine = {
            let mut waiting = self.waiting.borrow_mut();
            waiting.0.merge(update);
            waiting.1
        };
        let mut committed = self.committed.lock().await;
        match committed.take() {
            Some(count) if count > mine => *committed = Some(count),
            Some(count) => {
                let (batch, _) = self.waiting.replace((Update::default(), count + 1));
                self.portal.record(&self.claim, &batch, &masker).await?;
                *committed = Some(count + 1);
            }
            // The one who met the failure ends the run with it.
            None => std::future::pending().await,
        }
        Ok(())
    }
}
