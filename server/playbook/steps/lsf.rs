//! `lsf`: a key, a row or a section of one of LSF's files.

use super::*;
use crate::lsf::{self, Edit, FileKind};
use crate::playbook::grammar::VALIDATE;
use crate::playbook::step::Presence;
use crate::playbook::text::{CREATE, Snag};

const VALUES: Shape = Shape::Dictionary(&Shape::Label, &Shape::Text);

pub const KIND: Kind = Kind {
    name: "lsf",
    shape: Shape::Map(&[
        PATH,
        optional("section", Shape::Word),
        optional("name", Shape::Word),
        optional("set", VALUES),
        optional("unset", Shape::List(&Shape::Word)),
        optional("add", VALUES),
        optional("remove", VALUES),
        STATE,
        CREATE,
        BACKUP,
        VALIDATE,
    ]),
    lint: no_rules,
    plan,
};

fn plan(context: &mut Context) -> Result<(), Halt> {
    let (editing, mut edit) = context.edit_arguments::<Edit>()?;
    edit.absent = editing.state == Presence::Absent;
    let kind = FileKind::of(&editing.path).ok_or_else(|| msg!("lsf-unknown-file", path = editing.path))?;
    let words: Vec<&str> = match &edit.section {
        Some(section) => [section].into_iter().chain(&edit.name).map(String::as_str).collect(),
        None => edit
            .set
            .keys()
            .chain(&edit.unset)
            .chain(edit.add.keys())
            .chain(edit.remove.keys())
            .map(String::as_str)
            .collect(),
    };
    context.made.subject = format!("{} in {}", words.join(" "), editing.path);
    context.edit(editing, |text| text.rewrite(|bytes, _| lsf::edit(kind, bytes, &edit).map_err(Snag::Wrong)))
}
