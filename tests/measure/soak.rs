//! Many runs, each struck by faults at random moments. It stops at the first that is lost, repeated or stuck.

use crate::support::*;
use nix::sys::signal::{Signal, kill};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use std::collections::BTreeMap;
use std::thread::sleep;
use std::time::{Duration, Instant};

const FAULTS: [&str; 6] =
    ["worker killed", "worker stalled", "worker terminated", "link cut", "PostgreSQL restarted", "PostgreSQL crashed"];

struct Rig<'a> {
    site: &'a Site,
    relays: Vec<Relay>,
    worker: Daemon,
    /// Stalled workers, which wake when the run is over.
    asleep: Vec<Daemon>,
}

impl Rig<'_> {
    fn strike(&mut self, fault: &str) {
        let postgres = |signal| {
            let file =
                std::fs::read_to_string(self.site.data.path().join("postgres/data/postmaster.pid")).unwrap_or_default();
            file.lines()
                .next()
                .and_then(|pid| pid.parse().ok())
                .map(|pid| kill(nix::unistd::Pid::from_raw(pid), signal));
            sleep(Duration::from_millis(100));
            wait_until("PostgreSQL is back", || self.site.api("admin", "GET", "/hosts", "").0 == 200);
        };
        let signal = match fault {
            "worker killed" => Signal::SIGKILL,
            "worker stalled" => Signal::SIGSTOP,
            "worker terminated" => Signal::SIGTERM,
            "link cut" => return self.relays.iter().for_each(|relay| relay.cut(false)),
            "PostgreSQL restarted" => return postgres(Signal::SIGINT),
            _ => return postgres(Signal::SIGQUIT),
        };
        self.worker.signal(signal);
        self.asleep.push(std::mem::replace(&mut self.worker, self.site.start_worker()));
    }

    /// Strikes up to three times while the change is running.
    fn harass(&mut self, change: &Change, random: &mut StdRng, struck: &mut BTreeMap<&str, usize>) {
        for _ in 0..random.random_range(1..=3) {
            sleep(Duration::from_millis(random.random_range(0..450)));
            let fault = FAULTS[random.random_range(0..FAULTS.len())];
            if change.state() == "running" {
                *struck.entry(fault).or_default() += 1;
                self.strike(fault);
            }
        }
        change.settled();
        self.asleep.iter().for_each(|worker| worker.signal(Signal::SIGCONT));
        sleep(Duration::from_millis(100));
        self.asleep.clear();
    }
}

pub fn soak(runs: usize, seed: u64) {
    let site = Site::with(Options { hosts: 2, flags: &["--no-worker", "--takeover", "1s"], private_database: true });
    let mut rig = Rig {
        relays: vec![site.relay(1), site.relay(2)],
        worker: site.start_worker(),
        asleep: Vec::new(),
        site: &site,
    };
    let (mut random, mut struck, started) = (StdRng::seed_from_u64(seed), BTreeMap::new(), Instant::now());
    for run in 1..=runs {
        let mixed = Mixed::new(&site, &format!("run{run}"));
        mixed.change.ask("run --detach").ok();
        rig.harass(&mixed.change, &mut random, &mut struck);
        mixed.assert_whole();
        if run % 4 == 0 {
            mixed.change.ask("rollback --yes --detach").ok();
            rig.harass(&mixed.change, &mut random, &mut struck);
            mixed.assert_rolled_back();
        }
        if run % 20 == 0 {
            println!("{run} runs are whole after {:.0?}", started.elapsed());
        }
    }
    site.admin(&["audit", "verify"]).ok();
    println!("{runs} runs and {} rollbacks with seed {seed}: none lost, repeated or stuck", runs / 4);
    println!("{} faults: {struck:?}", struck.values().sum::<usize>());
}
