//! The Slurm playbooks, on a real Slurm.

use crate::support::*;

const CONF: &str = "/etc/slurm/slurm.conf";

/// A controller and two nodes, each with its own copy of slurm.conf. Slurm knows `beta` as `c2`.
fn cluster() -> Site {
    let site = Site::booted(&["head", "c1", "beta"]);
    let [head, first, second] = [1, 2, 3].map(|number| &site.host(number).address);
    let conf = format!(
        "ClusterName=lab
SlurmctldHost=head({head})
SlurmUser=slurm
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
SlurmctldPidFile=/run/slurmctld.pid
SlurmdPidFile=/run/slurmd.pid
ProctrackType=proctrack/linuxproc
MailProg=/bin/true
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
NodeName=c1 NodeAddr={first}
NodeName=c2 NodeAddr={second} NodeHostname=beta
PartitionName=main Nodes=ALL Default=YES
"
    );
    for (host, daemon) in site.lab.hosts.iter().zip(["slurmctld", "slurmd", "slurmd"]) {
        host.write(CONF, &conf);
        // Nothing here uses cgroups, but the v2 plugin refuses to load on a machine that has both versions.
        host.write("/etc/slurm/cgroup.conf", "CgroupPlugin=cgroup/v1\n");
        host.sh(&format!("systemctl enable --now munge {daemon}"));
    }
    site.import(&format!("{} slurm_node=c2\n", site.host(3).listing()), "lab").ok();
    wait_until("both nodes are idle", || states(&site) == "idle idle");
    site
}

fn states(site: &Site) -> String {
    site.host(1).sh("sinfo -hN -p main -o %T | xargs")
}

/// Starts a job that lasts until `/shared/NAME` exists, and then writes `/shared/NAME.ended`.
fn start_job(site: &Site, name: &str, options: &str) {
    let script = format!("until [ -e /shared/{name} ]; do sleep 0.1; done; lab-tool > /shared/{name}.ended");
    site.host(1).sh(&format!("sbatch -J {name} -o /dev/null {options} --wrap '{script}'"));
    wait_until("the job runs", || site.host(1).sh(&format!("squeue -h -n {name} -o %T")) == "RUNNING");
}

#[test]
fn a_new_partition_runs_a_job_and_is_rolled_back_only_when_it_has_none() {
    let site = cluster();
    let head = site.host(1);
    let before = head.read(CONF);
    let draft = |values: &[&str]| {
        site.draft_given("slurm-add-partition", &[&["controller=head", "copies=workers"], values].concat())
    };
    draft(&["partition=short", "nodes=c[2-3]"]).ask("plan").exits(1).says("Precheck [failed] Slurm knows every node");
    draft(&["partition=main", "nodes=c2"]).ask("plan").exits(1).says("Precheck [failed] No other partition");

    let values = ["partition=short", "nodes=c2", "max_time=30"];
    let change = draft(&values).approved();
    change.ask("run").ok().says("ran on c2 in short");
    assert_eq!(head.sh("sinfo -h -p short -o '%N %l %a'"), "c2 30:00 up");
    draft(&[&values[..], &["trial=false"]].concat()).approved().ask("run").ok().says("to start at");
    draft(&values).ask("plan").ok().lacks("slurm.conf  ").lacks("reconfigure");
    change.ask("drift").ok();
    head.sh("scontrol update PartitionName=short State=DOWN");
    change.ask("drift").exits(1).says("Goal [failed]");
    head.sh("scontrol update PartitionName=short State=UP");

    start_job(&site, "work", "-p short");
    change.ask("rollback --yes").exits(1).says("The partition still has jobs");
    assert_eq!(head.sh("squeue -h -o %T"), "RUNNING");
    head.write("/shared/work", "");
    wait_until("the job has ended", || head.sh("squeue -h").is_empty());
    change.ask("rollback --yes").ok();
    assert_eq!(head.sh("sinfo -h -o %R"), "main");
    assert!(site.lab.hosts.iter().all(|host| host.read(CONF) == before));
}

const UPDATE: [&str; 3] = ["controller=head", "nodes=c1,beta", "packages=lab-tool"];

fn cluster_with_old_tool() -> Site {
    let site = cluster();
    site.lab.hosts[1..].iter().for_each(|node| _ = node.sh("dpkg -i /srv/apt/lab-tool_1.0_all.deb"));
    site
}

fn versions(site: &Site) -> [String; 2] {
    [2, 3].map(|number| site.host(number).sh("lab-tool"))
}

#[test]
fn nodes_are_updated_one_at_a_time_after_their_jobs_and_rolled_back_the_same_way() {
    let site = cluster_with_old_tool();
    let head = site.host(1);
    // Hosts go in order of name, so beta is first.
    start_job(&site, "early", "-w c2");
    let change = site.draft_given("slurm-rolling-update", &[&UPDATE[..], &["reboot=true"]].concat()).approved();
    let boot = || site.host(3).read("/proc/sys/kernel/random/boot_id");
    let first_boot = boot();
    change.ask("run --detach").ok();
    change.wait_for_log("Its jobs have ended");
    assert_eq!(states(&site), "idle draining");
    head.write("/shared/early", "");
    change.ends_as("done");
    assert_eq!(
        (head.read("/shared/early.ended"), versions(&site)),
        ("lab-tool 1.0\n".into(), ["lab-tool 2.0"; 2].map(String::from))
    );
    assert_ne!(boot(), first_boot);
    change.ask("drift").ok();
    site.draft_given("slurm-rolling-update", &UPDATE).ask("plan").ok().lacks("apt-get").lacks("restart slurmd");

    start_job(&site, "late", "-w c2");
    change.ask("rollback --yes --detach").ok();
    wait_until("the node drains again", || states(&site).ends_with("draining"));
    head.write("/shared/late", "");
    change.ends_as("rolled_back");
    assert_eq!(
        (head.read("/shared/late.ended"), versions(&site)),
        ("lab-tool 2.0\n".into(), ["lab-tool 1.0"; 2].map(String::from))
    );
    assert_eq!(head.sh("srun -N2 hostname | sort"), "beta\nc1");
}

#[test]
fn a_node_that_someone_drained_is_refused_and_a_job_that_outlasts_the_wait_lives_on() {
    let site = cluster_with_old_tool();
    let head = site.host(1);
    let draft = || site.draft_given("slurm-rolling-update", &[&UPDATE[..], &["wait=1s", "batch=2"]].concat());
    head.sh("scontrol update NodeName=c1 State=DRAIN Reason='bad disk'");
    draft().ask("plan").exits(1).says("Precheck [failed] Slurm has every node in service");
    head.sh("scontrol update NodeName=c1 State=RESUME");
    wait_until("both nodes are idle", || states(&site) == "idle idle");

    start_job(&site, "long", "-w c2");
    let change = draft().approved();
    change.ask("run").exits(1);
    assert_eq!((states(&site).ends_with("draining"), site.host(3).sh("lab-tool")), (true, "lab-tool 1.0".into()));
    change.ask("rollback --yes").ok();
    assert_eq!((states(&site), versions(&site)), ("idle allocated".into(), ["lab-tool 1.0"; 2].map(String::from)));
}
