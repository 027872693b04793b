name: { en: Add an LSF submit host, zh: 接入 LSF 提交节点 }
description:
  en: Joins a host to the cluster so that people can submit and query jobs there, while it runs none.
  zh: 把一台主机接入集群：可在其上提交和查询作业，但它不执行作业。

record:
  background:
    en: People need to submit jobs to {{ cluster }} from {{ submit }}. It joins as a server with no job slots.
    zh: 用户需要从 {{ submit }} 向集群 {{ cluster }} 提交作业。该主机以 server 身份加入，作业槽位为 0。
  goals:
    - goal: { en: "{{ submit }} is a member", zh: "{{ submit }} 成为集群成员" }
      criterion: { en: lshosts lists it as a server, zh: lshosts 将其列为 server }
    - goal: { en: It runs no jobs, zh: 它不执行作业 }
      criterion: { en: bhosts -w shows closed_Full and MAX 0, zh: bhosts -w 显示 closed_Full，MAX 为 0 }
    - goal: { en: LSF is ready on it, zh: 本机 LSF 可用 }
      criterion:
        en: lim, res and sbatchd run, the profile is there, and lsf.sudoers has mode 600
        zh: lim、res、sbatchd 在运行，环境脚本存在，lsf.sudoers 权限为 600
    - goal: { en: Jobs can be submitted from it, zh: 可以从它提交作业 }
      criterion: { en: A test job ends as DONE on another host, zh: 测试作业在其他主机上结束，状态为 DONE }
    - goal: { en: A second run changes nothing, zh: 再次执行不产生变更 }
      criterion: { en: The last plan is empty and nothing has drifted, zh: 执行后的复查计划为空，且没有漂移 }
  prerequisites:
    en: The cluster is idle, its configuration has no warnings, and {{ test_user }} has an account on {{ submit }}.
    zh: 集群没有运行中的作业，配置没有告警，且 {{ test_user }} 在 {{ submit }} 上有账号。
  impact:
    en: >-
      No outage. Two shared files and each host's /etc/hosts gain a line. mbatchd restarts, and so does LIM on the
      master candidates, or on every host where lsadmin offers only that.
    zh: 不停服。两个共享文件和各主机的 /etc/hosts 各增加一行。mbatchd 与管理节点的 LIM 会重启；若 lsadmin 只提供全部重启，则重启所有 LIM。
  verification:
    en: The goals ask the running cluster, and their output is kept with this change.
    zh: 各项目标均向运行中的集群查询，输出随本变更保存。
  rollback:
    en: >-
      Roll back from this page: first the shared files, then /etc/hosts, then the host's daemons and files.
      The SSH keys, the mount and the LDAP tools stay.
    zh: 在本页回滚：依次还原共享文件、/etc/hosts、本机守护进程与文件。SSH 密钥、挂载和 LDAP 工具保留。
  risks:
    - risk: { en: Scheduling stops while mbatchd restarts, zh: mbatchd 重启期间调度暂停 }
      mitigation: { en: It starts only when no job is running, zh: 仅在没有运行中的作业时才开始 }
    - risk: { en: An unanswered prompt does nothing and exits 0, zh: 提问未获应答时命令不生效，却返回 0 }
      mitigation: { en: The prompt must appear and LIM must report its restart, zh: 必须出现提问，且 LIM 须报告已重启 }
    - risk: { en: LSF drops a line that it cannot read and goes on, zh: LSF 会丢弃无法解析的行并继续运行 }
      mitigation:
        en: Only "No errors found." passes. Otherwise the files are put back before anything is reloaded.
        zh: 只有 “No errors found.” 才算通过，否则先还原文件，不做任何重载。
    - risk: { en: LSF ignores lsf.sudoers unless its mode is 600, zh: lsf.sudoers 权限不是 600 时会被 LSF 忽略 }
      mitigation: { en: A goal checks the mode and so does every drift check, zh: 目标和每次漂移检查都会核对权限 }
    - risk: { en: The new host is given jobs, zh: 新主机被分配作业 }
      mitigation: { en: MAX is read back and the test job must run elsewhere, zh: 回读 MAX，且测试作业必须在别处执行 }
    - risk: { en: Root on each host can sign in to all the others, zh: 各主机的 root 可以互相登录 }
      mitigation: { en: Switch this off if the site does not work that way, zh: 若本站点不需要互信，可关闭该选项 }

params:
  submit:
    type: host
    label: { en: New submit host, zh: 新提交节点 }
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
  root_trust:
    type: boolean
    default: true
    label: { en: Let root sign in between all these hosts, zh: 配置各主机 root 之间的 SSH 互信 }
  ldap_tools:
    type: boolean
    default: true
    label: { en: Install the LDAP client tools, zh: 安装 LDAP 客户端工具 }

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
    hosts: "{{ submit }}"
    run: test "$(id -u {{ test_user }})" -gt 0
  - name: { en: No job is running, zh: 没有运行中的作业 }
    hosts: "{{ masters }}"
    once: true
    run: bjobs -u all -r
    expect: { matches: No (unfinished |running )?job found, exit: any }
    at: start # jobs that run now only warn

