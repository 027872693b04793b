//! Six booted hosts with the LSF simulator of `tests/lab/lsf`.

use super::{Change, Host, Ran, Site};
use std::collections::BTreeMap;
use std::process::Command;

pub const TOP: &str = "/data/nfs/lsf/lsf";
const HOSTS: [&str; 6] = ["lsf-master-01", "lsf-master-02", "lsf-work-01", "lsf-work-02", "lsf-work-03", "hpc-submit"];

pub struct Cluster {
    pub site: Site,
    family: &'static str,
}

impl Cluster {
    /// `family` is `lsf` or `openlava`.
    pub fn new(family: &'static str) -> Self {
        let site = Site::booted(&HOSTS);
        let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lab/lsf/cluster.sh"));
        let inventory = Ran::of(script.args([&site.lab.path(""), family]), b"").ok().out;
        // The site began with every host in `workers`.
        for name in HOSTS {
            assert_eq!(site.api("admin", "DELETE", &format!("/hosts/{name}"), "").0 / 100, 2);
        }
        site.import(&inventory, "lab").ok();
        Self { site, family }
    }

    pub fn master(&self) -> &Host {
        self.site.host(1)
    }

    /// `hpc-submit`, which is no member yet.
    pub fn newcomer(&self) -> &Host {
        self.site.host(HOSTS.len())
    }

    /// Runs LSF commands as a user, and gives both streams whatever the status.
    pub fn ask(&self, host: &Host, user: &str, script: &str) -> String {
        let profile = format!("/etc/profile.d/{}.sh", self.family);
        host.sh(&format!("cd /; runuser -u {user} -- sh 2>&1 <<'END' || true\n. {profile}\n{script}\nEND"))
    }

    /// The same on the master as an ordinary user, with single spaces between the words.
    pub fn query(&self, script: &str) -> String {
        self.ask(self.master(), "user1", script).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// A change with these parameters, and those that name the cluster.
    #[track_caller]
    pub fn draft(&self, playbook: &str, params: &[&str]) -> Change<'_> {
        let (top, family) = (format!("top={TOP}"), format!("family={}", self.family));
        let params = params.iter().copied().chain(["cluster=lab", &top, &family]);
        self.site.draft_with(playbook, &params.flat_map(|param| ["--set", param]).collect::<Vec<_>>())
    }

    /// The scheduler's files less their backups, and each host's /etc/hosts.
    pub fn files(&self) -> BTreeMap<String, String> {
        let shared = self.master().sh(&format!(
            "find {TOP} -type f \\( -name 'ls[fb].*' -o -name 'elim*' \\) ! -name '*.bak.*' -printf '%p %m %u\\n'"
        ));
        let shared = shared.lines().map(|line| (line.to_string(), self.master().read(line.split(' ').next().unwrap())));
        shared.chain(self.site.lab.hosts.iter().map(|host| (host.name.clone(), host.read("/etc/hosts")))).collect()
    }
}
