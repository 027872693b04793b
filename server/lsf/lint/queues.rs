//! Rules on a queue's keys: preemption, fair share and limits.

use super::cluster::Cluster;
use super::entry::{Entry, Field};
use super::{Report, resources, values};
use crate::lsf::FileKind;
use crate::lsf::schema::{LOAD_INDICES, QUEUE_KEYS};
use crate::lsf::words::{self, excerpt};
use crate::model::suggest;
use crate::msg;
use std::collections::HashSet;

pub fn check(queue: &Entry, cluster: &Cluster, report: &mut Report) {
    if queue.name.is_empty() || queue.name == "default" {
        report.add(queue.line, queue.is_whole || !queue.name.is_empty(), msg!("lsf-queue-name"));
    }
    for field in &queue.fields {
        let (line, value) = (field.line, excerpt(field.value));
        match field.key.to_ascii_uppercase().as_str() {
            "RUN_LIMIT" => {
                report.error(line, msg!("lsf-wrong-key", key = field.key, right = "RUNLIMIT", value = value))
            }
            "SLOT_LIMIT" => {
                report.error(line, msg!("lsf-wrong-key", key = field.key, right = "QJOB_LIMIT", value = value));
            }
            "PREEMPTABLE" if words::among("N NO", &value) => report.error(line, msg!("lsf-preemptable-no")),
            "PREEMPTABLE" => report.error(line, msg!("lsf-preemptable-yes")),
            "RC_INTERVAL" => report.error(line, msg!("lsf-rc-interval")),
            "NICE" if !matches!(value.parse(), Ok(-20..=20)) => report.warn(line, msg!("lsf-nice", value = value)),
            _ if field.is(QUEUE_KEYS) || field.is(LOAD_INDICES) => check_limit(field, cluster, report),
            _ if resources::check_threshold(line, field.key, cluster, report) => {}
            _ => {
                let hint = suggest(field.key, QUEUE_KEYS.split_ascii_whitespace());
                report.warn(line, msg!("lsf-unknown-key", key = excerpt(field.key)).because(hint));
            }
        }
    }
    // Unbalanced brackets have been reported already.
    let whole = |key| queue.get(key).into_iter().filter(|field| words::is_balanced(field.value));
    whole("PREEMPTION").for_each(|field| check_preemption(queue, &field, cluster, report));
    whole("FAIRSHARE").for_each(|field| check_fairshare(queue, &field, report));
}

fn check_preemption(queue: &Entry, field: &Field, cluster: &Cluster, report: &mut Report) {
    let clauses = words::clauses(field.value);
    let is_side =
        |(side, queues): &(&str, Option<&str>)| words::among("PREEMPTIVE PREEMPTABLE", side) && *queues != Some("");
    let is_one_of_each = match clauses[..] {
        [_] => true,
        [(first, _), (second, _)] => !first.eq_ignore_ascii_case(second),
        _ => false,
    };
    if !is_one_of_each || !clauses.iter().all(is_side) {
        return report.error(field.line, msg!("lsf-preemption-form", value = excerpt(field.value)));
    }
    let priority = match queue.beside(field, "PRIORITY")[..] {
        [only] => only.value.parse().ok(),
        _ => cluster.queues.get(queue.name).copied().flatten(),
    };
    for (side, others) in clauses {
        let is_preemptive = side.eq_ignore_ascii_case("PREEMPTIVE");
        if !is_preemptive && queue.beside(field, "BACKFILL").iter().any(|flag| words::among("Y YES", flag.value)) {
            report.warn(field.line, msg!("lsf-backfill-preemptable"));
        }
        for word in others.unwrap_or_default().split_ascii_whitespace() {
            let other = word.split('+').next().unwrap_or(word);
            let name = excerpt(other);
            match (cluster.queues.get(other), priority) {
                (None, _) if other != "others" => report.warn(field.line, msg!("lsf-preemption-missing", name = name)),
                (Some(Some(theirs)), Some(ours)) if is_preemptive && *theirs >= ours => {
                    report.warn(field.line, msg!("lsf-preemption-not-lower", name = name));
                }
                (Some(Some(theirs)), Some(ours)) if !is_preemptive && *theirs <= ours => {
                    report.warn(field.line, msg!("lsf-preemption-not-higher", name = name));
                }
                _ => {}
            }
        }
    }
}

fn check_fairshare(queue: &Entry, field: &Field, report: &mut Report) {
    let holders = match words::clauses(field.value)[..] {
        [(head, Some(shares))] if head.eq_ignore_ascii_case("USER_SHARES") => values::shareholders(shares),
        _ => None,
    };
    let Some(holders) = holders else {
        return report.error(field.line, msg!("lsf-fairshare-form", value = excerpt(field.value)));
    };
    let holders: HashSet<_> = holders.iter().map(|who| who.trim_end_matches('@')).collect();
    let users = queue.beside(field, "USERS");
    let covers_users = !users.is_empty() && users.iter().flat_map(Field::words).all(|user| holders.contains(user));
    if !covers_users && !holders.contains("default") && !holders.contains("others") {
        report.warn(field.line, msg!("lsf-fairshare-shuts-out"));
    }
}

fn check_limit(field: &Field, cluster: &Cluster, report: &mut Report) {
    let is_bare = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    if field.is("RUNLIMIT CPULIMIT MEMLIMIT DATALIMIT PROCESSLIMIT THREADLIMIT TASKLIMIT PROCLIMIT") {
        let amounts: Option<Vec<_>> = field.words().map(amount).collect();
        let falls = |pair: &[(f64, bool)]| pair[0].1 == pair[1].1 && pair[0].0 > pair[1].0;
        if amounts.is_some_and(|amounts| amounts.windows(2).any(falls)) {
            let mut sorted: Vec<_> = field.words().collect();
            sorted.sort_by(|a, b| amount(a).unwrap_or_default().0.total_cmp(&amount(b).unwrap_or_default().0));
            report.error(field.line, msg!("lsf-limit-order", key = field.key, value = excerpt(&sorted.join(" "))));
        }
    }
    let has_no_unit = cluster.has(FileKind::Conf) && !cluster.has_memory_unit;
    if field.is("MEMLIMIT SWAPLIMIT") && has_no_unit && field.words().any(is_bare) {
        report.warn(field.line, msg!("lsf-memory-unit", key = field.key, value = excerpt(field.value)));
    }
}

/// A count, `[hours:]minutes[/host]` or a size, and whether it names its unit.
fn amount(word: &str) -> Option<(f64, bool)> {
    let word = word.split('/').next()?.to_ascii_uppercase();
    if let Some((hours, minutes)) = word.split_once(':') {
        return Some((hours.parse::<f64>().ok()? * 60.0 + minutes.parse::<f64>().ok()?, false));
    }
    let word = word.trim_end_matches('B');
    let sized =
        ['K', 'M', 'G', 'T'].into_iter().zip(1..).find_map(|(unit, power)| Some((word.strip_suffix(unit)?, power)));
    let (number, power) = sized.unwrap_or((word, 0));
    Some((number.parse::<f64>().ok()? * 1024_f64.powi(power), power > 0))
}
