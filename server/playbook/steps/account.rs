//! `user` and `group`: local accounts. Only what is given is set, and no home is ever removed.

use super::*;
use crate::model::{Command, Op, Query, RemotePath, Undo, quote};
use crate::playbook::step::Presence;
use crate::playbook::system::{Deed, arguments};
use serde::Deserialize;

const NAME: Field = required("name", Shape::Account);
const SYSTEM: Field = optional("system", Shape::Flag);

pub const USER: Kind = Kind {
    name: "user",
    shape: Shape::Short(&[
        NAME,
        optional("uid", Shape::Integer),
        optional("group", Shape::Account),
        optional("groups", Shape::List(&Shape::Account)),
        optional("home", Shape::Path),
        optional("shell", Shape::Path),
        optional("comment", Shape::Word),
        SYSTEM,
        STATE,
    ]),
    lint: no_rules,
    plan: user,
};

pub const GROUP: Kind = Kind {
    name: "group",
    shape: Shape::Short(&[NAME, optional("gid", Shape::Integer), SYSTEM, STATE]),
    lint: no_rules,
    plan: group,
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Account {
    name: String,
    #[serde(alias = "gid")]
    uid: Option<i64>,
    group: Option<String>,
    groups: Vec<String>,
    home: Option<String>,
    shell: Option<String>,
    comment: Option<String>,
    system: bool,
    state: Presence,
}

/// An account as the host has it.
struct Found {
    columns: Vec<String>,
    is_local: bool,
    /// Shell that passes once it no longer exists.
    is_gone: String,
}

impl Account {
    /// `database` is `passwd` or `group`.
    fn find(&self, context: &mut Context, kind: &str, database: &str) -> Result<Option<Found>, Halt> {
        context.made.subject = self.name.clone();
        context.unless_set_earlier(&format!("{kind} {}", self.name))?;
        let [anywhere, local] =
            ["getent", "getent -s files"].map(|getent| format!("{getent} {database} {}", quote(&self.name)));
        let (row, is_local) = (context.try_look(&anywhere), context.try_look(&local));
        let is_local = is_local?.is_ok();
        let found = |row: String| Found {
            columns: row.split(':').map(String::from).collect(),
            is_local,
            is_gone: format!("! {anywhere}"),
        };
        Ok(row?.ok().map(found))
    }

    /// Changes the columns that differ. Each wanted one is its option, its column and its value.
    fn modify(
        &self,
        context: &mut Context,
        found: &Found,
        program: &str,
        wanted: &[(&str, String, Option<String>)],
    ) -> Result<(), Halt> {
        let differing: Vec<_> = wanted
            .iter()
            .filter_map(|(option, old, new)| Some((*option, old.as_str(), new.as_deref().filter(|new| new != old)?)))
            .collect();
        if differing.is_empty() {
            return Ok(());
        }
        self.must_be_local(found)?;
        let command =
            |options: Vec<[&str; 2]>| format!("{program} {} {}", arguments(options.concat()), quote(&self.name));
        let run = command(differing.iter().map(|(option, _, new)| [*option, *new]).collect());
        let undo = Undo::By(command(differing.iter().map(|(option, old, _)| [*option, *old]).collect()));
        // Setting the same values twice does no harm, so it need not be asked again.
        context.deed(Deed {
            sets: vec![format!("{} {}", program.trim_end_matches("mod"), self.name)],
            run,
            unless: "false".into(),
            undo,
        })
    }

    fn must_be_local(&self, found: &Found) -> Result<(), Message> {
        if found.is_local { Ok(()) } else { Err(msg!("account-not-local", name = self.name)) }
    }

    /// No command could give back the password, so the files themselves are backed up.
    fn remove(&self, context: &mut Context, found: Found, kind: &str) -> Result<(), Halt> {
        self.must_be_local(&found)?;
        let deed = Deed {
            sets: vec![format!("{kind} {}", self.name)],
            run: format!("{kind}del {}", quote(&self.name)),
            unless: found.is_gone,
            undo: Undo::Nothing,
        };
        let touches = ["passwd", "shadow", "group", "gshadow", "subuid", "subgid"]
            .map(|file| RemotePath::root().join("etc").join(file))
            .into();
        let command = Command { touches, ..context.command_for(deed)? };
        context.perform(Op::Run(command.into()));
        Ok(())
    }
}

fn group(context: &mut Context) -> Result<(), Halt> {
    let account: Account = context.arguments()?;
    let (name, gid) = (quote(&account.name), account.uid.map(|gid| gid.to_string()));
    match (account.find(context, "group", "group")?, account.state) {
        (None, Presence::Absent) => Ok(()),
        (Some(found), Presence::Absent) => account.remove(context, found, "group"),
        (Some(found), _) => account.modify(
            context,
            &found,
            "groupmod",
            &[("-g", found.columns.get(2).cloned().unwrap_or_default(), gid)],
        ),
        (None, _) => {
            let options = account.system.then_some("-r").into_iter().chain(gid.iter().flat_map(|gid| ["-g", gid]));
            let run = arguments(["groupadd"].into_iter().chain(options).chain([account.name.as_str()]));
            // Removing a user can take their group with it.
            let undo = Undo::By(format!("! getent group {name} || groupdel {name}"));
            context.deed(Deed {
                sets: vec![format!("group {}", account.name)],
                run,
                unless: format!("getent group {name}"),
                undo,
            })
        }
    }
}

fn user(context: &mut Context) -> Result<(), Halt> {
    let account: Account = context.arguments()?;
    let name = quote(&account.name);
    let memberships = context
        .try_look(&format!("id -gn {name}; for gid in $(id -G {name}); do getent group \"$gid\" | cut -d: -f1; done"));
    let groups: Vec<_> = account
        .group
        .iter()
        .chain(&account.groups)
        .map(|group| context.account(Query::Group(group.clone()), group.clone()))
        .collect();
    let found = account.find(context, "user", "passwd")?;
    if account.state == Presence::Absent {
        return found.map_or(Ok(()), |found| account.remove(context, found, "user"));
    }
    let mut groups = groups.into_iter().collect::<Result<Vec<_>, _>>()?;
    let primary = account.group.is_some().then(|| groups.remove(0));
    let memberships = memberships?.unwrap_or_default();
    let old = |column: usize| found.as_ref().and_then(|found| found.columns.get(column)).cloned().unwrap_or_default();
    let wanted = [
        ("-u", old(2), account.uid.map(|uid| uid.to_string())),
        ("-g", memberships.lines().next().unwrap_or_default().into(), primary),
        ("-c", old(4), account.comment.clone()),
        ("-d", old(5), account.home.clone()),
        ("-s", old(6), account.shell.clone()),
    ];
    let Some(found) = found else {
        let joined = groups.join(",");
        let options = wanted
            .iter()
            .filter_map(|(option, _, new)| Some([*option, new.as_deref()?]))
            .chain((!groups.is_empty()).then_some(["-G", &joined]));
        let run = format!(
            "useradd {} {name}",
            arguments([if account.system { "-r" } else { "-m" }].into_iter().chain(options.flatten()))
        );
        return context.deed(Deed {
            sets: vec![format!("user {}", account.name)],
            run,
            unless: format!("getent passwd {name}"),
            undo: Undo::By(format!("userdel {name}")),
        });
    };
    account.modify(context, &found, "usermod", &wanted)?;
    for group in groups.iter().filter(|group| !memberships.lines().any(|member| member == *group)) {
        let membership = |option| format!("gpasswd {option} {name} {}", quote(group));
        let unless = format!("case \" $(id -Gn {name}) \" in *{}*) ;; *) false ;; esac", quote(&format!(" {group} ")));
        context.deed(Deed {
            sets: vec![format!("member {} of {group}", account.name)],
            run: membership("-a"),
            unless,
            undo: Undo::By(membership("-d")),
        })?;
    }
    Ok(())
}
