//! Rules on the names of hosts, groups and queues: each is defined once, and what is used is defined.

use super::cluster::{Cluster, plain_host};
use super::entry::{Entry, Seen};
use super::{Report, resources};
use crate::lsf::FileKind;
use crate::lsf::line::Line;
use crate::lsf::words::{self, excerpt};
use crate::msg;

pub fn check_repeats(entries: &[Entry], report: &mut Report) {
    let mut seen = Seen::default();
    let may_repeat = |entry: &Entry| entry.name.is_empty() || words::among("UserMap HostExport", entry.spec.name);
    for Entry { spec, name, line, .. } in entries.iter().filter(|entry| !may_repeat(entry)) {
        if seen.is_repeat(format!("{} {}", spec.name, spec.identity(name)), &line.branch) {
            let message = msg!("lsf-repeated-name", section = spec.name, name = excerpt(name));
            report.add(line, words::among("Queue Host", spec.name), message);
        }
    }
}

pub fn check(entry: &Entry, cluster: &Cluster, report: &mut Report) {
    if entry.spec.name == "UserGroup" && (entry.name == "all" || entry.name.contains('/')) {
        report.error(entry.line, msg!("lsf-group-name", name = excerpt(entry.name)));
    }
    if entry.spec.file == FileKind::Hosts && entry.spec.is_of_hosts() {
        // A row may name a type or a model. Without lsf.shared, capitals are the only sign of one.
        let may_be_type = !cluster.has(FileKind::Shared) && entry.name.contains(|c: char| c.is_ascii_uppercase());
        if !may_be_type && !cluster.types_and_models.contains(entry.name) {
            check_host(entry.line, entry.name, cluster, report);
        }
    }
    for field in &entry.fields {
        // Commas inside brackets belong to a range of hosts.
        let has_commas = || words::clauses(field.value).iter().any(|(head, _)| head.contains(','));
        if field.is("GROUP_MEMBER USERS") && has_commas() {
            let value = excerpt(&field.value.replace(',', " "));
            report.error(field.line, msg!("lsf-commas", key = field.key, value = value));
        }
        let lists_hosts = field.is("HOSTS PER_HOST") || (entry.spec.name == "HostGroup" && field.is("GROUP_MEMBER"));
        // Any word may be a group, and only lsb.hosts can tell.
        if lists_hosts && cluster.has(FileKind::Hosts) {
            words::split(field.value).iter().for_each(|word| check_host(field.line, word, cluster, report));
        }
        if entry.spec.is_of_hosts() && field.is("RESOURCES") {
            for name in field.words().filter_map(|word| word.trim_start_matches('!').split('=').next()) {
                resources::check_declared(field.line, name, cluster, report);
            }
        }
        if field.is("DEFAULT_QUEUE") && cluster.has(FileKind::Queues) {
            // LSF makes the queue “default” itself.
            for name in field.words().filter(|name| *name != "default" && !cluster.queues.contains_key(name)) {
                let message = msg!("lsf-default-queue", name = excerpt(name));
                report.add(field.line, cluster.is_sure_of(FileKind::Queues), message);
            }
        }
    }
}

pub fn check_host(line: &Line, word: &str, cluster: &Cluster, report: &mut Report) {
    if let Some(name) = plain_host(word).filter(|name| cluster.has(FileKind::Cluster) && !cluster.knows_host(name)) {
        report.warn(line, msg!("lsf-unknown-host", name = excerpt(name)));
    }
}
