//! Steering a run: failure, resume, amend, batches and manual steps.

use crate::support::*;

const FLAKY: &str = "- command: { run: echo first >> /opt/trace, undo: none }
- file: { path: /opt/conf, content: new }
  notify: reload
- name: flaky
  command: { run: 'echo flaky >> /opt/trace; test ! -e /opt/broken', undo: echo undo-flaky >> /opt/trace }
- command: { run: echo last >> /opt/trace, undo: none }
triggers:
  - { name: reload, command: { run: echo reload >> /opt/trace, undo: none } }";

fn trace(site: &Site, host: usize) -> String {
    site.host(host).sh("cat /opt/trace 2>/dev/null | xargs")
}

#[test]
fn a_failure_says_where_each_host_stands_and_resume_retries_only_what_failed() {
    let site = Site::new(3);
    site.host(2).write("/opt/broken", "");
    let change = site.approved(&on_all(&format!("{FLAKY}\nbatch: 2")));
    change
        .ask("run")
        .exits(1)
        .says("On n2: “flaky” failed")
        .says("Changed: n1")
        .says("Written, not yet reloaded: n2")
        .says("Untouched: n3");
    let page = site.visitor("engineer").get("/changes/CHG-1");
    page.has(".standings tr", "Written, not yet reloaded n2")
        .has(".log > header", "n2")
        .has(".log details[open]", "status 1")
        .has("#decide [checked]", "retry");
    site.host(2).sh("rm /opt/broken");
    change.ask("resume").ok();
    assert_eq!(
        [1, 2, 3].map(|host| trace(&site, host)),
        ["first flaky last reload", "first flaky flaky last reload", "first flaky last reload"]
    );
}

