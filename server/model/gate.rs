//! The one function that lists why a request cannot go ahead. Pages, API and worker all use it.

use super::*;
use crate::msg;
use jiff::{Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};

/// Everything that the gates look at.
#[derive(Clone, Debug, Deserialize)]
pub struct Situation {
    /// The database's clock.
    pub now: Timestamp,
    /// The site's.
    #[serde(skip, default = "utc")]
    pub zone: TimeZone,
    pub change: Change,
    pub draft: Draft,
    /// Everyone who wrote a revision.
    pub editors: Vec<String>,
    /// Those that stand for the current digest.
    pub approvals: Vec<Approval>,
    pub production_hosts: Vec<HostName>,
    /// Other changes' locks on what this one's plan needs.
    pub locks_on_plan: Vec<Lock>,
    /// Other changes' locks on what this one has changed.
    pub locks_on_ledger: Vec<Lock>,
    /// The newest run that changed hosts or is about to.
    pub last_run: Option<Run>,
    /// Whether any run got as far as its first action.
    pub has_run: bool,
    pub unknown_outcomes: usize,
    pub open_entries: usize,
}

fn utc() -> TimeZone {
    TimeZone::UTC
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lock {
    pub resource: Resource,
    pub holder: ChangeId,
    pub state: State,
    pub author: String,
}

/// What a run keeps to itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Resource {
    Host(HostName),
    /// A file on shared storage, by export and path.
    File(String),
}

impl Lock {
    pub fn message(&self) -> Message {
        let message = match &self.resource {
            Resource::Host(host) => msg!("gate-host-locked", name = host),
            Resource::File(file) => msg!("gate-file-locked", name = file),
        };
        message.with("holder", self.holder.to_string()).with("author", self.author.clone()).because(self.state.label())
    }
}

impl State {
    pub fn label(self) -> Message {
        Message::new(format!("state-{self}"))
    }
}

impl Request {
    pub fn permission(self) -> Permission {
        match self {
            Self::Edit | Self::Submit | Self::Withdraw | Self::Amend | Self::Revert | Self::Repair => Permission::Draft,
            Self::Plan | Self::Drift => Permission::Plan,
            Self::Approve | Self::Reject => Permission::Review,
            Self::Run | Self::Cancel | Self::Resume | Self::Settle | Self::Rollback | Self::Close => Permission::Run,
        }
    }
}

impl Situation {
    /// Every unmet gate. `actor` is absent when the portal itself asks.
    pub fn unmet(&self, request: Request, actor: Option<&User>) -> Vec<Message> {
        let mut unmet: Vec<Message> =
            actor.and_then(|user| user.require(request.permission()).err()).into_iter().collect();
        if !self.allows(request) {
            unmet.push(Message::new(format!("gate-state-{request}")).because(self.change.state.label()));
            // Someone who presses run too early wants every reason, not the first.
            if request != Request::Run || !matches!(self.change.state, State::Draft | State::InReview | State::Expired)
            {
                return unmet;
            }
        }
        match request {
            Request::Submit => {
                unmet.extend(self.incomplete());
                unmet.extend(self.unfit_for_class());
                unmet.extend(self.window_over());
            }
            Request::Approve => {
                if let Some(user) = actor.filter(|user| self.editors.contains(&user.name)) {
                    unmet.push(msg!("gate-own-change", name = user.name));
                }
                unmet.extend(self.plan_missing());
                unmet.extend(self.window_over());
            }
            Request::Run => unmet.extend(self.unmet_to_apply()),
            Request::Resume if self.is_rolling_back() => unmet.extend(self.locked(&self.locks_on_ledger)),
            Request::Resume => unmet.extend(self.unmet_to_apply()),
            Request::Rollback => {
                unmet.extend(self.unknown());
                unmet.extend(self.locked(&self.locks_on_ledger));
            }
            Request::Amend | Request::Close => unmet.extend(self.unknown()),
            Request::Edit | Request::Plan | Request::Reject | Request::Withdraw => {}
            Request::Cancel | Request::Settle | Request::Drift | Request::Revert | Request::Repair => {}
        }
        unmet
    }

