name: { en: Add an LSF execution host, zh: 新增 LSF 执行节点 }
description:
  en: Mounts the installation on a host, registers it, starts its daemons and runs a job on it.
  zh: 在主机上挂载安装目录，登记到集群，启动守护进程，并在其上运行一个作业。

record:
  background:
    en: "{{ cluster }} needs more room for jobs, so {{ node }} joins it as an execution host."
    zh: 集群 {{ cluster }} 需要扩容，{{ node }} 作为执行节点加入。
  goals:
    - goal: { en: "{{ node }} takes jobs", zh: "{{ node }} 可以接收作业" }
      criterion: { en: bhosts shows its slots and a test job ends well on it, zh: bhosts 显示其槽位，测试作业在其上成功结束 }
  prerequisites:
    en: The host has the users' accounts and their file systems, since it gets jobs as soon as its daemons start.
    zh: 该主机已具备用户账号及其文件系统，因为守护进程一启动它就会接到作业。
  impact:
    en: Running jobs go on. LIM and mbatchd restart, and batch commands wait meanwhile.
    zh: 运行中的作业不受影响。LIM 与 mbatchd 会重启，期间批处理命令需等待。
  rollback:
    en: Roll back from this page. The host is closed, its jobs may finish, and then it is taken out. The mount stays.
    zh: 在本页回滚：先关闭该主机并等待其作业结束，再将其移出集群。挂载保留。
  risks:
    - risk: { en: LSF drops a line that it cannot read and goes on, zh: LSF 会丢弃无法解析的行并继续运行 }
      mitigation:
        en: Only "No errors found." passes. Otherwise the files are put back before anything is reloaded.
        zh: 只有 “No errors found.” 才算通过，否则先还原文件，不做任何重载。

