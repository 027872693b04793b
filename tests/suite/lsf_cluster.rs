//! The LSF playbooks, on a cluster of the lab's simulator.

use crate::support::*;

const MOUNT: [&str; 4] = ["mountpoint=/data/nfs/lsf", "export=/shared/lsf", "fs_type=none", "fs_options=bind"];
const USER: &str = "test_user=user1";
const SHARES: &str = "shares=design:5:user1 user3,verify:3:user4";

fn joining<'a>(params: &[&'a str]) -> Vec<&'a str> {
    [&MOUNT[..], &[USER], params].concat()
}

/// The submit-host playbook with one mistake in it.
fn spoiled(right: &str, wrong: &str) -> String {
    let playbook = changebook::playbook::library::source("lsf-add-submit-host").unwrap();
    assert_eq!(playbook.matches(right).count(), 1, "{right}");
    playbook.replace(right, wrong)
}

/// Runs a playbook, lets `then` look at the result, and rolls it back.
#[track_caller]
fn there_and_back(cluster: &Cluster, playbook: &str, params: &[&str], then: impl FnOnce(&Change)) {
    let before = cluster.files();
    let stamps = || cluster.master().sh("find /shared -printf '%p %C@\\n'");
    let (unplanned, change) = (stamps(), cluster.draft(playbook, params).approved());
    assert_eq!(stamps(), unplanned, "planning wrote to the shared folder");
    change.ask("run").ok().says("Goal [passed]");
    assert_ne!(cluster.files(), before);
    change.ask("drift").ok();
    then(&change);
    change.ask("rollback --yes").ok();
    assert_eq!(cluster.files(), before);
}

