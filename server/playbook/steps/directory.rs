//! `directory`: a directory and any that are missing above it. Only an empty one is removed.

use super::*;
use crate::model::{Mode, Node, RemotePath, listed};
use crate::playbook::step::{Presence, Writing};
use crate::playbook::world::Depth;
use serde::Deserialize;

pub const KIND: Kind =
    Kind { name: "directory", shape: Shape::Short(&[PATH, STATE, MODE, OWNER, GROUP]), lint: no_rules, plan };

#[derive(Deserialize)]
struct Directory {
    path: RemotePath,
    #[serde(default)]
    state: Presence,
    #[serde(flatten)]
    writing: Writing,
}

fn plan(context: &mut Context) -> Result<(), Halt> {
    let directory: Directory = context.arguments()?;
    match directory.state {
        Presence::Present => make(context, &directory.path, directory.writing),
        Presence::Absent => remove(context, &directory.path),
    }
}

pub fn make(context: &mut Context, path: &RemotePath, writing: Writing) -> Result<(), Halt> {
    let mut located = context.locate(path, Depth::Outline)?;
    if matches!(located.node, Node::File(..)) {
        return Err(msg!("path-not-a-directory", path = located.path).into());
    }
    if located.node == Node::Absent && located.parent.is_none() {
        make(context, &located.path.parent(), Writing::default())?;
        located = context.locate(path, Depth::Outline)?;
    }
    // As with mkdir, a new directory keeps its parent's set-group-id bit.
    let inherited = located.parent.as_ref().map_or(0, |parent| parent.mode.0 & 0o2000);
    let attributes = context.attributes(&located, &writing, Mode(0o755 | inherited))?;
    context.put(&located, Node::Directory(attributes), writing)
}

fn remove(context: &mut Context, path: &RemotePath) -> Result<(), Halt> {
    let located = context.locate(path, Depth::Itself)?;
    match located.node {
        Node::Absent => return context.nothing_to_remove(&located),
        Node::Directory(_) => {}
        _ => return Err(msg!("path-not-a-directory", path = located.path).into()),
    }
    let children = context.world.children(&context.from, &located.path)?;
    let is_listable =
        located.reachable && !located.hidden && located.node.attributes().is_some_and(|found| found.mode.has(0o004));
    if !children.is_empty() {
        return Err(context.missing(msg!(
            "directory-not-empty",
            path = located.path,
            names = if is_listable { listed(children) } else { "…".into() }
        )));
    }
    context.put(&located, Node::Absent, Writing::default())
}
