//! Commands that start a run, stream its log and wait for its end.

use super::arguments::{RunCommand, Target};
use super::changes::{fetch, headline};
use super::client::{Client, Reply};
use super::{Exit, Failure, Result};
use crate::api::Started;
use crate::model::*;
use crate::msg;
use crate::view::{Terminal, standings};
use crate::workflow::{Followed, LogFilter, Resumption, RollbackRequest, RunDetail};
use serde_json::json;
use std::time::{Duration, Instant};

/// A run goes on while the portal restarts, so the command that follows it waits too.
const PATIENCE: Duration = Duration::from_secs(120);

pub async fn run(client: &Client, command: RunCommand) -> Result {
    match command {
        RunCommand::Plan(target) => start(client, &target, &["plan"], json!({})).await,
        RunCommand::Run(target) => start(client, &target, &["run"], json!({})).await,
        RunCommand::Drift(target) => start(client, &target, &["drift"], json!({})).await,
        RunCommand::Cancel { target, after_step } => {
            // The run fails, as was asked; the command has succeeded if nothing is left unknown.
            start(client, &target, &["cancel"], json!({ "after_step": after_step })).await?;
            Ok(if fetch(client, target.id).await?.value.change.state == State::Paused {
                Exit::Failed
            } else {
                Exit::Success
            })
        }
        RunCommand::Resume { target, retry, skip, mark_done, reason, hosts, hold } => {
            let decisions = [(retry, Decision::Retry), (skip, Decision::Skip), (mark_done, Decision::MarkDone)];
            let decision = decisions.into_iter().find_map(|(chosen, decision)| chosen.then_some(decision));
            let exit = start(
                client,
                &target,
                &["resume"],
                json!(Resumption { decision, reason: reason.unwrap_or_default(), hosts, hold }),
            )
            .await?;
            Ok(if hold { Exit::Success } else { exit })
        }
        RunCommand::Rollback { target, yes: false, keep } => {
            start(client, &target, &["rollback", "plan"], json!(RollbackRequest { keep })).await
        }
        RunCommand::Rollback { target, yes: true, keep } => {
            let started: Reply<Started> = client
                .post(&["changes", &target.id.to_string(), "rollback", "plan"], &RollbackRequest { keep })
                .await?;
            let run = follow(client, started.value.run, LogFilter::default()).await?;
            let Some(digest) = &run.digest else { return conclude(client, &run).await };
            if let Some(plan) = detail(client, run.id).await?.value.plan.filter(|_| !client.console.json) {
                client.console.write(&Terminal::new(client.console.language).plan(&plan).take());
            }
            start(client, &target, &["rollback"], json!({ "digest": digest })).await
        }
        RunCommand::Log { id, host, follow } => log(client, id, host, follow).await,
    }
}

async fn detail(client: &Client, run: RunId) -> Result<Reply<RunDetail>> {
    client.get(&["runs", &run.to_string()], &()).await
}

async fn start(client: &Client, target: &Target, request: &[&str], body: serde_json::Value) -> Result {
    // These two join a run whose log has begun, and print only what is new.
    let mut after = 0;
    if let ["resume" | "cancel"] = request
        && let Some(run) = fetch(client, target.id)
            .await?
            .value
            .runs
            .iter()
            .rfind(|run| run.kind.changes_hosts() && (run.begun || run.state.is_active()))
    {
        after = detail(client, run.id).await?.value.logged;
    }
    let started: Reply<Started> = client.post(&[&["changes", &target.id.to_string()], request].concat(), &body).await?;
    if target.detach {
        let reply = fetch(client, target.id).await?;
        client.console.result(&reply.json, |text| _ = text.say(0, &headline(&reply.value.change)));
        return Ok(Exit::Success);
    }
    conclude(client, &follow(client, started.value.run, LogFilter { after, ..LogFilter::default() }).await?).await
}

