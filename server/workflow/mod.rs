//! The use cases. Each checks the role and the gates, then writes the state, the audit event
//! and the job in one transaction. Pages, API and worker all come through here.

mod accounts;
mod credentials;
mod drafting;
mod error;
mod hosts;
mod import;
mod operating;
mod outcomes;
mod reading;
mod reviewing;
mod upkeep;

pub use crate::store::{
    Chain, ChangeFilter, CheckRound, CredentialRow, Document, Drifted, Found, HostRow, LogFilter, SecretRow, Signal,
    TokenRow,
};
pub use error::{Error, Result};
pub use import::{Import, ImportResult};
pub use operating::{Resumption, RollbackRequest};
pub use outcomes::{Ending, LeaseLost, Update};
pub use reading::{Detail, Followed, PAGE, RunDetail};

use crate::model::*;
use crate::msg;
use crate::store::{Db, Store};
use jiff::tz::TimeZone;
use tokio::sync::broadcast;

#[derive(Clone)]
pub struct Portal {
    store: Store,
    pub zone: TimeZone,
}

/// A change, locked for one transaction.
struct Held {
    db: Db,
    situation: Situation,
    actor: Option<String>,
}

impl Portal {
    pub fn new(store: Store, zone: TimeZone) -> Self {
        Self { store, zone }
    }

    pub fn subscribe(&self) -> broadcast::Receiver<Signal> {
        self.store.subscribe()
    }

    pub async fn is_ready(&self) -> bool {
        self.store.is_ready().await
    }

    async fn situation(&self, db: &mut Db, id: ChangeId) -> anyhow::Result<Option<Situation>> {
        Ok(db.situation(id).await?.map(|situation| Situation { zone: self.zone.clone(), ..situation }))
    }

    async fn hold(&self, actor: Option<&User>, id: ChangeId) -> Result<Held> {
        let mut db = self.store.begin().await?;
        db.lock_change(id).await?;
        let situation = self.situation(&mut db, id).await?.ok_or_else(|| Error::no_change(id))?;
        Ok(Held { db, situation, actor: actor.map(|user| user.name.clone()) })
    }

    /// Holds a change whose gates for `request` are all met. A refusal goes into the audit trail.
    async fn gate(&self, actor: Option<&User>, id: ChangeId, request: Request) -> Result<Held> {
        let held = self.hold(actor, id).await?;
        let unmet = held.situation.unmet(request, actor);
        if unmet.is_empty() {
            return Ok(held);
        }
        let forbidden = actor.is_some_and(|user| !user.can(request.permission()));
        Err(match held.refuse(request, unmet).await {
            Error::Refused(reasons) if forbidden => Error::Forbidden(reasons),
            error => error,
        })
    }

    /// A transaction for someone who has the permission.
    async fn permitted(&self, actor: &User, permission: Permission) -> Result<Db> {
        allow(actor, permission)?;
        Ok(self.store.begin().await?)
    }
}

/// Waits for a wanted signal, but never long: one may have been lost with a connection.
pub async fn next_signal(signals: &mut broadcast::Receiver<Signal>, wanted: impl Fn(Signal) -> bool) {
    let arrival = async { while signals.recv().await.is_ok_and(|signal| !wanted(signal)) {} };
    let _ = tokio::time::timeout(std::time::Duration::from_secs(1), arrival).await;
}

pub fn allow(actor: &User, permission: Permission) -> Result<()> {
    actor.require(permission).map_err(|reason| Error::Forbidden(vec![reason]))
}

impl Held {
    fn id(&self) -> ChangeId {
        self.situation.change.id
    }

    fn audit(&mut self, what: Message) {
        self.db.audit(self.actor.as_deref(), Some(self.situation.change.id), what);
    }

    /// Records a refusal. Nothing else must have been written.
    async fn refuse(mut self, request: Request, reasons: Vec<Message>) -> Error {
        for reason in reasons.iter().take(1) {
            self.audit(Message::new(format!("event-refused-{request}")).because(reason.clone()));
        }
        self.db.commit().await.map_or_else(Error::from, |()| Error::Refused(reasons))
    }

    /// The only way in which a change's state moves.
    async fn step(&mut self, event: Event) -> anyhow::Result<()> {
        let (id, state) = (self.id(), self.situation.change.state);
        let next =
            state.after(event).ok_or_else(|| anyhow::anyhow!("{event:?} cannot happen to {id} while it is {state}"))?;
        self.situation.change.state = next;
        self.db.set_state(id, next).await?;
        if next.is_finished() || next != State::Running && !self.situation.has_run {
            self.db.release_locks(id).await?;
        }
        Ok(())
    }

    /// Takes the locks that are free or may be taken over; or gives the reasons why not.
    async fn lock(&mut self, resources: &std::collections::BTreeSet<Resource>) -> anyhow::Result<Vec<Message>> {
        let rivals = self.db.rival_locks(self.id(), resources).await?;
        let binding = self.situation.locked(&rivals);
        if binding.is_empty() {
            self.db.take_locks(self.id(), resources).await?;
            for holder in rivals.iter().map(|lock| lock.holder).collect::<std::collections::BTreeSet<_>>() {
                self.audit(msg!("event-took-locks", holder = holder));
                self.db.audit(self.actor.as_deref(), Some(holder), msg!("event-lost-locks", taker = self.id()));
            }
        }
        Ok(binding)
    }

    async fn commit(self) -> Result<()> {
        Ok(self.db.commit().await?)
    }
}
