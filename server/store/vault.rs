//! Encryption at rest, with a key that is not in the database.

use crate::model::HashKey;
use anyhow::{Context, Result, anyhow};
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use serde::{Serialize, de::DeserializeOwned};

const ID_BYTES: usize = 4;
const NONCE_BYTES: usize = 24;

pub struct Vault {
    cipher: XChaCha20Poly1305,
    /// Starts every sealed value, so that a later key can tell which one sealed it.
    id: [u8; ID_BYTES],
    pub(super) hash_key: HashKey,
    pub(super) audit_key: HashKey,
}

impl Vault {
    pub fn new(key: [u8; 32]) -> Self {
        let derive = |purpose: &str| HashKey(key).hash(purpose.as_bytes());
        let [a, b, c, d, ..] = derive("id");
        Self {
            cipher: XChaCha20Poly1305::new(&derive("encryption").into()),
            id: [a, b, c, d],
            hash_key: HashKey(derive("fingerprints")),
            audit_key: HashKey(derive("audit")),
        }
    }

    pub fn id(&self) -> String {
        hex::encode(self.id)
    }

    /// `row` names where the value is stored, so that it cannot be moved to another row.
    pub(super) fn seal(&self, row: &str, plain: &[u8]) -> Result<Vec<u8>> {
        let nonce: [u8; NONCE_BYTES] = rand::random();
        let sealed = self.cipher.encrypt(&nonce.into(), Payload { msg: plain, aad: row.as_bytes() });
        Ok([&self.id[..], &nonce, &sealed.map_err(|_| anyhow!("cannot encrypt {row}"))?].concat())
    }

    pub(super) fn open(&self, row: &str, sealed: &[u8]) -> Result<Vec<u8>> {
        let plain = sealed.strip_prefix(&self.id).and_then(<[u8]>::split_first_chunk::<NONCE_BYTES>).and_then(
            |(nonce, sealed)| {
                self.cipher.decrypt(&XNonce::from(*nonce), Payload { msg: sealed, aad: row.as_bytes() }).ok()
            },
        );
        plain.with_context(|| format!("cannot decrypt {row}: it was altered, or sealed with another key"))
    }

    pub(super) fn seal_json(&self, row: &str, value: &impl Serialize) -> Result<Vec<u8>> {
        self.seal(row, &serde_json::to_vec(value)?)
    }

    pub(super) fn open_json<T: DeserializeOwned>(&self, row: &str, sealed: &[u8]) -> Result<T> {
        Ok(serde_json::from_slice(&self.open(row, sealed)?)?)
    }
}
