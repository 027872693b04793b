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

/// Runs the steps, and checks that the plan said so much and that a second one is empty.
#[track_caller]
fn apply<'a>(site: &'a Site, steps: &str, planned: &[&str]) -> Change<'a> {
    let change = site.draft(&on_all(steps));
    planned.iter().fold(change.ask("plan").ok(), |plan, text| plan.says(text));
    change.ask("submit").ok();
    change.approve().ok();
    change.ask("run").ok();
    plan(site, steps).ok().says("Nothing to do");
    change
}

#[track_caller]
fn plan(site: &Site, steps: &str) -> Ran {
    site.draft(&on_all(steps)).ask("plan")
}

/// Checks that the shell's work is drift, and is no longer once it has been mended.
#[track_caller]
fn drifts(change: &Change, spoil: &str, finding: &str, mend: &str) {
    change.site.host(1).sh(spoil);
    change.ask("drift").exits(1).says(finding);
    change.site.host(1).sh(mend);
    change.ask("drift").ok();
}

const DEBS: &str = "dpkg-query -W -f '${db:Status-Status} ${Package} ${Version}\\n' | grep ^installed";

#[test]
fn apt_installs_with_dependencies_and_a_rollback_takes_exactly_those_out() {
    let site = Site::booted(&["alpha"]);
    let host = site.host(1);
    let before = host.sh(DEBS);
    let steps = "- package: { name: [ldap-utils, lab-tool] }";
    let files = "find /etc /usr /var/cache /var/lib/apt /var/lib/dpkg /var/log/apt -newer /run/lab-ready";
    plan(&site, steps).ok();
    assert_eq!(host.sh(files), "");
    plan(&site, "- package: lab-toool").exits(1).says("lab-toool");

    let change = apply(&site, steps, &["ldap-utils 2.", "lab-tool 2.0"]);
    assert_eq!(host.sh("command -v ldapsearch; lab-tool"), "/usr/bin/ldapsearch\nlab-tool 2.0");
    drifts(&change, "dpkg -r lab-tool", "lab-tool", "dpkg -i /srv/apt/lab-tool_2.0_all.deb");
    change.ask("rollback --yes").ok();
    assert_eq!(host.sh(DEBS), before);
}

#[test]
fn apt_updates_and_removes_and_a_rollback_brings_the_old_versions_back() {
    let site = Site::booted(&["alpha"]);
    let host = site.host(1);
    host.sh("dpkg -i /srv/apt/lab-*_1.0_all.deb");
    plan(&site, "- package: lab-tool").ok().says("Nothing to do");
    plan(&site, "- package: { name: munge, state: absent }").exits(1).says("would also remove").says("slurmd");

    let steps = "- package: { name: lab-tool, state: latest }\n- package: { name: lab-daemon, state: absent }";
    let change = apply(&site, steps, &["lab-tool 1.0 -> 2.0"]);
    assert_eq!((host.sh("lab-tool"), host.exists("/usr/bin/lab-daemon")), ("lab-tool 2.0".into(), false));
    change.ask("rollback --yes").ok();
    assert_eq!(host.sh("lab-tool; lab-daemon"), "lab-tool 1.0\nlab-daemon 1.0");
}

#[test]
fn dnf_installs_updates_and_removes_and_each_rolls_back() {
    let site = Site::booted(&["alpha"]);
    let host = site.host(1);
    let change = apply(&site, "- package: { name: lab-tool, manager: dnf }", &["dnf -y install lab-tool"]);
    assert_eq!(host.sh("rpm -qa"), "lab-tool-2.0-1.noarch");
    drifts(&change, "rpm -e lab-tool", "lab-tool", "rpm -i /srv/dnf/noarch/lab-tool-2.0*");
    change.ask("rollback --yes").ok();
    assert_eq!(host.sh("rpm -qa"), "");

    host.sh("rpm -i /srv/dnf/noarch/lab-*-1.0*");
    let change = site.done(&on_all(
        "- package: { name: lab-tool, state: latest, manager: dnf }\n- package: { name: lab-daemon, state: absent, manager: dnf }",
    ));
    assert_eq!(host.sh("rpm -qa"), "lab-tool-2.0-1.noarch");
    change.ask("rollback --yes").ok();
    assert_eq!(host.sh("lab-tool; lab-daemon"), "lab-tool 1.0\nlab-daemon 1.0");
}

