//! Rules on values that hold in every section: repeats, brackets, comments, time windows and shares.

use super::Report;
use super::entry::{Entry, Seen};
use crate::lsf::line::Line;
use crate::lsf::words::{self, excerpt};
use crate::msg;

/// Prose and shell, where a lone bracket may be meant.
const FREE_TEXT: &str = "DESCRIPTION PRE_EXEC POST_EXEC HOST_PRE_EXEC HOST_POST_EXEC JOB_STARTER JOB_CONTROLS";

pub fn check(entry: &Entry, report: &mut Report) {
    let mut seen = Seen::default();
    for field in &entry.fields {
        let key = excerpt(field.key);
        if seen.is_repeat(field.key.to_ascii_uppercase(), &field.line.branch) {
            report.warn(field.line, msg!("lsf-repeated-key", key = key));
        }
        if field.line.is_cut && field.line.text.ends_with(field.value) && field.line.pair().is_some() {
            report.warn(field.line, msg!("lsf-cut-short", key = key));
        }
        if !field.is(FREE_TEXT) && !words::is_balanced(field.value) {
            report.error(field.line, msg!("lsf-unbalanced", key = key));
        } else if field.is("RUN_WINDOW DISPATCH_WINDOW RUNWINDOW TIME_WINDOW") && !field.value.is_empty() {
            check_windows(field.line, field.value, report);
        } else if field.is("USER_SHARES") && shareholders(field.value).is_none() {
            report.error(field.line, msg!("lsf-shares-form", value = excerpt(field.value)));
        }
    }
}

pub fn check_windows(line: &Line, text: &str, report: &mut Report) {
    let is_zone = |word: &&str| word.starts_with(|c: char| c.is_ascii_uppercase());
    let mut windows = text.split_ascii_whitespace();
    if !windows.next().is_some_and(is_window) || !windows.filter(|word| !is_zone(word)).all(is_window) {
        report.error(line, msg!("lsf-time-window", value = excerpt(text)));
    }
}

fn is_window(text: &str) -> bool {
    let parts = |time: &str| {
        let numbers: Vec<u8> = time.split(':').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        matches!(numbers[..], [0..24] | [0..24, 0..60] | [0..=7, 0..24, 0..60]).then_some(numbers.len())
    };
    text.split_once('-').is_some_and(|(from, to)| parts(from).is_some() && parts(from) == parts(to))
}

/// Who has a share in `[a,5] [b,1]`, if that is its form.
pub fn shareholders(text: &str) -> Option<Vec<&str>> {
    let mut holders = Vec::new();
    for (head, share) in words::clauses(text) {
        let (who, amount) = share.filter(|_| head.is_empty())?.split_once(',')?;
        amount.trim_ascii().parse::<u64>().ok().filter(|amount| *amount > 0 && !who.is_empty())?;
        holders.push(who.trim_ascii());
    }
    (!holders.is_empty()).then_some(holders)
}