#[track_caller]
fn has(text: String, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[test]
fn a_submit_host_joins_drifts_with_a_readable_key_file_and_leaves_without_a_trace() {
    let cluster = Cluster::new("lsf");
    let (host, params) = (cluster.newcomer(), joining(&["submit=hpc-submit"]));
    there_and_back(&cluster, "lsf-add-submit-host", &params, |change| {
        let shown = change.ask("show").ok().out;
        for goal in ["It is a member", "It takes no jobs", "Its daemons run", "A job from it", "Root can sign in"] {
            has(shown.clone(), &format!("Goal [passed] {goal}"));
        }
        has(cluster.query("bhosts -w"), "hpc-submit closed_Full - 0 ");
        assert_eq!(cluster.query("bhosts -w").matches(" ok ").count(), 5);
        has(cluster.query("bjobs -o 'stat from_host exec_host' 1"), "DONE hpc-submit lsf-work-03");
        has(host.sh("systemctl is-enabled lsfd; command -v ldapsearch"), "enabled\n/usr/bin/ldapsearch");
        cluster.draft("lsf-add-submit-host", &params).ask("plan").ok().says("Nothing to do");

        host.sh("chmod 644 /etc/lsf.sudoers");
        has(cluster.ask(host, "user1", "bsub true"), "User permission denied");
        change.ask("drift").exits(1).says("0644 root:root → 0600 root:root").says("[failed] lsf.sudoers has mode 600");
        host.sh("chmod 600 /etc/lsf.sudoers");
    });
    has(cluster.query("bhosts hpc-submit"), "Bad host name");
    let left = "pgrep -lx 'lim|res|sbatchd' || true; find /etc -name 'lsf*' ! -name '*.bak.*'";
    assert_eq!(host.sh(left), "");
}

#[test]
fn each_known_pitfall_stops_the_submit_host_change_and_is_named() {
    let cluster = Cluster::new("lsf");
    let (before, params) = (cluster.files(), joining(&["submit=hpc-submit", "root_trust=no", "ldap_tools=no"]));
    let fails = |playbook: String, then: &dyn Fn(Ran)| {
        let change = cluster.draft(&playbook, &params).approved();
        then(change.ask("run").exits(1));
        change.ask("rollback --yes").ok();
        assert_eq!(cluster.files(), before);
    };
    fails(spoiled(r#"mode: "0600""#, r#"mode: "0644""#), &|run| _ = run.says("User permission denied"));
    fails(spoiled("MXJ: 0", "MXJ: 1"), &|run| _ = run.says("DONE hpc-submit").says("It ran on another host"));

    let blocked = |why: &str| _ = cluster.draft("lsf-add-submit-host", &params).ask("plan").exits(1).says(why);
    let live = format!("{TOP}/work/live_confdir");
    cluster.master().sh(&format!("mkdir {live}; cp {TOP}/conf/lsf.cluster.lab {live}"));
    blocked(&format!("Merge and remove first: {live}/lsf.cluster.lab"));
    let hosts = format!("{TOP}/conf/lsbatch/lab/configdir/lsb.hosts");
    cluster.master().sh(&format!("rm -r {live}; cp {hosts} /root; sed -i '/^lsf-master-02/s/ *(Y)//' {hosts}"));
    blocked("No fatal errors found.");
    cluster.master().sh(&format!("cat /root/lsb.hosts > {hosts}"));

    let unanswered = spoiled("answers: [{ prompt: '(Restart", "# answers: [{ prompt: '(Restart");
    let run = cluster.draft(&unanswered, &params).approved().ask("run").exits(1);
    run.says("Restart only the master candidate hosts? [y/n]").says("Restart LIM on .* done");
    has(cluster.query("lshosts hpc-submit"), "unknown host name");
}

#[test]
fn queues_licences_and_host_resources_apply_converge_and_roll_back() {
    let cluster = Cluster::new("lsf");
    there_and_back(&cluster, "lsf-queues", &[SHARES, USER], |_| {
        has(cluster.query("bqueues -l urgent"), "PREEMPTIVE[batch]");
        has(cluster.query("bqueues -l normal"), "[design,5][verify,3][others,1]");
        has(cluster.query("bugroup design"), "design user1 user3");
        has(cluster.query("bjobs -a -o 'queue stat'"), "urgent DONE normal DONE batch DONE");
    });
    has(cluster.query("bqueues urgent"), "No such queue");

    there_and_back(&cluster, "lsf-licence-pool", &["resource=sim", "count=20", "per_job=2", USER], |_| {
        has(cluster.query("lshosts -s sim"), "sim 20 ");
        has(cluster.query("bsub -R 'rusage[sim=3]' true"), "RESRSV_LIMIT. Job not submitted.");
    });
    let server_dir = format!("server_dir={TOP}/10.1/etc");
    there_and_back(&cluster, "lsf-licence-pool", &["resource=sim", "query=expr 3 + 4", &server_dir, USER], |_| {
        has(cluster.query("lsload -s sim"), "sim 7 ");
    });
    has(cluster.query("lsinfo sim"), "not defined");

    let params = ["gpu_hosts=lsf-work-01,lsf-work-02", "load_hosts=workers", "memory_limit=64000"];
    there_and_back(&cluster, "lsf-host-resources", &params, |_| {
        has(cluster.query("lshosts -s gpu_cards"), "gpu_cards 4 lsf-work-01 gpu_cards 4 lsf-work-02");
        has(cluster.query("bhosts -w lsf-work-03"), "ok - 2 ");
        has(cluster.query("bqueues -l normal"), "MEMLIMIT 64000 M");
    });
    cluster.draft("lsf-host-resources", &["memory_limit=64", "unit=GB"]).ask("plan").exits(1).says("Limits are in MB.");
}

#[test]
fn an_execution_host_is_added_and_another_is_retired_only_after_its_job_ends() {
    let cluster = Cluster::new("lsf");
    let params = joining(&["node=hpc-submit", "slots=8", "host_groups=compute"]);
    there_and_back(&cluster, "lsf-add-execution-host", &params, |_| {
        has(cluster.query("bhosts -w compute"), "hpc-submit ok - 8 ");
        has(cluster.query("bjobs -o 'stat exec_host' 1"), "DONE hpc-submit");
    });

    let before = cluster.files();
    cluster.query("bsub -m lsf-work-02 'until test -e /shared/finish; do sleep 0.1; done'");
    wait_until("the job runs", || cluster.query("bjobs -o stat 2").contains("RUN"));
    let change = cluster.draft("lsf-retire-execution-host", &["node=lsf-work-02", "host_groups=compute"]).approved();
    change.ask("run --detach").ok();
    wait_until("the host is closed", || cluster.query("bhosts -w lsf-work-02").contains("closed_Adm - 2 1 "));
    assert_eq!((change.state(), cluster.files()), ("running".into(), before.clone()));
    cluster.master().sh("touch /shared/finish");
    change.ends_as("done");
    has(cluster.query("bjobs -o stat 2; bhosts lsf-work-02"), "DONE lsf-work-02: Bad host name");
    change.ask("drift").ok();
    change.ask("rollback --yes").ok();
    assert_eq!(cluster.files(), before);
    has(cluster.query("bhosts -w compute"), "lsf-work-02 ok ");
    assert_eq!(cluster.site.host(4).sh("systemctl is-enabled lsfd"), "enabled");
}

#[test]
fn the_playbooks_cope_with_the_prompts_columns_and_places_of_the_openlava_family() {
    let cluster = Cluster::new("openlava");
    let params = joining(&["submit=hpc-submit", "root_trust=no", "ldap_tools=no"]);
    there_and_back(&cluster, "lsf-add-submit-host", &params, |change| {
        change.ask("log").says("Do you really want to restart LIMs on all hosts?");
        has(cluster.query("bhosts -w"), "hpc-submit closed_Full - 0 ");
    });
    there_and_back(&cluster, "lsf-queues", &[SHARES, USER], |change| {
        change.ask("show").says("PREEMPTION is left out");
        has(cluster.query("bqueues -l urgent"), "240.0 min");
    });
    there_and_back(&cluster, "lsf-licence-pool", &["resource=sim", "count=20", USER], |_| {
        has(cluster.query("lshosts -s sim"), "sim 20 ");
    });
}
