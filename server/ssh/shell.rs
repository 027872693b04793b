//! A channel with `sh` at its far end, as root where the host uses sudo.

use super::connect::Connection;
use crate::model::Message;
use crate::msg;
use bstr::ByteSlice;
use russh::{ChannelMsg, ChannelReadHalf, ChannelWriteHalf, client::Msg};
use std::time::Duration;

/// How long a host may stay silent while it is only looking at files.
pub const SILENCE: Duration = Duration::from_secs(30);

/// How a shell becomes root.
#[derive(Clone)]
pub struct Sudo {
    pub password: Option<String>,
}

pub struct RemoteShell {
    input: ChannelWriteHalf<Msg>,
    output: ChannelReadHalf,
    received: Vec<u8>,
}

pub fn nonce() -> String {
    hex::encode(rand::random::<[u8; 12]>())
}

impl RemoteShell {
    /// The login shell only ever sees `exec /bin/sh`, which tcsh and fish understand too.
    pub async fn open(connection: &Connection, sudo: Option<&Sudo>) -> Result<Self, Message> {
        let opened = tokio::time::timeout(SILENCE, connection.channel_open_session()).await;
        let channel = opened.map_err(|_| silent(SILENCE))?.map_err(|error| msg!("ssh-handshake", reason = error))?;
        channel.exec(false, "exec /bin/sh").await.map_err(|_| msg!("ssh-link-lost"))?;
        let (output, input) = channel.split();
        let mut shell = Self { input, output, received: Vec::new() };
        if let Some(sudo) = sudo {
            shell.become_root(sudo).await?;
        }
        Ok(shell)
    }

    async fn become_root(&mut self, sudo: &Sudo) -> Result<(), Message> {
        let mark = nonce();
        let start = format!(
            "cd / && LC_ALL=C exec sudo -H -S -k -p '{mark} asks\n' /bin/sh -c 'echo {mark} ready; unset LC_ALL; exec /bin/sh'\n"
        );
        let mut next = Some(start.into_bytes());
        let mut password = sudo.password.as_ref().map(|password| format!("{password}\n").into_bytes());
        while let Some(line) = next.take() {
            let reply = self.exchange(line, &format!("{mark} "), SILENCE).await;
            reply.map_err(|cause| msg!("sudo-failed").because(cause))?;
            if self.exchange(Vec::new(), "\n", SILENCE).await? == b"ready" {
                return Ok(());
            }
            next = password.take();
        }
        Err(if sudo.password.is_some() { msg!("sudo-wrong-password") } else { msg!("sudo-needs-password") })
    }

    /// Sends bytes, and gives what arrives before `end`. Both go on at once, since a large
    /// write with nobody reading would block for ever.
    pub async fn exchange(&mut self, bytes: Vec<u8>, end: &str, silence: Duration) -> Result<Vec<u8>, Message> {
        let Self { input, output, received } = self;
        // A host has nothing to say while it takes a large file; allow for a slow link.
        let silence = silence + Duration::from_secs(bytes.len() as u64 >> 16);
        let send = async {
            if !bytes.is_empty() {
                // A failed send shows as the channel's end, which has the host's last words.
                let _ = input.data_bytes(bytes).await;
            }
            std::future::pending().await
        };
        let receive = async {
            let mut searched = 0;
            loop {
                if let Some(found) = received[searched..].find(end) {
                    let rest = received.split_off(searched + found + end.len());
                    let mut reply = std::mem::replace(received, rest);
                    reply.truncate(searched + found);
                    return Ok(reply);
                }
                searched = received.len().saturating_sub(end.len());
                match tokio::time::timeout(silence, output.wait()).await.map_err(|_| silent(silence))? {
                    Some(ChannelMsg::Data { data } | ChannelMsg::ExtendedData { data, .. }) => {
                        received.extend_from_slice(&data)
                    }
                    Some(ChannelMsg::ExitStatus { .. }) => {
                        return Err(msg!("ssh-shell-ended", said = last_words(received)));
                    }
                    Some(ChannelMsg::Close) | None => return Err(msg!("ssh-link-lost")),
                    Some(_) => {}
                }
            }
        };
        tokio::select! {
            reply = receive => reply,
            never = send => never,
        }
    }

    /// A channel that is only dropped keeps its place in `MaxSessions`.
    pub async fn close(self) {
        let _ = self.input.close().await;
    }
}

fn silent(waited: Duration) -> Message {
    msg!("ssh-silent", seconds = waited.as_secs())
}

/// The end of what a program printed, for a message.
pub fn last_words(bytes: &[u8]) -> String {
    let lines: Vec<_> = bytes.trim().lines().collect();
    lines[lines.len().saturating_sub(3)..].join(&b' ').to_str_lossy().into()
}
