//! The commands that need no running portal.

use super::arguments::AdminCommand;
use super::{Console, Exit, Failure, Result, read_file, read_password};
use crate::app::App;
use crate::model::{Place, Problem};
use crate::msg;
use crate::playbook::Playbook;
use crate::workflow::Error;
use serde_json::json;
use std::path::PathBuf;

pub async fn admin(command: AdminCommand, console: Console) -> Result {
    let refused = |error| match error {
        Error::Fault(error) => Failure::Other(error),
        error => Failure::Problems { exit: Exit::Failed, problems: error.into_problems() },
    };
    match command {
        AdminCommand::AddUser { name, roles, settings, .. } => {
            let password = read_password()?;
            let add = async |app: &App| Ok(app.portal.add_user(None, &name, &password, &roles).await);
            let user = App::with(&settings.with_file()?, add).await?.map_err(refused)?;
            console.result(&user, |text| _ = text.say(0, &msg!("cli-user-added", name = user.name)));
        }
        AdminCommand::Token { name, settings } => {
            let add = async |app: &App| {
                app.portal.add_token(&app.portal.user_named(&name).await?, "changebook admin token").await
            };
            let token = App::with(&settings.with_file()?, async |app| Ok(add(app).await)).await?.map_err(refused)?;
            console.result(&json!({ "token": token }), |text| _ = text.line(0, &token));
        }
    }
    Ok(Exit::Success)
}

pub fn check(files: &[PathBuf], console: Console) -> Exit {
    let problems_of = |file: &PathBuf| match read_file(file) {
        Ok(text) => Playbook::parse(&text).err().unwrap_or_default(),
        Err(error) => vec![Problem::from(msg!("verbatim", text = format!("{error:#}")))],
    };
    let checked: Vec<_> = files.iter().map(|file| (file.display(), problems_of(file))).collect();
    let found = checked.iter().flat_map(|(file, problems)| {
        problems.iter().map(move |problem| (file, problem.place, console.language.say(&problem.message)))
    });
    let found: Vec<_> = found.collect();
    let rows = found.iter().map(|(file, place, text)| json!({ "file": file.to_string(), "line": place.map(|at| at.line), "column": place.map(|at| at.column), "text": text }));
    console.result(&rows.collect::<Vec<_>>(), |terminal| {
        for (file, place, text) in &found {
            terminal.line(
                0,
                &format!(
                    "{file}{}: {text}",
                    place.map(|Place { line, column }| format!(":{line}:{column}")).unwrap_or_default()
                ),
            );
        }
        for (file, _) in checked.iter().filter(|(_, problems)| problems.is_empty()) {
            terminal.say(0, &msg!("cli-valid", file = file));
        }
    });
    if found.is_empty() { Exit::Success } else { Exit::Failed }
}
