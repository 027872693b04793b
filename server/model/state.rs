//! The one transition function of a change.

use super::words;

words! {
    pub enum State { Draft, InReview, Approved, Expired, Withdrawn, Running, Paused, Failed, Done, RolledBack, Closed }
}

words! {
    /// What a person can ask of a change.
    pub enum Request { Edit, Plan, Submit, Approve, Reject, Withdraw, Run, Cancel,
 Resume,
 /// Say what became of stuck actions, and start nothing.
 Settle, Amend, Rollback, Drift, Close,
 /// Draft the rollback of a closed change.
 Revert,
 /// Draft the repair of drift.
 Repair }
}

/// What can happen to a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Asked(Request),
    EnoughApprovals,
    /// A new plan has another digest, or a run found that the hosts have moved.
    Moved,
    /// A run stopped before it touched anything, so the change is as it was.
    Blocked(State),
    WindowPassed,
    Paused,
    Failed,
    Done,
    RolledBack,
}

impl State {
    /// The next state, or `None` where the event cannot happen.
    pub fn after(self, event: Event) -> Option<State> {
        use {Event::Asked, Request::*, State::*};
        Some(match (self, event) {
            (Draft | InReview | Approved | Expired, Asked(Edit)) => Draft,
            (Draft | InReview | Approved, Asked(Plan)) => self,
            (Draft, Asked(Submit)) => InReview,
            (InReview, Asked(Approve)) => InReview,
            (InReview, Event::EnoughApprovals) => Approved,
            (InReview | Approved | Expired, Asked(Reject)) => Draft,
            (InReview | Approved, Event::WindowPassed) => Expired,
            (Draft | InReview | Approved | Expired, Asked(Withdraw)) => Withdrawn,
            (Approved, Asked(Run)) => Running,
            (Approved | Running, Event::Moved) => InReview,
            (Running, Asked(Cancel)) => Running,
            (Running, Event::Blocked(before)) => before,
            (Running, Event::Paused) => Paused,
            (Running, Event::Failed) | (Paused, Asked(Cancel)) => Failed,
            (Running, Event::Done) => Done,
            (Running, Event::RolledBack) => RolledBack,
            (Paused | Failed, Asked(Resume | Settle)) => Running,
            (Paused | Failed, Asked(Amend)) => Draft,
            // An amended change is a draft with a ledger, and must not be trapped there.
            (Done | Paused | Failed | Draft | InReview | Approved | Expired, Asked(Rollback)) => Running,
            (Done | Failed | RolledBack, Asked(Close)) => Closed,
            (Done | Closed, Asked(Drift | Repair)) | (Closed, Asked(Revert)) => self,
            _ => return None,
        })
    }

    /// Whether a change in this state has no claim on hosts left.
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Done | Self::RolledBack | Self::Closed | Self::Withdrawn)
    }
}