    /// Whether the request makes sense for the change as it stands, whoever asks.
    pub fn allows(&self, request: Request) -> bool {
        let applies = match request {
            Request::Withdraw => self.open_entries == 0,
            Request::Rollback => self.has_run,
            Request::Amend => !self.is_rolling_back(),
            Request::Drift | Request::Repair => self.change.done_at.is_some() && self.change.reverts.is_none(),
            Request::Revert => self.open_entries > 0,
            _ => true,
        };
        applies && self.change.state.after(Event::Asked(request)).is_some()
    }

    /// What must hold for approved actions to start. The worker asks again before it begins.
    pub fn unmet_to_apply(&self) -> Vec<Message> {
        let mut unmet: Vec<Message> = self.plan_missing().into_iter().collect();
        if self.approvals_missing() > 0 {
            unmet.push(msg!("gate-approvals").count(self.approvals_missing()));
        }
        unmet.extend(self.unfit_for_class());
        if let Some(window) = self.change.window.as_ref().filter(|window| self.now < window.start) {
            unmet.push(msg!("gate-window-not-open", time = self.shown(window.start)));
        }
        unmet.extend(self.window_over());
        unmet.extend(self.locked(&self.locks_on_plan));
        unmet
    }

    pub fn approvals_missing(&self) -> usize {
        self.change.class.policy().approvals.saturating_sub(self.approvals.len())
    }

    pub fn is_rolling_back(&self) -> bool {
        self.last_run.as_ref().is_some_and(|run| run.kind == RunKind::Rollback)
    }

    fn incomplete(&self) -> Vec<Message> {
        let policy = self.change.class.policy();
        let reviewed = policy.approvals > 0;
        let missing = [
            (policy.needs_window && self.change.window.is_none(), "gate-no-window"),
            (reviewed && self.draft.record.risks.is_empty(), "gate-no-risk"),
            (reviewed && self.draft.record.rollback.trim().is_empty(), "gate-no-rollback"),
        ];
        let missing = missing.into_iter().filter(|(missing, _)| *missing).map(|(_, key)| Message::new(key));
        self.plan_missing().into_iter().chain(missing).collect()
    }

    fn plan_missing(&self) -> Option<Message> {
        match (&self.change.plan, &self.change.digest) {
            (None, _) => Some(msg!("gate-no-plan")),
            (Some(_), None) => Some(msg!("gate-plan-incomplete")),
            (Some(_), Some(_)) => None,
        }
    }

    fn unfit_for_class(&self) -> Option<Message> {
        let unfit = !self.change.class.policy().allows_production && !self.production_hosts.is_empty();
        unfit.then(|| msg!("gate-class-production", class = self.change.class, hosts = listed(&self.production_hosts)))
    }

    fn window_over(&self) -> Option<Message> {
        let window = self.change.window.as_ref().filter(|window| self.now >= window.end)?;
        Some(msg!("gate-window-over", time = self.shown(window.end)))
    }

    fn unknown(&self) -> Option<Message> {
        (self.unknown_outcomes > 0).then(|| msg!("gate-unknown-outcome").count(self.unknown_outcomes))
    }

    /// Those of other changes' locks that this change must wait for.
    pub fn locked(&self, locks: &[Lock]) -> Vec<Message> {
        let takes_over = self.change.class.policy().takes_over;
        let binding = locks.iter().filter(|lock| !takes_over || lock.state == State::Running);
        binding.take(8).map(Lock::message).collect()
    }

    fn shown(&self, time: Timestamp) -> String {
        let named = self.change.window.as_ref().and_then(|window| time_zone(window.zone.as_deref()?).ok());
        shown_time(time, named.as_ref().unwrap_or(&self.zone))
    }
}

/// A time as people read it, always with its zone.
pub fn shown_time(time: Timestamp, zone: &TimeZone) -> String {
    let time = time.to_zoned_datetime(zone.clone());
    format!("{} {}", time.strftime("%F %R"), shown_offset(&time))
}

/// Offsets, not abbreviations: CST is both Chicago and Shanghai.
pub fn shown_offset(time: &jiff::ZonedDateTime) -> String {
    if time.offset().is_zero() { "UTC".into() } else { format!("UTC{}", time.offset()) }
}
