name: { en: Update Slurm nodes in batches, zh: 分批更新 Slurm 节点 }
description:
  en: Drains each batch of nodes, waits for its jobs, updates packages, restarts slurmd or reboots, and resumes it.
  zh: 逐批排空节点，等待作业结束，更新软件包，重启 slurmd 或主机，然后恢复节点。

record:
  background:
    en: "Updates {{ packages | join(', ') }} on Slurm nodes without ending a job."
    zh: "在不终止作业的前提下更新 Slurm 节点上的 {{ packages | join('、') }}。"
  goals:
    - goal: { en: Every node is updated and takes jobs again, zh: 每个节点都已更新并重新接收作业 }
      criterion: { en: "scontrol shows none as drained, down or not responding", zh: scontrol 中没有节点处于 DRAIN、DOWN 或无响应状态 }
  prerequisites:
    en: A node has the same name in Slurm as in the inventory, or has its Slurm name in the variable slurm_node.
    zh: 节点在 Slurm 与主机清单中同名，或已在变量 slurm_node 中给出其 Slurm 名称。
  impact: { en: One batch of nodes at a time takes no new jobs., zh: 当前批次的节点暂不接收新作业。 }
  rollback:
    en: Roll back from this page. Each batch is drained again, gets its earlier versions back, and is resumed.
    zh: 在本页回滚即可：逐批再次排空节点，恢复原版本，然后恢复节点。
  risks:
    - risk: { en: A job outlasts the wait, zh: 作业运行时间超过等待时间 }
      mitigation: { en: "The run stops with the node drained and the job running. Resume it later, or roll back.", zh: 执行停止，节点保持排空，作业继续运行。可稍后继续执行或回滚。 }
    - risk: { en: A node that someone took out of service is resumed, zh: 他人停用的节点被误恢复 }
      mitigation: { en: A precheck refuses such nodes, zh: 预检会拒绝此类节点 }

params:
  controller:
    type: host
    label: { en: Controller, zh: 控制节点 }
  nodes:
    type: hosts
    label: { en: Nodes, zh: 节点 }
    description: { en: Names of hosts or groups, zh: 主机名或主机组名 }
  packages:
    type: list
    pattern: '[A-Za-z0-9][A-Za-z0-9_.+:-]*(\s*[,，\n]\s*[A-Za-z0-9][A-Za-z0-9_.+:-]*)*'
    label: { en: Packages, zh: 软件包 }
  reboot:
    type: boolean
    label: { en: Reboot after the update, zh: 更新后重启主机 }
  batch:
    type: string
    default: "1"
    pattern: "[1-9][0-9]*%?"
    label: { en: Hosts at a time, zh: 每批主机数 }
    description: { en: "A number, or a share such as 25%", zh: 数量，或 25% 这样的比例 }
  wait:
    type: string
    default: 4h
    pattern: "[1-9][0-9]*[smh]"
    label: { en: Time to wait for a node's jobs, zh: 等待节点上作业结束的时间 }

prechecks:
  - name: { en: The controller answers, zh: 控制节点有响应 }
    hosts: "{{ controller }}"
    run: scontrol ping
    expect: { contains: UP }
  # A node that an earlier run of this playbook left drained is fine.
  - name: { en: Slurm has every node in service, zh: 所有节点在 Slurm 中均正常服务 }
    hosts: "{{ controller }}"
    env: &nodes { NODES: "{% for node in nodes %}{{ node.slurm_node | default(node.name) }}{{ '' if loop.last else ',' }}{% endfor %}" }
    run: |
      nodes=$(scontrol --oneliner show node "$NODES") || { echo "$nodes"; exit 1; }
      echo "$nodes" | sed '/ Reason=Changebook update/d; s/ .* State=\([^ ]*\).*/ \1/'
    expect: { lacks: &out [not found, DRAIN, DOWN, FAIL, NOT_RESPONDING] }

stages:
  - name: update
    hosts: "{{ nodes }}"
    batch: "{{ batch }}"
    steps:
      - name: Drain the node
        run_on: "{{ controller }}"
        command:
          env: &node { NODE: "{{ host.slurm_node | default(host.name) }}" }
          run: scontrol update NodeName="$NODE" State=DRAIN Reason='Changebook update'
          # Having an undo makes a rollback fire the triggers, and they resume the node.
          undo: scontrol show node "$NODE"
        notify: [resume, in service]
      - name: Its jobs have ended
        run_on: "{{ controller }}"
        check:
          env: *node
          run: jobs=$(squeue --all --noheader --nodelist="$NODE"); echo "$jobs"; test -z "$jobs"
          within: "{{ wait }}"
      - package: { name: "{{ packages }}", state: latest }
        notify: [reboot, restart slurmd]
      # A rollback goes backwards, so it meets this undo before it touches a package.
      - name: The node is still drained
        run_on: "{{ controller }}"
        command:
          env: *node
          run: scontrol show node "$NODE" | grep 'State=.*DRAIN'
          undo: |
            scontrol update NodeName="$NODE" State=DRAIN Reason='Changebook update'
            until jobs=$(squeue --all --noheader --nodelist="$NODE") && [ -z "$jobs" ]; do sleep 2; done
          timeout: "{{ wait }}"
    triggers:
      - name: reboot
        when: reboot
        reboot: { timeout: 15m }
      - name: restart slurmd
        when: not reboot
        service: { name: slurmd, state: restarted }
      - name: resume
        run_on: "{{ controller }}"
        command:
          env: *node
          # Slurm refuses to resume a node that is in service.
          run: |
            node=$(scontrol show node "$NODE")
            if echo "$node" | grep -E 'State=.*(DRAIN|DOWN)'; then scontrol update NodeName="$NODE" State=RESUME; fi
          undo: none
      - name: in service
        run_on: "{{ controller }}"
        check:
          env: *node
          run: scontrol show node "$NODE" | grep ' State='
          expect: { lacks: *out }
          within: 5m

goals:
  - &serving
    name: { en: Every node is in service, zh: 所有节点均正常服务 }
    hosts: "{{ controller }}"
    env: *nodes
    run: scontrol --oneliner show node "$NODES" | sed 's/ .* State=\([^ ]*\).*/ \1/'
    expect: { contains: NodeName=, lacks: *out }

rollback:
  goals: [*serving]