#[test]
fn a_unit_that_one_step_writes_is_started_and_enabled_by_the_next() {
    let site = Site::booted(&["alpha"]);
    let host = site.host(1);
    let steps = r#"- directory: { path: /opt/agent }
- file: { path: /opt/agent/run, content: "exec sleep infinity\n" }
- file: { path: /etc/systemd/system/agent.service, content: "[Service]\nExecStart=sh /opt/agent/run\n[Install]\nWantedBy=multi-user.target\n" }
- service: { name: agent, state: started, enabled: true }"#;
    plan(&site, "- service: { name: agent, state: started }").exits(1).says("There is no unit");
    plan(&site, steps).ok().lacks("Known at run time");

    let change = apply(&site, steps, &["/opt/agent/run", "systemctl enable agent", "systemctl start agent"]);
    assert_eq!(host.sh("systemctl is-active agent; systemctl is-enabled agent"), "active\nenabled");
    drifts(&change, "systemctl stop agent", "systemctl start agent", "systemctl start agent");
    drifts(&change, "systemctl disable agent", "systemctl enable agent", "systemctl enable agent");
    change.ask("rollback --yes").ok();
    assert_eq!(host.sh("systemctl is-active agent || find /etc/systemd /opt -name 'agent*'"), "inactive");
}

#[test]
fn a_unit_that_a_package_brings_is_started_and_a_stopped_one_comes_back() {
    let site = Site::booted(&["alpha"]);
    let states = "systemctl is-active lab-daemon cron || :; systemctl is-enabled cron || :";
    let steps = "- package: lab-daemon
- service: { name: lab-daemon, state: started }
- service: { name: cron, state: stopped, enabled: false }";
    let change = apply(&site, steps, &["Known at run time", "systemctl stop cron"]);
    assert_eq!(site.host(1).sh(states), "active\ninactive\ndisabled");
    change.ask("rollback --yes").ok();
    assert_eq!(site.host(1).sh(states), "inactive\nactive\nenabled");
}

#[test]
fn a_unit_that_starts_and_dies_at_once_fails_its_step() {
    let site = Site::booted(&["alpha", "beta"]);
    for (host, restart) in site.lab.hosts.iter().zip(["no", "always"]) {
        let unit = format!("[Service]\nExecStart=sh -c 'echo no licence; sleep 0.2; exit 3'\nRestart={restart}\n");
        host.write("/etc/systemd/system/agent.service", unit);
    }
    let change =
        site.approved(&on_all("- service: { name: agent, state: started }\n- file: { path: /opt/next, content: x }"));
    change.ask("run").exits(1).says("no licence");
    assert!(site.lab.hosts.iter().all(|host| !host.exists("/opt/next")));
}

#[test]
fn a_mount_is_made_and_listed_and_lasts_over_a_reboot() {
    let mut site = Site::booted(&["alpha"]);
    site.host(1).sh("mkdir /shared/tools; echo '# by hand' > /etc/fstab");
    let steps = "- mount: { path: /mnt/site tools, source: /shared/tools, type: none, options: bind }
- file: { path: /mnt/site tools/note, content: x }
- mount: { path: /scratch, source: scratch, type: tmpfs, options: 'size=1m,noexec' }";
    let id = apply(&site, steps, &["+scratch /scratch tmpfs size=1m,noexec 0 0", r"/mnt/site\040tools"]).id;
    assert_eq!(site.host(1).read("/shared/tools/note"), "x");
    site.lab.hosts[0].reboot();
    let (host, change) = (site.host(1), site.change(&id));
    drifts(&change, "umount /scratch", "/scratch", "mount /scratch");
    drifts(&change, "mount -o remount,exec /scratch", "remount", "mount -o remount,noexec /scratch");
    change.ask("rollback --yes").ok();
    assert_eq!(host.sh("cat /etc/fstab; find /mnt /shared/tools -mindepth 1"), "# by hand");
    assert!(!host.exists("/scratch"));
}

