//! `mount`: a file system or swap, in use now and listed in /etc/fstab.
//!
//! It is mounted before fstab is written, so that options which the kernel refuses never reach the file.

use super::*;
use crate::model::{Node, RemotePath, Undo, quote};
use crate::playbook::step::{Presence, Writing};
use crate::playbook::system::{Deed, arguments};
use crate::playbook::text::{Editing, Snag, Text, fields, numbers};
use crate::playbook::world::Depth;
use serde::Deserialize;

const FSTAB: &str = "/etc/fstab";

pub const KIND: Kind = Kind {
    name: "mount",
    shape: Shape::Map(&[
        required("path", Shape::Word),
        optional("source", Shape::Word),
        optional("type", Shape::Name),
        optional("options", Shape::Name),
        STATE,
    ]),
    lint: |body| needed_if_present(body, "source").and(needed_if_present(body, "type")),
    plan,
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Mount {
    path: String,
    source: String,
    r#type: String,
    options: Option<String>,
    state: Presence,
}

fn plan(context: &mut Context) -> Result<(), Halt> {
    let mut mount: Mount = context.arguments()?;
    let is_swap = mount.r#type == "swap" || ["none", "swap"].contains(&mount.path.as_str());
    if !is_swap {
        mount.path = RemotePath::parse(&mount.path)?.to_string();
    }
    if mount.source.starts_with(['-', '#']) || is_swap && mount.source.is_empty() {
        return Err(msg!("bad-word", text = mount.source).into());
    }
    context.made.subject = if is_swap { mount.source.clone() } else { mount.path.clone() };
    let thing = format!("mount {}", context.made.subject);
    context.unless_set_earlier(&thing)?;
    let fstab = context.locate(&RemotePath::parse(FSTAB)?, Depth::Content)?;
    let bytes = context.world.blobs.of(&fstab.node);
    let text = Text::new(&bytes, false);
    let row = mount.rows(&text, is_swap).first().map(|index| columns(text.bytes(*index)));
    if is_swap {
        mount.swap(context, thing)?
    } else {
        mount.attach(context, thing, row)?
    };
    context.edit(Editing::of(FSTAB, mount.state, true), |text| mount.list(text, is_swap))
}

fn columns(line: &[u8]) -> Vec<String> {
    fields(line).into_iter().map(|field| String::from_utf8_lossy(&line[field]).replace(r"\040", " ")).collect()
}

fn same_place(a: &str, b: &str) -> bool {
    a.trim_end_matches('/') == b.trim_end_matches('/')
}

fn mount_command(kind: &str, options: &str, source: &str, path: &str) -> String {
    format!("mount {}", arguments(["-t", kind, "-o", options, source, path]))
}

/// The flags in force that go against a wanted one. Other options cannot be compared: the kernel rewrites them.
fn unwanted_flags(wanted: &str, in_force: &str) -> Vec<&'static str> {
    let against = |(usual, strict)| {
        let asked = wanted.rsplit(',').find(|option| *option == usual || *option == strict)?;
        let now = if in_force.split(',').any(|option| option == strict) { strict } else { usual };
        (now != asked).then_some(now)
    };
    [("rw", "ro"), ("exec", "noexec"), ("suid", "nosuid"), ("dev", "nodev")].into_iter().filter_map(against).collect()
}

impl Mount {
    fn options(&self) -> &str {
        self.options.as_deref().unwrap_or("defaults")
    }

    /// Swap rows all have the same place, so they go by their source.
    fn rows(&self, text: &Text, is_swap: bool) -> Vec<usize> {
        let is_ours = |index: &usize| match &columns(text.bytes(*index))[..] {
            [source, _, kind, ..] if is_swap => kind == "swap" && *source == self.source,
            [_, path, _, ..] => same_place(path, &self.path),
            _ => false,
        };
        text.all().filter(is_ours).collect()
    }

