//! The kept shell of one host: requests in, frames out.

use super::Fault;
use super::connect::Connection;
use super::shell::{RemoteShell, SILENCE, Sudo, last_words, nonce};
use crate::model::{Message, quote};
use crate::msg;
use bstr::ByteSlice;
use std::{sync::LazyLock, time::Duration};

static LIBRARY: LazyLock<String> = LazyLock::new(|| {
    let files = [
        include_str!("sh/session.sh"),
        include_str!("sh/facts.sh"),
        include_str!("sh/write.sh"),
        include_str!("sh/command.sh"),
    ];
    // bash reads its input a byte at a time, so comments and indentation are not sent.
    let lines = files.iter().flat_map(|file| file.lines()).map(str::trim_start);
    quote(&lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect::<Vec<_>>().join("\n"))
});

pub struct Session {
    connection: Connection,
    sudo: Option<Sudo>,
    shell: RemoteShell,
    /// Where the host keeps journals and backups.
    pub(super) home: String,
    /// Added to the lease, so that a request from a link that was cut is fenced off too.
    pub(super) reconnections: i64,
    /// A request was begun and not answered, so what arrives next cannot be trusted.
    interrupted: bool,
}

pub(super) struct Frame {
    pub bytes: Vec<u8>,
    pub status: String,
}

impl Frame {
    pub fn said(&self) -> String {
        last_words(&self.bytes)
    }
}

/// One line of a request: a function of the library, with quoted arguments.
pub(super) fn call<T: AsRef<str>>(function: &str, arguments: impl IntoIterator<Item = T>) -> String {
    arguments.into_iter().fold(function.to_string(), |line, argument| line + " " + &quote(argument.as_ref()))
}

impl Session {
    pub(super) async fn open(connection: Connection, sudo: Option<Sudo>, reconnections: i64) -> Result<Self, Message> {
        let shell = RemoteShell::open(&connection, sudo.as_ref()).await?;
        let mut session = Self { connection, sudo, shell, home: String::new(), reconnections, interrupted: false };
        let frames = session
            .send(&format!("CB_LIB={}\neval \"$CB_LIB\"\nbegin", *LIBRARY), SILENCE)
            .await
            .map_err(Fault::into_message)?;
        let home =
            frames.iter().find(|frame| frame.status == "home").ok_or_else(|| unexpected(&frames).into_message())?;
        session.home = home.bytes.to_str_lossy().into();
        Ok(session)
    }

    pub(super) fn is_usable(&self) -> bool {
        !self.interrupted && !self.connection.is_closed()
    }

    /// The last frame holds whatever was printed after the others.
    pub(super) async fn request(&mut self, body: &str, silence: Duration) -> Result<Vec<Frame>, Fault> {
        self.send(&format!("(\n{body}\n)"), silence).await
    }

    async fn send(&mut self, body: &str, silence: Duration) -> Result<Vec<Frame>, Fault> {
        let nonce = nonce();
        // A request that is cut short is an open brace group, and runs nothing.
        let text = format!("{{ CB_NONCE={nonce}\n{body}\nframe end; }} </dev/null 2>&1\n");
        self.interrupted = true;
        let reply =
            self.shell.exchange(text.into_bytes(), &format!("\n{nonce} end\n"), silence).await.map_err(Fault::Lost)?;
        self.interrupted = false;
        Ok(frames(&reply, &nonce))
    }

    /// Puts a large file on the host through a channel of its own.
    pub(super) async fn upload(&mut self, bytes: &[u8], path: &str) -> Result<(), Fault> {
        let mut shell = RemoteShell::open(&self.connection, self.sudo.as_ref()).await.map_err(Fault::Lost)?;
        let mark = nonce();
        // The bytes follow only once the line has been read: a shell that reads ahead would run them.
        // A short file fails its hash check later.
        let line = format!(
            "{{ umask 077; echo {mark}; head -c {} | {{ cat >{} || cat >/dev/null; }}; echo {mark}; exit; }}\n",
            bytes.len(),
            quote(path)
        );
        shell.exchange(line.into_bytes(), &mark, SILENCE).await.map_err(Fault::Lost)?;
        shell.exchange(bytes.to_vec(), &mark, SILENCE).await.map_err(Fault::Lost)?;
        shell.close().await;
        Ok(())
    }
}

fn frames(reply: &[u8], nonce: &str) -> Vec<Frame> {
    let mark = format!("\n{nonce} ");
    let mut frames = Vec::new();
    let mut rest = reply;
    while let Some((bytes, after)) = rest.split_once_str(&mark) {
        let (status, after) = after.split_once_str("\n").unwrap_or((after, &[]));
        frames.push(Frame { bytes: bytes.to_vec(), status: status.to_str_lossy().into() });
        rest = after;
    }
    frames.push(Frame { bytes: rest.to_vec(), status: "end".into() });
    frames
}

/// A reply that has not the frames its request should give.
pub(super) fn unexpected(frames: &[Frame]) -> Fault {
    Fault::Refused(msg!("host-said", said = frames.last().map(Frame::said).unwrap_or_default()))
}
