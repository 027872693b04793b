//! `package`: packages through apt or dnf. An undo never takes anything else with it.

use super::*;
use crate::model::{Finding, Op, Undo, listed};
use crate::playbook::planner::Aim;
use crate::playbook::system::{Deed, arguments};
use serde::Deserialize;

pub const KIND: Kind = Kind {
    name: "package",
    shape: Shape::Short(&[
        required("name", Shape::List(&Shape::Name)),
        optional("state", Shape::Choice(&["present", "absent", "latest"])),
        optional("manager", Shape::Choice(&["apt", "dnf"])),
    ]),
    lint: no_rules,
    plan,
};

#[derive(Deserialize, Default, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum State {
    #[default]
    Present,
    Absent,
    Latest,
}

#[derive(Deserialize)]
struct Package {
    name: Vec<String>,
    #[serde(default)]
    state: State,
    manager: Option<String>,
}

const APT: &str =
    "DEBIAN_FRONTEND=noninteractive apt-get -y -q -o Dpkg::Options::=--force-confold -o DPkg::Lock::Timeout=120";
/// Keeps apt from writing its caches and its planner's log.
const APT_DRY: &str = "apt-get -s -q -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o Dir::Log::Planner=";

fn plan(context: &mut Context) -> Result<(), Halt> {
    let Package { name: names, state, manager } = context.arguments()?;
    context.made.subject = listed(&names);
    if names.is_empty() {
        return Ok(());
    }
    // rpm expands macros in what it is given, and some of those run shell.
    if let Some(name) = names
        .iter()
        .find(|name| !name.chars().all(|c| c.is_ascii_alphanumeric() || "+-._:=~^".contains(c)) || name.ends_with('-'))
    {
        return Err(msg!("bad-word", text = name).into());
    }
    names.iter().try_for_each(|name| context.unless_set_earlier(&thing(name)))?;
    let family = context.world.system(&context.from.host)?.os.get("family").cloned().unwrap_or_default();
    match manager.as_deref().unwrap_or(&family) {
        "apt" | "debian" => apt(context, &names, state),
        "dnf" | "rhel" => dnf(context, &names, state),
        _ => Err(msg!("package-no-manager", family = family).into()),
    }
}

fn thing(name: &str) -> String {
    format!("package {}", name.split(['=', ':']).next().unwrap_or(name))
}

/// One line of apt's dry run.
struct Move<'a> {
    name: &'a str,
    old: Option<&'a str>,
    new: Option<&'a str>,
}

fn moves(dry_run: &str) -> Vec<Move<'_>> {
    let lines =
        dry_run.lines().filter_map(|line| line.strip_prefix("Inst ").or(line.strip_prefix("Remv "))?.split_once(' '));
    let read = |(name, rest)| {
        let rest: &str = rest;
        let old = rest.strip_prefix('[').and_then(|rest| rest.split(']').next());
        Move { name, old, new: rest.split_once('(').and_then(|(_, rest)| rest.split(' ').next()) }
    };
    lines.map(read).collect()
}

