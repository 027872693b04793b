//! Every command and flag.

use crate::app::Settings;
use crate::model::{ChangeId, Class, Role, State, Window};
use clap::{Args, Parser, Subcommand};
use std::path::PathBuf;

#[derive(Parser)]
#[command(
    version,
    about,
    after_help = "Most commands talk to the portal at CHANGEBOOK_URL with the token in CHANGEBOOK_TOKEN.\n\
                  Exit status: 0 success; 1 failed, paused, invalid or drifted; 2 wrong usage; 3 refused by a gate."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the portal, with a worker
    Serve(Settings),
    /// Run a worker alone
    Worker(Settings),
    /// Manage users from the portal's own machine
    #[command(subcommand)]
    Admin(AdminCommand),
    /// Check playbooks and LSF's configuration files, or a folder of them; needs no server
    Check {
        #[arg(required = true, value_name = "PATH")]
        files: Vec<PathBuf>,
    },
    #[command(flatten)]
    Site(SiteCommand),
    #[command(flatten)]
    Change(ChangeCommand),
    #[command(flatten)]
    Run(RunCommand),
}

#[derive(Subcommand)]
pub enum AdminCommand {
    /// Add a user
    AddUser {
        name: String,
        /// viewer, engineer, reviewer, auditor or admin
        #[arg(long = "role", value_name = "ROLE", required = true, num_args = 1.., value_delimiter = ',')]
        roles: Vec<Role>,
        /// Read the password from standard input
        #[arg(long, required = true)]
        password_stdin: bool,
        #[command(flatten)]
        settings: Settings,
    },
    /// Print a new API token for a user
    Token {
        name: String,
        #[command(flatten)]
        settings: Settings,
    },
}

#[derive(Subcommand)]
pub enum SiteCommand {
    /// What signs in to hosts
    #[command(subcommand)]
    Credential(CredentialCommand),
    /// Values that playbooks use and nobody sees
    #[command(subcommand)]
    Secret(SecretCommand),
    /// The hosts that changes run on
    #[command(subcommand)]
    Host(HostCommand),
    /// The audit trail
    #[command(subcommand)]
    Audit(AuditCommand),
}

#[derive(Subcommand)]
pub enum CredentialCommand {
    /// Store a credential, or replace one
    Add(NewCredential),
    /// List the credentials
    List,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("means").required(true).multiple(true).args(["key_file", "agent", "password_stdin"]))]