/// Prints a run's log as it comes. Gives the run once it has ended.
async fn follow(client: &Client, run: RunId, mut filter: LogFilter) -> Result<Run> {
    let mut terminal = Terminal::new(client.console.language);
    let mut heard = Instant::now();
    loop {
        let Followed { run, chunks } = match client.get(&["runs", &run.to_string(), "follow"], &filter).await {
            Err(Failure::Away(_)) if heard.elapsed() < PATIENCE => {
                tokio::time::sleep(Duration::from_millis(300)).await;
                continue;
            }
            reply => reply?.value,
        };
        heard = Instant::now();
        if chunks.is_empty() && !run.state.is_active() {
            return Ok(run);
        }
        for chunk in &chunks {
            filter.after = chunk.number;
            terminal.log(chunk, filter.host.is_none());
        }
        let text = terminal.take();
        if !client.console.json {
            client.console.write(&text);
        }
    }
}

async fn conclude(client: &Client, run: &Run) -> Result {
    let console = client.console;
    let mut change = fetch(client, run.change).await?;
    // A rollback on failure is part of what the person started.
    if let Some(rollback) = change.value.runs.iter().find(|other| {
        run.kind == RunKind::Apply && other.kind == RunKind::Rollback && other.id > run.id && other.basis.is_none()
    }) {
        follow(client, rollback.id, LogFilter::default())
            .await?
            .outcome
            .iter()
            .for_each(|message| console.warn(message));
        change = fetch(client, run.change).await?;
    }
    let detail = detail(client, run.id).await?;
    let needs_ledger = run.kind.changes_hosts() && run.state != RunState::Done && !console.json;
    let ledger: Vec<LedgerRow> = if needs_ledger {
        client.get(&["changes", &run.change.to_string(), "ledger"], &()).await?.value
    } else {
        Vec::new()
    };
    change.json["run"] = detail.json;
    console.result(&change.json, |text| {
        summarise(text, &detail.value, &ledger);
        match (run.kind, run.state, &run.digest) {
            (RunKind::RollbackPlan, RunState::Done, _) => text.say(0, &msg!("cli-rollback-shown")),
            (RunKind::Drift, RunState::Done, _) => text.say(0, &msg!("drift-none")),
            (RunKind::Plan | RunKind::Apply, _, Some(digest)) => text.say(0, &msg!("cli-digest", digest = digest)),
            _ => text,
        };
        text.say(0, &headline(&change.value.change));
    });
    if console.json && run.state != RunState::Done {
        run.outcome.iter().for_each(|message| console.warn(message));
    }
    Ok(match run.state {
        RunState::Done => Exit::Success,
        RunState::Refused => Exit::Refused,
        _ => Exit::Failed,
    })
}

pub fn summarise(text: &mut Terminal, RunDetail { run, actions, plan, .. }: &RunDetail, ledger: &[LedgerRow]) {
    if let Some(plan) = plan {
        text.plan(plan);
    }
    // A plan has said all this already.
    for message in run.outcome.iter().filter(|_| run.kind.changes_hosts() || plan.is_none()) {
        text.say(0, message);
    }
    if matches!(run.state, RunState::Failed | RunState::Paused) {
        for (standing, hosts) in standings(actions, ledger) {
            text.say(
                0,
                &msg!("cli-standing", hosts = listed(hosts)).because(Message::new(format!("standing-{standing}"))),
            );
        }
    }
}

async fn log(client: &Client, id: ChangeId, host: Option<String>, follows: bool) -> Result {
    let mut change = fetch(client, id).await?;
    let mut all = Vec::new();
    for run in change.value.runs.iter().filter(|run| run.kind.changes_hosts()) {
        let mut filter = LogFilter { host: host.clone(), ..LogFilter::default() };
        if follows && !client.console.json {
            follow(client, run.id, filter).await?;
            continue;
        }
        let mut terminal = Terminal::new(client.console.language);
        while let chunks @ [.., last] =
            &client.get::<Vec<LogChunk>>(&["runs", &run.id.to_string(), "chunks"], &filter).await?.value[..]
        {
            filter.after = last.number;
            chunks.iter().for_each(|chunk| _ = terminal.log(chunk, host.is_none()));
            if !client.console.json {
                client.console.write(&terminal.take());
            }
        }
        all.push(terminal.take());
    }
    change.json["log"] = json!(all.concat());
    client.console.result(&change.json, |_| {});
    Ok(Exit::Success)
}
