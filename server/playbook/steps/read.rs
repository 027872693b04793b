//! `read`: a file's text, for later templates. What a hidden file holds stays secret.

use super::*;
use crate::model::{RemotePath, Variable, limits};
use crate::playbook::world::Depth;
use serde::Deserialize;

pub const KIND: Kind =
    Kind { name: "read", shape: Shape::Map(&[PATH, required("into", Shape::Identifier)]), lint: no_rules, plan };

#[derive(Deserialize)]
struct Read {
    path: RemotePath,
    into: String,
}

fn plan(context: &mut Context) -> Result<(), Halt> {
    let read: Read = context.arguments()?;
    let located = context.locate(&read.path, Depth::Content)?;
    let bytes = context.content(&context.from.host, &located)?;
    let text = str::from_utf8(&bytes).map_err(|_| msg!("file-not-text", path = located.path))?;
    let value = text.trim_end_matches(['\r', '\n']).to_string();
    // A public key is public, though it lies in a private ~/.ssh.
    let is_public_key = located.path.ends_with(".pub")
        && !value.contains('\n')
        && ["ssh-", "ecdsa-", "sk-"].iter().any(|kind| value.starts_with(kind));
    let secret = located.hidden && !is_public_key || context.planner.masker.finds(&bytes);
    if secret && !value.trim().is_empty() {
        if !(limits::SECRET_MIN_BYTES..=limits::SECRET_BYTES).contains(&value.trim().len()) {
            let size = msg!("secret-size", least = limits::SECRET_MIN_BYTES, most = limits::SECRET_BYTES >> 10);
            return Err(msg!("in-file", path = located.path).because(size).into());
        }
        context.made.concealed.push(value.clone());
    }
    context.made.learned.insert(read.into, Variable { value, secret });
    Ok(())
}
