//! A crash loses nothing and repeats nothing.

use crate::support::*;
use nix::sys::signal::Signal;

fn site_without_worker(hosts: usize) -> Site {
    Site::with(Options { hosts, flags: &["--no-worker", "--takeover", "1s"], ..Options::default() })
}

const SLOW: &str = "- command: { run: 'echo ran >> /opt/count; echo up; until test -e /opt/go; do sleep 0.1; done; echo down', undo: none }
- file: { path: /opt/next, content: x }";

/// Kills the worker at each action in turn, just as it commits `status`.
fn kill_at_every_action(status: &str, committed: bool) {
    let site = site_without_worker(1);
    let mut worker = site.start_worker();
    for position in 1..=Mixed::ACTIONS {
        let mixed = Mixed::new(&site, &format!("at{position}"));
        let tripwire = site.database.tripwire(position, status);
        mixed.change.ask("run --detach").ok();
        tripwire.wait();
        worker.signal(Signal::SIGKILL);
        worker.wait();
        tripwire.release(committed);
        worker = site.start_worker();
        mixed.assert_whole();
    }
}

#[test]
fn a_worker_killed_after_each_intent_is_replaced() {
    kill_at_every_action("started", true);
}

#[test]
fn a_worker_killed_before_it_records_each_result_is_replaced() {
    kill_at_every_action("done", false);
}

#[test]
fn a_stalled_worker_is_replaced_and_writes_nothing_when_it_wakes() {
    let site = site_without_worker(1);
    // A write, and a command: each with its intent committed and its request not yet sent.
    for position in [1, 4] {
        let stalled = site.start_worker();
        let mixed = Mixed::new(&site, &format!("at{position}"));
        let tripwire = site.database.tripwire(position, "started");
        mixed.change.ask("run --detach").ok();
        tripwire.wait();
        stalled.signal(Signal::SIGSTOP);
        tripwire.release(true);
        let _other = site.start_worker();
        mixed.assert_whole();
        // The files are now just as the stalled worker expects them, so only the fence stops it.
        mixed.change.ask("rollback --yes").ok();
        site.host(1).sh("rm -r /var/lib/changebook/*/*/[0-9]*");
        stalled.signal(Signal::SIGCONT);
        wait_until("it lets go of the host", || !site.host(1).processes().contains("root@notty"));
        mixed.assert_rolled_back();
    }
}

#[test]
fn a_link_that_is_cut_at_each_action_is_made_again() {
    let site = Site::new(1);
    let relay = site.relay(1);
    for position in 1..=Mixed::ACTIONS {
        let mixed = Mixed::new(&site, &format!("at{position}"));
        let tripwire = site.database.tripwire(position, "started");
        mixed.change.ask("run --detach").ok();
        tripwire.wait();
        tripwire.release(true);
        relay.cut(false);
        mixed.assert_whole();
    }
}

#[test]
fn a_link_that_is_cut_while_signing_in_is_not_taken_for_a_refusal() {
    let site = Site::new(1);
    let relay = site.relay(1);
    for sends in 1..=10 {
        let change = site.approved(&on_all(&format!("- file: {{ path: /opt/at{sends}, content: x }}")));
        relay.cut_next_after(sends);
        change.ask("run").ok();
    }
}

#[test]
fn a_link_that_stays_down_pauses_the_run_and_the_host_is_asked_later() {
    let site = Site::with(Options { hosts: 1, flags: &["--takeover", "1s"], ..Options::default() });
    let relay = site.relay(1);
    let change = site.approved(&on_all(SLOW));
    change.ask("run --detach").ok();
    change.wait_for_log("n1 | up");
    relay.cut(true);
    change.ends_as("paused");
    change.ask("show").says("Outcome unknown: n1");
    change.ask("rollback --yes").exits(3).says("unknown");
    site.host(1).write("/opt/go", "");
    relay.cut(false);
    // The host knows that the command ran, and that beats the person's wish to run it again.
    change.ask("resume --retry").ok().says("n1 | down");
    assert_eq!(
        (site.host(1).read("/opt/count"), change.ask("log").out.matches("n1 | up").count()),
        ("ran\n".into(), 1)
    );
}

#[test]
fn a_run_goes_on_after_postgresql_restarts() {
    let site = Site::with(Options { hosts: 2, flags: &["--takeover", "1s"], private_database: true });
    for (position, signal) in [(2, "INT"), (6, "QUIT")] {
        let mixed = Mixed::new(&site, signal);
        let tripwire = site.database.tripwire(position, "done");
        mixed.change.ask("run --detach").ok();
        tripwire.wait();
        let pid = std::fs::read_to_string(site.data.path().join("postgres/data/postmaster.pid")).unwrap();
        Ran::of(
            std::process::Command::new("sh").args(["-c", &format!("kill -s {signal} {}", pid.lines().next().unwrap())]),
            b"",
        )
        .ok();
        mixed.assert_whole();
    }
}

