//! Secrets and hidden files.

use crate::support::*;
use std::sync::atomic::{AtomicBool, Ordering};

const OLD: &str = "Old-s3cr3t-51c7e2";
const NEW: &str = "N3w'$3cr3t-9f04ab";
/// On the host before Changebook ever saw it, and in no store.
const FORMER: &str = "former-pa55word-d81";
const HIDDEN: &str = "hidden-eauth-key-77e3";

const PLAYBOOK: &str = r#"
name: Rotate
params: { token: { type: secret } }
stages:
  - name: main
    hosts: workers
    steps:
      - file: { path: /opt/agent.conf, content: "TOKEN={{ token }}\n" }
      - line: { path: /opt/public.conf, line: "password={{ token }}", match: ^password= }
      - line: { path: /opt/public.conf, line: other=2, match: ^other= }
      - read: { path: /opt/private, into: key }
      - file: { path: /opt/derived, content: "KEY={{ key }}" }
      - file: { path: /opt/copy, from: /opt/private }
      - command:
          run: |
            echo "whole $TOKEN"; cat /opt/copy /opt/old
            printf %s "$TOKEN" | head -c 7; sleep 0.5; printf %s "$TOKEN" | tail -c +8; echo
            printf %32764s; echo "$TOKEN"; printf %s "$TOKEN" | base64
            printf 'Password: '; read -r typed; echo "typed $typed"
          env: { TOKEN: "{{ token }}" }
          answers: [{ prompt: "Password:", send: "{{ token }}" }]
          capture: { echoed: 'whole (.{9})' }
          undo: echo "undo $TOKEN"
      - check: { run: 'echo "$PART"; sleep 0.3', env: { PART: "{{ echoed }}" } }
      - command: { run: 'echo "failing with $TOKEN" >&2; test -e /opt/fixed', env: { TOKEN: "{{ token }}" }, undo: none }
goals: [{ name: It is set, hosts: workers, run: cat /opt/agent.conf }]
"#;

#[test]
fn a_planted_secret_is_in_no_page_reply_log_export_dump_or_process_list() {
    let site = Site::new(1);
    let host = site.host(1);
    site.set_secret("token", OLD);
    site.set_secret("token", &format!("{NEW}\n"));
    host.write("/opt/old", OLD);
    host.write("/opt/public.conf", format!("user=app\npassword={FORMER}\nother=1\n"));
    host.sh(&format!("echo {HIDDEN} > /opt/private; chmod 600 /opt/private"));
    let change = site.draft_with(PLAYBOOK, &["--set", "token=token"]);
    let mut seen = vec![change.ask("plan").ok().says("+TOKEN=***").says("+password=***").out];
    let change = change.approved();

    let finished = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let watcher = scope.spawn(|| {
            let mut processes = std::collections::BTreeSet::new();
            while !finished.load(Ordering::Relaxed) {
                processes.extend(host.processes().lines().map(String::from));
            }
            Vec::from_iter(processes).join("\n")
        });
        let run = change.ask("run");
        finished.store(true, Ordering::Relaxed);
        seen.push(watcher.join().unwrap());
        assert!(seen[1].contains("sleep 0.5"), "the watcher saw the command");
        seen.push(
            run.exits(1).says("n1 | whole ***").says("n1 | ***\n").says("typed ***").says("failing with ***").out,
        );
    });
    host.write("/opt/fixed", "");
    seen.push(change.ask("resume").ok().says("TOKEN=***").out);
    assert_eq!(
        host.sh("cd /opt; cat agent.conf copy; stat -c %a agent.conf derived copy"),
        format!("TOKEN={NEW}\n{HIDDEN}\n600\n600\n600")
    );
    change.ask_as("reviewer", &["comment", &format!("pasted {NEW} by mistake")]).ok();
    host.write("/opt/public.conf", host.read("/opt/public.conf").replace("other=2", "other=3"));
    seen.push(change.ask("drift").exits(1).out);
    host.write("/opt/public.conf", host.read("/opt/public.conf").replace("other=3", "other=2"));
    seen.push(change.ask("rollback --yes").ok().says("undo ***").out);
    assert!(host.read("/opt/public.conf").contains(FORMER));

    let admin = site.visitor("admin");
    let runs =
        (1..=site.database.sql("select max(id) from runs").parse().unwrap()).map(|run: u32| format!("/runs/{run}"));
    for run in runs {
        seen.extend(["", "/log"].map(|rest| admin.get(&format!("{run}{rest}")).html));
        seen.extend(["", "/log", "/chunks"].map(|rest| site.api("admin", "GET", &format!("{run}{rest}"), "").1));
    }
    seen.extend(change.ledger().iter().map(|row| admin.get(&format!("/changes/1/ledger/{}", row["id"])).html));
    seen.extend(
        ["/", "/changes/1", "/secrets", "/credentials", "/drift", "/search?q=password"]
            .map(|path| admin.get(path).html),
    );
    seen.extend(
        ["/changes/1", "/changes/1/ledger", "/secrets", "/credentials", "/search?q=whole"]
            .map(|path| site.api("admin", "GET", path, "").1),
    );
    seen.extend(["show", "show --json", "log"].map(|words| change.ask(words).ok().out));
    seen.push(site.database.dump());
    seen.push(host.sh("find /var/lib/changebook -type f ! -name '*.bak' -exec cat {} +"));
    assert_eq!(host.sh("stat -c %a /var/lib/changebook/*"), "700");

    let private_key = std::fs::read_to_string(site.lab.path("key")).unwrap();
    let base64 = "TjN3JyQzY3IzdC05ZjA0YW";
    for needle in [
        "3cr3t-9f04ab",
        "N3w'$3c",
        "N3w&#39;$3c",
        base64,
        OLD,
        FORMER,
        HIDDEN,
        private_key.lines().nth(3).unwrap(),
        PASSWORD,
        &site.tokens["admin"],
    ] {
        for text in &seen {
            let context = text.lines().find(|line| line.contains(needle) || line.contains(&hex::encode(needle)));
            assert_eq!(context, None, "{needle} has leaked");
        }
    }
}

