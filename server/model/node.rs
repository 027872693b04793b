//! What a path holds.

use super::Message;
use crate::msg;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::{collections::HashMap, fmt, sync::Arc};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Node {
    Absent,
    File(BlobId, Attributes),
    Directory(Attributes),
    /// The target as the link holds it, which may be relative.
    Link(String),
}

impl Node {
    pub fn blob(&self) -> Option<BlobId> {
        match self {
            Self::File(blob, _) => Some(*blob),
            _ => None,
        }
    }

    pub fn attributes(&self) -> Option<&Attributes> {
        match self {
            Self::File(_, attributes) | Self::Directory(attributes) => Some(attributes),
            Self::Absent | Self::Link(_) => None,
        }
    }

    /// Its kind and attributes, without its content.
    pub fn outline(&self) -> String {
        match self {
            Self::Absent => "absent".into(),
            Self::File(_, attributes) => format!("file {attributes}"),
            Self::Directory(attributes) => format!("directory {attributes}"),
            Self::Link(target) => format!("link {target}"),
        }
    }
}

/// Owner and group are names, or numbers where the host has no name for them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attributes {
    pub mode: Mode,
    pub owner: String,
    pub group: String,
}

impl fmt::Display for Attributes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}:{}", self.mode, self.owner, self.group)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mode(pub u32);

impl Mode {
    /// Always octal, whether typed as `644`, `0644` or `0o644`.
    pub fn parse(text: &str) -> Result<Self, Message> {
        let digits = text.trim().trim_start_matches("0o");
        match u32::from_str_radix(digits, 8) {
            Ok(mode) if mode <= 0o7777 && (digits.len() >= 3 || mode == 0) => Ok(Self(mode)),
            _ => Err(msg!("bad-mode", text = text)),
        }
    }

    pub fn has(self, bits: u32) -> bool {
        self.0 & bits == bits
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:04o}", self.0)
    }
}

/// The SHA-256 of a file's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BlobId(#[serde(with = "hex")] pub [u8; 32]);

impl BlobId {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }
}

impl fmt::Display for BlobId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// File contents, each held once.
#[derive(Clone, Default)]
pub struct Blobs(HashMap<BlobId, Arc<[u8]>>);

impl Blobs {
    pub fn add(&mut self, bytes: impl Into<Arc<[u8]>>) -> BlobId {
        let bytes = bytes.into();
        let id = BlobId::of(&bytes);
        self.0.entry(id).or_insert(bytes);
        id
    }

    /// Takes one content from another set, if that has it.
    pub fn share(&mut self, other: &Blobs, id: BlobId) {
        self.0.extend(other.0.get(&id).map(|bytes| (id, bytes.clone())));
    }

    pub fn extend(&mut self, other: &Blobs) {
        self.0.extend(other.0.iter().map(|(id, bytes)| (*id, bytes.clone())));
    }

    /// The bytes of a file; no bytes for any other node.
    ///
    /// # Panics
    /// If the file's content was never added: a node and its content are always loaded together.
    pub fn of(&self, node: &Node) -> Arc<[u8]> {
        node.blob().map_or_else(Arc::default, |id| self.0[&id].clone())
    }

    pub fn get(&self, id: BlobId) -> Option<&Arc<[u8]>> {
        self.0.get(&id)
    }
}
