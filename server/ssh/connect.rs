//! One SSH connection: the handshake, the host's key and signing in.

use super::keys::{self, Identity};
use crate::model::{Credential, Host, Message};
use crate::msg;
use russh::client::{self, Handle, KeyboardInteractiveAuthResponse as Interactive};
use russh::keys::agent::{AgentIdentity, client::AgentClient};
use russh::keys::{Algorithm, PrivateKeyWithHashAlg, PublicKey, PublicKeyOrCertificate};
use std::{sync::Arc, time::Duration};
use tokio::{net::TcpStream, sync::Semaphore, time::timeout};

const PATIENCE: Duration = Duration::from_secs(10);
const ATTEMPTS: u32 = 8;

/// Handshakes cost processor time, so a large fleet takes turns instead of timing out together.
static HANDSHAKES: Semaphore = Semaphore::const_new(64);

pub type Connection = Arc<Handle<KeyCheck>>;

#[derive(Clone)]
pub struct Failure {
    pub message: Message,
    /// The key that the host showed, if that was the trouble.
    pub offered: Option<String>,
}

impl From<Message> for Failure {
    fn from(message: Message) -> Self {
        Self { message, offered: None }
    }
}

pub struct KeyCheck {
    confirmed: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum HandshakeError {
    #[error("the host's key is not confirmed")]
    Key(String),
    #[error(transparent)]
    Ssh(#[from] russh::Error),
}

impl client::Handler for KeyCheck {
    type Error = HandshakeError;

    async fn check_server_key(&mut self, shown: &PublicKeyOrCertificate) -> Result<bool, HandshakeError> {
        let PublicKeyOrCertificate::PublicKey { key, .. } = shown else { return Ok(false) };
        let key = keys::written(key);
        if self.confirmed.contains(&key) { Ok(true) } else { Err(HandshakeError::Key(key)) }
    }
}

pub async fn connect(
    host: &Host,
    jump: Option<&Connection>,
    credential: &Credential,
    identity: Option<&Identity>,
) -> Result<Connection, Failure> {
    let mut attempt = 1;
    let mut handle = loop {
        match handshake(host, jump).await? {
            Ok(handle) => break handle,
            Err(HandshakeError::Key(key)) => {
                let kind = if host.keys.is_empty() { "ssh-key-unconfirmed" } else { "ssh-key-changed" };
                return Err(Failure { message: msg!(kind, fingerprint = keys::fingerprint(&key)), offered: Some(key) });
            }
            // Past MaxStartups, sshd drops connections before they have begun.
            Err(HandshakeError::Ssh(russh::Error::IO(_) | russh::Error::Disconnect)) if attempt < ATTEMPTS => {
                tokio::time::sleep(Duration::from_millis(rand::random_range(20..100) * u64::from(attempt))).await;
                attempt += 1;
            }
            Err(error) => return Err(msg!("ssh-handshake", reason = error).into()),
        }
    };
    match timeout(3 * PATIENCE, sign_in(&mut handle, &host.user, credential, identity)).await {
        Ok(Ok(true)) => Ok(Arc::new(handle)),
        Ok(Ok(false)) => Err(msg!("ssh-sign-in-refused", user = host.user, credential = host.credential).into()),
        Ok(Err(error)) => Err(msg!("ssh-sign-in-failed", user = host.user, reason = error).into()),
        Err(_) => Err(no_answer(host).into()),
    }
}

fn no_answer(host: &Host) -> Message {
    msg!("ssh-no-answer", address = host.address, port = host.port)
}

async fn handshake(
    host: &Host,
    jump: Option<&Connection>,
) -> Result<Result<Handle<KeyCheck>, HandshakeError>, Message> {
    trait Stream: tokio::io::AsyncRead + tokio::io::AsyncWrite + Unpin + Send {}
    impl<T: tokio::io::AsyncRead + tokio::io::AsyncWrite + Unpin + Send> Stream for T {}

    let open = async {
        anyhow::Ok(match jump {
            Some(jump) => Box::new(
                jump.channel_open_direct_tcpip(&host.address, host.port.into(), "127.0.0.1", 0).await?.into_stream(),
            ) as Box<dyn Stream>,
            None => {
                let stream = TcpStream::connect((host.address.as_str(), host.port)).await?;
                stream.set_nodelay(true)?;
                Box::new(stream)
            }
        })
    };
    let stream = timeout(PATIENCE, open).await.map_err(|_| no_answer(host))?;
    let stream =
        stream.map_err(|error| msg!("ssh-cannot-connect", address = host.address, port = host.port, reason = error))?;
    let _turn = HANDSHAKES.acquire().await;
    let check = KeyCheck { confirmed: host.keys.clone() };
    timeout(PATIENCE, client::connect_stream(Arc::new(config(host)), stream, check)).await.map_err(|_| no_answer(host))
}

fn config(host: &Host) -> client::Config {
    let mut config = client::Config::default();
    (config.keepalive_interval, config.keepalive_max) = (Some(Duration::from_secs(3)), 3);
    // A host has several keys, and must be asked for a kind that was confirmed.
    let confirmed: Vec<Algorithm> =
        host.keys.iter().filter_map(|key| Some(PublicKey::from_openssh(key).ok()?.algorithm())).collect();
    let is_rsa = |algorithm: &Algorithm| matches!(algorithm, Algorithm::Rsa { .. });
    config
        .preferred
        .key
        .to_mut()
        .sort_by_key(|offer| !confirmed.iter().any(|kind| kind == offer || is_rsa(kind) && is_rsa(offer)));
    config
}

async fn sign_in(
    handle: &mut Handle<KeyCheck>,
    user: &str,
    credential: &Credential,
    identity: Option<&Identity>,
) -> anyhow::Result<bool> {
    if let Some(Identity { key, certificate }) = identity {
        let hash = rsa_hash(handle, key.algorithm()).await?;
        let key = PrivateKeyWithHashAlg::new(Arc::new(key.clone()), hash);
        let result = match certificate {
            Some(certificate) => handle.authenticate_openssh_cert(user, key, certificate.clone()).await?,
            None => handle.authenticate_publickey(user, key).await?,
        };
        if result.success() {
            return Ok(true);
        }
    }
    if credential.agent && sign_in_by_agent(handle, user).await? {
        return Ok(true);
    }
    let russh::client::AuthResult::Failure { remaining_methods, .. } = handle.authenticate_none(user).await? else {
        return Ok(true);
    };
    // russh reports a lost link as a refusal that offers no method.
    anyhow::ensure!(!remaining_methods.is_empty(), russh::Error::Disconnect);
    let Some(password) = &credential.password else { return Ok(false) };
    // One try only, by whichever method the host offers: failures lock accounts.
    if remaining_methods.contains(&russh::MethodKind::Password) {
        return Ok(handle.authenticate_password(user, password).await?.success());
    }
    let mut reply = handle.authenticate_keyboard_interactive_start(user, None).await?;
    let mut unused = Some(password.clone());
    while let Interactive::InfoRequest { prompts, .. } = &reply {
        let Some(answers) = prompts.iter().map(|_| unused.take()).collect() else { return Ok(false) };
        reply = handle.authenticate_keyboard_interactive_respond(answers).await?;
    }
    Ok(matches!(reply, Interactive::Success))
}

async fn sign_in_by_agent(handle: &mut Handle<KeyCheck>, user: &str) -> anyhow::Result<bool> {
    let mut agent = AgentClient::connect_env().await?;
    for identity in agent.request_identities().await? {
        let result = match identity {
            AgentIdentity::PublicKey { key, .. } => {
                let hash = rsa_hash(handle, key.algorithm()).await?;
                handle.authenticate_publickey_with(user, key, hash, &mut agent).await?
            }
            AgentIdentity::Certificate { certificate, .. } => {
                let hash = rsa_hash(handle, certificate.algorithm()).await?;
                handle.authenticate_certificate_with(user, certificate, hash, &mut agent).await?
            }
        };
        if result.success() {
            return Ok(true);
        }
    }
    Ok(false)
}

async fn rsa_hash(handle: &Handle<KeyCheck>, algorithm: Algorithm) -> anyhow::Result<Option<russh::keys::HashAlg>> {
    Ok(if algorithm.is_rsa() { handle.best_supported_rsa_hash().await?.flatten() } else { None })
}