#[test]
fn a_secret_goes_nowhere_that_would_show_it() {
    let site = Site::new(1);
    site.set_secret("token", OLD);
    let with_secret = |step: &str| {
        site.draft_with(&(on_all(step) + "params: { token: { type: secret } }"), &["--set", "token=token"])
    };
    with_secret("- command: { run: 'login {{ token }}', undo: none }").ask("plan").exits(1).says("can go only into");
    with_secret("- file: { path: '/opt/{{ token }}', content: x }").ask("plan").exits(1).says("can go only into");
    for altered in ["token | upper", "token ~ ''", "token | string | reverse", "[token] | join", "token | tojson"] {
        with_secret(&format!("- file: {{ path: /opt/f, content: \"{{{{ {altered} }}}}\" }}"))
            .ask("plan")
            .exits(1)
            .says("only be placed whole");
    }
    site.try_draft("engineer", &on_all(&format!("- check: echo {OLD}")), &[]).exits(1).says("value of a stored secret");
    site.try_draft(
        "engineer",
        &(on_all("- check: 'true'") + "params: { token: { type: secret } }"),
        &["--set", "token=hunter22"],
    )
    .exits(1)
    .lacks("hunter22");
    site.cli_with("admin", &["secret", "set", "pin"], b"123").exits(1).says("cannot be masked");
    site.cli_with("engineer", &["secret", "set", "token"], NEW.as_bytes()).exits(3);

    let change = with_secret("- file: { path: /opt/f, content: '{{ token }}' }").approved();
    site.set_secret("token", NEW);
    change.ask("run").exits(3).says("“token” has a new version");
}

#[test]
fn planning_cannot_read_a_hidden_file_and_a_reveal_is_audited() {
    let site = Site::new(1);
    site.host(1).sh("cd /opt; printf 'root:$6$hash-one\\nPort 22\\nlast-hash' > shadow; chmod 600 shadow; mkdir -m 700 closed; echo behind-a-door > closed/f; printf 'pin=7\\ncopied-hash' > key; chmod 640 key");
    let steps = "- line: { path: /opt/shadow, line: Port 2222, match: '^#?Port\\s' }
- line: { path: /opt/shadow, line: mine }
- file: { path: /opt/closed/f, content: replaced }
- file: { path: /opt/public, from: /opt/key, mode: 644 }
- read: { path: /opt/key, into: key }
- file: { path: /opt/rendered, content: '{{ key }}', mode: 644 }";
    let change = site.draft(&on_all(steps));
    change
        .ask("plan")
        .ok()
        .says("+Port 2222")
        .says("+mine")
        .says("+replaced")
        .lacks("hash")
        .lacks("behind-a-door")
        .lacks("pin=7");

    // Whether a pattern matches must not show, or the file could be read bit by bit.
    let guess = |pattern: &str| {
        let plan = site
            .draft(&on_all(&format!("- line: {{ path: /opt/shadow, match: '{pattern}', state: absent }}")))
            .ask("plan")
            .ok();
        plan.out
            .lines()
            .filter(|line| !line.contains("root:") && !line.contains("Digest") && !line.contains("CHG-"))
            .collect::<String>()
    };
    assert_eq!(guess(r"^root:\$6\$h"), guess(r"^root:\$6\$x"));

    assert_eq!(site.visitor("engineer").post("/changes/1/reveal", &[]).status, 403);
    let reviewer = site.visitor("reviewer");
    assert!(!reviewer.get("/changes/1").html.contains("hash-one"));
    reviewer
        .post("/changes/1/reveal", &[])
        .has(".diff", "hash-one")
        .has(".timeline", "reviewer revealed the plan’s hidden files");
    assert!(!site.database.dump().contains("hash-one"));
    site.done(&on_all(r"- line: { path: /opt/shadow, match: '^root:\$6', state: absent }"));
    assert_eq!(site.host(1).read("/opt/shadow"), "Port 22\nlast-hash");
}

#[test]
fn no_earlier_step_of_a_plan_uncovers_what_is_hidden() {
    let site = Site::new(1);
    site.set_secret("token", OLD);
    site.host(1).sh("cd /opt; mkdir -m 700 closed; echo behind-a-door > closed/diary; printf '4711\\npin7\\n' > pins; chmod 600 pins");
    let plan = |steps: &str| {
        site.draft_with(&(on_all(steps) + "params: { token: { type: secret } }"), &["--set", "token=token"]).ask("plan")
    };
    plan("- directory: { path: /opt/closed, mode: 755 }\n- file: { path: /opt/closed/diary, content: x }")
        .ok()
        .lacks("behind-a-door");
    plan("- directory: { path: /opt/closed, state: absent }").exits(1).lacks("diary");
    plan("- read: { path: /opt/pins, into: pins }\n- { file: { path: /opt/f, content: '{{ item }}' }, for_each: ['{{ pins }}'] }").ok().says("0600").lacks("pin7");
    for probe in [
        "line: { path: /opt/f, match: ^Old, state: absent }",
        "replace: { path: /opt/f, text: Old, with: x }",
        "setting: { path: /opt/f, key: O, separator: l, state: absent }",
    ] {
        plan(&format!("- file: {{ path: /opt/f, content: '{{{{ token }}}}', mode: 644 }}\n- {probe}"))
            .ok()
            .says("tried only after approval");
    }
}
