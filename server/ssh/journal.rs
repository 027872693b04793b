//! The journal that a host keeps of a run, and the fence that keeps a replaced worker out.

use super::Fault;
use super::session::{Frame, Session, call, unexpected};
use crate::msg;
use std::{fmt, time::Duration};

/// Long enough for a backup of the largest file on slow storage, and for a lock held meanwhile.
const WRITE_SILENCE: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub struct Journal {
    /// The folder of the change, and within it that of the run.
    pub change: String,
    pub run: String,
    /// Rises with every worker that takes the change.
    pub lease: i64,
}

/// Names one attempt at one operation. A host does each at most once.
#[derive(Clone, Copy, Debug)]
pub struct OpId {
    pub position: i32,
    pub attempt: u32,
    pub index: usize,
}

impl fmt::Display for OpId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{}-{}", self.position, self.attempt, self.index)
    }
}

/// What a host's journal says of an operation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trace {
    /// It never began, and now that the fence is raised it never will.
    Unclaimed,
    Claimed,
    Done,
    /// The journal itself is gone, as on a diskless host that restarted.
    Gone,
}

impl Session {
    pub async fn enter(&mut self, journal: &Journal) -> Result<(), Fault> {
        let frames = self.request(&self.with_lease("enter", journal), WRITE_SILENCE).await?;
        match frames[0].status.as_str() {
            "0" => Ok(()),
            "fenced" => Err(Fault::Fenced),
            _ => Err(Fault::Refused(msg!("journal-unwritable", path = self.home, said = frames[0].said()))),
        }
    }

    /// Raises the fence, and says what became of an operation.
    pub async fn settle(&mut self, journal: &Journal, id: OpId) -> Result<Trace, Fault> {
        let frames = match self.fenced(journal, &call("settle", [id.to_string()])).await {
            Err(Fault::Refused(message)) if message.key == "journal-gone" => return Ok(Trace::Gone),
            frames => frames?,
        };
        match frames[0].status.as_str() {
            "done" => Ok(Trace::Done),
            "claimed" => Ok(Trace::Claimed),
            "unclaimed" => Ok(Trace::Unclaimed),
            _ => Err(unexpected(&frames)),
        }
    }

    /// The run's folder on this host.
    pub fn folder(&self, journal: &Journal) -> String {
        format!("{}/{}/{}", self.home, journal.change, journal.run)
    }

    /// Every request that changes the host goes through here.
    pub(super) async fn fenced(&mut self, journal: &Journal, body: &str) -> Result<Vec<Frame>, Fault> {
        let frames = self.request(&format!("{}\n{body}", self.with_lease("fence", journal)), WRITE_SILENCE).await?;
        match frames[0].status.as_str() {
            "fenced" => Err(Fault::Fenced),
            "gone" => Err(Fault::Refused(msg!("journal-gone", path = self.folder(journal)))),
            _ => Ok(frames),
        }
    }

    fn with_lease(&self, function: &str, journal: &Journal) -> String {
        call(function, [&journal.change, &journal.run, &(journal.lease + self.reconnections).to_string()])
    }
}
