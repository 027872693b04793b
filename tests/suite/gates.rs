//! Planning changes nothing, and only what was approved runs.

use crate::support::*;

fn add_line() -> String {
    on_all("- line: { path: /etc/app.conf, line: port=2, match: ^port= }")
}

fn site_with_file(hosts: usize) -> Site {
    let site = Site::new(hosts);
    site.lab.hosts.iter().for_each(|host| host.write("/etc/app.conf", "port=1\n"));
    site
}

#[test]
fn planning_leaves_a_host_as_it_was() {
    let site = site_with_file(1);
    let before = site.host(1).snapshot();
    let steps = "- directory: /opt/new/deep
- file: { path: /opt/new/deep/f, content: x, validate: touch /opt/validated }
- line: { path: /etc/app.conf, line: more }
- block: { path: /shared/profile, marker: m, content: b, create: true }
- command: { run: touch /opt/ran, unless: touch /opt/guarded, undo: none }
- check: touch /opt/checked";
    let checks = "prechecks: [{ name: p, hosts: workers, run: touch /opt/prechecked }]\ngoals: [{ name: g, hosts: workers, run: touch /opt/goal }]";
    site.draft(&(on_all(steps) + checks)).ask("plan").ok().says("/opt/new/deep/f").says("Not checked yet");
    site.draft(&on_all("- file: { path: /opt/none/f, content: x }"))
        .ask("plan")
        .exits(1)
        .says("The directory /opt/none does not exist");
    // A shipped playbook's precheck does run, and must leave nothing either.
    site.draft_with("open-file-limit", &["--set", "targets=n1"]).ask("plan").ok().says("Precheck [passed]");
    assert_eq!(site.host(1).snapshot(), before);
}

#[test]
fn a_run_without_approval_is_refused() {
    let site = site_with_file(1);
    let change = site.draft(&add_line());
    change.ask("submit").exits(3).says("no plan yet");
    change.ask("plan").ok();
    change.ask("run").exits(3).says("needs 1 more approval");
    change.ask("submit").ok();
    change.ask("run").exits(3).says("needs 1 more approval");
    change.ask_as("reviewer", &["reject", "--reason", "Not tonight"]).ok().says("Draft");
    change.ask("run").exits(3);
    assert_eq!(site.host(1).read("/etc/app.conf"), "port=1\n");
    site.visitor("viewer")
        .get("/changes/CHG-1")
        .has(".timeline", "could not start the run")
        .has(".comment", "Not tonight");
}

#[test]
fn nobody_approves_what_they_wrote_or_edited() {
    let site = site_with_file(1);
    let own = site.change(site.try_draft("admin", &add_line(), &[]).ok().out.trim());
    let edited = site.draft(&add_line());
    edited.ask_as("admin", &["edit", "--title", "Touched"]).ok();
    for change in [own, edited] {
        change.ask("plan").ok();
        change.ask("submit").ok();
        change.ask_as("admin", &["approve", "--digest", &change.digest()]).exits(3).says("wrote or edited");
        change.ask_as("engineer", &["approve", "--digest", &change.digest()]).exits(3).says("Reviewer");
        assert_eq!(change.state(), "in_review");
    }
}

#[test]
fn an_approval_names_one_digest() {
    let site = site_with_file(1);
    let change = site.draft(&add_line());
    change.ask("plan").ok();
    change.ask("submit").ok();
    let shown = change.digest();
    site.host(1).write("/etc/app.conf", "port=7\n");
    change.ask("plan").ok();
    change.ask_as("reviewer", &["approve", "--digest", &shown]).exits(3).says("not the current plan");
    change.approve().ok();

    let approved = change.digest();
    site.host(1).write("/etc/app.conf", "# an unrelated edit\nport=7\n");
    change.ask("plan").ok();
    assert_eq!((change.digest(), change.state()), (approved, "approved".into()));

    site.host(1).write("/etc/app.conf", "port=8\n");
    change.ask("plan").ok();
    assert_eq!(change.state(), "in_review");
    site.host(1).write("/etc/app.conf", "port=7\n");
    change.ask("plan").ok();
    change.ask("run").exits(3).says("approval");
}

#[test]
fn an_edit_voids_the_approval() {
    let site = site_with_file(1);
    let change = site.approved(&add_line());
    change.ask("edit --title Other").ok().says("Draft");
    change.ask_as("engineer", &["edit", "--title", "A test"]).ok();
    change.ask("plan").ok();
    change.ask("submit").ok();
    change.ask("run").exits(3).says("approval");
}

#[test]
fn a_run_outside_its_window_is_refused() {
    let site = site_with_file(1);
    site.draft_with(&add_line(), &["--window", &window(600, 1200)])
        .approved()
        .ask("run")
        .exits(3)
        .says("The window opens at");
    let past = site.draft_with(&add_line(), &["--window", &window(-1200, -600)]);
    past.ask("plan").ok();
    past.ask("submit").exits(3).says("The window ended at");

    let brief = site.draft_with(&add_line(), &["--window", &window(-60, 6)]).approved();
    wait_until("it expires", || brief.state() == "expired");
    brief.ask("run").exits(3).says("The window ended at");
    assert_eq!(site.host(1).read("/etc/app.conf"), "port=1\n");
}

