//! SSH keys as text: reading, comparing and naming them. Nothing here touches the network.

use crate::model::{Credential, Message};
use crate::msg;
use russh::keys::{self, Certificate, HashAlg, PrivateKey, PublicKey};

/// A public key as it is stored: its type and data, with no comment.
pub fn normalise(text: &str) -> Result<String, Message> {
    PublicKey::from_openssh(text.trim()).map(|key| written(&key)).map_err(|_| msg!("bad-public-key"))
}

pub(super) fn written(key: &PublicKey) -> String {
    PublicKey::from(key.key_data().clone()).to_openssh().unwrap_or_default()
}

/// As `ssh-keygen -l` prints it.
pub fn fingerprint(text: &str) -> String {
    PublicKey::from_openssh(text).map(|key| key.fingerprint(HashAlg::Sha256).to_string()).unwrap_or_default()
}

pub(super) struct Identity {
    pub key: PrivateKey,
    pub certificate: Option<Certificate>,
}

/// Slow for a key with a passphrase, by design.
pub(super) fn identity(credential: &Credential) -> Result<Option<Identity>, Message> {
    let Some(text) = &credential.private_key else { return Ok(None) };
    // Keys are pasted from mail and saved on Windows.
    let text = text.trim_start_matches('\u{feff}').trim().lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let key = match (keys::decode_secret_key(&text, None), &credential.passphrase) {
        (Ok(key), _) => key,
        (Err(_), _) if PublicKey::from_openssh(&text).is_ok() => return Err(msg!("key-is-public")),
        (Err(keys::Error::KeyIsEncrypted), None) => return Err(msg!("key-needs-passphrase")),
        (Err(_), None) => return Err(msg!("key-unreadable")),
        (Err(_), Some(passphrase)) => {
            keys::decode_secret_key(&text, Some(passphrase)).map_err(|_| msg!("key-wrong-passphrase"))?
        }
    };
    let certificate = credential.certificate.as_deref().map(|text| Certificate::from_openssh(text.trim())).transpose();
    let certificate = certificate.map_err(|_| msg!("certificate-unreadable"))?;
    if certificate.as_ref().is_some_and(|certificate| certificate.public_key() != key.public_key().key_data()) {
        return Err(msg!("certificate-for-other-key"));
    }
    Ok(Some(Identity { key, certificate }))
}

/// Checks a credential, and says what it is without giving anything away.
pub fn describe(credential: &Credential) -> Result<Message, Message> {
    Ok(match identity(credential)? {
        Some(Identity { key, certificate }) => {
            let kind = if certificate.is_some() { "credential-is-certificate" } else { "credential-is-key" };
            msg!(kind, algorithm = key.algorithm(), fingerprint = key.fingerprint(HashAlg::Sha256))
        }
        None if credential.agent => msg!("credential-is-agent"),
        None if credential.password.is_some() => msg!("credential-is-password"),
        None => return Err(msg!("credential-empty")),
    })
}
