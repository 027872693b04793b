//! The `lsf` step, and lint in plans and on the command line.

use crate::support::*;

const CONF: &str = "/opt/lsf/conf";
const QUEUES: &str = "/opt/lsf/conf/lsbatch/farm/configdir/lsb.queues";
const CLUSTER: &str = "/opt/lsf/conf/lsf.cluster.farm";

const FILES: [(&str, &str); 5] = [
    ("lsf.conf", "LSF_UNIT_FOR_LIMITS=MB\n"),
    (
        "lsf.shared",
        "Begin Resource\nRESOURCENAME TYPE    INTERVAL INCREASING DESCRIPTION\nsim          Numeric ()       N          (seats)\nEnd Resource\n",
    ),
    (
        "lsf.cluster.farm",
        "Begin Host\nHOSTNAME model type server RESOURCES\nn1       !     !    1      ()  # 主节点\nEnd Host\n",
    ),
    ("lsbatch/farm/configdir/lsb.params", "Begin Parameters\nDEFAULT_QUEUE = normal\nEnd Parameters\n"),
    (
        "lsbatch/farm/configdir/lsb.queues",
        "Begin Queue\nQUEUE_NAME = normal\nPRIORITY   = 30\nEnd Queue\n\nBegin Queue\nQUEUE_NAME = old\nRUN_LIMIT  = 60\nEnd Queue\n",
    ),
];

fn farm() -> Site {
    let site = Site::new(1);
    site.host(1).sh(&format!("mkdir -p {CONF}/lsbatch/farm/configdir"));
    FILES.iter().for_each(|(name, text)| site.host(1).write(&format!("{CONF}/{name}"), text));
    site
}

#[test]
fn the_lsf_step_applies_converges_and_rolls_back_and_an_old_error_only_warns() {
    let site = farm();
    let playbook = on_all(&format!(
        "- lsf: {{ path: {CLUSTER}, section: Host, name: n2, set: {{ model: '!', type: '!', server: 0 }} }}
- lsf: {{ path: {QUEUES}, section: Queue, name: urgent, set: {{ PRIORITY: 90, PREEMPTION: 'PREEMPTIVE[normal]' }} }}
- lsf: {{ path: {CONF}/lsbatch/farm/configdir/lsb.hosts, create: true, section: Host, name: n2, set: {{ MXJ: 0, JL/U: 2 }} }}
- lsf: {{ path: {CONF}/lsf.conf, add: {{ LSF_SERVER_HOSTS: n1 n2 }} }}"
    ));
    let change = site.draft(&playbook).approved();
    change.ask("show").ok().says("Line 8 is wrong already").says("RUNLIMIT").says("+n2       !     !    0      ()");
    change.ask("run").ok();
    assert!(site.host(1).read(QUEUES).contains("PREEMPTIVE[normal]"));
    assert!(site.host(1).read(&format!("{CONF}/lsf.conf")).ends_with("LSF_SERVER_HOSTS=\"n1 n2\"\n"));
    site.draft(&playbook).ask("plan").ok().says("Nothing to do");
    change.ask("rollback --yes").ok();
    FILES.iter().for_each(|(name, text)| assert_eq!(site.host(1).read(&format!("{CONF}/{name}")), *text));
}

#[test]
fn a_new_error_blocks_the_plan_whichever_step_or_file_it_comes_from() {
    let site = farm();
    let plan = |steps: String| site.draft(&on_all(&steps)).ask("plan");
    plan(format!("- line: {{ path: {QUEUES}, line: 'RUN_LIMIT = 5', after: 'QUEUE_NAME = normal' }}"))
        .exits(1)
        .says("Line 3 would be wrong")
        .says("RUNLIMIT");
    let remove = format!("- lsf: {{ path: {QUEUES}, section: Queue, name: normal, state: absent }}");
    plan(remove.clone()).exits(1).says("lsb.params: Line 2 would be wrong");
    let params = format!("{CONF}/lsbatch/farm/configdir/lsb.params");
    plan(format!("{remove}\n- lsf: {{ path: {params}, section: Parameters, set: {{ DEFAULT_QUEUE: old }} }}")).ok();
    plan("- lsf: { path: /etc/hosts, set: { A: b } }".into()).exits(1).says("not named like one of LSF's files");

    site.host(1).sh(&format!("chmod 600 {QUEUES}"));
    plan(format!("- lsf: {{ path: {QUEUES}, section: Queue, name: normal, set: {{ NICE: 5 }} }}"))
        .ok()
        .says("Line 9 is wrong already. The file is hidden")
        .lacks("RUN_LIMIT");
}

#[test]
fn check_lints_a_folder_cluster_by_cluster() {
    let site = Site::new(0);
    let folder = tempfile::tempdir().unwrap();
    let check = || site.cli("viewer", &["check", folder.path().to_str().unwrap()]);
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    check().exits(1).says("holds no playbook");
    FILES.iter().for_each(|(name, text)| write(name, text));
    check().exits(1).says("lsb.queues:8:1: ").says("RUNLIMIT").says("lsf.shared is valid");

    write(FILES[4].0, "Begin Queue\nQUEUE_NAME = normal\nNICE = 40\nEnd Queue\n");
    write("lsbatch/other/configdir/lsb.queues", "Begin Queue\nQUEUE_NAME = night\nEnd Queue\n");
    check().ok().says("lsb.queues:3:1: warning: ");
    write("lsbatch/other/configdir/lsb.params", FILES[3].1);
    check().exits(1).says("other/configdir/lsb.params:2:1").says("farm/configdir/lsb.params is valid");
}

#[test]
fn check_names_spaces_and_line_endings_that_only_look_right() {
    let site = Site::new(0);
    let folder = tempfile::tempdir().unwrap();
    let check = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        site.cli("viewer", &["check", folder.path().join(name).to_str().unwrap()])
    };
    let queue = "# 队列\nBegin Queue\nQUEUE_NAME = normal\nDESCRIPTION = 普通\u{3000}队列\nNICE = 5\nEnd Queue\n";
    check("lsb.queues", queue).ok();
    check("lsb.queues", &queue.replace('\n', "\r\n")).ok();
    check("lsb.queues", &queue.replace('\n', "\r")).exits(1).says("carriage return");
    check("lsb.queues", &queue.replace("NICE ", "NICE\u{a0}")).exits(1).says(":5:1: ").says("U+00A0");
    check("a.yml", &on_all("- check: 'echo {{\u{a0}host.name }}'")).exits(1).says("U+00A0");
}
