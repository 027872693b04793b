//! `sysctl`: a kernel setting, now and at every boot.

use super::setting::Setting;
use super::*;
use crate::model::{Undo, quote};
use crate::playbook::step::Presence;
use crate::playbook::system::Deed;
use crate::playbook::text::Editing;
use serde::Deserialize;

/// Read last, so that no other file overrides it.
const FILE: &str = "/etc/sysctl.d/zz-changebook.conf";

pub const KIND: Kind = Kind {
    name: "sysctl",
    shape: Shape::Map(&[required("name", Shape::Name), optional("value", Shape::Word), STATE]),
    lint: |body| needed_if_present(body, "value"),
    plan,
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Sysctl {
    name: String,
    value: String,
    state: Presence,
}

fn plan(context: &mut Context) -> Result<(), Halt> {
    let Sysctl { name, value, state } = context.arguments()?;
    context.made.subject = name.clone();
    if name.contains("..")
        || name.contains("//")
        || !name.chars().all(|c| c.is_ascii_alphanumeric() || "._-/".contains(c))
    {
        return Err(msg!("bad-word", text = name).into());
    }
    let value = value.split_whitespace().collect::<Vec<_>>().join(" ");
    // The kernel goes first: a value that it refuses must not wait in the file for the next boot.
    if state == Presence::Present {
        // As for sysctl itself, a slash in a dotted name stands for a dot.
        let is_dotted = name.find('.').is_some_and(|dot| name.find('/').is_none_or(|slash| dot < slash));
        let path = if is_dotted {
            name.split('.').map(|part| part.replace('/', ".")).collect::<Vec<_>>().join("/")
        } else {
            name.clone()
        };
        let file = quote(&format!("/proc/sys/{path}"));
        let (thing, read) = (format!("sysctl {name}"), format!("tr '\\t' ' ' <{file}"));
        context.unless_set_earlier(&thing)?;
        // A value that only root may read is not shown to whoever plans.
        let now = context.try_look(&format!("case $(stat -c %A {file}) in ???????r*) {read} ;; *) false ;; esac"))?;
        let now = now.map_err(|_| context.missing(msg!("sysctl-unknown", name = name)))?;
        let set = |value: &str| format!("echo {} >{file}", quote(value));
        if now != value {
            context.deed(Deed {
                sets: vec![thing],
                run: set(&value),
                unless: format!("test \"$({read})\" = {}", quote(&value)),
                undo: Undo::By(set(&now)),
            })?;
        }
    }
    let setting = Setting { key: name, value, section: None, separator: Some(" = ".into()) };
    context.edit(Editing::of(FILE, state, true), |text| setting.apply(text, state))
}
