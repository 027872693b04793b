//! What the given files define, gathered once for the rules that look across files.

use super::entry::Entry;
use crate::lsf::document::Document;
use crate::lsf::schema::LOAD_INDICES;
use crate::lsf::{FileKind, words};
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Cluster<'l> {
    given: HashSet<FileKind>,
    including: HashSet<FileKind>,
    pub has_memory_unit: bool,
    pub resources: HashMap<&'l str, Resource>,
    pub pools: HashMap<&'l str, Pools<'l>>,
    /// Each queue's priority, unless it depends on the time.
    pub queues: HashMap<&'l str, Option<i64>>,
    pub types_and_models: HashSet<&'l str>,
    hosts: HashSet<String>,
    groups: HashSet<String>,
    /// The groups that list each member.
    parents: HashMap<String, Vec<String>>,
}

pub struct Resource {
    pub is_numeric: bool,
    pub is_dynamic: bool,
    pub is_consumable: bool,
}

/// Where a resource is mapped.
pub struct Pools<'l> {
    words: Vec<&'l str>,
    /// The hosts and groups through which a job can get it.
    reach: OnceCell<Option<HashSet<String>>>,
}

impl<'l> Cluster<'l> {
    pub fn new(documents: &[Document], entries: impl Iterator<Item = &'l Entry<'l>>) -> Self {
        let mut cluster = Self::default();
        for document in documents {
            cluster.given.insert(document.kind);
            cluster.including.extend(document.has_include().then_some(document.kind));
            let mut pairs = document.loose.iter().filter_map(|line| line.pair());
            cluster.has_memory_unit |= pairs.any(|(key, value)| key == "LSF_UNIT_FOR_LIMITS" && !value.is_empty());
        }
        entries.for_each(|entry| cluster.learn(entry));
        cluster
    }

    fn learn(&mut self, entry: &Entry<'l>) {
        match (entry.spec.file, entry.spec.name) {
            (_, "Resource") if !entry.fields.is_empty() => {
                self.resources.entry(entry.name).or_insert(Resource::of(entry));
            }
            (_, "ResourceMap") => {
                let instances = words::clauses(entry.value("LOCATION").unwrap_or_default());
                let words = instances.iter().filter_map(|(_, hosts)| *hosts).flat_map(str::split_ascii_whitespace);
                self.pools.insert(entry.name, Pools { words: words.collect(), reach: OnceCell::new() });
            }
            (_, "Queue") => {
                let priority = match entry.get("PRIORITY")[..] {
                    [] if entry.is_whole => Some(1),
                    [only] if only.line.branch.is_empty() => only.value.parse().ok(),
                    _ => None,
                };
                self.queues.entry(entry.name).and_modify(|known| *known = None).or_insert(priority);
            }
            (_, "HostType" | "HostModel") => self.types_and_models.extend([entry.name]),
            (FileKind::Cluster, "Host") => self.hosts.extend([short(entry.name)]),
            (_, "HostGroup" | "HostPartition" | "ComputeUnit") => {
                self.groups.insert(short(entry.name));
                let lists = entry.fields.iter().filter(|field| field.is("GROUP_MEMBER MEMBER HOSTS"));
                for member in lists.flat_map(|field| field.words()).filter(|word| !word.starts_with('~')) {
                    // A pattern, or a list that a program gives, may hold any host.
                    let member = plain_host(member).map_or("all".to_string(), short);
                    self.parents.entry(member).or_default().push(short(entry.name));
                }
            }
            _ => {}
        }
    }

    pub fn has(&self, kind: FileKind) -> bool {
        self.given.contains(&kind)
    }

    /// Whether nothing that this file defines can be hidden behind an `#INCLUDE`.
    pub fn is_sure_of(&self, kind: FileKind) -> bool {
        !self.including.contains(&kind)
    }

    pub fn is_undeclared(&self, resource: &str) -> bool {
        let is_built_in = words::among(LOAD_INDICES, resource) || words::among("slots ngpus_physical", resource);
        self.has(FileKind::Shared) && !is_built_in && !self.resources.contains_key(resource)
    }

    /// `[default]` gives each host a value of its own, which is not sharing.
    pub fn is_shared(&self, resource: &str) -> bool {
        self.pools.get(resource).is_some_and(|pools| pools.words.iter().any(|word| *word != "default"))
    }

    pub fn knows_host(&self, name: &str) -> bool {
        self.hosts.contains(&short(name)) || self.groups.contains(&short(name))
    }

    /// False only if it is certain that this host, or every host of this group, lacks the resource.
    pub fn may_reach(&self, word: &str, resource: &str) -> bool {
        let reach = self.pools.get(resource).and_then(|pools| pools.reach.get_or_init(|| self.reach(pools)).as_ref());
        let host = plain_host(word).filter(|host| self.knows_host(host));
        reach.zip(host).is_none_or(|(reach, host)| reach.contains(&short(host)))
    }

    fn reach(&self, pools: &Pools) -> Option<HashSet<String>> {
        let excluded: HashSet<_> = pools.words.iter().filter_map(|word| word.strip_prefix('~')).map(short).collect();
        let mut pending = vec!["all".to_string()];
        for word in pools.words.iter().filter(|word| !word.starts_with('~')) {
            match *word {
                "all" if !excluded.is_empty() => pending.extend(self.hosts.difference(&excluded).cloned()),
                _ => pending.push(short(plain_host(word)?)),
            }
        }
        let mut reach = HashSet::new();
        while let Some(name) = pending.pop() {
            if reach.insert(name.clone()) {
                pending.extend(self.parents.get(&name).into_iter().flatten().cloned());
            }
        }
        Some(reach)
    }
}

impl Resource {
    pub fn of(entry: &Entry) -> Self {
        let is = |key, wanted| entry.value(key).is_some_and(|value| words::among(wanted, value));
        let is_numeric = is("TYPE", "Numeric");
        let is_dynamic = entry.value("INTERVAL").is_some_and(|interval| interval != "0");
        Self { is_numeric, is_dynamic, is_consumable: is_numeric && !is("CONSUMABLE", "N") }
    }
}

/// The host or group that a word of a list names, unless it is a keyword or a pattern.
pub fn plain_host(word: &str) -> Option<&str> {
    let name = word.trim_start_matches('~').split(['+', '!']).next()?;
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    (is_plain && !words::among("all allremote others default none", name)).then_some(name)
}

/// LSF takes a host by its short or its full name, in any case.
pub fn short(host: &str) -> String {
    let is_address = host.chars().all(|c| c.is_ascii_digit() || c == '.');
    host.split('.').next().filter(|_| !is_address).unwrap_or(host).to_ascii_lowercase()
}
