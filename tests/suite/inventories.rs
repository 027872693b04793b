//! Ansible inventories and known_hosts.

use crate::support::*;
use changebook::inventory::{KnownHosts, read_ansible};
use changebook::view::Language;

const CLEAN: &str = "gate ansible_host=10.0.0.1:ignored
[masters]
m1:2200 ansible_ssh_host=10.0.0.2 rack='A 7'  # the first

[workers]
w[08:10]
gpu-[a:b] ansible_user=ops ansible_become=True ansible_become_pass=hunter22

[lsf:children]
masters
workers

[lsf:vars]
rack = none
ansible_ssh_common_args='-o ProxyJump=ops@gate:22'
[all:vars]
rack=unknown
";

fn hosts(text: &str) -> Result<Vec<String>, String> {
    let imported = read_ansible(text).map_err(|problems| Language::En.problem(&problems[0]))?;
    let line = |host: &changebook::model::Host| {
        let jump = imported.jumps.get(&host.name).map_or("-", String::as_str);
        format!(
            "{} {}@{}:{} sudo={} via={jump} {:?} {:?}",
            host.name, host.user, host.address, host.port, host.sudo, host.groups, host.variables
        )
    };
    Ok(imported.hosts.iter().map(line).collect())
}

#[test]
fn ranges_children_and_variables_are_read_however_the_file_was_saved() {
    let clean = CLEAN.replace(":ignored", "");
    let found = hosts(&clean).unwrap();
    assert_eq!(found.len(), 7);
    assert_eq!(found[0], r#"gate root@10.0.0.1:22 sudo=false via=- {} {"rack": "unknown"}"#);
    assert_eq!(found[1], r#"m1 root@10.0.0.2:2200 sudo=false via=gate {"lsf", "masters"} {"rack": "A 7"}"#);
    assert_eq!(found[2], r#"w08 root@w08:22 sudo=false via=gate {"lsf", "workers"} {"rack": "none"}"#);
    assert_eq!(found[6], r#"gpu-b ops@gpu-b:22 sudo=true via=gate {"lsf", "workers"} {"rack": "none"}"#);
    for saved in [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.replace(" ansible_", "\t\u{3000}ansible_"),
        clean.replace('\n', "  \n\n  "),
    ] {
        assert_eq!(hosts(&saved).unwrap(), found);
    }
}

#[test]
fn a_wrong_inventory_names_its_line_and_the_cause() {
    let cases = [
        (CLEAN, "Line 1, column 1: “10.0.0.1:ignored” is not a host name or an IP address"),
        ("a\nb ansible_port=ssh", "Line 2, column 1: “ssh” is not a port"),
        ("a ansible_host = 10.0.0.1", "no space around"),
        ("a x='open", "quote is not closed"),
        ("n[1-3]", "like node[01:20]"),
        ("n[0:4000000000]", "limit of 50000 hosts"),
        ("n[0:999][0:999]", "limit of 50000 hosts"),
        ("[a:var]\nx=1", "“vars” or “children”"),
        ("all:\n  hosts:\n    a:", "looks like YAML"),
        ("a ansible_ssh_common_args='-o ProxyCommand=\"nc %h %p\"'", "ProxyJump"),
        ("# nothing", "lists no host"),
    ];
    for (text, wanted) in cases {
        assert!(hosts(text).as_ref().is_err_and(|problem| problem.contains(wanted)), "{text}: {:?}", hosts(text));
    }
}

#[test]
fn known_hosts_are_matched_by_name_port_and_pattern_and_never_when_revoked() {
    let key =
        |last: char| format!("ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIBERERERERERERERERERERERERERERERERERERERERE{last}");
    let file = format!(
        "other,W1 {} comment\n[w1]:2200 {}\nw*,!w2 {}\n@cert-authority * {}\nw2 {4}\n@revoked * {4}\n",
        key('A'),
        key('B'),
        key('C'),
        key('D'),
        key('E')
    );
    let known = KnownHosts::read(&file).unwrap();
    let keys = |line: &str| known.keys_of(&read_ansible(line).unwrap().hosts[0]);
    assert_eq!((keys("w1"), keys("w1:2200"), keys("w2")), (vec![key('A'), key('C')], vec![key('B')], vec![]));
    assert_eq!(KnownHosts::read(&format!("\n{}", key('A'))).err().unwrap()[0].place.unwrap().line, 2);
}

#[test]
fn importing_again_updates_and_keeps_passwords_out() {
    let site = Site::new(0);
    let clean = CLEAN.replace(":ignored", "");
    site.import(&clean, "lab").ok().says("Hosts added: 7").says("ansible_become_pass");
    site.import(&clean.replace("10.0.0.2", "10.0.0.9"), "lab").ok().says("Hosts added: 0. Updated: 1. Unchanged: 6");
    site.import("new\nbad ansible_port=0", "lab").exits(1);
    site.import("new", "lba").exits(1).says("no credential “lba”");
    assert_eq!(site.cli("viewer", &["host", "list", "--json"]).json().as_array().unwrap().len(), 7);
    assert!(!site.database.dump().contains("hunter22"));
}
