//! `changebook admin`: works on the database, so it needs no running portal.

use super::arguments::AdminCommand;
use super::{Console, Exit, Failure, Result, read_password};
use crate::app::App;
use crate::msg;
use crate::workflow::Error;
use serde_json::json;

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
