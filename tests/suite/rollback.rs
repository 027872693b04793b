//! Rolling back from the ledger.

use crate::support::*;

#[test]
fn rolling_back_the_first_of_two_neighbouring_lines_keeps_the_second() {
    let site = Site::new(1);
    site.host(1).write("/etc/hosts.allow", "start\n");
    let first = site.done(&on_all("- line: { path: /etc/hosts.allow, line: first }"));
    let second = site.done(&on_all("- line: { path: /etc/hosts.allow, line: second }"));
    first.ask("rollback").ok().says("-first").says(" second");
    first.ask("rollback --yes").ok();
    assert_eq!(
        (first.state(), site.host(1).read("/etc/hosts.allow")),
        ("rolled_back".into(), "start\nsecond\n".into())
    );
    second.ask("drift").ok();
    second.ask("rollback --yes").ok();
    assert_eq!(site.host(1).read("/etc/hosts.allow"), "start\n");
}

#[test]
fn a_rollback_follows_the_playbooks_order_fires_triggers_and_checks_its_goals() {
    let site = Site::new(1);
    let stage = |name: &str| {
        format!(
            "  - name: {name}
    hosts: n1
    steps:
      - {{ command: {{ run: 'true', undo: echo {name}-1 >> /opt/trace }}, notify: reload }}
      - command: {{ run: 'true', undo: echo {name}-2 >> /opt/trace }}
    triggers: [{{ name: reload, command: {{ run: echo {name}-reload >> /opt/trace, undo: none }} }}]\n"
        )
    };
    let rest =
        "rollback:\n  order: [b]\n  keep: [a]\n  goals: [{ name: It has left, hosts: n1, run: test -e /opt/left }]";
    let change = site.done(&format!("name: x\nstages:\n{}{rest}", ["a", "b", "c", "d"].map(stage).concat()));
    site.host(1).sh("rm /opt/trace");
    change.ask("rollback --yes").exits(1).says("“It has left” is not met");
    assert_eq!(site.host(1).sh("xargs < /opt/trace"), "b-2 b-1 b-reload d-2 d-1 d-reload c-2 c-1 c-reload");
    site.host(1).sh("rm /opt/trace; touch /opt/left");
    change.ask("resume").ok().says("Rolled back");
    assert!(!site.host(1).exists("/opt/trace"));
}

#[test]
fn a_whole_file_is_merged_and_a_conflict_stops_everything() {
    let site = Site::new(1);
    let host = site.host(1);
    host.sh("cd /opt; printf 'a=1\\nb=1\\n' | tee merged > clashing");
    let change = site.done(&on_all(
        "- file: { path: '/opt/{{ item }}', content: \"a=2\\nb=1\\n\" }\n  for_each: [merged, clashing]",
    ));
    host.sh("cd /opt; sed -i s/b=1/b=9/ merged; chmod 600 merged; sed -i s/a=2/a=3/ clashing");
    change.ask("rollback --yes").exits(1).says("Line 1 of /opt/clashing");
    assert_eq!((change.state(), host.read("/opt/merged")), ("done".into(), "a=2\nb=9\n".into()));
    change.ask("rollback --yes --keep /opt/clashin").exits(1).says("Did you mean “/opt/clashing”");
    change.ask("rollback --yes --keep /opt/clashing").ok();
    assert_eq!(host.sh("cd /opt; stat -c %a merged; cat merged clashing"), "600\na=1\nb=9\na=3\nb=1");
}

