//! A refusal is a value with every reason in it. A fault is logged, and the user gets a reference.

use crate::model::{ChangeId, Message, Problem};
use crate::msg;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    SignedOut,
    /// The user's roles do not allow it.
    Forbidden(Vec<Message>),
    /// A gate is not met.
    Refused(Vec<Message>),
    Invalid(Vec<Problem>),
    NotFound(Message),
    Fault(anyhow::Error),
}

impl Error {
    pub fn in_field(field: &str, message: Message) -> Self {
        Self::Invalid(vec![Problem::in_field(field, message)])
    }

    pub fn no_change(id: ChangeId) -> Self {
        Self::NotFound(msg!("no-such-change", id = id))
    }

    /// Its name and HTTP status, the same for pages and the API.
    pub fn kind(&self) -> (&'static str, u16) {
        match self {
            Self::SignedOut => ("signed_out", 401),
            Self::Forbidden(_) => ("forbidden", 403),
            Self::NotFound(_) => ("not_found", 404),
            Self::Refused(_) => ("refused", 409),
            Self::Invalid(_) => ("invalid", 422),
            Self::Fault(error) if crate::store::is_outage(error) => ("unavailable", 503),
            Self::Fault(_) => ("fault", 500),
        }
    }

    /// What the user is told.
    pub fn into_problems(self) -> Vec<Problem> {
        let messages = match self {
            Self::Invalid(problems) => return problems,
            Self::Forbidden(reasons) | Self::Refused(reasons) => reasons,
            Self::SignedOut => vec![msg!("signed-out")],
            Self::NotFound(message) => vec![message],
            Self::Fault(error) => vec![Self::log(&error)],
        };
        messages.into_iter().map(Problem::from).collect()
    }

    /// Logs a fault, and gives the message that refers to it.
    pub fn log(error: &anyhow::Error) -> Message {
        let reference = hex::encode(rand::random::<[u8; 4]>());
        tracing::error!(reference, "{error:#}");
        msg!(if crate::store::is_outage(error) { "fault-database" } else { "fault" }, reference = reference)
    }

    /// For callers that are no person: any refusal is then a fault.
    pub fn into_fault(self) -> anyhow::Error {
        match self {
            Self::Fault(error) => error,
            other => anyhow::anyhow!("{other:?}"),
        }
    }
}

impl From<anyhow::Error> for Error {
    fn from(error: anyhow::Error) -> Self {
        if crate::store::is_nul(&error) { msg!("text-nul").into() } else { Self::Fault(error) }
    }
}

impl From<Message> for Error {
    fn from(message: Message) -> Self {
        Self::Invalid(vec![message.into()])
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Invalid(vec![problem])
    }
}