fn apt(context: &mut Context, names: &[String], state: State) -> Result<(), Halt> {
    let installed = context.look(&format!(
        "dpkg-query -W -f '${{db:Status-Status}} ${{Package}}\\n' {} 2>/dev/null || test $? = 1",
        arguments(names)
    ))?;
    let is_installed = |name: &&String| installed.lines().any(|line| line.strip_prefix("installed ") == Some(name));
    let (verb, names): (_, Vec<_>) = match state {
        State::Present => ("install", names.iter().filter(|name| !is_installed(name)).collect()),
        State::Latest => ("install", names.iter().collect()),
        State::Absent => ("remove", names.iter().filter(is_installed).collect()),
    };
    if names.is_empty() {
        return Ok(());
    }
    // What an earlier step installs may be what this one would have pulled in.
    if context.world.set.iter().any(|(host, thing)| *host == context.from.host && thing.starts_with("package ")) {
        return Err(Halt::Later(msg!("later-packages")));
    }
    let dry_run = format!("{APT_DRY} {verb} {}", arguments(&names));
    let printed = match context.try_look(&dry_run)? {
        Ok(printed) => printed,
        // An earlier step may add the repository.
        Err(said) if context.world.altered.contains(&context.from.host) => {
            return Err(Halt::Later(msg!("later-missing").because(msg!("host-said", said = said))));
        }
        Err(said) => return Err(msg!("host-said", said = said).into()),
    };
    let moves = moves(&printed);
    let victims: Vec<_> = moves
        .iter()
        .filter(|moved| moved.new.is_none() && !names.iter().any(|name| *name == moved.name))
        .map(|moved| moved.name)
        .collect();
    if !victims.is_empty() {
        return Err(msg!("package-would-remove", names = listed(victims)).into());
    }
    if moves.is_empty() {
        return Ok(());
    }
    let earlier: Vec<_> = moves.iter().filter_map(|moved| Some(format!("{}={}", moved.name, moved.old?))).collect();
    let added: Vec<_> = moves.iter().filter(|moved| moved.old.is_none()).map(|moved| moved.name).collect();
    // dpkg, unlike apt, refuses to remove what something else has come to need.
    let undo = [
        (&format!("{APT} --allow-downgrades --no-remove install"), arguments(earlier)),
        (&"dpkg --remove".to_string(), arguments(added)),
    ];
    let undo: Vec<_> = undo
        .iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(command, names)| format!("{command} {names}"))
        .collect();
    let versions = moves.iter().filter_map(|moved| {
        Some(format!(
            "# {} {}{}\n",
            moved.name,
            moved.old.map(|old| format!("{old} -> ")).unwrap_or_default(),
            moved.new?
        ))
    });
    let command = if state == State::Absent { "dpkg --remove".into() } else { format!("{APT} --no-remove install") };
    context.deed(Deed {
        sets: names.iter().map(|name| thing(name)).collect(),
        run: format!("{}{command} {}", versions.collect::<String>(), arguments(&names)),
        unless: format!("left=$(LC_ALL=C {dry_run}); case $left in *'Inst '* | *'Remv '*) false ;; esac"),
        undo: Undo::By(undo.join("\n")),
    })
}

/// Only rpm is asked while planning: even dnf's questions write to its cache and logs.
fn dnf(context: &mut Context, names: &[String], state: State) -> Result<(), Halt> {
    let query = format!(
        "for name in {}; do echo \"$name $(rpm -q \"$name\" | tail -n 1)\"; done; rpm --version",
        arguments(names)
    );
    let found = context.look(&query)?;
    let exact = |name: &String| {
        found.lines().find_map(|line| line.strip_prefix(&format!("{name} "))).filter(|exact| !exact.contains(' '))
    };
    let (present, missing): (Vec<_>, Vec<_>) = names.iter().partition(|name| exact(name).is_some());
    let sets = |names: &[&String]| names.iter().map(|name| thing(name)).collect();
    let reinstall = Undo::By(format!("dnf -y install {}", arguments(present.iter().filter_map(|name| exact(name)))));
    if state != State::Absent && !missing.is_empty() {
        let names = arguments(&missing);
        let undo = Undo::By(format!("rpm -e --test {names}\ndnf -y remove {names}"));
        context.deed(Deed {
            sets: sets(&missing),
            run: format!("dnf -y install {names}"),
            unless: format!("rpm -q {names}"),
            undo,
        })?;
    }
    let names = arguments(&present);
    match state {
        _ if present.is_empty() => {}
        State::Absent => context.deed(Deed {
            sets: sets(&present),
            run: format!("rpm -e {names}"),
            unless: format!("for name in {names}; do ! rpm -q \"$name\" || exit; done"),
            undo: reinstall,
        })?,
        State::Latest if context.aim != Aim::Converge => {
            let deed = Deed {
                sets: sets(&present),
                run: format!("dnf -y upgrade {names}"),
                unless: format!("dnf -q check-update {names}"),
                undo: reinstall,
            };
            let mut command = context.command_for(deed)?;
            command.guard.iter_mut().for_each(|guard| guard.found = Finding::NotChecked);
            context.perform(Op::Run(command.into()));
        }
        State::Present | State::Latest => {}
    }
    Ok(())
}
