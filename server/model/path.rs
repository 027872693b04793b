//! Paths on a host, and the one place where text is quoted for a shell.

use super::Message;
use crate::msg;
use serde::{Deserialize, Serialize};
use std::{fmt, ops::Deref};

/// An absolute path with no `.`, `..`, doubled slash or control character.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RemotePath(String);

impl RemotePath {
    pub fn root() -> Self {
        Self("/".into())
    }

    pub fn parse(text: &str) -> Result<Self, Message> {
        let text = text.trim();
        if !text.starts_with('/') || text.split('/').any(|part| part == "..") {
            return Err(msg!("bad-path", path = text));
        }
        if text.contains(char::is_control) || text.len() > 4000 {
            return Err(msg!("bad-path-characters", path = text.escape_debug()));
        }
        Ok(Self::root().join(text))
    }

    /// Appends a relative path, resolving `.` and `..` by text alone.
    pub fn join(&self, relative: &str) -> Self {
        let mut parts: Vec<&str> = self.parts().collect();
        for part in relative.split('/') {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()),
                name => parts.push(name),
            }
        }
        Self(format!("/{}", parts.join("/")))
    }

    pub fn parent(&self) -> Self {
        self.join("..")
    }

    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.split('/').filter(|part| !part.is_empty())
    }

    /// What follows `directory` in this path, if the path is that directory or lies in it.
    pub fn below(&self, directory: &str) -> Option<&str> {
        let rest = self.0.strip_prefix(directory.trim_end_matches('/'))?;
        (rest.is_empty() || rest.starts_with('/')).then_some(rest)
    }
}

impl Deref for RemotePath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RemotePath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Whether `text` is one word that means the same to a shell quoted, unquoted or quoted twice.
pub fn is_shell_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-./:@%+=,".contains(c))
}

/// `text` as one argument of a POSIX shell command. NUL, which no argument can hold, is dropped.
pub fn quote(text: &str) -> String {
    if is_shell_word(text) && text.is_ascii() && !text.contains('=') {
        return text.into();
    }
    format!("'{}'", text.replace('\0', "").replace('\'', r"'\''"))
}
