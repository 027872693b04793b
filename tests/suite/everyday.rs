//! The shipped playbooks for jobs that need no YAML.

use crate::support::*;

const BOOT_ID: &str = "/proc/sys/kernel/random/boot_id";

fn draft<'a>(site: &'a Site, playbook: &str, values: &[&str]) -> Change<'a> {
    site.draft_given(playbook, &[&["targets=workers"], values].concat())
}

#[track_caller]
fn done<'a>(site: &'a Site, playbook: &str, values: &[&str]) -> Change<'a> {
    let change = draft(site, playbook, values).approved();
    change.ask("run").ok();
    change.ask("drift").ok();
    change
}

/// As `done`, and a second plan is empty.
#[track_caller]
fn converged<'a>(site: &'a Site, playbook: &str, values: &[&str]) -> Change<'a> {
    let change = done(site, playbook, values);
    draft(site, playbook, values).ask("plan").ok().says("Nothing to do");
    change
}

fn on_each(site: &Site, script: &str) -> Vec<String> {
    site.lab.hosts.iter().map(|host| host.sh(script)).collect()
}

#[test]
fn a_command_is_shown_in_full_and_runs_only_once_it_is_approved() {
    let site = Site::new(2);
    let values = [
        "command=set +n; cd /var/tmp\necho \"it's $(id -un)\" >> ran",
        "undo=echo undone >> /var/tmp/ran",
        "test=echo tested >> /var/tmp/ran",
        "user=daemon",
    ];
    let change = draft(&site, "run-command", &values);
    change.ask("plan").ok().says("it's $(id -un)").says("echo undone").says("echo tested").says("Precheck [passed]");
    let change = change.approved();
    assert!(!site.host(1).exists("/var/tmp/ran"));
    change.ask("run").ok();
    change.ask("drift").ok();
    change.ask("rollback --yes").ok();
    assert_eq!(on_each(&site, "cat /var/tmp/ran"), ["it's daemon\ntested\nundone"; 2]);
}

#[test]
fn a_command_without_an_undo_is_irreversible_and_a_failed_test_stops_the_next_batch() {
    let site = Site::new(2);
    draft(&site, "run-command", &["command=echo 'open"]).ask("plan").exits(1).says("Precheck [failed]");
    let change = draft(&site, "run-command", &["command=touch /opt/ran", "test=false", "batch=1"]);
    change.ask("plan").ok().says("[irreversible]");
    change.approved().ask("run").exits(1);
    assert_eq!([1, 2].map(|number| site.host(number).exists("/opt/ran")), [true, false]);
}

#[test]
fn a_file_is_edited_in_three_ways_and_its_service_restarts_each_time() {
    let site = Site::booted(&["alpha"]);
    let host = site.host(1);
    let (path, old) = ("path=/opt/my app.conf", "a = *\r\n  b = $(x)\r\n");
    let started = || host.sh("systemctl show -p InvocationID cron");
    host.write("/opt/my app.conf", old);
    let first = started();
    let change = converged(&site, "edit-file", &[path, "text=$(x)", "with='[y]'", "service=cron"]);
    assert_eq!(host.read("/opt/my app.conf"), "a = *\r\n  b = '[y]'\r\n");
    let second = started();
    change.ask("rollback --yes").ok();
    assert!(first != second && second != started());

    let added = converged(&site, "edit-file", &[path, "action=add-line", "text=  -c"]);
    let removed = converged(&site, "edit-file", &[path, "action=remove-line", "text=a = *"]);
    assert_eq!(host.read("/opt/my app.conf"), "  b = $(x)\r\n  -c\r\n");
    removed.ask("rollback --yes").ok();
    added.ask("rollback --yes").ok();
    assert_eq!(host.read("/opt/my app.conf"), old);
}

#[test]
fn a_service_is_restarted_or_reloaded_and_one_that_stays_down_stops_the_run() {
    let site = Site::booted(&["alpha", "beta"]);
    on_each(&site, "dpkg -i /srv/apt/lab-daemon_1.0_all.deb; systemctl start lab-daemon");
    let started = || on_each(&site, "systemctl show -p InvocationID lab-daemon");
    draft(&site, "restart-service", &["service=lab-demon"]).ask("plan").exits(1).says("Precheck [failed]");
    let first = started();
    done(&site, "restart-service", &["service=lab-daemon", "action=reloaded", "batch=100%"]);
    assert!(started() == first && site.host(2).exists("/run/lab-daemon.reloaded"));

    let change = done(&site, "restart-service", &["service=lab-daemon"]);
    let second = started();
    assert!(first[0] != second[0] && first[1] != second[1]);
    change.ask("rollback --yes").ok();
    assert_eq!(started(), second);

    site.host(1).sh("sed -i 's|sleep infinity|false|' /lib/systemd/system/lab-daemon.service");
    draft(&site, "restart-service", &["service=lab-daemon"]).approved().ask("run").exits(1);
    assert_eq!(started()[1], second[1]);
}