#[test]
fn a_mount_goes_by_what_is_mounted_and_not_by_fstab_alone() {
    let site = Site::booted(&["alpha"]);
    let host = site.host(1);
    let fstab = "new\t/data/\ttmpfs\tsize=1m\t0 0 # for jobs\n";
    let steps = "- mount: { path: /data, source: new, type: tmpfs, options: size=1m }";
    let mounted = "findmnt -nro SOURCE,SIZE,VFS-OPTIONS /data | cut -d, -f1";
    host.write("/etc/fstab", fstab);
    host.sh("mkdir /data; mount -t tmpfs -o size=3m old /data");
    let change = apply(&site, steps, &["umount /data"]);
    assert_eq!((host.sh(mounted), host.read("/etc/fstab")), ("new 1M rw".into(), fstab.into()));
    change.ask("rollback --yes").ok();
    assert_eq!(host.sh(mounted), "old 3M rw");

    host.sh("umount /data; mount /data; touch /data/kept");
    let change = apply(&site, &steps.replace("size=1m", "'size=2m,ro'"), &["remount", "0 0 # for jobs"]);
    assert_eq!((host.sh(mounted), host.exists("/data/kept")), ("new 2M ro".into(), true));
    change.ask("rollback --yes").ok();
    assert_eq!((host.sh(mounted), host.read("/etc/fstab")), ("new 1M rw".into(), fstab.into()));

    let change = apply(&site, "- mount: { path: /data, state: absent }", &["umount /data"]);
    assert_eq!((host.sh(mounted), host.read("/etc/fstab")), (String::new(), String::new()));
    change.ask("rollback --yes").ok();
    assert_eq!((host.sh(mounted), host.read("/etc/fstab")), ("new 1M rw".into(), fstab.into()));
}

#[test]
fn options_that_the_kernel_refuses_never_reach_fstab_and_swap_rows_go_by_source() {
    let site = Site::booted(&["alpha"]);
    let host = site.host(1);
    let fstab = "/swap/a none swap sw 0 0\n/swap/b none swap sw 0 0\n";
    host.write("/etc/fstab", fstab);
    // Swap belongs to the whole machine, so none is turned on here.
    plan(&site, "- mount: { path: none, source: /swap/c, type: swap }").ok().says("+/swap/c none swap").lacks("-/swap");
    let change = apply(&site, "- mount: { path: none, source: /swap/b, state: absent }", &["-/swap/b"]);
    assert_eq!(host.read("/etc/fstab"), "/swap/a none swap sw 0 0\n");
    change.ask("rollback --yes").ok();

    let change = site.approved(&on_all("- mount: { path: /mnt, source: x, type: tmpfs, options: colour=red }"));
    change.ask("run").exits(1).says("mount: /mnt");
    assert_eq!(host.read("/etc/fstab"), fstab);
}

const ACCOUNTS: &str = "cd /etc; cat passwd shadow group gshadow subuid subgid";

#[test]
fn a_new_group_and_user_own_a_file_and_a_rollback_leaves_the_account_files_as_they_were() {
    let site = Site::booted(&["alpha"]);
    let host = site.host(1);
    let before = host.sh(ACCOUNTS);
    let steps = "- group: { name: farm, gid: 4000 }
- user: { name: ada, uid: 4001, group: farm, groups: [adm], shell: /bin/bash, comment: Ada L }
- user: { name: agent, system: true }
- file: { path: /opt/hers, content: x, owner: ada, group: farm }";
    let change = apply(&site, steps, &["groupadd -g 4000 farm", "useradd -r agent"]);
    assert_eq!(
        host.sh("getent passwd ada; id -Gn ada; stat -c %U:%G /opt/hers /home/ada"),
        "ada:x:4001:4000:Ada L:/home/ada:/bin/bash\nfarm adm\nada:farm\nada:farm"
    );
    drifts(&change, "usermod -s /bin/sh ada", "usermod -s /bin/bash ada", "usermod -s /bin/bash ada");
    drifts(&change, "gpasswd -d ada adm", "gpasswd -a ada adm", "gpasswd -a ada adm");
    drifts(&change, "groupmod -g 4002 farm", "groupmod -g 4000 farm", "groupmod -g 4000 farm");
    change.ask("rollback --yes").ok();
    assert_eq!(host.sh(ACCOUNTS), before);
}

