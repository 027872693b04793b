//! Files as they really are on hosts.

use crate::support::*;

#[test]
fn a_link_stays_and_its_target_is_edited() {
    let site = Site::new(1);
    let host = site.host(1);
    host.sh("mkdir /opt/real; echo one > /opt/real/app.conf; ln -s ../opt/real /etc/app; ln -s /etc/app/app.conf /etc/app.conf; ln -s /opt/gone /etc/old");
    let change = site.draft(&on_all("- line: { path: /etc/app.conf, line: two }\n- line: { path: /opt/real/app.conf, line: three }\n- file: { path: /etc/old, state: absent }"));
    change.ask("plan").ok().says("Edit /opt/real/app.conf").says("link from /etc/app.conf");
    let change = change.approved();
    change.ask("run").ok();
    assert_eq!(
        (host.sh("readlink /etc/app.conf"), host.read("/opt/real/app.conf")),
        ("/etc/app/app.conf".into(), "one\ntwo\nthree\n".into())
    );
    assert!(!host.exists("/etc/old"));
    change.ask("rollback --yes").ok();
    assert_eq!(host.sh("readlink /etc/old; cat /etc/app.conf"), "/opt/gone\none");
}

#[test]
fn a_bind_mount_and_a_hard_link_are_written_in_place() {
    let site = Site::new(1);
    let host = site.host(1);
    host.sh("echo '127.0.0.1 localhost' > /run/hosts; mount --bind /run/hosts /etc/hosts; echo 'a long first line' > /opt/a; ln /opt/a /opt/b");
    let change = site.done(&on_all(
        "- line: { path: /etc/hosts, line: 10.0.0.1 master }\n- file: { path: /opt/a, content: short, mode: 640 }",
    ));
    assert_eq!(host.read("/run/hosts"), "127.0.0.1 localhost\n10.0.0.1 master\n");
    assert_eq!(host.sh("stat -c '%a %h' /opt/b; cat /opt/b"), "640 2\nshort");
    change.ask("rollback --yes").ok();
    assert_eq!(
        host.sh("cat /run/hosts /opt/b; ls -A /etc /opt | grep changebook || true"),
        "127.0.0.1 localhost\na long first line"
    );
}

#[test]
fn an_edit_keeps_owner_mode_acl_and_extended_attributes() {
    let site = Site::new(1);
    let host = site.host(1);
    host.sh("cd /opt; echo a > f; chown 4242:daemon f; chmod 4754 f; setfacl -m u:nobody:r f; setfattr -n user.tag -v kept f; cp -a f g");
    let look = |name: &str| {
        host.sh(&format!(
            "cd /opt; stat -c '%a %u %G' {name}; getfacl -c {name}; getfattr --only-values -n user.tag {name}"
        ))
    };
    let before = look("f");
    let change = site.done(&on_all("- line: { path: /opt/f, line: b }\n- file: { path: /opt/g, state: absent }"));
    assert_eq!((look("f"), host.read("/opt/f")), (before.clone(), "a\nb\n".into()));
    change.ask("rollback --yes").ok();
    assert_eq!((look("g"), host.read("/opt/g")), (before, "a\n".into()));
}

#[test]
fn owners_by_name_or_number_and_inherited_groups_converge() {
    let site = Site::new(1);
    site.host(1).sh("install -d -m 2775 -g daemon /opt/team; install -d -m 2755 /opt/plain");
    let steps = "- file: { path: /opt/a, content: a, owner: 0, group: 1 }
- file: { path: /opt/b, content: b, owner: nobody, group: 54321 }
- directory: /opt/team/x/y
- file: { path: /opt/team/x/c, content: c }
- directory: { path: /opt/plain, mode: 755 }";
    site.done(&on_all(steps));
    let found = site.host(1).sh("cd /opt; stat -c '%a %U %g' a b team/x/y team/x/c plain");
    assert_eq!(found, "644 root 1\n644 nobody 54321\n2755 root 1\n644 root 1\n755 root 0");
    site.draft(&on_all("- file: { path: /opt/a, owner: nosuch }"))
        .ask("plan")
        .exits(1)
        .says("no user or group “nosuch”");
}

