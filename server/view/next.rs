//! The one next thing to do with a change, or every reason for waiting.

use crate::model::{Message, Request, Situation, State, User};

pub struct Next {
    pub request: Option<Request>,
    /// Why this user cannot make that request now.
    pub waiting: Vec<Message>,
    /// What else this user may ask.
    pub others: Vec<Request>,
}

impl Next {
    pub fn of(situation: &Situation, user: &User) -> Self {
        use Request::*;
        let unplanned = situation.change.digest.is_none();
        let request = match situation.change.state {
            State::Draft | State::InReview | State::Approved if unplanned => Some(Plan),
            State::Draft => Some(Submit),
            State::InReview => Some(Approve),
            State::Approved => Some(Run),
            State::Expired => Some(Edit),
            State::Paused | State::Failed => Some(Resume),
            State::Running | State::Done | State::RolledBack | State::Closed | State::Withdrawn => None,
        };
        let offered =
            |other: &Request| Some(*other) != request && situation.allows(*other) && user.can(other.permission());
        Self {
            request,
            waiting: request.map(|request| situation.unmet(request, Some(user))).unwrap_or_default(),
            others: [Edit, Plan, Cancel, Amend, Drift, Rollback, Revert, Close, Withdraw]
                .into_iter()
                .filter(offered)
                .collect(),
        }
    }

    pub fn offers(&self, request: Request) -> bool {
        self.others.contains(&request) || self.request == Some(request) && self.waiting.is_empty()
    }
}
