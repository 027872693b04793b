//! Shells, prompts, processes and their output.

use crate::support::*;

const MIXED: &str = "- file: { path: /opt/f, content: \"中文\\n\" }
- line: { path: /opt/f, line: two }
- command: { run: 'echo \"${#HOME} $LANG\" > /opt/ran', creates: /opt/ran, undo: rm /opt/ran }
- check: { run: cat /opt/f, expect: { contains: 中文 } }";

#[test]
fn the_login_shell_its_greetings_and_the_locale_do_not_matter() {
    let site = Site::new(2);
    site.host(1).sh("usermod -s /usr/bin/tcsh root 2>/dev/null || sed -i '1s|[^:]*$|/usr/bin/tcsh|' /etc/passwd; echo 'echo 欢迎; echo done' > /home/root/.tcshrc");
    // As on Rocky, sh is bash here.
    site.host(2).sh("ln -sf bash /bin/sh; localedef -i zh_CN -f UTF-8 zh_CN.UTF-8; echo 'export LANG=zh_CN.UTF-8 LC_ALL=zh_CN.UTF-8; echo hi' > /home/root/.bashrc");
    let change = site.done(&on_all(MIXED));
    assert_eq!(
        (site.host(1).read("/opt/f"), site.host(2).read("/opt/ran")),
        ("中文\ntwo\n".into(), "10 zh_CN.UTF-8\n".into())
    );
    change.ask("rollback --yes").ok();
    assert!(!site.host(1).exists("/opt/f") && !site.host(2).exists("/opt/f"));
}

#[test]
fn a_host_needs_only_a_shell_coreutils_and_util_linux() {
    let site = Site::new(1);
    site.host(1)
        .sh("cd /usr/bin; rm -f python* perl* awk gawk mawk sed grep find xargs tar gzip ps pgrep pkill diff cmp");
    site.done(&on_all(MIXED)).ask("rollback --yes").ok();
    assert!(!site.host(1).exists("/opt/ran"));
}

#[test]
fn a_script_stops_at_its_first_failure_and_gets_its_profile_and_environment() {
    let site = Site::new(1);
    site.host(1).write("/opt/profile", "false\nexport CLUSTER=lsfce\n");
    let steps = r#"- command: { run: 'echo "$CLUSTER $path $(umask)"; cd /nowhere; touch /opt/went-on', env: { path: "a 'b' $c" }, undo: none }"#;
    site.approved(&(on_all(steps) + "defaults: { source: /opt/profile }"))
        .ask("run")
        .exits(1)
        .says("n1 | lsfce a 'b' $c 0022");
    assert!(!site.host(1).exists("/opt/went-on"));
}

#[test]
fn prompts_are_answered_once_each_and_the_command_goes_on() {
    let site = Site::new(1);
    let steps = r#"- command:
    run: printf 'Restart LIM? [y/n] '; read a; printf 'All hosts? [y/n] '; read b; sleep 1.5; read c || c=eof; echo "got $a $b $c"
    answers: [{ prompt: 'All hosts\? \[y/n\]', send: n }, { prompt: 'Restart LIM', send: y, required: true }]
    expect: { contains: got y n eof, lacks: error, matches: '^Restart.*eof$' }
    undo: none"#;
    site.done(&on_all(steps));
}

#[test]
fn exit_zero_is_no_proof() {
    let site = Site::new(1);
    let cases = [
        ("answers: [{ prompt: 'Sure\\?', send: y, required: true }]", "never came"),
        ("expect: { contains: No errors found. }", "does not hold “No errors found.”"),
        ("expect: { lacks: fatal }", "holds “fatal”"),
        ("expect: { exit: [3, 4] }", "status 0"),
    ];
    for (judgement, reason) in cases {
        let change = site.approved(&on_all(&format!(
            "- command: {{ run: echo No fatal errors found. >&2, undo: none, {judgement} }}"
        )));
        change.ask("run").exits(1).says(reason);
        change.ask("close").ok();
    }
}

#[test]
fn a_daemon_that_a_step_starts_outlives_the_run() {
    let site = Site::new(1);
    site.done(&on_all("- command: { run: '(while sleep 0.1; do echo alive; date +%s%N > /opt/beat; done) & echo started', undo: none }"));
    let beat = site.host(1).read("/opt/beat");
    wait_until("it beats again", || ![&beat, ""].contains(&site.host(1).read("/opt/beat").as_str()));
}

