//! `link`: a symbolic link. A file in its place is backed up and replaced.

use super::*;
use crate::model::{Node, RemotePath};
use crate::playbook::step::{Presence, Writing};
use crate::playbook::world::Depth;
use serde::Deserialize;

pub const KIND: Kind = Kind {
    name: "link",
    shape: Shape::Map(&[PATH, optional("to", Shape::Word), STATE]),
    lint: |body| needed_if_present(body, "to"),
    plan,
};

#[derive(Deserialize)]
struct Link {
    path: RemotePath,
    to: Option<String>,
    #[serde(default)]
    state: Presence,
}

fn plan(context: &mut Context) -> Result<(), Halt> {
    let link: Link = context.arguments()?;
    let located = context.locate(&link.path, Depth::Itself)?;
    let after = match (&located.node, link.to.filter(|_| link.state == Presence::Present)) {
        (Node::Absent, None) => return context.nothing_to_remove(&located),
        (Node::Link(_), None) => Node::Absent,
        (Node::Directory(_), _) | (_, None) => return Err(msg!("path-not-a-link", path = located.path).into()),
        (_, Some(target)) => Node::Link(target),
    };
    context.put(&located, after, Writing::default())
}
