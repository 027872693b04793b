name: { en: "Set LSF GPU counts, load thresholds and memory limits", zh: 设置 LSF 的 GPU 数量、负载阈值与内存上限 }
description:
  en: Counts each host's GPUs as a resource, keeps jobs off overloaded hosts, and limits memory in a queue. Each part is optional.
  zh: 把各主机的 GPU 作为可计数资源，避免向过载主机派发作业，并限制队列的内存用量。三项均可单独使用。

record:
  background:
    en: Jobs on {{ cluster }} compete for GPUs, CPU time and memory that LSF does not yet watch.
    zh: 集群 {{ cluster }} 上的作业会争用 GPU、CPU 和内存，而 LSF 尚未对其加以管理。
  goals:
    - goal: { en: The chosen settings are in force, zh: 所选设置已生效 }
      criterion: { en: "lshosts -s, bhosts -l and bqueues -l show them", zh: lshosts -s、bhosts -l 和 bqueues -l 显示这些设置 }
  impact:
    en: mbatchd restarts, and LIM too for GPUs. Jobs are suspended on a host whose load passes the second threshold.
    zh: mbatchd 会重启；设置 GPU 时 LIM 也会重启。主机负载超过第二个阈值时，其上的作业会被挂起。
  rollback:
    en: Roll back from this page. The rows and keys are put back and the daemons read them again.
    zh: 在本页回滚：还原各行和各配置项，并让守护进程重新读取。
  risks:
    - risk: { en: A memory limit is read in another unit than was meant, zh: 内存上限的单位与预期不符 }
      mitigation: { en: A precheck compares the unit with LSF_UNIT_FOR_LIMITS, zh: 预检会将所选单位与 LSF_UNIT_FOR_LIMITS 比对 }
    - risk:
        en: LSF kills no job for its memory unless LSB_MEMLIMIT_ENFORCE or LSB_JOB_MEMLIMIT is set
        zh: 未设置 LSB_MEMLIMIT_ENFORCE 或 LSB_JOB_MEMLIMIT 时，LSF 不会因内存超限终止作业
      mitigation: { en: A precheck warns of it, zh: 预检会给出警告 }
    - risk: { en: LSF drops a line that it cannot read and goes on, zh: LSF 会丢弃无法解析的行并继续运行 }
      mitigation:
        en: Only "No errors found." passes. Otherwise the files are put back before anything is reloaded.
        zh: 只有 “No errors found.” 才算通过，否则先还原文件，不做任何重载。