#[test]
fn a_changed_or_removed_account_comes_back_with_its_password() {
    let site = Site::booted(&["alpha"]);
    let host = site.host(1);
    host.sh("groupadd old; groupadd team; useradd -m -G old,adm -p '$6$salt$hashofbob' bob; useradd -G adm eve");
    let before = host.sh(ACCOUNTS);
    let steps = "- user: { name: eve, shell: /bin/bash, groups: [team] }
- group: { name: team, gid: 4100 }
- user: { name: bob, state: absent }
- group: { name: old, state: absent }";
    let change = apply(&site, steps, &["usermod -s /bin/bash eve", "userdel bob", "groupdel old"]);
    assert_eq!(
        host.sh("id -Gn eve; getent group team; getent passwd bob || getent group old || ls /home"),
        "eve adm team\nteam:x:4100:eve\nbob"
    );
    change.ask("rollback").ok().lacks("hashofbob");
    change.ask("show").ok().lacks("hashofbob");
    change.ask("rollback --yes").ok();
    assert_eq!(host.sh(ACCOUNTS), before);
}

#[test]
fn a_kernel_setting_holds_now_and_after_a_real_reboot() {
    let site = Site::booted(&["alpha"]);
    let host = site.host(1);
    let read = "sysctl -n net.core.somaxconn net.ipv4.ip_local_port_range";
    let (before, boot) = (host.sh(read), host.read(BOOT_ID));
    let steps = "- sysctl: { name: net.core.somaxconn, value: 777 }
- sysctl: { name: net.ipv4.ip_local_port_range, value: 20000  30000 }";
    plan(&site, "- sysctl: { name: net.core.nothing, value: 1 }").exits(1).says("no setting");
    let change = apply(&site, steps, &["+net.core.somaxconn = 777"]);
    drifts(&change, "sysctl net.core.somaxconn=5", "somaxconn", "sysctl net.core.somaxconn=777");

    let reboot = site.draft(&on_all("- reboot: { timeout: 80s }\n- command: { run: touch /run/after, undo: none }"));
    reboot.ask("plan").ok().says("reboot");
    assert_eq!(host.read(BOOT_ID), boot);
    reboot.approved().ask("run").ok();
    assert_ne!(host.read(BOOT_ID), boot);
    assert_eq!((host.sh(read), host.exists("/run/after")), ("777\n20000\t30000".into(), true));
    change.ask("rollback --yes").ok();
    assert_eq!(host.sh(read), before);

    site.approved(&on_all("- sysctl: { name: net.core.somaxconn, value: many }")).ask("run").exits(1);
    assert!(!host.exists("/etc/sysctl.d/zz-changebook.conf"));
}

#[test]
fn cron_itself_runs_a_job_as_its_user() {
    let mut site = Site::booted(&["alpha"]);
    let steps = "- cron: { name: stamp, schedule: '@reboot', user: daemon, run: 'date +%Y-$LOGNAME > /var/tmp/stamp' }";
    plan(&site, &steps.replace("@reboot", "61 * * * *")).exits(1).says("is not a schedule");
    let id = apply(&site, steps, &["+@reboot daemon date"]).id;
    site.lab.hosts[0].reboot();
    let (host, change) = (site.host(1), site.change(&id));
    wait_until("the job has run", || host.sh("cat /var/tmp/stamp || :") == host.sh("date +%Y-daemon"));
    drifts(&change, "mv /etc/cron.d/changebook-stamp /opt", "changebook-stamp", "mv /opt/changebook-stamp /etc/cron.d");
    let removal = apply(&site, "- cron: { name: stamp, state: absent }", &["changebook-stamp"]);
    removal.ask("rollback --yes").ok();
    assert!(host.exists("/etc/cron.d/changebook-stamp"));
    change.ask("rollback --yes").ok();
    assert_eq!(host.sh("ls /etc/cron.d"), "");
}

#[test]
fn a_bind_mount_made_by_hand_is_listed_and_made_read_only() {
    let site = Site::booted(&["alpha"]);
    let host = site.host(1);
    host.sh("mkdir /shared/tools; mount --bind /shared/tools /mnt");
    let writable = || host.sh("find /mnt /shared/tools -writable");
    let steps = "- mount: { path: /mnt, source: /shared/tools, type: none, options: 'bind,ro' }";
    let change = apply(&site, steps, &["remount", "+/shared/tools /mnt none bind,ro"]);
    assert_eq!(writable(), "/shared/tools");
    change.ask("rollback --yes").ok();
    assert_eq!((writable(), host.read("/etc/fstab")), ("/mnt\n/shared/tools".into(), String::new()));
}