#[test]
fn a_portal_killed_during_a_step_finds_the_real_outcome() {
    let mut site = Site::with(Options { hosts: 1, flags: &["--takeover", "1s"], private_database: true });
    let id = site.approved(&on_all(SLOW)).id;
    let mut follower = Daemon::start(&mut site.command("engineer", &["run", &id]));
    follower.line_with("n1 | up");
    site.portal.signal(Signal::SIGKILL);
    site.host(1).write("/opt/go", "");
    site.restart_portal();
    follower.line_with("n1 | down");
    assert_eq!(
        (follower.wait(), site.host(1).read("/opt/count"), site.host(1).exists("/opt/next")),
        (Some(0), "ran\n".into(), true)
    );
}

#[test]
fn sigterm_hands_a_run_over_without_waiting_for_the_takeover() {
    let site = Site::with(Options { hosts: 1, flags: &["--no-worker", "--takeover", "1h"], ..Options::default() });
    let mut worker = site.start_worker();
    let change = site.approved(&on_all(SLOW));
    change.ask("run --detach").ok();
    change.wait_for_log("n1 | up");
    worker.signal(Signal::SIGTERM);
    assert_eq!(worker.wait(), Some(0));
    let _next = site.start_worker();
    site.host(1).write("/opt/go", "");
    change.ends_as("done");
    assert_eq!(site.host(1).read("/opt/count"), "ran\n");
}

#[test]
fn a_reboot_during_a_command_pauses_the_run_and_only_a_person_runs_it_again() {
    let mut site = Site::new(1);
    let id = site.approved(&on_all(SLOW)).id;
    site.change(&id).ask("run --detach").ok();
    site.change(&id).wait_for_log("n1 | up");
    site.lab.hosts[0].reboot();
    let change = site.change(&id);
    change.ends_as("paused");
    change.ask("resume").exits(1).says("The host restarted while the command ran");
    change.ask("cancel").ok();
    change.ask("close").exits(3).says("unknown");
    assert_eq!(site.host(1).read("/opt/count"), "ran\n");
    site.host(1).write("/opt/go", "");
    change.ask("resume --retry").ok();
    assert_eq!(site.host(1).read("/opt/count"), "ran\nran\n");
}

#[test]
fn a_host_that_has_lost_its_journal_is_not_taken_for_one_that_did_nothing() {
    let site = site_without_worker(1);
    let mut worker = site.start_worker();
    let change = site.approved(&on_all(
        "- command: { run: echo ran >> /opt/count, undo: touch /opt/undone }\n- file: { path: /opt/next, content: x }",
    ));
    let tripwire = site.database.tripwire(1, "done");
    change.ask("run --detach").ok();
    tripwire.wait();
    worker.signal(Signal::SIGKILL);
    worker.wait();
    tripwire.release(false);
    site.host(1).sh("rm -r /var/lib/changebook");
    let _next = site.start_worker();
    change.ends_as("paused");
    change.ask("resume").exits(1).says("lost the run’s journal");
    change.ask("resume --mark-done --reason seen --hold").ok();
    change.ask("rollback --yes").ok();
    assert_eq!(
        (site.host(1).read("/opt/count"), site.host(1).exists("/opt/undone"), site.host(1).exists("/opt/next")),
        ("ran\n".into(), true, false)
    );
}

#[test]
fn a_host_that_dies_during_a_rollback_can_be_given_up() {
    let mut site = Site::with(Options { hosts: 1, flags: &["--takeover", "1s"], ..Options::default() });
    let id = site.done(&on_all("- command: { run: 'true', undo: none }\n- file: { path: /opt/f, content: x }")).id;
    let tripwire = site.database.tripwire(1, "started");
    site.change(&id).ask("rollback --yes --detach").ok();
    tripwire.wait();
    site.lab.hosts[0].power_off();
    tripwire.release(true);
    let change = site.change(&id);
    change.settled();
    change.ask("resume --skip --hold --reason dead").ok();
    change.ask("cancel");
    change.ask("close").ok();
}

#[test]
fn edits_that_were_written_together_each_keep_their_ledger_row_after_a_crash() {
    let site = site_without_worker(1);
    let mut worker = site.start_worker();
    site.host(1).write("/opt/f", "old\n");
    let change = site.approved(&on_all("- { line: { path: /opt/f, line: '{{ item }}' }, for_each: [a, b, c] }"));
    let tripwire = site.database.tripwire(2, "done");
    change.ask("run --detach").ok();
    tripwire.wait();
    worker.signal(Signal::SIGKILL);
    worker.wait();
    tripwire.release(false);
    let _next = site.start_worker();
    change.ends_as("done");
    let backups: Vec<_> =
        change.ledger().iter().map(|row| site.host(1).read(row["backup"].as_str().unwrap())).collect();
    assert_eq!((site.host(1).read("/opt/f"), backups), ("old\na\nb\nc\n".into(), vec!["old\n".to_string(); 3]));
    change.ask("rollback --yes").ok();
    assert_eq!(site.host(1).read("/opt/f"), "old\n");
}
