//! Running read-only shell and judging it: prechecks, goals and `check` steps.

use super::gather::persist;
use super::job::Job;
use crate::model::*;
use crate::msg;
use crate::ssh::Fault;
use futures::future::join_all;
use indexmap::IndexMap;
use std::time::{Duration, Instant};

/// Tries until the check passes or its `within` has run out. Gives the last output and its verdict.
pub async fn try_check(
    job: &Job<'_>,
    host: &HostName,
    check: &Check,
    patience: Duration,
) -> Result<(Output, Result<(), Message>), Fault> {
    let started = Instant::now();
    loop {
        let output = persist(&job.fleet, host, patience, async |session| session.probe(&check.shell).await).await?;
        let verdict = check.expect.judge(&check.shell, &output);
        let left = Duration::from_secs(check.within_seconds).saturating_sub(started.elapsed());
        if verdict.is_ok() || left.is_zero() || job.stop().is_some() {
            return Ok((output, verdict));
        }
        tokio::time::sleep((started.elapsed() / 4).clamp(Duration::from_millis(100), Duration::from_secs(2)).min(left))
            .await;
    }
}

/// A check's output as it is kept.
pub fn kept_output(masker: &Masker, output: &Output) -> String {
    // A cut may fall inside a secret.
    let end = if output.cut { masker.safe_cut(&output.bytes, output.bytes.len()) } else { output.bytes.len() };
    masker.output(&output.bytes[..end])
}

/// Each host's checks in order, every host at once. Hosts with the same result are listed together.
pub async fn run_checks(job: &Job<'_>, purpose: Purpose, checks: &[HostCheck], patience: Duration) -> Vec<CheckResult> {
    let mut by_host = IndexMap::<&HostName, Vec<(usize, &HostCheck)>>::new();
    for (index, check) in checks.iter().enumerate() {
        by_host.entry(&check.host).or_default().push((index, check));
    }
    let hosts = by_host.into_values().map(|checks| async move {
        let mut results = Vec::new();
        for (index, check) in checks {
            results.push((index, run_check(job, purpose, check, patience).await));
        }
        results
    });
    let mut results: Vec<_> = join_all(hosts).await.into_iter().flatten().collect();
    results.sort_by_key(|(index, _)| *index);
    let mut groups = IndexMap::<_, CheckResult>::new();
    for (_, result) in results {
        let key =
            (result.name.clone(), result.command.clone(), result.verdict, result.reason.clone(), result.output.clone());
        groups.entry(key).and_modify(|group| group.hosts.extend(result.hosts.clone())).or_insert(result);
    }
    groups.into_values().collect()
}

async fn run_check(job: &Job<'_>, purpose: Purpose, check: &HostCheck, patience: Duration) -> CheckResult {
    let masker = job.masker();
    let failed = if check.severity == Severity::Block { Verdict::Failed } else { Verdict::Warned };
    let (verdict, reason, output) = match check.trusted {
        false => (Verdict::NotChecked, Some(msg!("check-not-trusted")), String::new()),
        true => match try_check(job, &check.host, &check.check, patience).await {
            Ok((output, Ok(()))) => (
                Verdict::Passed,
                output.cut.then(|| msg!("check-output-cut", limit = limits::CHECK_OUTPUT_BYTES >> 20)),
                kept_output(&masker, &output),
            ),
            Ok((output, Err(reason))) => (failed, Some(reason), kept_output(&masker, &output)),
            Err(fault) => (failed, Some(fault.into_message()), String::new()),
        },
    };
    let (name, command) =
        (masker.text(check.name.as_bytes()), masker.text(check.check.shell.text.trim_end().as_bytes()));
    CheckResult {
        purpose,
        name,
        hosts: vec![check.host.clone()],
        command,
        verdict,
        reason: reason.map(|reason| masker.message(reason)),
        output,
    }
}

/// One sentence for each check that failed.
pub fn failures(results: &[CheckResult]) -> Vec<Message> {
    let failed = results.iter().filter(|result| result.verdict == Verdict::Failed);
    let sentence = |result: &CheckResult| {
        msg!(format!("outcome-{}-failed", result.purpose), name = result.name, hosts = listed(&result.hosts))
            .because(result.reason.clone().unwrap_or(msg!("nothing")))
    };
    failed.map(sentence).collect()
}