stages:
  - name: keys
    tags: [prepare]
    hosts: &everyone ["{{ masters }}", "{{ workers }}", "{{ submit }}"]
    steps:
      - directory: { path: /root/.ssh, mode: "0700" }
        when: root_trust
      - command:
          run: ssh-keygen -q -t ed25519 -N '' -f /root/.ssh/id_ed25519
          creates: /root/.ssh/id_ed25519
          undo: rm -f /root/.ssh/id_ed25519 /root/.ssh/id_ed25519.pub
        when: root_trust
      - read: { path: /root/.ssh/id_ed25519.pub, into: root_key }
        when: root_trust

  - name: trust
    tags: [prepare]
    hosts: *everyone
    steps:
      - name: Let root sign in from the other hosts
        authorized_key: { user: root, key: "{{ item.root_key }}" }
        for_each: "{{ stage.hosts }}"
        when: root_trust and item != host
        risk: high
      - known_host: { user: root, names: ["{{ item.name }}", "{{ item.address }}"], keys: "{{ item.host_keys }}" }
        for_each: "{{ stage.hosts }}"
        when: root_trust and item != host

  - name: nfs
    hosts: "{{ submit }}"
    steps:
      - mount: { path: "{{ mountpoint }}", source: "{{ export }}", type: "{{ fs_type }}", options: "{{ fs_options }}" }

  - name: node-env
    hosts: "{{ submit }}"
    steps:
      - package: { name: "{{ 'ldap-utils' if host.os.family == 'debian' else 'openldap-clients' }}" }
        when: ldap_tools

  - name: hosts
    tags: [submit]
    hosts: *everyone
    steps:
      - hosts_entry: { address: "{{ item.address }}", name: "{{ item.name }}" }
        for_each: "{{ stage.hosts if host == submit else [submit] }}"

  - name: register
    tags: [submit]
    hosts: "{{ masters[0] }}"
    steps:
      - lsf:
          path: "{{ top }}/{{ 'conf' if family == 'lsf' else 'etc' }}/lsf.cluster.{{ cluster }}"
          section: Host
          name: "{{ submit }}"
          set: { model: "!", type: "!", server: 1 }
        as: "{{ admin }}" # root may be squashed on NFS
        notify: [reload lim, restart mbatchd]
      - lsf:
          path: "{{ top }}/{{ 'conf/lsbatch/' ~ cluster ~ '/configdir' if family == 'lsf' else 'etc' }}/lsb.hosts"
          section: Host
          name: "{{ submit }}"
          set: { MXJ: 0 }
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
    tags: [submit]
    hosts: "{{ submit }}"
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
    tags: [submit]
    hosts: "{{ submit }}"
    steps:
      - name: Submit a test job
        command:
          # lsload exits 0 for a host that is unavail, too.
          validate: { run: "lsload -w {{ submit }}", expect: { matches: '\s-?(ok|busy)\s' }, within: 5m }
          run: bsub -K -o /dev/null true
          creates: &marker "{{ top }}/work/.submit_ok.{{ submit }}"
          capture: { job: 'Job <(\d+)>' }
          timeout: 10m
          undo: none
        as: "{{ test_user }}"
      - name: It ran on another host
        check:
          run: |
            bjobs -o 'stat exec_host' {{ job }} |
              awk '{ print } NR == 2 && $2 != "{{ submit }}" { passed = 1 } END { exit !passed }'
        as: "{{ test_user }}"
        when: job is defined

  # LSF forgets a finished job within hours, so the proof is kept in a file.
  - name: proof
    tags: [submit]
    hosts: "{{ masters[0] }}"
    steps:
      - file: { path: *marker, content: "A test job from this host ended as DONE on another.\n" }
        as: "{{ admin }}"

goals:
  - name: { en: It is a member of the cluster, zh: 它已是集群成员 }
    hosts: "{{ masters }}"
    once: true
    run: lshosts -w {{ submit }}
    expect: { matches: '\sYes\s' }
    within: 2m
  - name: { en: It takes no jobs, zh: 它不接收作业 }
    hosts: "{{ masters }}"
    once: true
    run: bhosts -w {{ submit }}
    expect: { matches: 'closed_Full\s+\S+\s+0\s' }
    within: 2m
  - name: { en: Its daemons run and its files are in place, zh: 本机守护进程运行且文件就位 }
    hosts: "{{ submit }}"
    run: pgrep -lx lim && pgrep -lx res && pgrep -lx sbatchd && ls -l /etc/profile.d/{{ family }}.sh
  - name: { en: "lsf.sudoers has mode 600, or LSF would ignore its key", zh: lsf.sudoers 权限为 600（否则 LSF 不使用其中的密钥） }
    hosts: "{{ submit }}"
    when: family == 'lsf'
    run: stat -c '%a %U' /etc/lsf.sudoers
    expect: { contains: 600 root }
  - name: { en: A job from it has run elsewhere, zh: 从它提交的作业已在别处完成 }
    hosts: "{{ submit }}"
    as: "{{ test_user }}"
    run: bqueues && cat {{ top }}/work/.submit_ok.{{ submit }}
    expect: { contains: DONE }
  - name: { en: The other hosts still answer, zh: 其余主机仍然正常 }
    hosts: "{{ masters }}"
    once: true
    run: bhosts -w{% for other in masters + workers %} {{ other }}{% endfor %}
    expect: { lacks: [unavail, unreach] }
    within: 2m
  # ssh compares whole keys. Keys of one type all begin alike, so a matching start proves nothing.
  - name: { en: Root can sign in both ways, zh: root 可以双向登录 }
    hosts: *everyone
    when: root_trust
    run: |
      {% for other in (masters + workers if host == submit else [submit]) %}
      ssh -n -o BatchMode=yes -o StrictHostKeyChecking=yes -o UpdateHostKeys=no -o CheckHostIP=no {{ other }} true
      {% endfor %}
    timeout: 10m

rollback:
  order: [register, hosts, proof, node]
  keep: [keys, trust, nfs, node-env]
  goals:
    - name: { en: The cluster no longer knows the host, zh: 集群中已没有该主机 }
      hosts: "{{ masters }}"
      once: true
      run: |
        known=$(lshosts -w && bhosts -w)
        echo "$known" | awk '{ print } $1 == "{{ submit }}" { found = 1 } END { exit found }'
      within: 2m
