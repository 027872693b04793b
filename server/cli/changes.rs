//! Drafting, reviewing and finding changes.

use super::arguments::{ChangeCommand, DraftFields};
use super::client::{Client, Reply};
use super::{Exit, Failure, Result, read_file};
use crate::api::ChangeReply;
use crate::model::*;
use crate::msg;
use crate::playbook::library;
use crate::view::Terminal;
use crate::workflow::{ChangeFilter, Found, RunDetail};
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use std::path::Path;

pub async fn run(client: &Client, command: ChangeCommand) -> Result {
    let console = client.console;
    let request = async |id: ChangeId, request: &str, body: Value| {
        client.post::<ChangeReply>(&["changes", &id.to_string(), request], &body).await
    };
    let is_new = matches!(command, ChangeCommand::New(_) | ChangeCommand::Repair { .. } | ChangeCommand::Revert { .. });
    let reply = match command {
        ChangeCommand::New(fields) => client.post(&["changes"], &filled(Draft::default(), fields)?).await?,
        ChangeCommand::Edit { id, fields } => edit(client, fetch(client, id).await?.value, fields).await?,
        ChangeCommand::Amend { id, fields } => {
            edit(client, request(id, "amend", json!({})).await?.value, fields).await?
        }
        ChangeCommand::Submit { id } => request(id, "submit", json!({})).await?,
        ChangeCommand::Approve { id, digest, comment } => {
            request(id, "approve", json!({ "digest": digest, "text": comment })).await?
        }
        ChangeCommand::Reject { id, reason } => request(id, "reject", json!({ "text": reason })).await?,
        ChangeCommand::Comment { id, text } => request(id, "notes", json!({ "text": text })).await?,
        ChangeCommand::Withdraw { id } => request(id, "withdraw", json!({})).await?,
        ChangeCommand::Close { id } => request(id, "close", json!({})).await?,
        ChangeCommand::Repair { id } => request(id, "repair", json!({})).await?,
        ChangeCommand::Revert { id } => request(id, "revert", json!({})).await?,
        ChangeCommand::Show { id } => return show(client, id).await,
        ChangeCommand::List { states, host, author, before } => {
            let reply: Reply<Vec<Change>> =
                client.get(&["changes"], &ChangeFilter { states, host, author, before, class: None }).await?;
            let row = |change: &Change| {
                vec![
                    change.id.to_string(),
                    console.language.say(&change.state.label()),
                    change.author.clone(),
                    change.title.clone(),
                ]
            };
            console.result(&reply.json, |text| text.table(reply.value.iter().map(row)));
            return Ok(Exit::Success);
        }
        ChangeCommand::Search { query, before } => {
            let reply: Reply<Vec<Found>> = client
                .get(&["search"], &[("q", Some(query.join(" "))), ("before", before.map(|id| id.to_string()))])
                .await?;
            console.result(&reply.json, |text| {
                for Found { change, excerpt, .. } in &reply.value {
                    text.say(0, &headline(change)).line(4, &excerpt.split_whitespace().collect::<Vec<_>>().join(" "));
                }
            });
            return Ok(Exit::Success);
        }
    };
    // A new change prints its id alone, for `id=$(changebook new …)`.
    let change = &reply.value.change;
    console.result(&reply.json, |text| {
        _ = if is_new { text.line(0, &change.id.to_string()) } else { text.say(0, &headline(change)) }
    });
    Ok(Exit::Success)
}

pub async fn fetch(client: &Client, id: ChangeId) -> Result<Reply<ChangeReply>> {
    client.get(&["changes", &id.to_string()], &()).await
}

pub fn headline(change: &Change) -> Message {
    msg!("cli-change", id = change.id, title = change.title).because(change.state.label())
}

async fn edit(
    client: &Client,
    ChangeReply { change, draft, .. }: ChangeReply,
    fields: DraftFields,
) -> Result<Reply<ChangeReply>> {
    client
        .put(
            &["changes", &change.id.to_string()],
            &json!({ "revision": change.revision, "draft": filled(draft, fields)? }),
        )
        .await
}