/// `beta` says that it is of Red Hat's family, so it is dnf that manages it.
fn two_families() -> Site {
    let site = Site::booted(&["alpha", "beta"]);
    site.host(2).sh("printf 'ID=rocky\\nID_LIKE=rhel\\nVERSION_ID=9\\n' > /usr/lib/os-release");
    site
}

#[test]
fn packages_are_installed_and_removed_with_each_hosts_own_manager() {
    let site = two_families();
    let programs = || on_each(&site, "find /usr/bin -name 'lab-*' -printf '%f\\n' | sort");
    let installed = converged(&site, "install-packages", &["packages=lab-tool, lab-daemon"]);
    assert_eq!(programs(), ["lab-daemon\nlab-tool"; 2]);
    assert_eq!(on_each(&site, "rpm -qa lab-tool"), ["", "lab-tool-2.0-1.noarch"]);
    let removed = converged(&site, "install-packages", &["packages=lab-tool", "state=absent"]);
    assert_eq!(programs(), ["lab-daemon"; 2]);
    removed.ask("rollback --yes").ok();
    installed.ask("rollback --yes").ok();
    assert_eq!(programs(), [""; 2]);
}

#[test]
fn a_key_signs_in_once_it_is_added_and_no_longer_once_it_is_removed() {
    let site = Site::booted(&["alpha"]);
    let host = site.host(1);
    let key =
        host.sh("useradd -m -p '*' ada; ssh-keygen -q -t ed25519 -N '' -C 'ada at home' -f /opt/key; cat /opt/key.pub");
    let options = "-F none -i /opt/key -o BatchMode=yes -o StrictHostKeyChecking=accept-new";
    let signs_in = || host.sh(&format!("ssh {options} ada@{} id -un || :", host.address)) == "ada";
    let (key, cut) = (format!("key={key}"), format!("key={}", &key[..60]));
    draft(&site, "ssh-key", &["user=ada", &cut]).ask("plan").exits(1);

    let added = converged(&site, "ssh-key", &["user=ada", &key]);
    assert!(signs_in());
    let removed = converged(&site, "ssh-key", &["user=ada", &key, "state=absent"]);
    assert!(!signs_in());
    removed.ask("rollback --yes").ok();
    assert!(signs_in());
    added.ask("rollback --yes").ok();
    assert!(!host.exists("/home/ada/.ssh"));
}

#[test]
fn a_rolling_update_reboots_only_the_hosts_that_it_changes_and_so_does_its_rollback() {
    let site = Site::booted(&["alpha", "beta"]);
    site.host(1).sh("dpkg -i /srv/apt/lab-tool_1.0_all.deb");
    site.host(2).sh("dpkg -i /srv/apt/lab-tool_2.0_all.deb");
    let boots = || on_each(&site, &format!("cat {BOOT_ID}"));
    let first = boots();
    let change = converged(&site, "rolling-update", &["packages=lab-tool", "services=cron,ssh"]);
    let second = boots();
    assert_eq!(on_each(&site, "lab-tool"), ["lab-tool 2.0"; 2]);
    change.ask("rollback --yes").ok();
    assert_eq!(on_each(&site, "lab-tool"), ["lab-tool 1.0", "lab-tool 2.0"]);
    let third = boots();
    assert!(first[0] != second[0] && second[0] != third[0] && first[1] == third[1]);
}

#[test]
fn an_update_of_everything_waits_for_each_hosts_services_before_the_next() {
    let site = two_families();
    site.host(1).sh("dpkg -i /srv/apt/lab-daemon_1.0_all.deb; systemctl start lab-daemon");
    site.host(2).sh("rpm -i /srv/dnf/noarch/lab-daemon-1.0*; systemctl enable --now lab-daemon");
    let change = draft(&site, "rolling-update", &["services=lab-daemon"]).approved();
    change.ask("run --detach").ok();
    // alpha's daemon is not enabled, so the run waits for it.
    let boot = site.host(2).read(BOOT_ID);
    change.wait_for_log("back in service");
    assert_eq!(on_each(&site, "lab-daemon"), ["lab-daemon 2.0", "lab-daemon 1.0"]);
    site.host(1).sh("systemctl start lab-daemon");
    change.ends_as("done");
    assert_eq!(site.host(2).sh("lab-daemon"), "lab-daemon 2.0");
    assert_ne!(site.host(2).read(BOOT_ID), boot);
}