params:
  node:
    type: host
    label: { en: New execution host, zh: 新执行节点 }
  slots:
    type: string
    default: "!"
    pattern: '!|[1-9]\d*'
    label: { en: Job slots, zh: 作业槽位数 }
    description: { en: A number or "!" for one on each CPU, zh: 填数字，或填 “!” 表示每个 CPU 一个 }
  host_groups:
    type: list
    required: false
    pattern: '[\w.,\s-]*'
    label: { en: Host groups in lsb.hosts that it joins, zh: 要加入的 lsb.hosts 主机组 }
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
  workers:
    type: hosts
    default: workers
    label: { en: Execution hosts, zh: 现有执行节点 }
  test_user:
    type: string
    pattern: '\w[\w.-]*'
    label: { en: User for the test job, zh: 测试作业用户 }
    description: { en: An ordinary user. LSF refuses root's jobs, zh: 须为普通用户，LSF 不接受 root 的作业 }
  mountpoint:
    type: path
    label: { en: Mount point, zh: 挂载点 }
  export:
    type: string
    label: { en: What to mount there, zh: 挂载源 }
    description: { en: "Such as nas:/export/lsf", zh: "例如 nas:/export/lsf" }
  fs_type:
    type: string
    default: nfs
    label: { en: File system type, zh: 文件系统类型 }
  fs_options:
    type: string
    default: defaults,_netdev
    label: { en: Mount options, zh: 挂载选项 }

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
      copies=$(find "$live/" -name 'lsf.cluster.*' -o -name lsb.hosts)
      test -z "$copies" || { echo "Merge and remove first: $copies"; exit 1; }
  - name: { en: The configuration has no warnings, zh: 现有配置没有告警 }
    hosts: "{{ masters }}"
    once: true
    as: "{{ admin }}"
    run: lsadmin ckconfig -v || true; badmin ckconfig -v
    expect: { contains: No errors found., lacks: [fatal errors, ignoring, ignored], exit: any }
  - name: { en: The test user exists and is not root, zh: 测试用户存在且不是 root }
    hosts: "{{ node }}"
    run: test "$(id -u {{ test_user }})" -gt 0

stages:
  - name: nfs
    hosts: "{{ node }}"
    steps:
      - mount: { path: "{{ mountpoint }}", source: "{{ export }}", type: "{{ fs_type }}", options: "{{ fs_options }}" }

  - name: hosts
    hosts: ["{{ masters }}", "{{ workers }}", "{{ node }}"]
    steps:
      - hosts_entry: { address: "{{ item.address }}", name: "{{ item.name }}" }
        for_each: "{{ stage.hosts if host == node else [node] }}"

  - name: register
    hosts: "{{ masters[0] }}"
    steps:
      - lsf:
          path: "{{ top }}/{{ 'conf' if family == 'lsf' else 'etc' }}/lsf.cluster.{{ cluster }}"
          section: Host
          name: "{{ node }}"
          set: { model: "!", type: "!", server: 1 }
        as: "{{ admin }}" # root may be squashed on NFS
        notify: [reload lim, restart mbatchd]
      - lsf:
          path: &lsb_hosts "{{ top }}/{{ 'conf/lsbatch/' ~ cluster ~ '/configdir' if family == 'lsf' else 'etc' }}/lsb.hosts"
          section: Host
          name: "{{ node }}"
          set: { MXJ: "{{ slots }}" }
        as: "{{ admin }}"
        notify: [restart mbatchd]
      - lsf: { path: *lsb_hosts, section: HostGroup, name: "{{ item }}", add: { GROUP_MEMBER: "{{ node }}" } }
        for_each: "{{ host_groups }}"
        as: "{{ admin }}"
        notify: [restart mbatchd]
    triggers: # LIM comes first, since badmin asks it which hosts there are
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

  - name: node
    hosts: "{{ node }}"
    steps:
      - command:
          run: "{{ top }}/10.1/install/hostsetup --top={{ top }} --boot=y"
          unless: systemctl is-enabled --quiet lsfd
          touches: [/etc/systemd/system/lsfd.service, /usr/lib/systemd/system/lsfd.service]
          # Or LSF would be back at the next boot.
          undo: rm -f /etc/systemd/system/*.wants/lsfd.service; systemctl daemon-reload
        when: family == 'lsf'
        risk: high
      - file:
          path: /etc/profile.d/{{ family }}.sh
          from: { host: "{{ masters[0] }}", path: "/etc/profile.d/{{ family }}.sh" }
          mode: "0644"
      - file:
          path: /etc/lsf.sudoers
          from: { host: "{{ masters[0] }}", path: /etc/lsf.sudoers }
          owner: root
          mode: "0600"
        when: family == 'lsf'
        risk: high
      - name: Start lim, res and sbatchd
        command:
          run: "{% if family == 'lsf' %}lsf_daemons{% else %}{{ top }}/etc/{{ family }}{% endif %} start"
          unless: pgrep -x lim && pgrep -x res && pgrep -x sbatchd
          undo: "{% if family == 'lsf' %}lsf_daemons{% else %}{{ top }}/etc/{{ family }}{% endif %} stop"

  - name: smoke
    hosts: "{{ masters[0] }}"
    steps:
      - name: Open it for jobs
        command:
          validate: { run: "lsload -w {{ node }}", expect: { matches: '\s-?(ok|busy)\s' }, within: 5m }
          run: badmin hopen {{ node }}
          # A rollback starts here, so that it stops no daemon under a job.
          undo: |
            badmin hclose {{ node }}
            until bhosts -w {{ node }} | awk '$1 == "{{ node }}" && $5 == 0 { idle = 1 } END { exit !idle }'; do
              sleep 5
            done
          timeout: 24h
        as: "{{ admin }}"
      - name: Run a test job on it
        command: { run: "bsub -K -m {{ node }} -o /dev/null true", timeout: 10m, undo: none }
        as: "{{ test_user }}"

goals:
  - name: { en: It has job slots, zh: 它有作业槽位 }
    hosts: "{{ masters }}"
    once: true
    run: bhosts -w {{ node }}
    expect: { matches: '\s(ok|closed_Full|closed_Busy)\s+\S+\s+{{ "[1-9][0-9]*" if slots == "!" else slots }}\s' }
    within: 2m
  - name: { en: Its daemons run and its files are in place, zh: 本机守护进程运行且文件就位 }
    hosts: "{{ node }}"
    run: pgrep -lx lim && pgrep -lx res && pgrep -lx sbatchd && ls -l /etc/profile.d/{{ family }}.sh
  - name: { en: "lsf.sudoers has mode 600, or LSF would ignore its key", zh: lsf.sudoers 权限为 600（否则 LSF 不使用其中的密钥） }
    hosts: "{{ node }}"
    when: family == 'lsf'
    run: stat -c '%a %U' /etc/lsf.sudoers
    expect: { contains: 600 root }

rollback:
  keep: [nfs]
  goals:
    - name: { en: The cluster no longer knows the host, zh: 集群中已没有该主机 }
      hosts: "{{ masters }}"
      once: true
      run: |
        known=$(lshosts -w && bhosts -w)
        echo "$known" | awk '{ print } $1 == "{{ node }}" { found = 1 } END { exit found }'
      within: 2m
