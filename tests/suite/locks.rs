//! Locks on hosts and on shared files.

use crate::support::*;

fn on(host: &str, steps: &str) -> String {
    on_all(steps).replace("workers", host)
}

#[test]
fn a_failed_change_keeps_its_hosts_until_it_is_closed_or_an_emergency_takes_them() {
    let site = Site::new(2);
    let failed = site.approved(&on("n1", "- file: { path: /opt/a, content: a }\n- check: test -e /opt/fixed"));
    failed.ask("run").exits(1);
    let waiting = site.approved(&on("n1", "- file: { path: /opt/b, content: b }"));
    waiting.ask("run").exits(3).says("n1 is locked by CHG-1 (engineer, “Failed”)");
    site.visitor("viewer").get("/hosts").has("tr", "locked by CHG-1");
    assert_eq!(site.api("admin", "DELETE", "/hosts/n1", "").0, 409);
    site.done(&on("n2", "- file: { path: /opt/b, content: b }"));

    let emergency = site
        .draft_with(&on("n1", "- manual: Look first"), &["--class", "E", "--window", &window(600, 1200)])
        .approved();
    emergency.ask("run").exits(1).says("Paused");
    failed.ask("resume").exits(3).says("locked by CHG-4");
    failed.ask("rollback --yes").exits(3).says("locked by CHG-4");
    emergency.ask("cancel").ok();
    emergency.ask("close").ok();
    waiting.ask("run").ok();
}

#[test]
fn two_changes_on_different_hosts_take_turns_at_a_shared_file() {
    let site = Site::new(2);
    site.host(1).write("/shared/lsb.hosts", "master\n");
    site.host(2).sh("mkdir /opt/nfs; mount --bind /shared /opt/nfs");
    let first = site.approved(&on("n1", "- line: { path: /shared/lsb.hosts, line: one }\n- command: { run: 'echo up; until test -e /opt/go; do sleep 0.1; done', undo: none }"));
    let second =
        site.draft_with(&on("n2", "- line: { path: /opt/nfs/lsb.hosts, line: two }"), &["--class", "E"]).approved();
    first.ask("run --detach").ok();
    second.ask("run").exits(3).says("lsb.hosts is locked by CHG-1 (engineer, “Running”)");
    site.host(1).write("/opt/go", "");
    first.ends_as("done");
    second.ask("run").ok();
    assert_eq!(site.host(1).read("/shared/lsb.hosts"), "master\none\ntwo\n");
}

#[test]
fn two_hosts_writing_one_shared_file_fail_the_plan() {
    let site = Site::new(2);
    site.host(1).write("/shared/conf", "");
    let step = "- line: { path: /shared/conf, line: x }";
    site.draft(&on_all(step))
        .ask("plan")
        .exits(1)
        .says("/shared/conf is on shared storage, and n1 changes it")
        .says("once: true");
    site.done(
        &(on_all(&format!("{step}\n  once: true"))
            + "  - { name: later, hosts: n2, steps: [line: { path: /shared/conf, line: y }] }"),
    );
    assert_eq!(site.host(2).read("/shared/conf"), "x\ny\n");
}
