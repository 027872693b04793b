//! Timings through the command line and the pages. Approvals are not timed.

use crate::support::*;
use nix::sys::signal::Signal;
use std::time::{Duration, Instant};

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

fn print(name: &str, mut times: Vec<Duration>) {
    times.sort();
    let seconds = |index: usize| times[index].as_secs_f64();
    println!(
        "{name:24} median {:.3} s, from {:.3} to {:.3}, of {}",
        seconds(times.len() / 2),
        seconds(0),
        seconds(times.len() - 1),
        times.len()
    );
}

/// A directory, 6 files, 8 lines and 2 blocks in 4 existing files, and 3 guarded commands.
fn twenty_steps(folder: &str) -> String {
    let files = (1..=6).map(|n| {
        format!("- file: {{ path: {folder}/new/f{n}, content: \"file {n} on {{{{ host.name }}}}\\n\", mode: 644 }}\n")
    });
    let lines =
        (1..=8).map(|n| format!("- line: {{ path: {folder}/c{}, line: key{n}=new, match: ^key{n}= }}\n", n % 4));
    let blocks = (1..=2).map(|n| format!("- block: {{ path: {folder}/c{n}, marker: site, content: \"one\\ntwo\" }}\n"));
    let commands = (1..=3).map(|n| {
        format!(
            "- command: {{ run: touch {folder}/ran{n}, unless: test -e {folder}/ran{n}, undo: rm {folder}/ran{n} }}\n"
        )
    });
    on_all(
        &[format!("- directory: {folder}/new\n")]
            .into_iter()
            .chain(files)
            .chain(lines)
            .chain(blocks)
            .chain(commands)
            .collect::<String>(),
    )
}

pub fn fleet(hosts: usize) {
    let site = Site::new(hosts);
    // Outside production and in class A, the guards run while planning too.
    site.import(
        &site.lab.hosts.iter().map(|host| host.listing() + " changebook_environment=lab\n").collect::<String>(),
        "lab",
    )
    .ok();
    let viewer = site.visitor("viewer");
    let mut times = indexmap::IndexMap::<&str, Vec<Duration>>::new();
    for round in 0..7 {
        let folder = format!("/opt/round{round}");
        site.lab.hosts.iter().for_each(|host| {
            _ = host.sh(&format!("mkdir {folder}; cd {folder}; seq -f key%g=old 4 60 | tee c0 c1 c2 > c3"))
        });
        let change = site.draft_with(&twenty_steps(&folder), &["--class", "A"]);
        let mut time = |name, work: &dyn Fn()| times.entry(name).or_default().push(timed(work));
        time("plan", &|| _ = change.ask("plan").ok());
        change.ask("submit").ok();
        time("run", &|| _ = change.ask("run").ok());
        assert_eq!(change.ledger().len(), 20 * hosts);
        time("drift", &|| _ = change.ask("drift").ok());
        time("change page", &|| assert_eq!(viewer.get(&format!("/changes/{}", change.id)).status, 200));
        time("list page", &|| assert_eq!(viewer.get("/").status, 200));
        time("search page", &|| assert!(viewer.get("/search?q=key7%3Dnew").html.contains(&change.id)));
        time("rollback, with its plan", &|| _ = change.ask("rollback --yes").ok());
    }
    println!("20 steps on {hosts} hosts");
    times.into_iter().for_each(|(name, times)| print(name, times));
}

/// Inputs far past the usual size, on one host.
pub fn large() {
    let site = Site::new(1);
    let viewer = site.visitor("viewer");
    site.host(1).sh("cd /opt; head -c 50M /dev/urandom > a.bin; head -c 50M /dev/urandom > b.bin; seq -f 'old %g' 100000 > a.txt; seq -f 'new %g' 100000 > b.txt; touch lines");
    site.host(1).sh("cd /opt; seq 100000 > a.order; shuf --random-source=a.bin a.order > b.order");
    let cases = [
        ("500 line steps", (0..500).map(|n| format!("- line: {{ path: /opt/lines, line: l{n} }}\n")).collect()),
        ("a 50 MiB file", "- file: { path: /opt/a.bin, from: /opt/b.bin }".to_string()),
        ("100,000 lines replaced", "- file: { path: /opt/a.txt, from: /opt/b.txt }".into()),
        ("100,000 lines shuffled", "- file: { path: /opt/a.order, from: /opt/b.order }".into()),
        ("1,000,000 log lines", "- command: { run: seq -f 'line %.0f of the log' 1000000, undo: none }".into()),
    ];
    for (name, steps) in cases {
        let change = site.draft(&on_all(&steps));
        let plan = timed(|| change.ask("plan").ok());
        let change = change.approved();
        let run = timed(|| change.ask("run").ok());
        let page = timed(|| viewer.get(&format!("/changes/{}", change.id)));
        let rollback = timed(|| change.ask("rollback --yes").ok());
        println!("{name:24} plan {plan:.2?}, run {run:.2?}, page {page:.2?}, rollback {rollback:.2?}");
    }
    let import = timed(|| site.import("[many]\nnode[00001:10000]", "lab").ok());
    println!("{:24} import {import:.2?}, page {:.2?}", "10,000 hosts", timed(|| viewer.get("/hosts")));
}

/// From `kill -9` of a run's worker until another, with default settings, has finished the run.
pub fn takeover() {
    let site = Site::with(Options { hosts: 1, flags: &["--no-worker"], ..Options::default() });
    let once = |round| {
        let worker = site.start_worker();
        let change = site.approved(&on_all(&format!(
            "- command: {{ run: 'echo up; until test -e /opt/{round}; do sleep 0.1; done', undo: none }}"
        )));
        change.ask("run --detach").ok();
        change.wait_for_log("n1 | up");
        let _other = site.start_worker();
        worker.signal(Signal::SIGKILL);
        site.host(1).write(&format!("/opt/{round}"), "");
        timed(|| change.ends_as("done"))
    };
    print("takeover", (0..5).map(once).collect());
}
