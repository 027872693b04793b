//! A database for each test, copied from one that already has the users.

use super::site::PASSWORD;
use super::{Daemon, Ran, changebook, scratch, wait_until};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Each is named after their one role.
const USERS: [&str; 5] = ["admin", "engineer", "reviewer", "auditor", "viewer"];

/// One private PostgreSQL, kept up by an idle worker until the tests' process ends.
struct Server {
    folder: PathBuf,
    tokens: HashMap<&'static str, String>,
    _keeper: Daemon,
}

static SERVER: LazyLock<Server> = LazyLock::new(|| {
    let folder = scratch().keep();
    let script = r#""$0" worker --data-dir "$1" & cat >/dev/null; kill $!; wait; rm -rf "$1""#;
    let mut keeper = Daemon::start(
        Command::new("sh")
            .args(["-c", script, env!("CARGO_BIN_EXE_changebook")])
            .arg(&folder)
            .stderr(std::process::Stdio::null()),
    );
    keeper.line_with("ready");
    Database::named(&folder, "postgres").sql("create database seed");
    Server { tokens: Database::named(&folder, "seed").add_users(&folder, &USERS), folder, _keeper: keeper }
});

pub struct Database {
    pub url: String,
}

impl Database {
    /// A new database, with its key put in `data`. Gives each user's token too.
    pub fn fresh(data: &Path) -> (Self, HashMap<&'static str, String>) {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("test{}", COUNT.fetch_add(1, Ordering::Relaxed));
        Self::named(&SERVER.folder, "postgres").sql(&format!("create database {name} template seed"));
        std::fs::copy(SERVER.folder.join("changebook.key"), data.join("changebook.key")).unwrap();
        (Self::named(&SERVER.folder, &name), SERVER.tokens.clone())
    }

    /// A database of the private server in a data folder.
    pub fn named(data: &Path, name: &str) -> Self {
        Self { url: format!("postgres:///{name}?host={}/postgres&user=changebook", data.display()) }
    }

    pub fn add_users(&self, data: &Path, names: &[&'static str]) -> HashMap<&'static str, String> {
        let admin = |arguments: &[&str]| {
            let mut command = changebook();
            Ran::of(
                command.arg("admin").args(arguments).args(["--database-url", &self.url, "--data-dir"]).arg(data),
                PASSWORD.as_bytes(),
            )
            .ok()
        };
        let add = |name: &&'static str| {
            admin(&["add-user", name, "--role", name, "--password-stdin"]);
            (*name, admin(&["token", name]).out.trim().into())
        };
        names.iter().map(add).collect()
    }

    fn psql(&self) -> Command {
        let mut command = Command::new("psql");
        command.args(["-XAtq", "-v", "ON_ERROR_STOP=1", &self.url]).env("PGCLIENTENCODING", "UTF8");
        command
    }

    #[track_caller]
    pub fn sql(&self, sql: &str) -> String {
        Ran::of(&mut self.psql(), sql.as_bytes()).ok().out.trim().into()
    }

    pub fn dump(&self) -> String {
        Ran::of(Command::new("pg_dump").arg(&self.url), b"").ok().out
    }

    /// Halts the worker's transaction that gives an action a status, just before it commits.
    pub fn tripwire(&self, position: usize, status: &str) -> Tripwire<'_> {
        self.sql(&format!(
            "create or replace function trip() returns trigger language plpgsql as 'begin perform pg_advisory_xact_lock_shared(7); return null; end';
             drop trigger if exists trip on actions;
             create constraint trigger trip after update on actions initially deferred for each row
                 when (new.position = {position} and new.status = '{status}') execute function trip();"
        ));
        let mut holder = Daemon::start(&mut self.psql());
        holder.send("select 'held', pg_advisory_lock(7);");
        holder.line_with("held");
        Tripwire { database: self, holder }
    }
}

pub struct Tripwire<'a> {
    database: &'a Database,
    holder: Daemon,
}

const WAITING: &str = "from pg_locks where locktype = 'advisory' and objid = 7 and not granted
    and database = (select oid from pg_database where datname = current_database())";

impl Tripwire<'_> {
    pub fn wait(&self) {
        wait_until("the worker reaches the action", || self.database.sql(&format!("select count(*) {WAITING}")) != "0");
    }

    /// Lets the halted transaction commit, or ends it so that what it said is lost.
    pub fn release(mut self, commit: bool) {
        if !commit {
            self.database.sql(&format!("select pg_terminate_backend(pid, 5000) {WAITING}"));
        }
        self.holder.wait();
    }
}
