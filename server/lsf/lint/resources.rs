//! Rules on resources: how they are declared, mapped to hosts and limited.

use super::cluster::{Cluster, Resource, plain_host, short};
use super::entry::{Entry, Field};
use super::{Report, names};
use crate::lsf::FileKind;
use crate::lsf::line::Line;
use crate::lsf::words::{self, excerpt};
use crate::msg;
use std::collections::{BTreeSet, HashMap, HashSet};

/// The manual also reserves the three `define_ncpus_` names, but stock files declare them.
const RESERVED: &str = "cpu cpuf io logins ls idle maxmem maxswp maxtmp type model status it mem ncpus nprocs ncores \
    nthreads ndisks pg r15m r15s r1m swap swp tmp ut local dchost jobvm";

const CONSUMERS: [(&str, &str); 6] = [
    ("USERS", "PER_USER"),
    ("QUEUES", "PER_QUEUE"),
    ("HOSTS", "PER_HOST"),
    ("PROJECTS", "PER_PROJECT"),
    ("APPS", "PER_APP"),
    ("LIC_PROJECTS", "PER_LIC_PROJECT"),
];

pub fn check_declaration(entry: &Entry, report: &mut Report) {
    let name = entry.name;
    let reads_as_number = name.starts_with(|c: char| c.is_ascii_digit())
        || name.get(..3).is_some_and(|start| words::among("inf nan", start));
    if RESERVED.split_ascii_whitespace().any(|reserved| reserved == name) {
        report.error(entry.line, msg!("lsf-resource-reserved", name = name));
    } else if name.len() > 39 || reads_as_number || name.contains(|c| ":.()[+-*/!&|<>@=,".contains(c)) {
        report.error(entry.line, msg!("lsf-resource-name"));
    }
    if entry.value("CONSUMABLE").is_some() && !Resource::of(entry).is_numeric {
        report.warn(entry.line, msg!("lsf-consumable-type"));
    }
}

pub fn check_declared(line: &Line, name: &str, cluster: &Cluster, report: &mut Report) {
    if cluster.is_undeclared(name) {
        report.warn(line, msg!("lsf-undeclared", name = excerpt(name)));
    }
}

/// Judges an unknown key or column as a load threshold. False if it cannot be one.
pub fn check_threshold(line: &Line, name: &str, cluster: &Cluster, report: &mut Report) -> bool {
    if cluster.is_shared(name) {
        report.add(line, cluster.is_sure_of(FileKind::Cluster), msg!("lsf-shared-threshold", name = excerpt(name)));
        return true;
    }
    // Without lsf.shared, small letters are the only sign of a site's own index.
    let may_be_index = !cluster.has(FileKind::Shared) && !name.contains(|c: char| c.is_ascii_uppercase());
    may_be_index || cluster.resources.contains_key(name)
}

pub fn check_map(entry: &Entry, cluster: &Cluster, report: &mut Report) {
    check_declared(entry.line, entry.name, cluster, report);
    let Some(location) = entry.value("LOCATION").filter(|location| words::is_balanced(location)) else { return };
    let instances = words::clauses(location);
    let is_instance = |(amount, hosts): &(&str, Option<&str>)| {
        (amount.is_empty() || amount.ends_with('@')) && hosts.is_some_and(|hosts| !hosts.is_empty())
    };
    if !instances.iter().all(is_instance) {
        return report.error(entry.line, msg!("lsf-location-form"));
    }
    if let Some(resource) = cluster.resources.get(entry.name) {
        let is_sure = cluster.is_sure_of(FileKind::Shared);
        if resource.is_dynamic && instances.iter().any(|(amount, _)| !amount.is_empty()) {
            report.add(entry.line, is_sure, msg!("lsf-amount-dynamic"));
        } else if resource.is_numeric && !resource.is_dynamic && instances.iter().any(|(amount, _)| amount.len() < 2) {
            report.add(entry.line, is_sure, msg!("lsf-amount-missing"));
        }
    }
    let pools: Vec<Vec<&str>> = instances.iter().map(|(_, hosts)| words::split(hosts.unwrap_or_default())).collect();
    if pools.iter().any(|pool| !pool.contains(&"all") && pool.iter().any(|word| word.starts_with('~'))) {
        report.error(entry.line, msg!("lsf-exclusion-without-all"));
    }
    for host in in_two_pools(&pools) {
        report.error(entry.line, msg!("lsf-two-pools", name = excerpt(&host)));
    }
    pools.iter().flatten().for_each(|word| names::check_host(entry.line, word, cluster, report));
}

fn in_two_pools(pools: &[Vec<&str>]) -> BTreeSet<String> {
    let everyone = pools.iter().position(|pool| pool.contains(&"all"));
    let excluded = everyone.iter().flat_map(|index| &pools[*index]).filter_map(|word| word.strip_prefix('~'));
    let excluded: HashSet<_> = excluded.map(short).collect();
    let (mut homes, mut twice) = (HashMap::new(), BTreeSet::new());
    for (index, pool) in pools.iter().enumerate() {
        // Two pools of `all` may well exclude each other's hosts.
        let is_partial = pool.iter().any(|word| word.starts_with('~'));
        for word in pool.iter().filter(|word| !(word.starts_with('~') || (is_partial && **word == "all"))) {
            let host = short(word);
            let is_in_all = everyone.is_some_and(|all| all != index) && !excluded.contains(&host);
            if *homes.entry(host.clone()).or_insert(index) != index || (is_in_all && plain_host(word).is_some()) {
                twice.insert(host);
            }
        }
    }
    twice
}

pub fn check_limit(limit: &Entry, cluster: &Cluster, report: &mut Report) {
    for (together, each) in CONSUMERS {
        for field in limit.get(each).iter().filter(|field| !limit.beside(field, together).is_empty()) {
            report.error(field.line, msg!("lsf-limit-pair", first = together, second = each));
        }
    }
    let lacks_hosts = |field: &&Field| field.value.ends_with('%') && limit.beside(field, "PER_HOST").is_empty();
    for field in limit.get("MEM").iter().filter(lacks_hosts) {
        report.add(field.line, limit.is_whole, msg!("lsf-limit-percent"));
    }
    for field in limit.get("RESOURCE") {
        for name in words::clauses(field.value).into_iter().filter_map(|(_, amount)| amount?.split(',').next()) {
            check_declared(field.line, name.trim_ascii(), cluster, report);
        }
    }
}
