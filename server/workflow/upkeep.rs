//! What the portal does by the clock.

use super::{Error, Portal, Result};
use crate::model::{ChangeId, Event, Request, State};
use crate::msg;
use std::time::Duration;

impl Portal {
    /// Expires and closes what is due, and starts the next scheduled check for drift.
    pub async fn keep_up(&self, drift_every: Option<Duration>) -> anyhow::Result<()> {
        let overdue = self.store.read().await?.overdue_changes().await?;
        for id in overdue {
            unless_refused(self.lapse(id).await)?;
        }
        if let Some(every) = drift_every {
            let next = self.store.read().await?.next_drift_check(every).await?;
            if let Some(id) = next {
                unless_refused(self.check_drift(None, id).await.map(drop))?;
            }
        }
        Ok(())
    }

    async fn lapse(&self, id: ChangeId) -> Result<()> {
        let mut held = self.hold(None, id).await?;
        let change = &held.situation.change;
        // Looked at again under the lock: someone may have acted since.
        let (event, what) = match change.state {
            State::Done => (Event::Asked(Request::Close), msg!("event-close")),
            State::InReview | State::Approved
                if change.window.as_ref().is_some_and(|window| window.end <= held.situation.now) =>
            {
                (Event::WindowPassed, msg!("event-expired"))
            }
            _ => return Ok(()),
        };
        held.step(event).await?;
        held.audit(what);
        held.commit().await
    }
}

fn unless_refused(result: Result<()>) -> anyhow::Result<()> {
    match result {
        Ok(()) | Err(Error::Refused(_)) => Ok(()),
        Err(error) => Err(error.into_fault()),
    }
}