const FAMILY: &str =
    r#"(trap "" TERM; exec sleep 7001) & setsid sleep 7002 & timeout 900 sleep 7003 & echo up; sleep 7004"#;

#[test]
fn a_timeout_ends_the_script_and_its_children() {
    let site = Site::new(1);
    let change = site.approved(&on_all(&format!("- command: {{ run: '{FAMILY}', timeout: 1s, undo: none }}")));
    change.ask("run").exits(1).says("did not end within 1 s");
    assert!(!site.host(1).processes().contains("sleep 700"), "{}", site.host(1).processes());
}

#[test]
fn cancel_asks_then_forces_and_gives_one_final_state() {
    let site = Site::new(1);
    let change = site.approved(&on_all(&format!("- command: {{ run: 'trap \"touch /opt/asked\" TERM; {FAMILY}', undo: none }}\n- file: {{ path: /opt/next, content: x }}")));
    change.ask("run --detach").ok();
    change.wait_for_log("n1 | up");
    change.ask("cancel").ok().says("all of its processes are gone");
    assert!(!site.host(1).processes().contains("sleep 700"), "{}", site.host(1).processes());
    assert_eq!(
        (change.state(), site.host(1).exists("/opt/asked"), site.host(1).exists("/opt/next")),
        ("failed".into(), true, false)
    );
    change.ask("cancel").exits(3);
}

#[test]
fn a_probe_that_hangs_times_out_while_the_others_finish() {
    let site = Site::new(2);
    site.host(1).sh("mkfifo /opt/nfs");
    site.host(2).sh("echo fine > /opt/nfs");
    let change = site.approved(
        &(on_all("- check: 'true'") + "goals: [{ name: It reads, hosts: workers, run: cat /opt/nfs, timeout: 1s }]"),
    );
    change
        .ask("run")
        .exits(1)
        .says("“It reads” is not met on n1. It did not end within 1 s")
        .says("Goal [passed] It reads @ n2");
}

#[test]
fn a_host_that_hangs_while_it_is_read_times_out_while_the_others_finish() {
    let site = Site::new(2);
    // What a dead NFS mount does to stat.
    site.host(1).sh("printf '#!/bin/sh\\nexec sleep 600\\n' > /usr/local/bin/stat; chmod +x /usr/local/bin/stat");
    site.draft(&on_all("- file: { path: /opt/f, content: x }"))
        .ask("plan")
        .exits(1)
        .says("n1 cannot be reached. It was silent")
        .says("@ n2");
}

#[test]
fn a_goal_is_polled_until_it_holds() {
    let site = Site::new(1);
    let steps = on_all("- command: { run: '(sleep 1; echo ok > /opt/state) >/dev/null 2>&1 &', undo: none }");
    site.done(&(steps + "goals: [{ name: It is up, hosts: workers, run: cat /opt/state, within: 30s }]"))
        .ask("show")
        .says("Goal [passed] It is up");
}

#[test]
fn every_line_of_a_long_log_is_kept_once_and_characters_stay_whole() {
    let site = Site::new(1);
    let steps = r#"- command: { run: 'seq -f "第%g行" 100000', undo: none }
- command: { run: 'printf x; yes 汉 | head -n 50000 | tr -d "\n"; printf "\345\255"; sleep 0.3; printf "\227\0\033[31mred\033[0m\n"', undo: none }"#;
    let log = site.done(&on_all(steps)).ask("log --host n1").ok().out;
    let lines: Vec<&str> = log.lines().filter(|line| !line.starts_with("== ")).collect();
    assert!(lines.iter().copied().take(100_000).eq((1..=100_000).map(|number| format!("第{number}行"))));
    assert!(lines[100_000..] == [format!("x{}字\\u{{0}}red", "汉".repeat(50_000))]);
}

#[test]
fn output_past_the_limit_is_cut_and_says_so() {
    let site = Site::new(1);
    let change = site.approved(&on_all(
        "- command: { run: 'yes \"$(printf %4000s)\" | head -c 80000000; touch /opt/finished', undo: none }",
    ));
    change.ask("run --detach").ok();
    change.ends_as("done");
    assert!(site.host(1).exists("/opt/finished"));
    site.visitor("viewer").get("/changes/CHG-1").has(".log p", "cut here, at the limit of 64 MiB");
    assert_eq!(site.host(1).sh("find /var/lib/changebook -size +1M"), "");
}
