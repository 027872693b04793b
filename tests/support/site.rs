//! A portal with users and hosts, driven through its command line.

use super::{Change, Daemon, Database, Host, Lab, Ran, Relay, Visitor, changebook, scratch};
use jiff::{SignedDuration, Timestamp};
use std::collections::HashMap;
use std::process::Command;

pub const PASSWORD: &str = "a password for tests";

#[derive(Default)]
pub struct Options {
    pub hosts: usize,
    /// For `serve` and every `worker`.
    pub flags: &'static [&'static str],
    /// A PostgreSQL of its own, which the test may stop.
    pub private_database: bool,
}

pub struct Site {
    pub url: String,
    pub tokens: HashMap<&'static str, String>,
    pub database: Database,
    pub portal: Daemon,
    pub lab: Lab,
    pub data: tempfile::TempDir,
    options: Options,
}

/// A window from and to so many seconds from now.
pub fn window(from: i64, to: i64) -> String {
    let at = |seconds| Timestamp::now() + SignedDuration::from_secs(seconds);
    format!("{}/{}", at(from), at(to))
}

impl Site {
    /// Its hosts are in the group `workers`.
    pub fn new(hosts: usize) -> Self {
        Self::with(Options { hosts, ..Options::default() })
    }

    /// Its hosts run systemd, and are in the group `workers`.
    pub fn booted(names: &[&str]) -> Self {
        Self::around(Options::default(), || Lab::booted(names))
    }

    pub fn with(options: Options) -> Self {
        let count = options.hosts;
        Self::around(options, || Lab::new(count))
    }

    /// The lab is made while the portal starts.
    fn around(options: Options, lab: impl FnOnce() -> Lab) -> Self {
        let data = scratch();
        let (database, tokens) = match options.private_database {
            true => (Database::named(data.path(), "postgres"), HashMap::new()),
            false => Database::fresh(data.path()),
        };
        let mut portal =
            Daemon::start(server("serve", data.path(), &database, &options).args(["--listen", "127.0.0.1:0"]));
        let lab = lab();
        let url = portal.line_with("ready at").rsplit(' ').next().unwrap().into();
        let tokens = if tokens.is_empty() {
            database.add_users(data.path(), &["admin", "engineer", "reviewer"])
        } else {
            tokens
        };
        let site = Self { url, tokens, database, portal, lab, data, options };
        site.admin(&["credential", "add", "lab", "--key-file", &site.lab.path("key")]).ok();
        if !site.lab.hosts.is_empty() {
            site.import(&site.lab.hosts.iter().map(|host| host.listing() + "\n").collect::<String>(), "lab").ok();
        }
        site
    }

    pub fn start_worker(&self) -> Daemon {
        let mut worker = Daemon::start(&mut server("worker", self.data.path(), &self.database, &self.options));
        worker.line_with("ready");
        worker
    }

    /// Starts the portal again at the same address, once it has ended.
    pub fn restart_portal(&mut self) {
        self.portal.wait();
        self.portal = Daemon::start(
            server("serve", self.data.path(), &self.database, &self.options)
                .args(["--listen", &self.url["http://".len()..]]),
        );
        self.portal.line_with("ready at");
    }

    /// Counted from 1, as in their names.
    pub fn host(&self, number: usize) -> &Host {
        &self.lab.hosts[number - 1]
    }

    /// Imports inventory lines into `workers`, trusting the lab's keys.
    pub fn import(&self, lines: &str, credential: &str) -> Ran {
        self.import_with(lines, credential, &self.lab.known_hosts())
    }

    pub fn import_with(&self, lines: &str, credential: &str, known_hosts: &str) -> Ran {
        let known_hosts = self.lab.file("known_hosts", known_hosts);
        self.cli_with(
            "admin",
            &["host", "import", "-", "--credential", credential, "--known-hosts", &known_hosts],
            format!("[workers]\n{lines}").as_bytes(),
        )
    }

