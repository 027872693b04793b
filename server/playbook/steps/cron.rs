//! `cron`: one job, in a file of its own under /etc/cron.d.

use super::*;
use crate::model::{Mode, Node, RemotePath};
use crate::playbook::step::{Presence, Writing};
use crate::playbook::world::Depth;
use regex::Regex;
use serde::Deserialize;
use std::sync::LazyLock;

pub const KIND: Kind = Kind {
    name: "cron",
    shape: Shape::Map(&[
        required("name", Shape::Name),
        optional("schedule", Shape::Word),
        optional("run", Shape::Shell),
        optional("user", Shape::Account),
        STATE,
    ]),
    lint: |body| needed_if_present(body, "schedule").and(needed_if_present(body, "run")),
    plan,
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Job {
    name: String,
    schedule: String,
    run: String,
    user: Option<String>,
    state: Presence,
}

fn plan(context: &mut Context) -> Result<(), Halt> {
    let job: Job = context.arguments()?;
    context.made.subject = job.name.clone();
    // cron passes over a file with any other character in its name.
    if !job.name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
        return Err(msg!("cron-name", name = job.name).into());
    }
    let located =
        context.locate(&RemotePath::root().join(&format!("etc/cron.d/changebook-{}", job.name)), Depth::Content)?;
    if job.state == Presence::Absent {
        return context.put(&located, Node::Absent, Writing::default());
    }
    if !is_schedule(&job.schedule) {
        return Err(msg!("cron-schedule", text = job.schedule).into());
    }
    Shape::Line.accept(&job.run)?;
    let user = job.user.unwrap_or("root".into());
    let user = context.account(crate::model::Query::User(user.clone()), user)?;
    // To cron a bare % ends the command.
    let line = format!("{} {user} {}\n", job.schedule, job.run.trim().replace(r"\%", "%").replace('%', r"\%"));
    let writing = Writing { mode: Some(Mode(0o644)), owner: Some("root".into()), ..Writing::default() };
    context.write_file(&located, line.into_bytes(), writing, Mode(0o644))
}

/// cron says nothing about a line that it cannot read.
fn is_schedule(text: &str) -> bool {
    static PART: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(?:\*|(\w+)(?:-(\w+))?)(?:/[1-9]\d*)?$").expect("a valid pattern"));
    const NAMED: [&str; 8] =
        ["@reboot", "@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];
    let fields = [
        (0..=59, ""),
        (0..=23, ""),
        (1..=31, ""),
        (1..=12, "jan feb mar apr may jun jul aug sep oct nov dec"),
        (0..=7, "sun mon tue wed thu fri sat"),
    ];
    let words: Vec<&str> = text.split_whitespace().collect();
    let fits = |(word, (range, names)): (&&str, (std::ops::RangeInclusive<u8>, &str))| {
        let is_value = |value: &str| {
            value.parse().is_ok_and(|number| range.contains(&number))
                || names.split(' ').any(|name| name.eq_ignore_ascii_case(value))
        };
        word.split(',').all(|part| {
            PART.captures(part)
                .is_some_and(|found| found.iter().skip(1).flatten().all(|value| is_value(value.as_str())))
        })
    };
    NAMED.contains(&text) || words.len() == fields.len() && words.iter().zip(fields).all(fits)
}