params:
  gpu_hosts:
    type: hosts
    required: false
    label: { en: Hosts with GPUs, zh: GPU 主机 }
    description: { en: All of them. This replaces the resource's map, zh: 须列出全部，该资源原有的映射会被替换 }
  gpus:
    type: integer
    default: 4
    min: 1
    label: { en: GPUs in each, zh: 每台的 GPU 数 }
    description: { en: A host's inventory variable gpus comes first, zh: 主机清单变量 gpus 优先 }
  gpu_resource:
    type: string
    default: gpu_cards
    pattern: '[A-Za-z]\w{0,38}'
    label: { en: Resource name, zh: 资源名 }
    description: { en: Not ngpus. LSF uses that name itself, zh: 不要用 ngpus，LSF 自身使用该名称 }
  load_hosts:
    type: hosts
    required: false
    label: { en: Hosts that get load thresholds, zh: 设置负载阈值的主机 }
  r1m:
    type: string
    default: 3.5/5.0
    pattern: '\d+\.\d/\d+\.\d'
    label: { en: One-minute load, zh: 一分钟负载阈值 }
    description: { en: Where dispatch stops / where jobs are suspended, zh: 停止派发的值 / 挂起作业的值 }
  slots:
    type: string
    default: "!"
    pattern: '!|[1-9]\d*'
    label: { en: Job slots, zh: 作业槽位数 }
    description: { en: A host with its own row no longer gets the default's. "!" is one on each CPU, zh: 主机有了单独的行后不再沿用 default 的槽位数。“!” 表示每个 CPU 一个 }
  queue:
    type: string
    default: normal
    pattern: '\w[\w-]*'
    label: { en: Queue, zh: 队列 }
  memory_limit:
    type: integer
    required: false
    min: 1
    label: { en: Its memory limit, zh: 队列内存上限 }
  unit:
    type: string
    choices: [KB, MB, GB]
    default: MB
    label: { en: Unit of that limit, zh: 内存上限的单位 }
  cluster:
    type: string
    pattern: '\w[\w.-]*'
    label: { en: Cluster name, zh: 集群名 }
  top:
    type: path
    label: { en: Installation folder, zh: 安装目录 }
    description: { en: LSF_TOP on the shared file system, zh: 共享文件系统上的 LSF_TOP }
  family:
    type: string
    choices: [lsf, openlava, volclava]
    default: lsf
    label: { en: Scheduler, zh: 调度器 }
    description: { en: Its profile must be /etc/profile.d/NAME.sh, zh: 其环境脚本须为 /etc/profile.d/名称.sh }
  admin:
    type: string
    default: lsfadmin
    pattern: '\w[\w.-]*'
    label: { en: Cluster administrator, zh: 集群管理员账号 }
  masters:
    type: hosts
    default: masters
    label: { en: Master candidates, zh: 管理节点 }

defaults:
  # Not the profile under `top`: prechecks run before approval, so no parameter may name code.
  source: /etc/profile.d/{{ family }}.sh
  backup: beside

prechecks:
  - name: { en: This is the cluster that the masters run, zh: 管理节点运行的正是该集群 }
    hosts: "{{ masters }}"
    once: true
    run: |
      lsid | grep -Fx 'My cluster name is {{ cluster }}'
      echo "LSF_ENVDIR is $LSF_ENVDIR"
      test "$LSF_ENVDIR" -ef {{ top }}/{{ 'conf' if family == 'lsf' else 'etc' }}
  - name: { en: No copy under LSF_LIVE_CONFDIR hides these files, zh: LSF_LIVE_CONFDIR 下没有覆盖这些文件的副本 }
    hosts: "{{ masters }}"
    once: true
    run: |
      live=$(sed -n 's/^LSF_LIVE_CONFDIR="\{0,1\}\([^"# ]*\).*/\1/p' "$LSF_ENVDIR/lsf.conf" | tail -n 1)
      test -d "$live" || exit 0
      copies=$(find "$live/" -name lsf.shared -o -name 'lsf.cluster.*' -o -name lsb.hosts -o -name lsb.queues)
      test -z "$copies" || { echo "Merge and remove first: $copies"; exit 1; }
  - name: { en: The configuration has no warnings, zh: 现有配置没有告警 }
    hosts: "{{ masters }}"
    once: true
    as: "{{ admin }}"
    run: lsadmin ckconfig -v || true; badmin ckconfig -v
    expect: { contains: No errors found., lacks: [fatal errors, ignoring, ignored], exit: any }
  - name: { en: The queue exists, zh: 队列存在 }
    hosts: "{{ masters }}"
    once: true
    run: bqueues {{ queue }}
    when: memory_limit != ''
  - name: { en: The cluster counts memory in that unit, zh: 集群的内存单位与所选一致 }
    hosts: "{{ masters }}"
    once: true
    when: memory_limit != ''
    run: |
      unit=$(sed -n 's/^LSF_UNIT_FOR_LIMITS="\{0,1\}\([A-Z]\).*/\1B/p' "$LSF_ENVDIR/lsf.conf" | tail -n 1)
      echo "Limits are in ${unit:=KB}."
      test "$unit" = {{ unit }}
  - name: { en: LSF enforces memory limits, zh: LSF 会强制执行内存上限 }
    hosts: "{{ masters }}"
    once: true
    when: memory_limit != ''
    run: grep -E '^(LSB_MEMLIMIT_ENFORCE|LSB_JOB_MEMLIMIT)="?[Yy]' "$LSF_ENVDIR/lsf.conf"
    severity: warn

stages:
  - name: resources
    hosts: "{{ masters[0] }}"
    steps:
      - lsf:
          path: "{{ top }}/{{ 'conf' if family == 'lsf' else 'etc' }}/lsf.shared"
          section: Resource
          name: "{{ gpu_resource }}"
          set: { TYPE: Numeric, INTERVAL: (), INCREASING: N, DESCRIPTION: (GPU cards) }
        when: gpu_hosts | length > 0
        as: "{{ admin }}" # root may be squashed on NFS
        notify: [reload lim, restart mbatchd]
      - lsf:
          path: "{{ top }}/{{ 'conf' if family == 'lsf' else 'etc' }}/lsf.cluster.{{ cluster }}"
          section: ResourceMap
          name: "{{ gpu_resource }}"
          set:
            LOCATION: >-
              ({% for each in gpu_hosts %}{{ each.gpus | default(gpus) }}@[{{ each }}]{{
              '' if loop.last else ' ' }}{% endfor %})
        when: gpu_hosts | length > 0
        as: "{{ admin }}"
        notify: [reload lim, restart mbatchd]
      - lsf:
          path: "{{ top }}/{{ 'conf/lsbatch/' ~ cluster ~ '/configdir' if family == 'lsf' else 'etc' }}/lsb.hosts"
          section: Host
          name: "{{ item }}"
          set: { MXJ: "{{ slots }}", r1m: "{{ r1m }}" }
        for_each: "{{ load_hosts }}"
        as: "{{ admin }}"
        notify: [restart mbatchd]
      - lsf:
          path: "{{ top }}/{{ 'conf/lsbatch/' ~ cluster ~ '/configdir' if family == 'lsf' else 'etc' }}/lsb.queues"
          section: Queue
          name: "{{ queue }}"
          set: { MEMLIMIT: "{{ memory_limit }}" }
        when: memory_limit != ''
        as: "{{ admin }}"
        notify: [restart mbatchd]
    triggers:
      - name: reload lim
        as: "{{ admin }}"
        command:
          validate:
            run: lsadmin ckconfig -v
            # "No fatal errors found." means that lines were dropped, and the exit status says nothing.
            expect: &clean { contains: No errors found., lacks: [ignoring, ignored], exit: any }
          run: lsadmin reconfig
          # Left unanswered, it does nothing and exits 0. The OpenLava family asks only the second question.
          answers: [{ prompt: '(Restart only the .*|restart LIMs on all hosts)\? \[y/n\]', send: y, required: true }]
          expect: { matches: Restart LIM on .* done }
          undo: none
      - name: restart mbatchd
        as: "{{ admin }}"
        risk: high
        command:
          validate: { run: badmin ckconfig -v, expect: *clean }
          run: badmin mbdrestart
          answers:
            - { prompt: 'detailed messages\? \[y/n\]', send: y }
            - { prompt: 'restart MBD\? \[y/n\]', send: y }
          expect: { contains: MBD restart initiated, lacks: There are warning errors }
          undo: none

goals:
  - name: { en: Each host's GPUs are counted, zh: 各主机的 GPU 已计数 }
    hosts: "{{ gpu_hosts }}"
    run: lshosts -s {{ gpu_resource }}
    expect: { matches: '(?m)\s{{ host.gpus | default(gpus) }}(\.0)? +{{ host }} *$' }
    within: 2m
  - name: { en: The load thresholds are in force, zh: 负载阈值已生效 }
    hosts: "{{ load_hosts }}"
    run: bhosts -l {{ host }}
    expect:
      matches: ['loadSched +\S+ +{{ r1m.split("/")[0] }} ', 'loadStop +\S+ +{{ r1m.split("/")[1] }} ']
    within: 2m
  # LSF prints the figure in a unit of its own choice, so only its presence is judged.
  - name: { en: The queue has a memory limit, zh: 队列已有内存上限 }
    hosts: "{{ masters }}"
    once: true
    when: memory_limit != ''
    run: bqueues -l {{ queue }}
    expect: { contains: MEMLIMIT }
    within: 2m

rollback:
  goals:
    - name: { en: The configuration loads without warnings, zh: 配置加载无告警 }
      hosts: "{{ masters }}"
      once: true
      as: "{{ admin }}"
      run: bqueues && badmin ckconfig -v
      expect: { contains: No errors found. }
      within: 2m