    /// From now on the portal reaches this host through a relay.
    pub fn relay(&self, number: usize) -> Relay {
        let (host, relay) = (self.host(number), Relay::to(&self.host(number).address));
        let line = format!("{} ansible_host=127.0.0.1 ansible_port={}", host.name, relay.port);
        self.import_with(&line, "lab", &format!("[127.0.0.1]:{} {}", relay.port, host.key())).ok();
        relay
    }

    pub fn command(&self, user: &str, arguments: &[&str]) -> Command {
        let mut command = changebook();
        command.args(arguments).env("CHANGEBOOK_URL", &self.url).env("CHANGEBOOK_TOKEN", &self.tokens[user]);
        command
    }

    pub fn cli_with(&self, user: &str, arguments: &[&str], input: &[u8]) -> Ran {
        Ran::of(&mut self.command(user, arguments), input)
    }

    pub fn cli(&self, user: &str, arguments: &[&str]) -> Ran {
        self.cli_with(user, arguments, b"")
    }

    pub fn admin(&self, arguments: &[&str]) -> Ran {
        self.cli("admin", arguments)
    }

    pub fn set_secret(&self, name: &str, value: &str) {
        self.cli_with("admin", &["secret", "set", name], value.as_bytes()).ok();
    }

    /// A class C change whose window is open, unless `flags` say otherwise.
    pub fn try_draft(&self, user: &str, playbook: &str, flags: &[&str]) -> Ran {
        let open = window(-60, 3600);
        let defaults =
            [("--title", "A test"), ("--window", &open), ("--risk", "Low"), ("--rollback", "From the ledger")];
        let defaults =
            defaults.into_iter().filter(|(flag, _)| !flags.contains(flag)).flat_map(|(flag, value)| [flag, value]);
        let arguments: Vec<&str> =
            ["new", "--playbook", "-"].into_iter().chain(defaults).chain(flags.iter().copied()).collect();
        self.cli_with(user, &arguments, playbook.as_bytes())
    }

    #[track_caller]
    pub fn draft_with(&self, playbook: &str, flags: &[&str]) -> Change<'_> {
        self.change(self.try_draft("engineer", playbook, flags).ok().out.trim())
    }

    #[track_caller]
    pub fn draft(&self, playbook: &str) -> Change<'_> {
        self.draft_with(playbook, &[])
    }

    /// A draft with values for its parameters, each written `name=value`.
    #[track_caller]
    pub fn draft_given(&self, playbook: &str, values: &[&str]) -> Change<'_> {
        self.draft_with(playbook, &values.iter().flat_map(|value| ["--set", value]).collect::<Vec<_>>())
    }

    #[track_caller]
    pub fn approved(&self, playbook: &str) -> Change<'_> {
        self.draft(playbook).approved()
    }

    /// Drafted, approved and run to its end.
    #[track_caller]
    pub fn done(&self, playbook: &str) -> Change<'_> {
        let change = self.approved(playbook);
        change.ask("run").ok();
        change
    }

    pub fn change(&self, id: &str) -> Change<'_> {
        Change { site: self, id: id.into() }
    }

    pub fn visitor(&self, user: &str) -> Visitor {
        let visitor = Visitor::new(&self.url);
        assert_eq!(visitor.post("/sign-in", &[("name", user), ("password", PASSWORD)]).path, "/");
        visitor
    }

    /// The status and the body of a request to the API.
    pub fn api(&self, user: &str, method: &str, path: &str, body: &str) -> (u16, String) {
        let request =
            super::web::client().build().unwrap().request(method.parse().unwrap(), format!("{}/api{path}", self.url));
        let request = request
            .bearer_auth(self.tokens.get(user).map_or("", String::as_str))
            .header("content-type", "application/json");
        let response = request.body(body.to_string()).send().unwrap();
        (response.status().as_u16(), response.text().unwrap())
    }
}

fn server(kind: &str, data: &std::path::Path, database: &Database, options: &Options) -> Command {
    let mut command = changebook();
    command
        .args([kind, "--time-zone", "UTC", "--data-dir"])
        .arg(data)
        .args(options.flags)
        .env("SSH_AUTH_SOCK", data.join("agent"));
    if !options.private_database {
        command.args(["--database-url", &database.url]);
    }
    command
}