#[command(group = clap::ArgGroup::new("input").args(["passphrase_stdin", "password_stdin", "sudo_password_stdin"]))]
pub struct NewCredential {
    pub name: String,
    /// A private key
    #[arg(long, value_name = "FILE")]
    pub key_file: Option<PathBuf>,
    /// An OpenSSH certificate for that key
    #[arg(long, value_name = "FILE", requires = "key_file")]
    pub certificate_file: Option<PathBuf>,
    /// Read the key's passphrase from standard input
    #[arg(long, requires = "key_file")]
    pub passphrase_stdin: bool,
    /// Use the SSH agent of the worker's process
    #[arg(long)]
    pub agent: bool,
    /// Read the login password from standard input; sudo gets it too
    #[arg(long)]
    pub password_stdin: bool,
    /// Read sudo's password from standard input
    #[arg(long)]
    pub sudo_password_stdin: bool,
    /// Read sudo's password from a file, when standard input is taken
    #[arg(long, value_name = "FILE", conflicts_with = "sudo_password_stdin")]
    pub sudo_password_file: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum SecretCommand {
    /// Store a new version, read from standard input
    Set { name: String },
    /// List names and versions
    List,
}

#[derive(Subcommand)]
pub enum HostCommand {
    /// Add or update the hosts of an Ansible INI inventory
    Import {
        file: PathBuf,
        #[arg(long, value_name = "NAME")]
        credential: String,
        /// Trust the host keys in this file
        #[arg(long, value_name = "FILE")]
        known_hosts: Option<PathBuf>,
        /// Put every host of the file in this environment
        #[arg(long, value_name = "NAME")]
        environment: Option<String>,
    },
    /// List the hosts
    List,
    /// Connect to hosts or groups, or to all, and show any key that is not confirmed
    Test { hosts: Vec<String> },
    /// Trust the key that a host showed when it was tested
    Confirm {
        name: String,
        /// As `ssh-keygen -lf` prints it on the host
        #[arg(long, value_name = "SHA256:…")]
        fingerprint: String,
    },
}

#[derive(Subcommand)]
pub enum AuditCommand {
    /// Check that no event has been edited or removed
    Verify,
}

#[derive(Subcommand)]
pub enum ChangeCommand {
    /// Draft a change, and print its id
    #[command(mut_arg("title", |arg| arg.required(true)), mut_arg("playbook", |arg| arg.required(true)))]
    New(DraftFields),
    /// Save a new revision, which voids any approval
    Edit {
        id: ChangeId,
        #[command(flatten)]
        fields: DraftFields,
    },
    /// Reopen a paused or failed change as a draft that keeps its ledger
    Amend {
        id: ChangeId,
        #[command(flatten)]
        fields: DraftFields,
    },
    /// Show a change, its plan and its ledger
    Show { id: ChangeId },
    /// List the newest changes
    List {
        #[arg(long = "state", value_name = "STATE")]
        states: Vec<State>,
        #[arg(long, value_name = "NAME")]
        host: Option<String>,
        #[arg(long, value_name = "NAME")]
        author: Option<String>,
        /// Only changes older than this one
        #[arg(long, value_name = "ID")]
        before: Option<ChangeId>,
    },
    /// Find changes by their records, diffs, comments and logs
    Search {
        #[arg(required = true)]
        query: Vec<String>,
        /// Only changes older than this one
        #[arg(long, value_name = "ID")]
        before: Option<ChangeId>,
    },
    /// Send a planned change to review
    Submit { id: ChangeId },
    /// Approve the plan that has this digest
    Approve {
        id: ChangeId,
        #[arg(long)]
        digest: String,
        #[arg(long, default_value = "", hide_default_value = true, value_name = "TEXT")]
        comment: String,
    },
    /// Send a change back to its author
    Reject {
        id: ChangeId,
        #[arg(long, value_name = "TEXT")]
        reason: String,
    },
    /// Add a comment
    Comment { id: ChangeId, text: String },
    /// Give up a change that has not run
    Withdraw { id: ChangeId },
    /// Close a change that has ended, and free its locks
    Close { id: ChangeId },
    /// Draft the change that repairs this one's drift
    Repair { id: ChangeId },
    /// Draft the change that rolls back a closed one
    Revert { id: ChangeId },
}

#[derive(Args)]
pub struct DraftFields {
    #[arg(long, value_name = "TEXT")]
    pub title: Option<String>,
    /// A file, or the name of a playbook that ships with Changebook
    #[arg(long, value_name = "FILE|NAME")]
    pub playbook: Option<String>,
    /// Give a parameter its value
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = assignment)]
    pub params: Vec<(String, String)>,
    /// Run only the stages with this name or tag
    #[arg(long = "stage", value_name = "NAME")]
    pub stages: Vec<String>,
    /// Leave a host out
    #[arg(long = "leave-out", value_name = "HOST")]
    pub left_out: Vec<String>,
    /// A (outside production), C (production; the default) or E (emergency)
    #[arg(long)]
    pub class: Option<Class>,
    /// Two times in RFC 3339
    #[arg(long, value_name = "START/END", value_parser = window)]
    pub window: Option<Window>,
    #[arg(long, value_name = "TEXT")]
    pub background: Option<String>,
    #[arg(long, value_name = "TEXT")]
    pub impact: Option<String>,
    #[arg(long = "risk", value_name = "TEXT")]
    pub risks: Vec<String>,
    #[arg(long, value_name = "TEXT")]
    pub rollback: Option<String>,
}

#[derive(Args)]
pub struct Target {
    pub id: ChangeId,
    /// Return at once, and leave it to the worker
    #[arg(long)]
    pub detach: bool,
}

#[derive(Subcommand)]
pub enum RunCommand {
    /// Show what a change would do to its hosts
    Plan(Target),
    /// Run an approved change
    Run(Target),
    /// Stop a run, ending the commands that are running
    Cancel {
        #[command(flatten)]
        target: Target,
        /// Let the running steps finish
        #[arg(long)]
        after_step: bool,
    },
    /// Go on with a paused or failed change
    Resume {
        #[command(flatten)]
        target: Target,
        /// Run the stuck steps again; the default for failed ones
        #[arg(long, group = "decision")]
        retry: bool,
        /// Go on without the stuck steps
        #[arg(long, group = "decision", requires = "reason")]
        skip: bool,
        /// Count the stuck steps as done; this signs off a manual step
        #[arg(long, group = "decision", requires = "reason")]
        mark_done: bool,
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
        /// Decide only for this host
        #[arg(long = "host", value_name = "NAME")]
        hosts: Vec<String>,
        /// Record the decision and start nothing
        #[arg(long)]
        hold: bool,
    },
    /// Check whether the hosts still are as a finished change left them
    Drift(Target),
    /// Show what a rollback would do, and with --yes do it
    Rollback {
        #[command(flatten)]
        target: Target,
        #[arg(long)]
        yes: bool,
        /// Leave this path or host as it is
        #[arg(long, value_name = "PATH|HOST")]
        keep: Vec<String>,
    },
    /// Print the log of every run of a change
    Log {
        id: ChangeId,
        #[arg(long, value_name = "NAME")]
        host: Option<String>,
        /// Go on printing until the run ends
        #[arg(long, short)]
        follow: bool,
    },
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.trim().into(), value.into())).ok_or("write it as KEY=VALUE")
}

fn window(text: &str) -> Result<Window, &'static str> {
    let parsed = text.split_once('/').and_then(|(start, end)| {
        Some(Window { start: start.trim().parse().ok()?, end: end.trim().parse().ok()?, zone: None })
    });
    parsed.ok_or("write two times with their offsets, like 2030-05-01T23:00:00+08:00/2030-05-02T01:00:00+08:00")
}
