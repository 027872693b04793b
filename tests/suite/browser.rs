//! The main job in real Chromium.

use crate::support::*;
use jiff::{SignedDuration, Timestamp};

const PLAYBOOK: &str = r#"name: Raise the limit
params: { limit: { type: integer } }
stages:
  - name: limits
    hosts: workers
    steps:
      - line: { path: /etc/site-limits.conf, line: "nofile {{ limit }}", match: '^nofile ' }
      - name: reload
        command:
          run: hostname; for n in 1 2 3; do until test -e /shared/go$n; do sleep 0.05; done; echo "第 $n 行"; done
          undo: none
goals: [{ name: The limit is set, hosts: workers, run: cat /etc/site-limits.conf }]
"#;

#[test]
fn an_engineer_drafts_a_reviewer_approves_and_the_log_is_live() {
    let site = Site::new(3);
    site.lab.hosts.iter().for_each(|host| host.write("/etc/site-limits.conf", "nofile 1024\n"));
    let browser = Chromium::start(&site.url);

    browser.sign_in("engineer");
    browser.click("a[href='/changes/new']");
    browser.click("a.own");
    browser.type_in("[name=title]", "提高文件句柄上限");
    for (field, minutes) in [("[name=start]", -2), ("[name=end]", 60)] {
        browser
            .set_value(field, &(Timestamp::now() + SignedDuration::from_mins(minutes)).strftime("%FT%R").to_string());
    }
    browser.type_in("[name=playbook]", "name: x\nstagse: []");
    browser.wait_for(".slip", "Did you mean “stages”?");
    browser.wait_for(".editor mark", "2");
    browser.type_in("[name=playbook]", PLAYBOOK);
    browser.type_in("[name='param.limit']", "65536");
    let sections = [
        "background",
        "goal",
        "criterion",
        "prerequisites",
        "impact",
        "steps",
        "verification",
        "rollback",
        "risk",
        "mitigation",
    ];
    sections.iter().for_each(|name| browser.type_in(&format!("[name={name}]"), &format!("{name} 的内容")));
    browser.click("[name=then]");
    browser.wait_for("#plan .added", "nofile 65536");
    assert_eq!(
        (browser.text("#plan .removed mark"), browser.text("#plan .step:first-of-type .host")),
        ("1024".into(), "n1\nn2\nn3".into())
    );
    sections.iter().for_each(|name| assert!(browser.text("#record").contains(&format!("{name} 的内容")), "{name}"));
    browser.click("#next");
    browser.wait_for("h1 .badge", "In review");
    assert!(browser.text("#approve").is_empty());

    browser.sign_in("reviewer");
    browser.click("a.title");
    browser.type_in("#comment", "同意");
    browser.click("#approve");
    browser.wait_for("h1 .badge", "Approved");

    browser.sign_in("engineer");
    browser.open("/changes/CHG-1");
    browser.click("#next");
    browser.wait_for(".log pre", "n1");
    browser.script("window.notReloaded = true", &[]);
    site.host(1).write("/shared/go1", "");
    browser.wait_for(".log pre", "第 1 行");
    assert_eq!(
        (browser.script("return window.notReloaded", &[]), site.change("1").state()),
        (true.into(), "running".into())
    );
    browser.reload();
    site.host(1).write("/shared/go2", "");
    browser.wait_for(".log pre", "第 2 行");
    assert_eq!(browser.text(".log pre").trim(), "n1\n第 1 行\n第 2 行", "a reload loses and repeats nothing");
    browser.click("#host-n3");
    browser.wait_for(".log pre", "n3\n第 1 行\n第 2 行");
    site.host(1).write("/shared/go3", "");
    browser.wait_for("h1 .badge", "Done");
    browser.wait_for("#run .checks", "The limit is set");
    site.lab.hosts.iter().for_each(|host| assert_eq!(host.read("/etc/site-limits.conf"), "nofile 65536\n"));
    browser.click("#ledger summary");
    browser.wait_for("#ledger .removed", "nofile 1024");

    browser.type_in("[name=q]", "/etc/site-limits.conf\n");
    browser.wait_for(".item", "提高文件句柄上限");
    browser.click("[name=language]");
    browser.wait_for(".item .badge", "已完成");

    browser.click("a.title");
    browser.click("form[action$='/rollback/plan'] button");
    browser.wait_for("#rollback .added", "nofile 1024");
    browser.click("#rollback [name=digest]");
    browser.wait_for("h1 .badge", "已回滚");
    assert_eq!(site.host(2).read("/etc/site-limits.conf"), "nofile 1024\n");
}
