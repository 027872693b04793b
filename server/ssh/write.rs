//! Writes on a host: each is checked, backed up, and put in place whole or not at all.

use super::command::{output, probe_call};
use super::session::{Frame, Session, call, unexpected};
use super::{Fault, Journal, OpId};
use crate::model::*;
use crate::msg;
use bstr::ByteSlice;
use std::{fmt::Write as _, sync::Arc};

/// A shell reads its input slowly, so more than this goes on a channel of its own.
const INLINE_BYTES: usize = 48 << 10;

pub struct Write<'a> {
    pub id: OpId,
    pub put: &'a Put,
    pub content: Arc<[u8]>,
    pub backup: Option<String>,
}

#[derive(Debug)]
pub enum Written {
    Done,
    /// The path no longer holds what the plan saw. Nothing was changed.
    Stale,
    NotEmpty,
    /// Nothing was changed.
    Failed(Message),
    /// A write in place broke off.
    Torn(Message),
}

impl Session {
    /// Makes the writes in order, and stops at the first that is not done.
    pub async fn write(&mut self, journal: &Journal, writes: &[Write<'_>]) -> Result<Vec<Written>, Fault> {
        let mut calls = Vec::new();
        for write in writes {
            let Put { path, before, after, user, in_place, like, .. } = write.put;
            let hash = |node: &Node| node.blob().map(|blob| blob.to_string()).unwrap_or_default();
            let arguments = [
                write.id.to_string(),
                user.clone().unwrap_or_default(),
                write.backup.clone().unwrap_or_default(),
                path.to_string(),
                before.outline(),
                hash(before),
                after.outline(),
                hash(after),
                if *in_place && before.blob().and(after.blob()).is_some() { "yes".into() } else { String::new() },
                like.clone().unwrap_or_default(),
                passing_name(journal, write.id),
            ];
            calls.push(format!("{} && {}", self.deliver(journal, write).await?, call("put", arguments)));
        }
        let frames = self.fenced(journal, &format!("{}\nflush", calls.join(" &&\n"))).await?;
        let results: Vec<Written> = frames[..frames.len() - 1]
            .iter()
            .zip(writes)
            .map(|(frame, write)| written(frame, &write.put.path))
            .collect();
        if results.is_empty() { Err(unexpected(&frames)) } else { Ok(results) }
    }

    /// Runs a check on a file's new content, before the file has it.
    pub async fn validate(
        &mut self,
        journal: &Journal,
        write: &Write<'_>,
        check: &Check,
    ) -> Result<Result<Output, Message>, Fault> {
        let Put { path, after, user, .. } = write.put;
        let user = user.as_deref().unwrap_or_default();
        // Some validators go by the name's ending.
        let candidate = path.parent().join(&format!("{}-{}", passing_name(journal, write.id), short_name(path)));
        let content = self.deliver(journal, write).await?;
        let create =
            format!("{content}\nemit | {}\nframe $?", call("as", [user, "candidate", &candidate, &after.outline()]));
        let frames = self.fenced(journal, &create).await?;
        let mut shell = check.shell.clone();
        let words = shell.text.split_inclusive([' ', '\n', ';', '=']);
        shell.text = words
            .map(|word| {
                if word.trim_end_matches([' ', '\n', ';']) == "%s" {
                    word.replace("%s", "\"$CANDIDATE\"")
                } else {
                    word.into()
                }
            })
            .collect();
        shell.env.insert("CANDIDATE".into(), candidate.to_string());
        let remove = call("as", [user, "rm", "-f", "--", &candidate]);
        if let Written::Failed(message) = written(&frames[0], path) {
            self.request(&remove, super::shell::SILENCE).await?;
            return Ok(Err(message));
        }
        let mut frames =
            self.request(&format!("{}\n{remove}", probe_call(&shell)), super::command::probe_silence(&shell)).await?;
        let Frame { bytes, status } = frames.swap_remove(0);
        output(&status, bytes, limits::CHECK_OUTPUT_BYTES).map(Ok).ok_or_else(|| unexpected(&frames))
    }

    /// Backs up a file that a command is about to touch.
    pub async fn keep(&mut self, journal: &Journal, put: &Put, backup: &str) -> Result<(), Fault> {
        let frames =
            self.fenced(journal, &call("keep", [put.user.as_deref().unwrap_or_default(), &put.path, backup])).await?;
        match written(&frames[0], &put.path) {
            Written::Failed(message) => Err(Fault::Refused(message)),
            _ => Ok(()),
        }
    }

    /// Where the old file is kept, if there is one.
    pub fn backup_place(&self, journal: &Journal, id: &str, put: &Put) -> Option<String> {
        put.before.blob()?;
        Some(match put.backup_beside {
            true => format!("{}.bak.{}-{id}", put.path, journal.run),
            false => format!("{}/{id}.{}.bak", self.folder(journal), short_name(&put.path)),
        })
    }

    /// Gets new content to the host, and gives the assignments by which `emit` finds it.
    async fn deliver(&mut self, journal: &Journal, write: &Write<'_>) -> Result<String, Fault> {
        if write.content.len() <= INLINE_BYTES {
            return Ok(format!("staged= content='{}'", printf_format(&write.content)));
        }
        // A replaced worker that is still sending must not write into this worker's file.
        let staged = format!("{}/{}.{}.new", self.folder(journal), write.id, journal.lease + self.reconnections);
        self.upload(&write.content, &staged).await?;
        Ok(format!("unset content && staged={}", quote(&staged)))
    }
}

/// Hidden, so that no daemon takes it for configuration.
fn passing_name(journal: &Journal, id: OpId) -> String {
    format!(".changebook-{}-{id}", journal.run)
}

fn short_name(path: &RemotePath) -> &str {
    let name = path.parts().next_back().unwrap_or_default();
    &name[name.ceil_char_boundary(name.len().saturating_sub(100))..]
}

/// Any bytes as a format for the shell's own printf, which needs no process and passes NUL.
fn printf_format(bytes: &[u8]) -> String {
    let mut format = String::with_capacity(bytes.len());
    for byte in bytes {
        match byte {
            b'\n' | b' '..=b'~' if !b"%\\'".contains(byte) => format.push(*byte as char),
            _ => drop(write!(format, "\\{byte:03o}")),
        }
    }
    format
}

pub(super) fn written(frame: &Frame, path: &str) -> Written {
    let cannot = |cause| msg!("write-failed", path = path).because(cause);
    match frame.status.as_str() {
        "0" => Written::Done,
        "10" => Written::Stale,
        "11" => Written::Torn(msg!("write-torn", path = path, said = frame.said())),
        "12" => Written::NotEmpty,
        "13" => {
            let (complaint, space) = frame.bytes.trim().rsplit_once_str("\n").unwrap_or((b"", frame.bytes.trim()));
            let space = space.trim().to_str_lossy();
            let (free, filesystem) = space.split_once(' ').unwrap_or_default();
            Written::Failed(cannot(msg!(
                "write-filesystem",
                filesystem = filesystem.trim(),
                free = free,
                said = super::shell::last_words(complaint)
            )))
        }
        _ => Written::Failed(cannot(msg!("host-said", said = frame.said()))),
    }
}
