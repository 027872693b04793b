//! The main job through the command line, with its names and exit statuses.

use crate::support::*;

const PLAYBOOK: &str = r#"
name: Raise the open-file limit
params:
  limit: { type: integer, default: 4096, min: 1024 }
prechecks:
  - { name: There is room, hosts: workers, run: test -w /opt }
  - { name: The site has a logo, hosts: workers, run: test -e /opt/logo, severity: warn }
stages:
  - name: limits
    hosts: workers
    steps:
      - directory: { path: /opt/site/conf, mode: 0750 }
      - file: { path: /opt/site/conf/agent.conf, content: "NAME={{ host.name }}\n", mode: 640 }
        notify: [restart agent]
      - line: { path: /etc/limits.conf, line: "* soft nofile {{ limit }}", match: '^\* soft nofile ' }
      - block: { path: /etc/site.profile, marker: site, content: "umask 027", create: true }
      - line: { path: /etc/limits.conf, line: "@{{ item }} hard core 0" }
        for_each: [staff, guests]
      - file: { path: /opt/only-n2, content: "" }
        when: host.name == 'n2'
      - command: { run: "echo 设置完成; touch /opt/site/.done", creates: /opt/site/.done, undo: rm /opt/site/.done }
      - check: { run: cat /opt/site/conf/agent.conf, expect: { contains: "{{ host.name }}" } }
    triggers:
      - { name: restart agent, command: { run: echo restarted >> /opt/restarts, undo: none } }
goals:
  - { name: The limit is in force, hosts: workers, run: grep nofile /etc/limits.conf, expect: { contains: "{{ limit }}" } }
"#;

#[test]
fn a_change_goes_from_draft_to_closed() {
    let site = Site::new(3);
    site.lab.hosts.iter().for_each(|host| host.write("/etc/limits.conf", "# limits\n* soft nofile 1024\n"));
    let hosts = site.cli("viewer", &["host", "list", "--json"]).ok().json();
    assert_eq!(
        (&hosts[0]["name"], &hosts[0]["address"], &hosts[0]["port"]),
        (&"n1".into(), &site.host(1).address.as_str().into(), &2222.into())
    );

    let file = site.lab.file("limits.yml", PLAYBOOK);
    Ran::of(changebook().args(["check", &file]), b"").ok();
    let open = window(-60, 600);
    let arguments = [
        "new",
        "--json",
        "--title",
        "提高上限",
        "--playbook",
        &file,
        "--set",
        "limit=65536",
        "--class",
        "C",
        "--window",
        &open,
        "--risk",
        "Low",
        "--rollback",
        "可回滚",
    ];
    let new = site.cli("engineer", &arguments).ok().json();
    assert_eq!(
        (&new["id"], &new["title"], &new["state"], new.get("digest")),
        (&"CHG-1".into(), &"提高上限".into(), &"draft".into(), Some(&().into()))
    );
    let change = site.change("CHG-1");

    let plan = change
        .ask("plan")
        .ok()
        .says("-* soft nofile 1024")
        .says("+* soft nofile 65536")
        .says("@ n1, n2, n3")
        .says("not checked yet");
    assert_eq!(plan.out.matches("+* soft nofile 65536").count(), 1, "identical hosts are shown once");
    assert_eq!(plan.out.matches("+NAME=n").count(), 3);
    assert_eq!(change.ask("submit --json").ok().json()["state"], "in_review");
    change.ask_as("reviewer", &["comment", "看过了，没有问题"]).ok();
    change.approve().ok().says("Approved");

    change.ask("run").ok().says("n2 | 设置完成").says("Precheck [warning] The site has a logo").lacks("failed");
    for host in &site.lab.hosts {
        assert_eq!(
            host.read("/etc/limits.conf"),
            "# limits\n* soft nofile 65536\n@staff hard core 0\n@guests hard core 0\n"
        );
        assert_eq!(host.read("/opt/site/conf/agent.conf"), format!("NAME={}\n", host.name));
        assert_eq!(host.sh("stat -c %a /opt/site /opt/site/conf /opt/site/conf/agent.conf"), "755\n750\n640");
        assert_eq!(host.read("/etc/site.profile"), "# BEGIN changebook site\numask 027\n# END changebook site\n");
        assert_eq!(host.read("/opt/restarts"), "restarted\n");
        assert_eq!(host.exists("/opt/only-n2"), host.name == "n2");
    }
    let shown = change.ask("show --json").ok().json();
    assert_eq!((&shown["state"], &shown["digest"]), (&"done".into(), &change.digest().into()));
    change.ask("show").ok().says("Goal [passed] The limit is in force").says("* soft nofile 65536");
    change.ask("log").ok().says("n3 | NAME=n3");

    let first_edit =
        change.ledger().into_iter().find(|row| row["host"] == "n1" && row["path"] == "/etc/limits.conf").unwrap();
    assert_eq!(site.host(1).read(first_edit["backup"].as_str().unwrap()), "# limits\n* soft nofile 1024\n");

    for query in [
        "/etc/limits.conf",
        "limits.conf",
        "上限",
        "回滚",
        "设置完成",
        "没有问题",
        "NAME=n2",
        "agent.conf umask",
        "CHG-1",
    ] {
        let found = site.cli("viewer", &["search", query, "--json"]).ok().json();
        assert_eq!((&found[0]["id"], &found[0]["state"]), (&"CHG-1".into(), &"done".into()), "{query}");
    }
    change.ask("drift").ok().says("Nothing has drifted");
    change.ask("rollback").ok().says("+* soft nofile 1024");
    assert_eq!(change.state(), "done", "without --yes a rollback is only shown");
    assert_eq!(change.ask("close --json").ok().json()["state"], "closed");
    site.cli("auditor", &["audit", "verify"]).ok();
}