#[test]
fn on_a_full_disk_the_old_file_is_whole_and_the_file_system_is_named() {
    let site = Site::new(1);
    let host = site.host(1);
    host.sh("mkdir /opt/small; mount -t tmpfs -o size=64k tmpfs /opt/small; cd /opt/small; echo old > f; echo old > g; cat /dev/zero > filler 2>/dev/null || true");
    host.sh("touch /opt/bound; mount --bind /opt/small/g /opt/bound");
    for path in ["/opt/small/f", "/opt/bound"] {
        let change =
            site.approved(&on_all(&format!("- file: {{ path: {path}, content: \"{{{{ 'new' * 9000 }}}}\" }}")));
        change.ask("run").exits(1).says("The file system at /opt/").says("has 0 KiB free").says("Untouched: n1");
        assert_eq!((host.read(path), host.sh("ls -A /opt/small")), ("old\n".into(), "f\nfiller\ng".into()));
        assert!(change.ledger().is_empty());
        change.ask("close").ok();
    }
}

#[test]
fn bytes_that_are_not_utf8_give_a_readable_diff_and_a_hash_of_the_raw_bytes() {
    let site = Site::new(1);
    site.host(1).write("/opt/gbk", b"# \xd6\xd0\xce\xc4\r\nname=\xb2\xe2\r\nlast");
    let before = site.host(1).sh("sha256sum < /opt/gbk");
    let change = site.draft(&on_all(
        "- line: { path: /opt/gbk, line: name=测试, match: '^name=.*$' }\n- line: { path: /opt/gbk, line: added }",
    ));
    change
        .ask("plan")
        .ok()
        .says(r"# \xd6\xd0\xce\xc4")
        .says(r"-name=\xb2\xe2")
        .says("-last\n      \\ no newline at the end");
    let change = change.approved();
    change.ask("run").ok();
    assert_eq!(
        site.host(1).bytes("/opt/gbk"),
        [&b"# \xd6\xd0\xce\xc4\r\n"[..], "name=测试\r\nlast\r\nadded\r\n".as_bytes()].concat()
    );
    assert_eq!(change.ledger()[0]["hash_before"], before[..64]);
}

#[test]
fn names_and_contents_with_shell_characters_stay_text() {
    let site = Site::new(1);
    let steps = r#"- directory: "/opt/a b/-$(touch pwned)'\"*"
- file: { path: "/opt/a b/-$(touch pwned)'\"*/配置\\n.conf", content: "-n %s \\c '\0`x`\n" }
- line: { path: "/opt/a b/-x", line: "$HOME; rm -rf *", create: true }"#;
    let change = site.done(&on_all(steps));
    assert_eq!(site.host(1).read("/opt/a b/-$(touch pwned)'\"*/配置\\n.conf"), "-n %s \\c '\0`x`\n");
    for row in change.ledger().iter().rev() {
        site.host(1).sh(row["restore"].as_str().unwrap());
    }
    assert!(!site.host(1).exists("/opt/a b") && !site.host(1).exists("/pwned"));
}

#[test]
fn a_large_file_arrives_whole_and_one_past_the_limit_is_refused() {
    let site = Site::new(2);
    let hash =
        site.host(1).sh("head -c 5000001 /dev/urandom > /opt/image; truncate -s 70G /opt/huge; sha256sum < /opt/image");
    site.done(&on_all("- file: { path: /opt/copy, from: { host: n1, path: /opt/image } }"));
    assert_eq!([1, 2].map(|number| site.host(number).sh("sha256sum < /opt/copy")), [hash.clone(), hash]);
    site.draft(&on_all("- line: { path: /opt/huge, line: x }"))
        .ask("plan")
        .exits(1)
        .says("larger than the limit of 64 MiB");
}