#[test]
fn skip_and_mark_done_need_a_reason_and_differ_in_the_ledger() {
    let site = Site::new(2);
    site.lab.hosts.iter().for_each(|host| host.write("/opt/broken", ""));
    let change = site.approved(&on_all(FLAKY));
    change.ask("run").exits(1);
    change.ask("resume --skip").exits(2);
    assert_eq!(site.api("engineer", "POST", "/changes/1/resume", r#"{"decision": "skip"}"#).0, 422);
    change.ask("resume --skip --reason harmless --host n1").exits(1).says("Skipped by engineer: harmless");
    change.ask("resume --mark-done --reason by-hand").ok();
    change.ask("rollback --yes").ok().says("“flaky” failed on n1, so its undo is not run");
    assert_eq!(
        [1, 2].map(|host| trace(&site, host)),
        ["first flaky last reload reload", "first flaky last reload undo-flaky reload"]
    );
}

#[test]
fn an_amended_change_keeps_its_ledger_repeats_no_command_and_still_owes_its_trigger() {
    let site = Site::new(1);
    site.host(1).write("/opt/broken", "");
    let change = site.approved(&on_all(FLAKY));
    change.ask("run").exits(1);
    change
        .rewrite(
            "amend",
            &on_all(&FLAKY.replace("echo flaky >> /opt/trace; test ! -e /opt/broken", "echo mended >> /opt/trace")),
        )
        .ok()
        .says("Draft");
    change.ask("withdraw").exits(3);
    change.ask("plan").ok().says("has already run").says("reload [trigger]").lacks("/opt/conf");
    change.ask("run").exits(3);
    let change = change.approved();
    change.ask("run").ok();
    assert_eq!(trace(&site, 1), "first flaky mended last reload");
    change.ask("rollback --yes").ok();
    assert!(!site.host(1).exists("/opt/conf"), "what the first attempt wrote is undone too");
}

#[test]
fn only_the_chosen_stages_run() {
    let site = Site::new(1);
    let stage = |name: &str, tag: &str| {
        format!(
            "  - {{ name: {name}, tags: [{tag}], hosts: n1, steps: [command: {{ run: echo {name} >> /opt/trace, undo: none }}] }}\n"
        )
    };
    let playbook = format!(
        "name: x\nstages:\n{}{}{}{}",
        stage("keys", "prepare"),
        stage("nfs", "disk"),
        stage("trust", "prepare"),
        stage("node", "submit")
    );
    site.try_draft("engineer", &playbook, &["--stage", "nods"]).exits(1).says("Did you mean “node”");
    site.draft_with(&playbook, &["--stage", "node", "--stage", "prepare"]).approved().ask("run").ok();
    assert_eq!(trace(&site, 1), "keys trust node");
}

#[test]
fn batches_wait_to_be_confirmed() {
    let site = Site::new(4);
    let change = site
        .approved(&on_all("- command: { run: hostname >> /shared/order, undo: none }\nbatch: [1, 50%]\nconfirm: true"));
    let order = || site.host(1).sh("sort /shared/order | xargs");
    change.ask("run").exits(1).says("Batch 2 of 3 in the stage “main” waits to be confirmed: n2, n3");
    assert_eq!((change.state(), order()), ("paused".into(), "n1".into()));
    change.ask("resume").exits(1).says("Batch 3 of 3");
    assert_eq!(order(), "n1 n2 n3");
    change.ask("resume").ok();
    assert_eq!(order(), "n1 n2 n3 n4");
}

#[test]
fn hosts_that_fail_within_the_tolerance_are_left_behind() {
    let site = Site::new(3);
    let playbook = on_all(
        "- check: test ! -e /opt/broken\n- file: { path: /opt/a, content: a }\nbatch: 1\ntolerate: 1",
    ) + "  - { name: later, hosts: workers, steps: [file: { path: /opt/b, content: b }] }\ngoals: [{ name: g, hosts: workers, run: test -e /opt/b }]";
    site.host(1).write("/opt/broken", "");
    site.host(2).write("/opt/broken", "");
    let change = site.approved(&playbook);
    change.ask("run").exits(1);
    assert!(!site.host(3).exists("/opt/a"));
    site.host(2).sh("rm /opt/broken");
    change.ask("resume").ok().says("left behind: n1");
    assert_eq!([1, 2, 3].map(|host| site.host(host).exists("/opt/b")), [false, true, true]);
    change.ask("drift").exits(1).says("@ n1");
}

#[test]
fn once_and_run_on_choose_where_a_step_runs() {
    let site = Site::new(3);
    site.host(3).write("/opt/members", "");
    let steps = "- { command: { run: hostname >> /shared/once, undo: none }, once: true }
- { line: { path: /opt/members, line: '{{ host.name }}' }, run_on: n3, notify: reload }
triggers:
  - { name: reload, once: true, run_on: n3, command: { run: wc -l < /opt/members >> /shared/reloads, undo: none } }";
    let change = site.done(&on_all(steps));
    assert_eq!(site.host(3).sh("cat /shared/once /shared/reloads; sort /opt/members"), "n1\n3\nn1\nn2\nn3");
    change.ask("rollback --yes").ok();
    assert_eq!(site.host(3).sh("cat /shared/reloads /opt/members"), "3\n0");
}

#[test]
fn a_manual_step_waits_for_its_sign_off() {
    let site = Site::new(1);
    let change =
        site.approved(&on_all("- manual: { text: 插好网线, undo: 拔掉网线 }\n- file: { path: /opt/f, content: x }"));
    change.ask("run").exits(1).says("signed off: 插好网线");
    change.ask("resume").exits(1);
    assert_eq!((change.state(), site.host(1).exists("/opt/f")), ("paused".into(), false));
    change.ask("resume --mark-done --reason port-7").ok().says("Marked done by engineer: port-7");
    change.ask("rollback --yes").exits(1).says("拔掉网线");
    change.ask("resume --mark-done --reason pulled").ok().says("Rolled back");
}

#[test]
fn a_trigger_whose_validation_fails_restores_the_files_that_notified_it() {
    let site = Site::new(1);
    site.host(1).sh("echo good > /opt/conf; touch /opt/broken");
    let steps = "- { line: { path: /opt/conf, line: one }, notify: reload }
- { line: { path: /opt/conf, line: two }, notify: reload }
triggers:
  - name: reload
    command: { validate: 'cat /opt/conf; test ! -e /opt/broken', run: touch /opt/reloaded, undo: none }";
    let change = site.approved(&on_all(steps));
    change.ask("run").exits(1).says("validation failed").says("n1 | two").says("Restored: n1");
    assert_eq!((site.host(1).read("/opt/conf"), site.host(1).exists("/opt/reloaded")), ("good\n".into(), false));
    site.host(1).sh("rm /opt/broken");
    change.ask("resume").ok();
    assert_eq!(
        (site.host(1).read("/opt/conf"), site.host(1).exists("/opt/reloaded")),
        ("good\none\ntwo\n".into(), true)
    );
}

#[test]
fn after_the_window_only_a_due_trigger_starts() {
    let site = Site::new(1);
    let steps = "- { file: { path: /opt/conf, content: x }, notify: [reload, all] }
- command: { run: 'until test -e /opt/go; do sleep 0.1; done', undo: none }
- file: { path: /opt/late, content: x }
triggers:
  - { name: reload, command: { run: touch /opt/reloaded, undo: none } }
  - { name: all, once: true, command: { run: touch /opt/all, undo: none } }";
    let change = site.draft_with(&on_all(steps), &["--window", &window(-60, 8)]).approved();
    change.ask("run --detach").ok();
    wait_until("the window ends", || {
        site.database.sql("select window_end < now() - interval '0.2s' from changes") == "t"
    });
    site.host(1).write("/opt/go", "");
    change.ends_as("paused");
    assert_eq!(["/opt/reloaded", "/opt/all", "/opt/late"].map(|path| site.host(1).exists(path)), [true, true, false]);
    change.ask("resume").exits(3).says("The window ended");
    change.ask("rollback --yes").ok();
    assert!(!site.host(1).exists("/opt/conf"));
}

#[test]
fn cancel_after_the_step_lets_it_finish() {
    let site = Site::new(1);
    let change = site.approved(&on_all("- command: { run: 'echo up; sleep 2; touch /opt/finished', undo: none }\n- file: { path: /opt/next, content: x }"));
    change.ask("run --detach").ok();
    change.wait_for_log("n1 | up");
    change.ask("cancel --after-step").ok();
    assert_eq!(["/opt/finished", "/opt/next"].map(|path| site.host(1).exists(path)), [true, false]);
    change.ask("resume").ok();
    assert!(site.host(1).exists("/opt/next"));
}

#[test]
fn a_guard_is_asked_again_just_before_its_command() {
    let site = Site::new(1);
    site.host(1).sh("echo old | tee /opt/source > /opt/built");
    let steps = "- file: { path: /opt/source, content: new }
- command: { run: cp /opt/source /opt/built, unless: cmp /opt/source /opt/built, undo: none }
- { command: { run: touch /opt/needless, unless: grep new /opt/source, undo: none }, notify: reload }
triggers: [{ name: reload, command: { run: touch /opt/reloaded, undo: none } }]";
    site.done(&on_all(steps));
    assert_eq!(site.host(1).read("/opt/built"), "new");
    assert!(!site.host(1).exists("/opt/needless") && !site.host(1).exists("/opt/reloaded"));
}

#[test]
fn the_last_plan_catches_work_that_did_not_hold() {
    let site = Site::new(1);
    let change = site.approved(&on_all("- command: { run: 'true', creates: /opt/never, undo: none }"));
    change.ask("run").exits(1).says("A last plan still finds work on n1");
    assert_eq!(change.state(), "failed");
}

#[test]
fn what_is_read_and_captured_reaches_later_steps_and_goals() {
    let site = Site::new(2);
    let playbook = r#"name: x
stages:
  - name: keys
    hosts: workers
    steps:
      - command: { run: hostname > /opt/id, creates: /opt/id, undo: none }
      - read: { path: /opt/id, into: identity }
  - name: trust
    hosts: workers
    steps:
      - line: { path: /opt/peers, line: "peer {{ item.identity }}", create: true }
        for_each: "{{ stage.hosts }}"
      - command: { run: "echo 'Job <739> is submitted'", creates: /opt/job, capture: { job: 'Job <(\d+)>' }, undo: none }
      - file: { path: /opt/job, content: "{{ job }} on {{ host.os.hostname }}" }
        when: job is defined
goals: [{ name: g, hosts: workers, run: "grep {{ job }} /opt/job" }]"#;
    let change = site.done(playbook);
    assert_eq!(
        (site.host(2).read("/opt/peers"), site.host(2).read("/opt/job")),
        ("peer n1\npeer n2\n".into(), "739 on n2".into())
    );
    change.ask("drift").ok();
}

#[test]
fn an_amended_change_repeats_no_one_shot_that_is_known_at_run_time_or_whose_secret_was_rotated() {
    let site = Site::new(1);
    site.set_secret("token", "first-value");
    let steps = "- command: { run: 'echo 7 > /opt/id; echo made >> /opt/trace', touches: /opt/id, env: { T: '{{ token }}' }, undo: none }
- command: { run: 'true', unless: test -e /opt/fixed, touches: /opt/id, undo: none }
- read: { path: /opt/id, into: id }
- command: { run: 'echo used-{{ id }} >> /opt/trace', undo: none }
- check: test -e /opt/fixed";
    let change = site.draft_with(&(on_all(steps) + "params: { token: secret }"), &["--set", "token=token"]).approved();
    change.ask("run").exits(1);
    site.set_secret("token", "second-value");
    change.ask("amend").ok();
    let change = change.approved();
    change.ask("run").exits(1);
    assert_eq!(trace(&site, 1), "made used-7");
}

#[test]
fn a_sign_off_decides_nothing_about_a_host_that_failed() {
    let site = Site::new(2);
    site.host(2).write("/opt/broken", "");
    let later = "  - { name: later, hosts: n1, steps: [manual: Plug it in] }";
    let change = site.approved(
        &(on_all("- check: test ! -e /opt/broken\n- file: { path: /opt/f, content: x }\ntolerate: 1") + later),
    );
    change.ask("run").exits(1);
    change.ask("resume --mark-done --reason plugged").ok().says("left behind: n2");
    assert!(!site.host(2).exists("/opt/f"));
}

#[test]
fn a_trigger_for_all_hosts_restores_every_hosts_file_and_can_be_resumed() {
    let site = Site::new(2);
    site.host(1).write("/opt/broken", "");
    let steps = "- { file: { path: /opt/conf, content: x }, notify: reload }
triggers: [{ name: reload, once: true, command: { validate: test ! -e /opt/broken, run: echo reload >> /opt/trace, undo: none } }]";
    let change = site.approved(&on_all(steps));
    change.ask("run").exits(1).says("Restored: n1, n2");
    assert!(!site.host(2).exists("/opt/conf"));
    site.host(1).sh("rm /opt/broken");
    change.ask("resume").ok();
    assert_eq!((site.host(2).read("/opt/conf"), trace(&site, 1)), ("x".into(), "reload".into()));
}

#[test]
fn hosts_that_edit_one_file_through_run_on_take_turns_and_are_undone_in_reverse() {
    let site = Site::new(3);
    let steps = "- { check: sleep 0.5, when: host.name == 'n1' }\n- { line: { path: /opt/members, line: '{{ host }}', create: true }, run_on: n1 }";
    let change = site.done(&on_all(steps));
    assert_eq!(site.host(1).read("/opt/members"), "n1\nn2\nn3\n");
    change.ask("rollback --yes").ok();
    assert!(!site.host(1).exists("/opt/members"));
}
