//! The first field of a known_hosts line: which hosts its key is for.

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use sha1::Sha1;
use wildmatch::WildMatch;

pub enum KnownNames {
    Hashed { salted: Hmac<Sha1>, hash: Vec<u8> },
    Listed { wanted: Vec<WildMatch>, unwanted: Vec<WildMatch> },
}

impl KnownNames {
    pub fn read(field: &str) -> Option<Self> {
        if let Some(hashed) = field.strip_prefix("|1|") {
            let (salt, hash) = hashed.split_once('|')?;
            let salted = Hmac::new_from_slice(&BASE64_STANDARD.decode(salt).ok()?).ok()?;
            return Some(Self::Hashed { salted, hash: BASE64_STANDARD.decode(hash).ok()? });
        }
        let (unwanted, wanted): (Vec<_>, Vec<_>) = field.split(',').partition(|name| name.starts_with('!'));
        let compile = |names: Vec<&str>| {
            names.iter().map(|name| WildMatch::new(&name.trim_start_matches('!').to_lowercase())).collect()
        };
        Some(Self::Listed { wanted: compile(wanted), unwanted: compile(unwanted) })
    }

    /// `name` is as ssh looks it up: `host`, or `[host]:port`.
    pub fn include(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        let any = |patterns: &[WildMatch]| patterns.iter().any(|pattern| pattern.matches(&name));
        match self {
            Self::Hashed { salted, hash } => salted.clone().chain_update(&name).verify_slice(hash).is_ok(),
            Self::Listed { wanted, unwanted } => any(wanted) && !any(unwanted),
        }
    }
}
