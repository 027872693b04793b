//! Rules on what a queue reserves: `rusage[…]` in RES_REQ, and RESRSV_LIMIT.

use super::cluster::Cluster;
use super::entry::{Entry, Field};
use super::{Report, resources};
use crate::lsf::FileKind;
use crate::lsf::words::{self, excerpt};
use crate::msg;
use std::collections::{HashMap, HashSet};

struct Reservation<'l> {
    resource: &'l str,
    /// One amount for each phase.
    amounts: Vec<&'l str>,
    durations: usize,
}

pub fn check(queue: &Entry, cluster: &Cluster, report: &mut Report) {
    for field in queue.get("RESRSV_LIMIT") {
        for (resource, _) in ranges(field.value) {
            resources::check_declared(field.line, resource, cluster, report);
        }
    }
    for field in queue.get("RES_REQ") {
        let limits = queue.beside(&field, "RESRSV_LIMIT");
        let limits: Vec<HashMap<_, _>> = limits.iter().map(|limit| ranges(limit.value).collect()).collect();
        let hosts = queue.beside(&field, "HOSTS");
        let mut used = HashSet::new();
        let sections = field.value.split("rusage").skip(1).filter_map(|rest| rest.trim_ascii().strip_prefix('['));
        for alternative in sections.filter_map(|rest| rest.split(']').next()).flat_map(|usage| usage.split("||")) {
            let mut seen = HashSet::new();
            for reservation in reservations(alternative) {
                let name = excerpt(reservation.resource);
                if !seen.insert(reservation.resource) {
                    report.error(field.line, msg!("lsf-rusage-twice", name = name));
                }
                if !has_sound_phases(&reservation) {
                    report.error(field.line, msg!("lsf-rusage-phases", name = name));
                }
                let mut ranges = limits.iter().filter_map(|limit| limit.get(reservation.resource));
                if let Some(range) = ranges.find(|range| is_outside(&reservation, range)) {
                    let message = msg!("lsf-rusage-range", name = name, range = excerpt(range));
                    report.add(field.line, queue.is_whole, message);
                }
                if used.insert(reservation.resource) {
                    check_resource(&field, reservation.resource, &hosts, cluster, report);
                }
            }
        }
    }
}

fn check_resource(field: &Field, resource: &str, hosts: &[Field], cluster: &Cluster, report: &mut Report) {
    let name = excerpt(resource);
    resources::check_declared(field.line, resource, cluster, report);
    if cluster.resources.get(resource).is_some_and(|resource| !resource.is_consumable) {
        report.add(field.line, cluster.is_sure_of(FileKind::Shared), msg!("lsf-rusage-not-consumable", name = name));
    }
    let is_cut_off = |hosts: &Field| {
        let mut included = hosts.words().filter(|word| !word.starts_with('~')).peekable();
        included.peek().is_some() && !included.any(|word| cluster.may_reach(word, resource))
    };
    if hosts.iter().any(is_cut_off) {
        report.warn(field.line, msg!("lsf-out-of-reach", name = name));
    }
}

/// Reads `mem=(9 4):duration=(6), lic=1`. A duration belongs to everything between the same commas.
fn reservations(text: &str) -> Vec<Reservation<'_>> {
    let mut all = Vec::new();
    for group in text.split(',') {
        let terms = group.split(':').filter_map(|term| term.split_once('='));
        let terms = terms.map(|(name, value)| (name.trim_ascii(), words::split(words::bare(value.trim_ascii()))));
        let (options, resources): (Vec<_>, Vec<_>) =
            terms.partition(|(name, _)| ["duration", "decay", "threshold"].contains(name));
        let durations = options.iter().find(|(name, _)| *name == "duration").map_or(0, |(_, list)| list.len());
        all.extend(resources.into_iter().map(|(resource, amounts)| Reservation { resource, amounts, durations }));
    }
    all
}

fn has_sound_phases(Reservation { amounts, durations, .. }: &Reservation) -> bool {
    let rises = |pair: &[&str]| number(pair[0]).zip(number(pair[1])).is_some_and(|(first, next)| next > first);
    durations + 1 >= amounts.len() && !amounts.windows(2).any(rises)
}

/// Reads `[lic=1,4] [mem=9000]`.
fn ranges(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let ranges = words::clauses(text).into_iter().filter_map(|(_, range)| range?.split_once('='));
    ranges.map(|(resource, range)| (resource.trim_ascii(), range.trim_ascii()))
}

fn is_outside(reservation: &Reservation, range: &str) -> bool {
    let (least, most) = range.split_once(',').unwrap_or(("0", range));
    let (least, most) = (number(least).unwrap_or(0.0), number(most).unwrap_or(f64::INFINITY));
    reservation.amounts.iter().filter_map(|amount| number(amount)).any(|amount| amount < least || amount > most)
}

/// An amount with a unit is not compared, as the other side's unit may be the cluster's.
fn number(text: &str) -> Option<f64> {
    text.trim_ascii().parse().ok()
}
