//! Packages, services, mounts, accounts and reboots, on hosts that run systemd.

use crate::support::*;

const BOOT_ID: &str = "/proc/sys/kernel/random/boot_id";

#[test]
fn booted_hosts_reach_each_other_and_nothing_else() {
    let site = Site::booted(&["alpha", "beta"]);
    let (alpha, beta) = (site.host(1), site.host(2));
    assert_eq!(alpha.sh("systemctl is-system-running --wait; hostname; ip route show default"), "running\nalpha");
    assert!(alpha.sh(&format!("ssh-keyscan -t ed25519 {}", beta.address)).ends_with(&beta.key()));
    assert_eq!(alpha.sh("find /proc/sys /sys/kernel -type f -writable ! -path '/proc/sys/net/*'"), "");
    assert_eq!(alpha.read(BOOT_ID), std::fs::read_to_string(BOOT_ID).unwrap());
    site.done(&on_all("- file: { path: /shared/note, content: seen }\n  once: true"));
    assert_eq!(beta.read("/shared/note"), "seen");
}
