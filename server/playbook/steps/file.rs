//! `file`: a whole file, from text or from another file; or only its mode and owner.

use super::*;
use crate::model::{Mode, Node, RemotePath, limits};
use crate::playbook::grammar::{HOSTS, VALIDATE};
use crate::playbook::step::{Presence, Writing};
use crate::playbook::world::{Depth, Viewpoint};
use serde::Deserialize;

const FROM: &[Field] = &[PATH, optional("host", HOSTS)];

pub const KIND: Kind = Kind {
    name: "file",
    shape: Shape::Map(&[
        PATH,
        optional("content", Shape::Content),
        optional("from", Shape::Short(FROM)),
        STATE,
        MODE,
        OWNER,
        GROUP,
        BACKUP,
        VALIDATE,
    ]),
    lint: |body| not_both(body, "content", "from"),
    plan,
};

#[derive(Deserialize)]
struct File {
    path: RemotePath,
    content: Option<String>,
    from: Option<Source>,
    #[serde(default)]
    state: Presence,
    #[serde(flatten)]
    writing: Writing,
}

#[derive(Deserialize)]
struct Source {
    path: RemotePath,
    host: Option<Vec<String>>,
}

fn plan(context: &mut Context) -> Result<(), Halt> {
    let file: File = context.arguments()?;
    if file.state == Presence::Absent {
        let located = context.locate(&file.path, Depth::Itself)?;
        return match located.node {
            Node::Directory(_) => Err(msg!("path-not-a-file", path = located.path).into()),
            Node::Absent => context.nothing_to_remove(&located),
            _ => context.put(&located, Node::Absent, file.writing),
        };
    }
    let located = context.locate(&file.path, Depth::Content);
    let Some(source) = file.from else {
        let located = located?;
        let bytes = match file.content {
            Some(content) => content.into_bytes(),
            None => context.content(&context.from.host, &located)?.to_vec(),
        };
        return context.write_file(&located, bytes, file.writing, Mode(0o644));
    };

    let host = source.host.map_or(Ok(context.from.host.clone()), |names| context.planner.first_of(&names))?;
    let original = context.world.locate(
        &Viewpoint { host: host.clone(), user: context.from.user.clone() },
        &source.path,
        Depth::Content,
    )?;
    let bytes = context.content(&host, &original)?;
    if original.hidden {
        context.make_private();
        let text = str::from_utf8(&bytes).ok().filter(|text| text.len() <= limits::SECRET_BYTES);
        context.made.concealed.extend(text.map(String::from));
    }
    let mode = original.node.attributes().map_or(0o644, |attributes| attributes.mode.0 & 0o777);
    context.write_file(&located?, bytes.to_vec(), file.writing, Mode(mode))
}