#[test]
fn a_plan_that_has_moved_touches_no_host() {
    let site = site_with_file(2);
    let change = site.approved(&add_line());
    site.host(2).write("/etc/app.conf", "port=9\n");
    let before = site.host(1).snapshot();
    change.ask("run").exits(3).says("On n2, “line /etc/app.conf” would now do something else").says("-port=9");
    assert_eq!((change.state(), site.host(1).snapshot()), ("in_review".into(), before));
    change.ask("run").exits(3).says("approval");

    change.approve().ok();
    site.host(1).write("/etc/app.conf", "port=2\n");
    site.host(2).write("/etc/app.conf", "port=9\nunrelated\n");
    change.ask("run").ok();
    assert_eq!(site.host(2).read("/etc/app.conf"), "port=2\nunrelated\n");
    assert_eq!(change.ledger().len(), 1, "less than was approved may run");
}

#[test]
fn a_host_that_joins_or_is_edited_after_approval_sends_the_change_back() {
    let site = site_with_file(2);
    site.api("admin", "DELETE", "/hosts/n2", "");
    let playbook = add_line() + "prechecks: [{ name: p, hosts: workers, run: touch /opt/prechecked }]";
    let change = site.approved(&playbook);
    site.import(&site.host(2).listing(), "lab").ok();
    change.ask("run").exits(3).says("n2 was not among the approved hosts");
    assert!(!site.host(2).exists("/opt/prechecked"));

    change.approve().ok();
    site.import(&(site.host(2).listing() + " rack=7"), "lab").ok();
    change.ask("run").exits(3).says("settings of n2 have been edited");
    assert_eq!((change.state(), site.host(1).read("/etc/app.conf")), ("in_review".into(), "port=1\n".into()));
}

#[test]
fn a_manifest_that_was_edited_in_the_database_does_not_run() {
    let site = Site::new(1);
    let change = site.approved(&on_all("- check: touch /opt/a"));
    site.database.sql("update plans set manifest = replace(manifest, '/opt/a', '/opt/b')");
    change.ask("run").exits(1);
    assert!(!site.host(1).exists("/opt/a") && !site.host(1).exists("/opt/b"));
}

#[test]
fn a_precheck_blocks_the_start_and_the_approval_stands() {
    let site = site_with_file(1);
    let change =
        site.approved(&(add_line() + "prechecks: [{ name: No jobs, hosts: workers, run: test -e /opt/idle }]"));
    change.ask("run").exits(3).says("The precheck “No jobs” failed on n1");
    assert_eq!((change.state(), site.host(1).read("/etc/app.conf")), ("approved".into(), "port=1\n".into()));
    site.host(1).write("/opt/idle", "");
    change.ask("run").ok();
}

#[test]
fn class_a_needs_nobody_and_stays_out_of_production() {
    let site = site_with_file(2);
    site.import(&(site.host(1).listing() + " changebook_environment=test"), "lab").ok();
    let checks = "prechecks:
  - { name: Later, hosts: workers, run: touch /opt/seen; test -e /opt/idle, at: start }
  - { name: Now, hosts: workers, run: test -e /opt/ready }";
    let change = site.draft_with(&(add_line() + checks), &["--class", "A"]);
    change
        .ask("plan")
        .exits(1)
        .says("Precheck [warning] Later @ n1")
        .says("Precheck [failed] Now @ n1")
        .says("[not checked yet] Now @ n2");
    assert!(!site.host(2).exists("/opt/seen"), "its shell must not run in production");
    site.host(1).sh("touch /opt/ready /opt/idle");
    change.ask("plan").ok();
    change.ask("submit").exits(3).says("these are in it: n2");
    change.ask("edit --leave-out n2").ok();
    change.ask("plan").ok();
    change.ask("submit").ok().says("Approved");
    change.ask("run").ok();
    assert_eq!(
        (site.host(1).read("/etc/app.conf"), site.host(2).read("/etc/app.conf")),
        ("port=2\n".into(), "port=1\n".into())
    );
}

#[test]
fn an_unreachable_host_is_named_while_the_others_are_planned() {
    let mut site = site_with_file(2);
    site.lab.hosts[1].power_off();
    let change = site.draft(&add_line());
    change.ask("plan").exits(1).says("n2 cannot be reached").says("Connection refused").says("+port=2");
    change.ask("submit").exits(3).says("not complete");
    change.ask("edit --leave-out n2").ok();
    change.approved().ask("run").ok();
}

#[test]
fn two_requests_at_once_start_one_run() {
    let site = Site::new(1);
    let change = site.approved(&on_all("- command: { run: echo once >> /opt/count, undo: none }"));
    let mut statuses = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| change.ask("run").status)).map(|run| run.join().unwrap())
    });
    statuses.sort();
    assert_eq!((statuses, site.host(1).read("/opt/count")), ([0, 3, 3, 3], "once\n".into()));
}

#[test]
fn a_finished_change_closes_itself_a_day_after_its_window() {
    let site = site_with_file(1);
    let change = site.done(&add_line());
    site.database
        .sql("update changes set window_end = now() - interval '25 hours', done_at = now() - interval '26 hours'");
    wait_until("it closes", || change.state() == "closed");
}
