//! Drift, and its repair.

use crate::support::*;

const STEPS: &str = "- file: { path: /etc/lsf.sudoers, content: key, mode: 600 }
- line: { path: /opt/conf, line: limit=1, match: ^limit=, create: true }
- command: { run: echo ran >> /opt/once, undo: none }";

#[test]
fn the_schedule_finds_drift_and_one_click_drafts_the_repair() {
    let site = Site::with(Options { hosts: 2, flags: &["--drift-every", "1s"], ..Options::default() });
    let change = site.done(&on_all(STEPS));
    change.ask("drift").ok();
    change.ask("close").ok();
    site.host(2).sh("chmod 644 /etc/lsf.sudoers");
    let engineer = site.visitor("engineer");
    wait_until("the drift is listed", || !engineer.get("/drift").all(".item").is_empty());
    engineer.get("/drift").has(".item", "Drifted on n2: file /etc/lsf.sudoers");
    change.ask("drift").exits(1).says("0644 root:root → 0600 root:root");

    assert_eq!(engineer.post("/changes/CHG-1/repair", &[]).path, "/changes/CHG-2/edit");
    let repair = site.change("CHG-2");
    repair.ask(&format!("edit --window {}", window(-60, 600))).ok();
    repair.approved().ask("run").ok();
    assert_eq!(site.host(2).sh("stat -c %a /etc/lsf.sudoers; cat /opt/once"), "600\nran");
    site.host(1).sh("rm /opt/conf");
    let again = site.change(site.change("CHG-2").ask("repair").ok().out.trim());
    again.ask("plan").ok().says("has already run").says("Commands: 0");
    site.host(1).write("/opt/conf", "limit=1\n");
    wait_until("the list is clear", || engineer.get("/drift").all(".item").is_empty());
}

#[test]
fn a_later_change_owns_what_it_set() {
    let site = Site::new(1);
    let first = site.done(&(on_all(STEPS) + "goals: [{ name: g, hosts: workers, run: grep limit=1 /opt/conf }]"));
    let second = site.done(&on_all("- line: { path: /opt/conf, line: limit=2, match: ^limit= }"));
    first.ask("drift").ok().says("/opt/conf differs only by what CHG-2 set later");
    site.host(1).write("/opt/conf", "limit=3\n");
    second.ask("drift").exits(1).says("-limit=3");
}

#[test]
fn a_failed_goal_is_drift_and_an_unreachable_host_is_never_clean() {
    let mut site = Site::new(2);
    site.lab.hosts.iter().for_each(|host| host.write("/opt/up", ""));
    site.done(&(on_all(STEPS) + "goals: [{ name: It is up, hosts: workers, run: test -e /opt/up }]"));
    site.host(1).sh("rm /opt/up");
    site.change("CHG-1").ask("drift").exits(1).says("Goal [failed] It is up @ n1");
    site.host(1).write("/opt/up", "");
    site.lab.hosts[1].power_off();
    site.change("CHG-1").ask("drift").exits(1).says("n2 cannot be reached").lacks("Nothing has drifted");
    site.visitor("viewer").get("/drift").has(".badge", "Not checked");
}
