name: { en: Retire an LSF execution host, zh: 下线 LSF 执行节点 }
description:
  en: Closes a host, waits for its jobs to end, stops its daemons and takes it out of the cluster.
  zh: 关闭主机，等待其作业结束，停止守护进程，再将其移出集群。

record:
  background:
    en: "{{ node }} leaves {{ cluster }} once its jobs have ended."
    zh: "{{ node }} 在其作业全部结束后退出集群 {{ cluster }}。"
  goals:
    - goal: { en: "{{ node }} has left", zh: "{{ node }} 已退出集群" }
      criterion: { en: Neither lshosts nor bhosts lists it and its daemons are gone, zh: lshosts 和 bhosts 均不再列出它，其守护进程已停止 }
  prerequisites:
    en: No queue, limit or ResourceMap names the host.
    zh: 没有队列、限额或 ResourceMap 引用该主机。
  impact:
    en: No job is killed. LIM and mbatchd restart, and batch commands wait meanwhile.
    zh: 不会终止任何作业。LIM 与 mbatchd 会重启，期间批处理命令需等待。
  rollback:
    en: Roll back from this page. The host is registered, started and opened again.
    zh: 在本页回滚：重新登记、启动并打开该主机。
  risks:
    - risk: { en: A job outlasts the wait, zh: 作业在等待时间内未结束 }
      mitigation:
        en: The change then fails with the host closed and nothing else touched. Resume it later.
        zh: 此时变更失败，主机保持关闭，其余均未改动，可稍后继续。
    - risk: { en: LSF drops a line that it cannot read and goes on, zh: LSF 会丢弃无法解析的行并继续运行 }
      mitigation:
        en: Only "No errors found." passes. Otherwise the files are put back before anything is reloaded.
        zh: 只有 “No errors found.” 才算通过，否则先还原文件，不做任何重载。

params:
  node:
    type: host
    label: { en: Host to retire, zh: 要下线的主机 }
  drain_minutes:
    type: integer
    default: 60
    min: 1
    label: { en: Minutes to wait for its jobs, zh: 等待作业结束的分钟数 }
  host_groups:
    type: list
    required: false
    pattern: '[\w.,\s-]*'
    label: { en: Host groups in lsb.hosts that list it, zh: 包含它的 lsb.hosts 主机组 }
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
      copies=$(find "$live/" -name 'lsf.cluster.*' -o -name lsb.hosts)
      test -z "$copies" || { echo "Merge and remove first: $copies"; exit 1; }
  - name: { en: The configuration has no warnings, zh: 现有配置没有告警 }
    hosts: "{{ masters }}"
    once: true
    as: "{{ admin }}"
    run: lsadmin ckconfig -v || true; badmin ckconfig -v
    expect: { contains: No errors found., lacks: [fatal errors, ignoring, ignored], exit: any }
  - name: { en: It is no master candidate, zh: 它不是管理节点 }
    hosts: "{{ masters }}"
    once: true
    run: |
      ! grep '^LSF_MASTER_LIST=' "$LSF_ENVDIR/lsf.conf" | tr '=" ' '\n' | grep -Fx {{ node }}

stages:
  - name: drain
    hosts: "{{ masters[0] }}"
    steps:
      - command:
          run: badmin hclose {{ node }}
          unless: |
            known=$(bhosts -w)
            echo "$known" | awk '$1 == "{{ node }}" && $2 != "closed_Adm" { exit 1 }'
          undo: badmin hopen {{ node }}
        as: "{{ admin }}"
      - name: Its jobs have ended
        check:
          run: |
            known=$(bhosts -w)
            echo "$known" | awk '$1 == "{{ node }}" { print; exit $5 != 0 }'
          within: "{{ drain_minutes }}m"

  - name: node
    hosts: "{{ node }}"
    steps:
      - name: Stop lim, res and sbatchd
        command:
          run: "{% if family == 'lsf' %}lsf_daemons{% else %}{{ top }}/etc/{{ family }}{% endif %} stop"
          unless: "! pgrep -x 'lim|res|sbatchd'"
          undo: "{% if family == 'lsf' %}lsf_daemons{% else %}{{ top }}/etc/{{ family }}{% endif %} start"
        risk: high
      - service: { name: lsfd, enabled: false }
        when: family == 'lsf'

  - name: unregister
    hosts: "{{ masters[0] }}"
    steps:
      - lsf:
          path: &lsb_hosts "{{ top }}/{{ 'conf/lsbatch/' ~ cluster ~ '/configdir' if family == 'lsf' else 'etc' }}/lsb.hosts"
          section: HostGroup
          name: "{{ item }}"
          remove: { GROUP_MEMBER: "{{ node }}" }
        for_each: "{{ host_groups }}"
        as: "{{ admin }}" # root may be squashed on NFS
        notify: [restart mbatchd]
      - lsf: { path: *lsb_hosts, section: Host, name: "{{ node }}", state: absent }
        as: "{{ admin }}"
        notify: [restart mbatchd]
      - lsf:
          path: "{{ top }}/{{ 'conf' if family == 'lsf' else 'etc' }}/lsf.cluster.{{ cluster }}"
          section: Host
          name: "{{ node }}"
          state: absent
        as: "{{ admin }}"
        notify: [reload lim, restart mbatchd]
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
  - name: { en: The cluster no longer knows the host, zh: 集群中已没有该主机 }
    hosts: "{{ masters }}"
    once: true
    run: |
      known=$(lshosts -w && bhosts -w)
      echo "$known" | awk '{ print } $1 == "{{ node }}" { found = 1 } END { exit found }'
    within: 2m
  - name: { en: Its daemons are gone, zh: 其守护进程已停止 }
    hosts: "{{ node }}"
    run: "! pgrep -lx 'lim|res|sbatchd'"
    within: 1m

rollback:
  order: [unregister, node, drain]
  goals:
    - name: { en: The host is back, zh: 该主机已恢复 }
      hosts: "{{ masters }}"
      once: true
      run: bhosts -w {{ node }}
      expect: { lacks: [unavail, unreach] }
      within: 5m
