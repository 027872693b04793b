name: { en: Add a Slurm partition, zh: 新增 Slurm 分区 }
description:
  en: Adds a partition of existing nodes to slurm.conf, has Slurm read it, and runs a job there.
  zh: 在 slurm.conf 中用现有节点新增一个分区，让 Slurm 重新读取配置，并在该分区运行一个作业。

record:
  background:
    en: "Adds the partition {{ partition }} on {{ nodes }}, with a time limit of {{ max_time }}."
    zh: "在 {{ nodes }} 上新增分区 {{ partition }}，作业时限为 {{ max_time }}。"
  goals:
    - goal: { en: "{{ partition }} takes jobs", zh: "{{ partition }} 可以接收作业" }
      criterion: { en: "scontrol shows it as up with these nodes, and it takes a trial job", zh: scontrol 显示分区为 UP 且节点正确，试运行作业被接受 }
  prerequisites: { en: The nodes are in slurm.conf already., zh: 节点已在 slurm.conf 中定义。 }
  impact:
    en: Running jobs go on. Reading slurm.conf again drops changes to partitions that were made only with scontrol.
    zh: 运行中的作业不受影响。重新读取 slurm.conf 会丢弃仅用 scontrol 做过的分区修改。
  rollback:
    en: Roll back from this page. It stops while the partition has jobs, because Slurm would end them.
    zh: 在本页回滚即可。分区中仍有作业时回滚会停止，否则 Slurm 会终止这些作业。
  risks:
    - risk: { en: slurmctld exits on a partition that names an unknown node, zh: 分区引用未知节点会导致 slurmctld 退出 }
      mitigation: { en: "A precheck asks Slurm for each node, and the new file is parsed before it is written", zh: 预检会向 Slurm 核对每个节点，新文件写入前先经过解析 }

params:
  controller:
    type: host
    label: { en: Controller, zh: 控制节点 }
  copies:
    type: hosts
    required: false
    label: { en: Other hosts with their own slurm.conf, zh: 其他持有 slurm.conf 副本的主机 }
    description: { en: "Leave it empty if the file is shared, or the cluster is configless", zh: 配置文件共享或集群使用 configless 模式时留空 }
  partition:
    type: string
    pattern: "[A-Za-z0-9][A-Za-z0-9_-]*"
    label: { en: Partition, zh: 分区名 }
  nodes:
    type: string
    pattern: '[A-Za-z0-9][A-Za-z0-9_.,\[\]-]*'
    label: { en: Nodes, zh: 节点 }
    description: { en: "As Slurm writes them, such as node[01-16],big1", zh: "Slurm 的写法，如 node[01-16],big1" }
  max_time:
    type: string
    default: INFINITE
    pattern: "INFINITE|UNLIMITED|([0-9]+-)?[0-9]+(:[0-9]+){0,2}"
    label: { en: Time limit, zh: 作业时限 }
    description: { en: "Minutes, or days-hours:minutes:seconds", zh: "分钟数，或 天-时:分:秒" }
  trial:
    type: boolean
    default: true
    label: { en: Run a trial job, zh: 运行试验作业 }
    description: { en: "It waits up to 5 minutes for a node. Without it, Slurm is only asked whether it would take one.", zh: 最多等待节点 5 分钟。不选则只询问 Slurm 是否会接受作业。 }
  conf:
    type: path
    default: /etc/slurm/slurm.conf
    label: { en: Path of slurm.conf, zh: slurm.conf 的路径 }

prechecks:
  - name: { en: The controller answers, zh: 控制节点有响应 }
    hosts: "{{ controller }}"
    run: scontrol ping
    expect: { contains: UP }
  - name: { en: Slurm knows every node, zh: Slurm 中存在所有节点 }
    hosts: "{{ controller }}"
    env: { NODES: "{{ nodes }}" }
    run: scontrol --oneliner show node "$NODES" | cut -d' ' -f1-4
    expect: { contains: NodeName=, lacks: not found }
  - name: { en: No other partition has this name, zh: 没有同名的其他分区 }
    hosts: "{{ controller }}"
    env: { CONF: "{{ conf }}", LINE: &line "PartitionName={{ partition }} Nodes={{ nodes }} MaxTime={{ max_time }} State=UP" }
    # DEFAULT is no partition: it sets the defaults of those after it.
    run: |
      test {{ partition | upper }} != DEFAULT
      grep -qxF "$LINE" "$CONF" || ! scontrol --all show partition {{ partition }}

stages:
  - name: configure
    hosts: "{{ [controller] + copies }}"
    steps:
      - line:
          path: "{{ conf }}"
          line: *line
          match: '^(?i:PartitionName)={{ partition }}\s'
          validate: SLURM_CONF="$CANDIDATE" scontrol show hostnames localhost
        notify: reconfigure
    triggers:
      - name: reconfigure
        once: true
        run_on: "{{ controller }}"
        command: { run: scontrol reconfigure, undo: none }
  - name: trial
    hosts: "{{ controller }}"
    steps:
      - name: Slurm has the partition
        check: { run: "scontrol --all show partition {{ partition }}", within: 1m }
      # A rollback starts with this undo, before the partition goes.
      - name: "A trial job in {{ partition }}"
        command:
          run: >-
            srun --partition={{ partition }} --job-name=changebook --time=1 {{ '--immediate=300' if trial else '--test-only' }}
            sh -c 'echo "Job $SLURM_JOB_ID ran on $SLURMD_NODENAME in $SLURM_JOB_PARTITION"'
          timeout: 10m
          undo: |
            jobs=$(squeue --all --noheader --partition={{ partition }})
            [ -z "$jobs" ] || { printf '%s\n' 'The partition still has jobs:' "$jobs"; exit 1; }

goals:
  - name: { en: The partition is up with these nodes, zh: 分区为 UP 且节点正确 }
    hosts: "{{ controller }}"
    env: { NODES: "{{ nodes }}" }
    run: |
      scontrol --all show partition {{ partition }}
      has=$(sinfo --noheader --Node --partition={{ partition }} --format=%N | sort -u)
      test "$has" = "$(scontrol show hostnames "$NODES" | sort -u)"
    expect: { contains: State=UP }

rollback:
  goals:
    - name: { en: The controller answers, zh: 控制节点有响应 }
      hosts: "{{ controller }}"
      run: scontrol ping
      expect: { contains: UP }
      within: 1m
    - name: { en: Slurm has the partition only if slurm.conf does, zh: Slurm 中的分区与 slurm.conf 一致 }
      hosts: "{{ controller }}"
      env: { CONF: "{{ conf }}", LINE: *line }
      run: grep -qxF "$LINE" "$CONF" || ! scontrol --all show partition {{ partition }}
      within: 1m
