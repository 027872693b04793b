//! The command line. Apart from `serve`, `worker`, `admin` and `check`, it is a client of the API.

mod admin;
mod arguments;
mod changes;
mod check;
mod client;
mod runs;
mod site;

use crate::app;
use crate::model::{Message, Problem};
use crate::view::{Language, Terminal};
use anyhow::Context;
use arguments::{Arguments, Command};
use clap::Parser;
use client::Client;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

/// Exit statuses. Wrong usage is 2, and clap gives it.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Success = 0,
    Failed = 1,
    Refused = 3,
}

/// Why a command could not do what was asked.
enum Failure {
    Problems {
        exit: Exit,
        problems: Vec<Problem>,
    },
    /// The portal or its database did not answer.
    Away(anyhow::Error),
    Other(anyhow::Error),
}

type Result<T = Exit> = std::result::Result<T, Failure>;

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::Other(error)
    }
}

/// Where results go, and in which form.
#[derive(Clone, Copy)]
struct Console {
    json: bool,
    language: Language,
}

impl Console {
    /// A reader that has gone, as `head` does, is no error.
    fn write(self, text: &str) {
        let mut out = std::io::stdout().lock();
        let _ = out.write_all(text.as_bytes()).and_then(|()| out.flush());
    }

    /// Prints `value` with `--json`, and otherwise what `text` writes.
    fn result(self, value: &impl serde::Serialize, text: impl FnOnce(&mut Terminal)) {
        let mut terminal = Terminal::new(self.language);
        if self.json {
            terminal.line(0, &serde_json::json!(value).to_string());
        } else {
            text(&mut terminal);
        }
        self.write(&terminal.take());
    }

    fn warn(self, message: &Message) {
        eprintln!("{}", self.language.say(message));
    }

    fn report(self, failure: Failure) -> Exit {
        match failure {
            Failure::Away(error) | Failure::Other(error) => {
                eprintln!("changebook: {error:#}");
                Exit::Failed
            }
            Failure::Problems { exit, problems } => {
                for problem in problems {
                    eprintln!(
                        "{}{}",
                        problem.field.as_ref().map(|field| format!("{field}: ")).unwrap_or_default(),
                        self.language.problem(&problem)
                    );
                }
                exit
            }
        }
    }
}

pub fn main() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    let locale = ["CHANGEBOOK_LANG", "LC_ALL", "LC_MESSAGES", "LANG"]
        .iter()
        .find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()));
    let console = Console { json, language: Language::preferred(&locale.unwrap_or_default()) };
    let result = tokio::runtime::Runtime::new().context("cannot start").map_err(Failure::from).and_then(|runtime| {
        let result = runtime.block_on(run(command, console));
        runtime.shutdown_background();
        result
    });
    ExitCode::from(result.unwrap_or_else(|failure| console.report(failure)) as u8)
}

async fn run(command: Command, console: Console) -> Result {
    match command {
        Command::Serve(settings) => app::serve(&settings.with_file()?).await?,
        Command::Worker(settings) => app::work(&settings.with_file()?).await?,
        Command::Admin(command) => return admin::admin(command, console).await,
        Command::Check { files } => return Ok(check::check(&files, console)),
        Command::Site(command) => return site::run(&Client::new(console)?, command).await,
        Command::Change(command) => return changes::run(&Client::new(console)?, command).await,
        Command::Run(command) => return runs::run(&Client::new(console)?, command).await,
    }
    Ok(Exit::Success)
}

fn read_file(path: &Path) -> anyhow::Result<String> {
    if path == Path::new("-") {
        return read_input();
    }
    std::fs::read_to_string(path).with_context(|| format!("cannot read {} as UTF-8 text", path.display()))
}

fn read_input() -> anyhow::Result<String> {
    std::io::read_to_string(std::io::stdin()).context("cannot read standard input as UTF-8 text")
}

/// A password on standard input, without the newline that ends it.
fn read_password() -> anyhow::Result<String> {
    Ok(read_input()?.trim_end_matches(['\r', '\n']).into())
}
