//! Connections to hosts, and the shell protocol spoken over them. The only user of russh.

mod command;
mod connect;
mod facts;
mod fleet;
mod journal;
pub mod keys;
mod session;
mod shell;
mod write;

pub use command::{JobState, Polled};
pub use fleet::Fleet;
pub use journal::{Journal, OpId, Trace};
pub use session::Session;
pub use write::{Write, Written};

use crate::model::Message;

#[derive(Clone, Debug)]
pub enum Fault {
    /// No session could be opened, so nothing was sent.
    Unreachable(Message),
    /// The link failed or fell silent: the host may or may not have acted.
    Lost(Message),
    /// The host could not keep its journal, and did nothing.
    Refused(Message),
    /// Another worker has taken over this change.
    Fenced,
}

impl Fault {
    /// Whether trying again may help. A refused key or password is never tried twice.
    pub fn may_pass(&self) -> bool {
        const PASSING: &[&str] = &[
            "ssh-cannot-connect",
            "ssh-no-answer",
            "ssh-handshake",
            "ssh-link-lost",
            "ssh-jump-failed",
            "ssh-sign-in-failed",
            "ssh-silent",
        ];
        match self {
            Self::Lost(_) => true,
            Self::Unreachable(message) => PASSING.contains(&&*message.key),
            Self::Refused(_) | Self::Fenced => false,
        }
    }

    pub fn into_message(self) -> Message {
        match self {
            Self::Unreachable(message) | Self::Lost(message) | Self::Refused(message) => message,
            Self::Fenced => crate::msg!("ssh-fenced"),
        }
    }
}
