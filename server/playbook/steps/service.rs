//! `service`: a systemd unit, running or not, and enabled or not.

use super::*;
use crate::model::{Command, Node, Op, RemotePath, Undo, quote};
use crate::playbook::system::{Deed, script};
use crate::playbook::world::Depth;
use serde::Deserialize;

pub const KIND: Kind = Kind {
    name: "service",
    shape: Shape::Map(&[
        required("name", Shape::Name),
        optional("state", Shape::Choice(&["started", "stopped", "restarted", "reloaded"])),
        optional("enabled", Shape::Flag),
    ]),
    lint: |body| if body.has("enabled") { Ok(()) } else { needed_if_present(body, "state") },
    plan,
};

#[derive(Deserialize)]
struct Service {
    name: String,
    #[serde(default)]
    state: String,
    enabled: Option<bool>,
}

fn plan(context: &mut Context) -> Result<(), Halt> {
    let Service { name, state, enabled } = context.arguments()?;
    context.made.subject = format!("{name} {state}").trim_end().into();
    let unit = quote(&name);
    let shown = context.look(&format!("systemctl show -p Id -p LoadState -p ActiveState -p UnitFileState {unit}"))?;
    let property =
        |key: &str| shown.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('=')).unwrap_or_default();
    let is_wanted = !matches!(state.as_str(), "" | "stopped") || enabled == Some(true);
    match property("LoadState") {
        "masked" if is_wanted => return Err(context.missing(msg!("service-masked", name = name))),
        "not-found" if !is_written(context, property("Id"))? => {
            // A unit that is not there is as stopped and disabled as can be.
            match context.missing(msg!("service-missing", name = name)) {
                Halt::Fail(_) if !is_wanted => return Ok(()),
                halt => return Err(halt),
            }
        }
        _ => {}
    }
    let is_active = matches!(property("ActiveState"), "active" | "reloading");
    let systemctl = |verb: &str| format!("systemctl {verb} {unit}");
    let launch = |verb: &str| script(include_str!("sh/service.sh"), &[("UNIT", &name), ("VERB", verb)]);

    if let Some(enabled) = enabled {
        let thing = format!("enabling of {}", property("Id"));
        context.unless_set_earlier(&thing)?;
        let test = |sign| format!("test \"$({})\" {sign} enabled", systemctl("is-enabled"));
        match (enabled, property("UnitFileState")) {
            (true, "disabled" | "enabled-runtime" | "linked" | "") => context.deed(Deed {
                sets: vec![thing],
                run: systemctl("enable"),
                unless: test("="),
                undo: Undo::By(systemctl("disable")),
            })?,
            (false, "enabled") => context.deed(Deed {
                sets: vec![thing],
                run: systemctl("disable"),
                unless: test("!="),
                undo: Undo::By(systemctl("enable")),
            })?,
            _ => {}
        }
    }
    let thing = format!("unit {}", property("Id"));
    match state.as_str() {
        "started" | "stopped" => context.unless_set_earlier(&thing)?,
        "" => return Ok(()),
        _ => {
            let run = launch(if state == "restarted" { "restart" } else { "reload-or-restart" });
            // A rollback must not start what was not running before the change.
            let on_rollback = (!is_active).then(|| format!("{} || exit 0\n{run}", systemctl("is-active -q")));
            let undo = if is_active { Undo::Nothing } else { Undo::By(systemctl("stop")) };
            context.perform(Op::Run(Command { on_rollback, ..context.own_command(run, undo)? }.into()));
            return Ok(());
        }
    }
    match (state == "started", property("ActiveState")) {
        (true, _) if is_active => Ok(()),
        (true, _) => context.deed(Deed {
            sets: vec![thing],
            run: launch("start"),
            unless: systemctl("is-active -q"),
            undo: Undo::By(systemctl("stop")),
        }),
        (false, "inactive" | "failed") => Ok(()),
        (false, _) => {
            let unless = format!("case $({}) in inactive | failed) ;; *) false ;; esac", systemctl("is-active"));
            context.deed(Deed { sets: vec![thing], run: systemctl("stop"), unless, undo: Undo::By(systemctl("start")) })
        }
    }
}

/// Whether an earlier step writes the unit's file, or its template's.
fn is_written(context: &mut Context, id: &str) -> Result<bool, Halt> {
    let file = id
        .split_once('@')
        .zip(id.rsplit_once('.'))
        .map_or(id.into(), |((name, _), (_, kind))| format!("{name}@.{kind}"));
    let folders = ["/etc/systemd/system", "/usr/local/lib/systemd/system", "/usr/lib/systemd/system"];
    let found = folders.map(|folder| context.locate(&RemotePath::root().join(folder).join(&file), Depth::Outline));
    found.into_iter().try_fold(false, |any, located| Ok(any || located?.node != Node::Absent))
}