#[test]
fn a_backup_beside_the_file_restores_it_without_the_portal() {
    let site = Site::new(1);
    site.host(1).write("/opt/f", "old\n");
    let change =
        site.done(&(on_all("- file: { path: /opt/f, content: new, mode: 600 }") + "defaults: { backup: beside }"));
    assert_eq!(site.host(1).sh("cat /opt/f.bak.2*"), "old");
    site.host(1).sh(change.ledger()[0]["restore"].as_str().unwrap());
    assert_eq!(site.host(1).sh("stat -c %a /opt/f; cat /opt/f"), "644\nold");
}

#[test]
fn what_an_earlier_command_brings_is_known_at_run_time() {
    let site = Site::new(1);
    let steps = "- command: { run: 'mkdir /opt/app; echo port=1 > /opt/app/conf', creates: /opt/app/conf, undo: rm -r /opt/app }
- line: { path: /opt/app/conf, line: port=2, match: ^port= }
- file: { path: /opt/app/extra, content: x }";
    let change = site.approved(&on_all(steps));
    change.ask("show").says("Known at run time").says("- line: { path: /opt/app/conf, line: port=2, match: ^port= }");
    change.ask("run").ok();
    assert_eq!(site.host(1).read("/opt/app/conf"), "port=2\n");
    let entry = &change.ledger()[1]["id"];
    site.visitor("viewer")
        .get(&format!("/changes/CHG-1/ledger/{entry}"))
        .has(".removed", "port=1")
        .has(".added", "port=2");
}

#[test]
fn a_file_edited_in_the_middle_of_a_run_keeps_that_edit_or_stops_the_step() {
    let site = Site::new(1);
    site.host(1).write("/opt/f", "port=1\n");
    let playbook = |meddle: &str, port| {
        on_all(&format!(
            "- command: {{ run: '{meddle}', undo: none }}\n- line: {{ path: /opt/f, line: port={port}, match: ^port= }}\n- line: {{ path: /opt/f, line: tail }}"
        ))
    };
    site.done(&playbook("echo theirs >> /opt/f", 2));
    assert_eq!(site.host(1).read("/opt/f"), "port=2\ntheirs\ntail\n");
    site.approved(&playbook("sed -i s/port=2/port=7/ /opt/f", 3))
        .ask("run")
        .exits(1)
        .says("no longer be the approved one");
    assert_eq!(site.host(1).read("/opt/f"), "port=7\ntheirs\ntail\n");
}

#[test]
fn a_file_and_a_later_edit_of_it_converge() {
    let site = Site::new(1);
    let playbook = on_all(
        "- file: { path: /opt/f, content: \"a\\n\" }\n  notify: reload\n- line: { path: /opt/f, line: b }\ntriggers: [{ name: reload, command: { run: 'true', undo: none } }]",
    );
    site.done(&playbook);
    site.draft(&playbook).ask("plan").ok().says("Nothing to do");
}

#[test]
fn content_is_validated_before_the_file_has_it() {
    let site = Site::new(1);
    site.host(1).write("/opt/run.sh", "echo old\n");
    let change = site.approved(&on_all("- line: { path: /opt/run.sh, line: 'if then', validate: sh -n %s }"));
    change.ask("run").exits(1).says("validation failed").says("Syntax error");
    assert_eq!(site.host(1).sh("cat /opt/run.sh; ls -A /opt | grep changebook || true"), "echo old");
    change
        .rewrite(
            "amend",
            &on_all("- line: { path: /opt/run.sh, line: echo new, validate: 'grep -q new \"$CANDIDATE\"' }"),
        )
        .ok();
    change.approved().ask("run").ok();
    assert_eq!(site.host(1).read("/opt/run.sh"), "echo old\necho new\n");
}

#[test]
fn setting_a_mode_keeps_content_that_has_changed_since_the_plan() {
    let site = Site::new(1);
    site.host(1).write("/opt/f", "old\n");
    site.done(&on_all("- command: { run: echo new >> /opt/f, undo: none }\n- file: { path: /opt/f, mode: 640 }"));
    assert_eq!(site.host(1).sh("stat -c %a /opt/f; cat /opt/f"), "640\nold\nnew");
}
