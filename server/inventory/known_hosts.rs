//! OpenSSH's known_hosts: plain and hashed names, ports, wildcards and revoked keys.

use crate::model::{Host, Problem};
use crate::msg;
use crate::ssh::keys;
use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use sha1::Sha1;
use std::collections::{BTreeSet, HashMap};
use wildmatch::WildMatch;

#[derive(Default)]
pub struct KnownHosts {
    by_name: HashMap<String, Vec<String>>,
    /// Lines that have to be tried on every host.
    by_pattern: Vec<(Names, String)>,
    revoked: BTreeSet<String>,
}

enum Names {
    Hashed { salted: Hmac<Sha1>, hash: Vec<u8> },
    Wild { wanted: Vec<WildMatch>, unwanted: Vec<WildMatch> },
}

impl KnownHosts {
    pub fn read(text: &str) -> Result<Self, Vec<Problem>> {
        let (mut known, mut problems) = (Self::default(), Vec::new());
        for (number, line) in super::content_lines(text) {
            if known.add(line).is_none() {
                problems.push(Problem::on_line(number, msg!("known-hosts-line")));
            }
        }
        if problems.is_empty() { Ok(known) } else { Err(problems) }
    }

    fn add(&mut self, line: &str) -> Option<()> {
        let mut words = line.split_whitespace().peekable();
        let marker = words.next_if(|word| word.starts_with('@'));
        let (names, key) = (words.next()?, keys::normalise(&format!("{} {}", words.next()?, words.next()?)).ok()?);
        match (marker, names.strip_prefix("|1|")) {
            (Some("@revoked"), _) => drop(self.revoked.insert(key)),
            // An authority's key is no host's own.
            (Some(_), _) => {}
            (None, Some(hashed)) => {
                let (salt, hash) = hashed.split_once('|')?;
                let salted = Hmac::new_from_slice(&BASE64_STANDARD.decode(salt).ok()?).ok()?;
                self.by_pattern.push((Names::Hashed { salted, hash: BASE64_STANDARD.decode(hash).ok()? }, key));
            }
            (None, None) if names.contains(['*', '?', '!']) => {
                let (unwanted, wanted): (Vec<_>, Vec<_>) = names.split(',').partition(|name| name.starts_with('!'));
                let compile = |names: Vec<&str>| {
                    names.iter().map(|name| WildMatch::new(&name.trim_start_matches('!').to_lowercase())).collect()
                };
                self.by_pattern.push((Names::Wild { wanted: compile(wanted), unwanted: compile(unwanted) }, key));
            }
            (None, None) => {
                names.split(',').for_each(|name| self.by_name.entry(name.to_lowercase()).or_default().push(key.clone()))
            }
        }
        Some(())
    }

    /// The keys listed under a host's address or name.
    pub fn keys_of(&self, host: &Host) -> Vec<String> {
        let mut found = BTreeSet::new();
        for name in [&host.address, &*host.name] {
            let name =
                if host.port == 22 { name.to_lowercase() } else { format!("[{}]:{}", name.to_lowercase(), host.port) };
            let fits = |names: &Names| match names {
                Names::Hashed { salted, hash } => salted.clone().chain_update(&name).verify_slice(hash).is_ok(),
                Names::Wild { wanted, unwanted } => {
                    wanted.iter().any(|wild| wild.matches(&name)) && !unwanted.iter().any(|wild| wild.matches(&name))
                }
            };
            found.extend(self.by_name.get(&name).into_iter().flatten());
            found.extend(self.by_pattern.iter().filter(|(names, _)| fits(names)).map(|(_, key)| key));
        }
        found.into_iter().filter(|key| !self.revoked.contains(*key)).cloned().collect()
    }
}