/// A draft with the fields that were given.
fn filled(mut draft: Draft, fields: DraftFields) -> Result<Draft> {
    let invalid = |field: &str, message| Failure::Problems {
        exit: Exit::Failed,
        problems: vec![Problem::in_field(field, message)],
    };
    let DraftFields { title, playbook, params, stages, left_out, class, window, background, impact, risks, rollback } =
        fields;
    draft.playbook = match playbook {
        Some(file) if file == "-" || Path::new(&file).exists() && !Path::new(&file).is_dir() => {
            read_file(Path::new(&file))?
        }
        Some(name) if library::source(&name).is_some() => name,
        Some(name) => {
            return Err(invalid(
                "playbook",
                msg!("cli-no-playbook", name = name)
                    .because(suggest(&name, library::names().iter().map(String::as_str))),
            ));
        }
        None => draft.playbook,
    };
    // An empty value goes back to the default, and drops a parameter that the playbook no longer has.
    draft.params.extend(params);
    draft.params.retain(|_, value| !value.is_empty());
    if !stages.is_empty() {
        draft.stages = stages.iter().flat_map(|names| split_list(names)).map(String::from).collect();
    }
    if !left_out.is_empty() {
        let names = left_out.iter().flat_map(|names| split_list(names));
        draft.left_out = names
            .map(HostName::parse)
            .collect::<std::result::Result<_, _>>()
            .map_err(|message| invalid("left_out", message))?;
    }
    if !risks.is_empty() {
        draft.record.risks = risks
            .into_iter()
            .filter(|risk| !risk.trim().is_empty())
            .map(|risk| Hazard { risk, mitigation: String::new() })
            .collect();
    }
    let record = draft.record;
    let record = Record {
        background: background.unwrap_or(record.background),
        impact: impact.unwrap_or(record.impact),
        rollback: rollback.unwrap_or(record.rollback),
        ..record
    };
    Ok(Draft {
        title: title.unwrap_or(draft.title),
        class: class.unwrap_or(draft.class),
        window: window.or(draft.window),
        record,
        ..draft
    })
}

async fn show(client: &Client, id: ChangeId) -> Result {
    let Reply { value: reply, mut json } = fetch(client, id).await?;
    let ledger: Reply<Vec<LedgerRow>> = client.get(&["changes", &id.to_string(), "ledger"], &()).await?;
    let mut details = Vec::new();
    let last_run = reply.runs.iter().rfind(|run| run.kind.changes_hosts()).map(|run| run.id);
    for (name, run) in [("plan_run", reply.change.plan), ("last_run", last_run)] {
        let detail = match run {
            Some(run) => Some(client.get::<RunDetail>(&["runs", &run.to_string()], &()).await?),
            None => None,
        };
        json[name] = json!(detail.as_ref().map(|detail| &detail.json));
        details.push(detail.map(|detail| detail.value));
    }
    json["ledger"] = ledger.json;
    client.console.result(&json, |text| {
        describe(text, &reply);
        if let Some(plan) = details[0].as_ref().and_then(|detail| detail.plan.as_ref()) {
            text.heading("section-plan").plan(plan);
        }
        if let Some(detail) = &details[1] {
            text.heading("section-run");
            detail.last_checks().iter().for_each(|round| _ = text.checks(&round.results));
            super::runs::summarise(text, detail, &ledger.value);
        }
        if !ledger.value.is_empty() {
            text.heading("ledger").ledger(&ledger.value);
        }
    });
    Ok(Exit::Success)
}

fn describe(text: &mut Terminal, ChangeReply { change, draft, approvals, waiting, notes, .. }: &ChangeReply) {
    text.say(0, &headline(change))
        .say(0, &msg!("cli-change-facts", class = change.class, author = change.author, revision = change.revision));
    if let Some(Window { start, end, zone }) = &change.window {
        let zone = zone.as_deref().and_then(|name| time_zone(name).ok()).unwrap_or_else(TimeZone::system);
        text.say(0, &msg!("cli-window", start = shown_time(*start, &zone), end = shown_time(*end, &zone)));
    }
    let digest = change.digest.iter().map(|digest| msg!("cli-digest", digest = digest));
    for message in digest
        .chain(approvals.iter().map(|approval| msg!("approved-by", name = approval.reviewer)))
        .chain(waiting.iter().cloned())
    {
        text.say(0, &message);
    }
    for (name, section) in draft.record.sections().iter().filter(|(_, section)| !section.is_empty()) {
        text.heading(&format!("field-{name}")).line(2, section);
    }
    for note in notes {
        text.heading(&format!("note-{}", note.kind)).line(2, &format!("{}: {}", note.author, note.text));
    }
}
