//! Typed ids and names.

use super::Message;
use crate::msg;
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use std::{borrow::Borrow, fmt, ops::Deref, str::FromStr, sync::Arc};

macro_rules! row_ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub i64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}
row_ids!(UserId, TokenId, RunId, EntryId);

/// Written `CHG-42`; `chg-42` and `42` are read too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct ChangeId(pub i64);

impl fmt::Display for ChangeId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "CHG-{}", self.0)
    }
}

impl FromStr for ChangeId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_ascii_uppercase();
        let number = text.strip_prefix("CHG-").unwrap_or(&text);
        number.parse().map(Self).map_err(|_| "a change is written like CHG-42")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct HostName(Arc<str>);

impl HostName {
    pub fn parse(text: &str) -> Result<Self, Message> {
        name(text).map(|name| Self(name.into()))
    }
}

impl Deref for HostName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for HostName {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for HostName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Checks the name of a host, group, user, credential or secret: one word that is safe in a URL.
pub fn name(text: &str) -> Result<&str, Message> {
    let text = text.trim();
    let starts_well = text.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    let plain = text.chars().all(|c| c.is_alphanumeric() || "._-@".contains(c));
    if starts_well && plain && text.len() <= 253 { Ok(text) } else { Err(msg!("bad-name", name = text)) }
}

/// The items of a list that was typed with commas or spaces, Chinese punctuation included.
pub fn split_list(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || ",，、;；".contains(c)).filter(|item| !item.is_empty())
}
