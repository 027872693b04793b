//! OpenSSH's known_hosts: plain and hashed names, ports, wildcards and revoked keys.

use crate::model::{Host, KnownNames, Problem};
use crate::msg;
use crate::ssh::keys;
use std::collections::{BTreeSet, HashMap};

#[derive(Default)]
pub struct KnownHosts {
    by_name: HashMap<String, Vec<String>>,
    /// Lines that have to be tried on every host.
    by_pattern: Vec<(KnownNames, String)>,
    revoked: BTreeSet<String>,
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
        match marker {
            Some("@revoked") => drop(self.revoked.insert(key)),
            // An authority's key is no host's own.
            Some(_) => {}
            None if names.contains(['|', '*', '?', '!']) => self.by_pattern.push((KnownNames::read(names)?, key)),
            None => {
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
            found.extend(self.by_name.get(&name).into_iter().flatten());
            found.extend(self.by_pattern.iter().filter(|(names, _)| names.include(&name)).map(|(_, key)| key));
        }
        found.into_iter().filter(|key| !self.revoked.contains(*key)).cloned().collect()
    }
}