#[test]
fn only_the_rollback_that_was_shown_runs() {
    let site = Site::new(1);
    let change = site.done(&on_all("- file: { path: /opt/f, content: \"ours\\n\" }"));
    let confirm =
        |digest: &str| site.api("engineer", "POST", "/changes/1/rollback", &format!(r#"{{"digest": "{digest}"}}"#)).0;
    assert_eq!(confirm(&change.digest()), 409);
    let shown = change.ask("rollback --json").ok().json()["run"]["digest"].as_str().unwrap().to_string();
    site.host(1).sh("echo theirs >> /opt/f");
    assert_eq!(confirm(&shown), 200);
    change.ends_as("done");
    assert_eq!(site.host(1).read("/opt/f"), "ours\ntheirs\n");
}

#[test]
fn what_cannot_be_undone_is_said_beforehand_and_a_directory_in_use_stays() {
    let site = Site::new(1);
    let change = site.approved(&on_all(
        "- directory: /opt/data/in\n- { name: format, command: { run: touch /opt/formatted, irreversible: true } }",
    ));
    change.ask("show").says("format [irreversible]");
    change.ask("run").ok();
    site.host(1).write("/opt/data/theirs", "");
    change.ask("rollback --yes").ok().says("“format” cannot be undone on n1").says("/opt/data stays on n1");
    assert_eq!(["/opt/data/theirs", "/opt/data/in"].map(|path| site.host(1).exists(path)), [true, false]);
}

#[test]
fn what_a_command_touches_is_backed_up_and_restored() {
    let site = Site::new(1);
    let host = site.host(1);
    host.sh("cd /opt; echo old > conf; echo same > same; ln -s v1 current");
    let command = "- command:\n    run: cd /opt; echo new > conf; echo unit > lsfd.service; ln -sfn v2 current\n    undo: rm /opt/lsfd.service\n    touches: [/opt/conf, /opt/lsfd.service, /opt/same, /opt/current]";
    let change = site.done(&on_all(command));
    let ledger = change.ledger();
    assert_eq!(
        ledger.iter().filter_map(|row| row["path"].as_str()).collect::<Vec<_>>(),
        ["/opt/conf", "/opt/lsfd.service", "/opt/current"]
    );
    assert_eq!(host.read(ledger[0]["backup"].as_str().unwrap()), "old\n");
    change.ask("rollback --yes").ok();
    assert_eq!(
        (host.sh("cat /opt/conf; readlink /opt/current"), host.exists("/opt/lsfd.service")),
        ("old\nv1".into(), false)
    );
}

#[test]
fn a_change_that_asks_for_it_rolls_back_by_itself_and_undoes_only_what_happened() {
    let site = Site::new(2);
    site.host(2).write("/opt/broken", "");
    let steps = "- file: { path: /opt/a, content: a }\n- check: test ! -e /opt/broken\n- command: { run: 'true', undo: touch /opt/undone }";
    let change = site.approved(&(on_all(steps) + "rollback: { on_failure: rollback }"));
    change.ask("run").exits(1).says("Restored: n1, n2").says("Rolled back");
    assert_eq!(
        [1, 2].map(|host| (site.host(host).exists("/opt/a"), site.host(host).exists("/opt/undone"))),
        [(false, true), (false, false)]
    );
}

#[test]
fn a_closed_change_is_rolled_back_by_a_linked_one_that_needs_its_own_approval() {
    let site = Site::new(1);
    site.host(1).write("/opt/f", "old\n");
    let change =
        site.done(&on_all("- line: { path: /opt/f, line: new }\n- command: { run: 'true', undo: touch /opt/undone }"));
    change.ask("close").ok();
    change.ask("rollback --yes").exits(3).says("new, linked change");
    site.host(1).sh("rm -r /var/lib/changebook");

    let page = site.visitor("engineer").post("/changes/CHG-1/revert", &[]);
    assert_eq!(page.has("[name=title]", "Roll back CHG-1").path, "/changes/CHG-2/edit");
    let linked = site.change("CHG-2");
    linked.ask(&format!("edit --window {}", window(-60, 600))).ok();
    linked.ask("plan").ok().says("-new").says("touch /opt/undone");
    linked.ask("run").exits(3);
    linked.approved().ask("run").ok();
    assert_eq!((site.host(1).read("/opt/f"), site.host(1).exists("/opt/undone")), ("old\n".into(), true));
    assert!(change.ledger().iter().all(|row| row["undone"] == true));
    change.ask("drift").exits(3);
}

#[test]
fn a_rollback_tolerates_no_failure() {
    let site = Site::new(2);
    site.host(2).write("/opt/broken", "");
    let change = site.done(&on_all("- command: { run: 'true', undo: test ! -e /opt/broken }\ntolerate: 1"));
    change.ask("rollback --yes").exits(1).says("Changed: n2");
    site.host(2).sh("rm /opt/broken");
    change.ask("resume").ok().says("Rolled back");
}