#[test]
fn exit_statuses_tell_invalid_from_wrong_usage_from_refused() {
    let site = Site::new(1);
    site.cli("engineer", &["plan"]).exits(2);
    site.cli("engineer", &["plan", "twelve"]).exits(2).says("CHG-42");
    site.cli("engineer", &["new", "--title", "t", "--playbook", "login-notice", "--window", "tonight"])
        .exits(2)
        .says("+08:00");
    site.cli("engineer", &["show", "CHG-99"]).exits(1).says("no change CHG-99");
    site.cli("engineer", &["new", "--title", "t", "--playbook", "login-notise"])
        .exits(1)
        .says("Did you mean “login-notice”");
    site.cli(
        "engineer",
        &["new", "--title", "t", "--playbook", "open-file-limit", "--set", "limit=12", "--set", "limt=1"],
    )
    .exits(1)
    .says("param.targets: This parameter needs a value")
    .says("param.limit: It must be at least 1024")
    .says("Did you mean “limit”");
    site.try_draft("viewer", &on_all("- check: 'true'"), &[]).exits(3).says("Engineer");
    site.try_draft("engineer", &on_all("- chek: 'true'"), &[])
        .exits(1)
        .says("Line 6, column 7")
        .says("Did you mean “check”");
    Ran::of(site.command("engineer", &["list"]).env("CHANGEBOOK_TOKEN", "wrong"), b"").exits(1).says("valid API token");
    Ran::of(site.command("engineer", &["show", "7"]).env("LANG", "zh_CN.UTF-8"), b"")
        .exits(1)
        .says("变更 CHG-7 不存在");
    site.approved(&on_all("- command: { run: exit 7, undo: none }")).ask("run").exits(1).says("status 7");
}

#[test]
fn the_playbooks_that_write_one_file_apply_converge_and_roll_back() {
    let site = Site::new(1);
    let cases = [
        ("login-notice", vec!["notice=今晚 23:00 维护\nSecond line"], "/etc/motd", "今晚 23:00 维护\nSecond line\n"),
        (
            "open-file-limit",
            vec![],
            "/etc/security/limits.d/90-nofile.conf",
            "* hard nofile 65536\n* soft nofile 65536\n",
        ),
        (
            "write-file",
            vec!["path=/etc/site.conf", "content=a = $(b) {{ c }}", "mode=600"],
            "/etc/site.conf",
            "a = $(b) {{ c }}\n",
        ),
    ];
    for (name, params, path, content) in cases {
        let before = site.host(1).exists(path).then(|| site.host(1).bytes(path));
        let flags: Vec<&str> =
            params.into_iter().chain(["targets=workers"]).flat_map(|param| ["--set", param]).collect();
        let change = site.draft_with(name, &flags).approved();
        change.ask("show").ok().lacks("not checked yet");
        change.ask("run").ok();
        assert!(site.host(1).read(path).contains(content), "{name}");
        site.draft_with(name, &flags).ask("plan").ok().says("Nothing to do");
        change.ask("rollback --yes").ok();
        assert_eq!(site.host(1).exists(path).then(|| site.host(1).bytes(path)), before, "{name}");
    }
}

#[test]
fn search_finds_exactly_the_changes_that_hold_the_words() {
    let site = Site::new(0);
    let playbook = on_all("- check: 'true'");
    for title in ["互信 on 10.0.0.28 via /etc/lsf.sudoers", "信互 MXJ=0 at 10.0.0.2", "100% 'quoted' a&b \\ Ünïcode"]
    {
        site.draft_with(&playbook, &["--title", title]);
    }
    let ids = |query: &str| {
        let found = site.cli("viewer", &["search", "--json", "--", query]).ok().json();
        found
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row["id"].as_str().unwrap()[4..].to_string())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let cases = [
        ("互信", "1"),
        ("信", "2 1"),
        ("10.0.0.28", "1"),
        ("10.0.0.2", "2"),
        ("sudoers", "1"),
        ("sudo", "1"),
        ("/etc/lsf.sudoers", "1"),
        ("mxj=0", "2"),
        ("MXJ=1", ""),
        ("互信 MXJ", ""),
        ("\"on 10.0.0.28\"", "1"),
        ("\"10.0.0.28 on\"", ""),
        ("100%", "3"),
        ("'quoted' a&b", "3"),
        ("ünïcode", "3"),
        ("!:*|(", ""),
    ];
    for (query, wanted) in cases {
        assert_eq!(ids(query), wanted, "{query}");
    }
}

#[test]
fn an_edited_or_deleted_audit_event_is_detected() {
    let site = Site::new(0);
    site.draft(&on_all("- check: 'true'"));
    let verify = || site.cli("auditor", &["audit", "verify"]);
    verify().ok();
    site.cli("engineer", &["audit", "verify"]).exits(3);
    site.database.sql("update audit set actor = 'viewer' where id = 4");
    verify().exits(1).says("event 4");
    site.database.sql("delete from audit where id = 2");
    verify().exits(1).says("event 3");
}
