//! `hosts_entry`: a name's address in /etc/hosts.

use super::*;
use crate::playbook::step::Presence;
use crate::playbook::text::{Editing, Snag, Text, fields};
use core::net::IpAddr;
use serde::Deserialize;

pub const KIND: Kind = Kind {
    name: "hosts_entry",
    shape: Shape::Map(&[
        optional("address", Shape::Name),
        required("name", Shape::Name),
        optional("aliases", Shape::List(&Shape::Name)),
        STATE,
    ]),
    lint: |body| needed_if_present(body, "address"),
    plan,
};

#[derive(Deserialize)]
struct Entry {
    address: Option<String>,
    name: String,
    #[serde(default)]
    aliases: Vec<String>,
    #[serde(default)]
    state: Presence,
}

fn plan(context: &mut Context) -> Result<(), Halt> {
    let entry: Entry = context.arguments()?;
    context.made.subject = entry.name.clone();
    let address =
        entry.address.as_ref().map(|text| text.parse().map_err(|_| msg!("bad-ip-address", text = text))).transpose()?;
    let names: indexmap::IndexSet<&str> = [&entry.name].into_iter().chain(&entry.aliases).map(String::as_str).collect();
    let names = Vec::from_iter(names);
    if let Some(name) = names.iter().find(|name| name.contains('#')) {
        return Err(msg!("bad-word", text = name).into());
    }
    context.edit(Editing::of("/etc/hosts", entry.state, false), |text| {
        match (entry.state, address) {
            (Presence::Present, Some(address)) => add(text, address, &names),
            _ => take_out(text, &names, |other| address.is_none_or(|address| other == address)),
        }
        Ok::<_, Snag>(())
    })
}

fn address_of(line: &[u8]) -> Option<IpAddr> {
    str::from_utf8(&line[fields(line).first()?.clone()]).ok()?.parse().ok()
}

fn add(text: &mut Text, address: IpAddr, names: &[&str]) {
    // The first line that has a name wins, so no other address of this family may keep it.
    take_out(text, names, |other| other != address && other.is_ipv4() == address.is_ipv4());
    let own: Vec<usize> = text.all().filter(|index| address_of(text.bytes(*index)) == Some(address)).collect();
    let has = |name: &str| {
        own.iter()
            .map(|index| text.bytes(*index))
            .any(|line| fields(line).into_iter().any(|field| line[field].eq_ignore_ascii_case(name.as_bytes())))
    };
    let missing: Vec<&str> = names.iter().copied().filter(|name| !has(name)).collect();
    match own.first() {
        _ if missing.is_empty() => {}
        Some(index) => {
            let end = fields(text.bytes(*index)).last().map_or(0, |field| field.end);
            text.patch(*index, end..end, &format!(" {}", missing.join(" ")));
        }
        None => text.append(&format!("{address} {}", missing.join(" "))),
    }
}

/// Takes names off the lines of some addresses. A line that is left with no name goes too.
fn take_out(text: &mut Text, names: &[&str], applies: impl Fn(IpAddr) -> bool) {
    let mut emptied = Vec::new();
    for index in text.all() {
        let line = text.bytes(index);
        if !address_of(line).is_some_and(&applies) {
            continue;
        }
        let fields = fields(line);
        let named = |pair: &&[std::ops::Range<usize>]| {
            names.iter().any(|name| line[pair[1].clone()].eq_ignore_ascii_case(name.as_bytes()))
        };
        let leaving: Vec<_> = fields.windows(2).filter(named).map(|pair| pair[0].end..pair[1].end).collect();
        if !leaving.is_empty() && leaving.len() == fields.len() - 1 {
            emptied.push(index);
        }
        leaving.into_iter().rev().for_each(|part| text.patch(index, part, ""));
    }
    text.remove(&emptied);
}