    /// Only the columns that differ are rewritten, so spacing and a comment stay.
    fn list(&self, text: &mut Text, is_swap: bool) -> Result<(), Snag> {
        let wanted =
            [&self.source, &self.path, &self.r#type, self.options()].map(|column| column.replace(' ', r"\040"));
        match (self.state, &self.rows(text, is_swap)[..]) {
            (Presence::Absent, rows) => text.remove(rows),
            (_, []) => text.append(&format!("{} 0 0", wanted.join(" "))),
            (_, [index]) => {
                let line = text.bytes(*index).to_vec();
                let fields = fields(&line);
                if fields.len() == 3 && self.options() != "defaults" {
                    text.patch(*index, fields[2].end..fields[2].end, &format!(" {}", wanted[3]));
                }
                for (column, (field, wanted)) in fields.into_iter().zip(&wanted).enumerate().rev() {
                    if column != 1 && !same_place(&String::from_utf8_lossy(&line[field.clone()]), wanted) {
                        text.patch(*index, field, wanted);
                    }
                }
            }
            (_, several) => {
                return Err(Snag::Wrong(msg!("mount-repeated", path = self.path, lines = numbers(several))));
            }
        }
        Ok(())
    }

    fn swap(&self, context: &mut Context, thing: String) -> Result<(), Halt> {
        let source = quote(&self.source);
        let is_on = format!(
            "{{ device=$(findfs {source} 2>/dev/null) || device={source}; case \" $(swapon --show=NAME --noheadings | tr '\\n' ' ')\" in *\" $(realpath \"$device\") \"*) ;; *) false ;; esac; }}"
        );
        let (on, off) = (format!("swapon -o {} {source}", quote(self.options())), format!("swapoff {source}"));
        match (self.state, context.try_look(&is_on)?.is_ok()) {
            (Presence::Present, false) => {
                context.deed(Deed { sets: vec![thing], run: on, unless: is_on, undo: Undo::By(off) })
            }
            (Presence::Absent, true) => {
                context.deed(Deed { sets: vec![thing], run: off, unless: format!("! {is_on}"), undo: Undo::By(on) })
            }
            _ => Ok(()),
        }
    }

    /// `row` is the columns that fstab has for the path now.
    fn attach(&self, context: &mut Context, thing: String, row: Option<Vec<String>>) -> Result<(), Halt> {
        let (place, path, source) = (RemotePath::parse(&self.path)?, quote(&self.path), quote(&self.source));
        let is_bind = |options: &str| options.split(',').any(|option| option == "bind" || option == "rbind");
        let is_right = match is_bind(self.options()) {
            true => format!("findmnt -M {path} >/dev/null && test {source} -ef {path}"),
            false => format!(
                "findmnt -S {} -M {path} >/dev/null",
                quote(
                    Some(self.source.trim_end_matches('/'))
                        .filter(|source| !source.ends_with(':'))
                        .unwrap_or(&self.source)
                )
            ),
        };
        let (is_mounted, found) =
            (context.try_look(&is_right), context.try_look(&format!("findmnt -rn -o FSTYPE,OPTIONS,SOURCE -M {path}")));
        let (is_mounted, found) = (is_mounted?.is_ok(), found?.ok());
        // The kernel does not say what a bind mount was made from; fstab may.
        let former = found.as_ref().map(|found| {
            match (&found.lines().last().unwrap_or_default().splitn(3, ' ').collect::<Vec<_>>()[..], row.as_deref()) {
                ([kind, options, source], _) if !source.contains('[') => {
                    Some(mount_command(kind, options, &source.replace(r"\x20", " "), &self.path))
                }
                (_, Some([source, _, kind, options, ..])) if is_bind(options) => {
                    Some(mount_command(kind, options, source, &self.path))
                }
                _ => None,
            }
        });
        let (mount, unmount) =
            (mount_command(&self.r#type, self.options(), &self.source, &self.path), format!("umount {path}"));
        let (run, unless, undo) = match (self.state, former) {
            (Presence::Absent, None) => return Ok(()),
            (Presence::Absent, Some(former)) => {
                (unmount, format!("! findmnt -M {path}"), former.map_or(Undo::Irreversible, Undo::By))
            }
            (_, Some(_)) if is_mounted => {
                let listed = row.as_ref().map_or(self.options(), |row| row.get(3).map_or("defaults", String::as_str));
                let in_force = found.as_deref().and_then(|found| found.lines().last()?.split(' ').nth(1));
                let unwanted = unwanted_flags(self.options(), in_force.unwrap_or_default());
                if listed == self.options() && unwanted.is_empty() {
                    return Ok(());
                }
                let remount =
                    |options: &str| format!("mount -o {} {source} {path}", quote(&format!("remount,rw,{options}")));
                // Remounting twice does no harm, so it need not be asked again.
                return context.deed(Deed {
                    sets: vec![thing],
                    run: remount(self.options()),
                    unless: "false".into(),
                    undo: Undo::By(remount(&[vec![listed], unwanted].concat().join(","))),
                });
            }
            (_, Some(Some(former))) => (
                format!("{unmount}\n{mount} || {{ {former}; exit 1; }}"),
                is_right,
                Undo::By(format!("{unmount}\n{former}")),
            ),
            (_, Some(None)) => (format!("{unmount}\n{mount}"), is_right, Undo::Irreversible),
            (_, None) => {
                if context.locate(&place, Depth::Outline)?.node == Node::Absent {
                    directory::make(context, &place, Writing::default())?;
                }
                (mount, is_right, Undo::By(unmount))
            }
        };
        // What lies under the path will be another file system's.
        let located = context.locate(&place, Depth::Outline)?;
        context.world.forget(&context.from.host, &located);
        context.deed(Deed { sets: vec![thing], run, unless, undo })
    }
}
