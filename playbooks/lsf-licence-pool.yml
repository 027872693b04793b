name: { en: Count a licence pool in LSF, zh: 在 LSF 中管理许可证池 }
description:
  en: Makes a licence a resource that jobs reserve, with a limit for each job and each user. The count is fixed, or an ELIM reports it.
  zh: 把许可证定义为作业可预留的资源，并限制单个作业和单个用户的用量。数量可固定，也可由 ELIM 上报。

record:
  background:
    en: Jobs start and then fail for want of a {{ resource }} licence. Jobs that ask with rusage[{{ resource }}=1] will wait for one.
    zh: 作业启动后常因缺少 {{ resource }} 许可证而失败。今后用 rusage[{{ resource }}=1] 申请的作业会排队等待许可证。
  goals:
    - goal: { en: LSF counts the pool, zh: LSF 能统计许可证数量 }
      criterion: { en: The resource has a value and a job that reserves one ends well, zh: 该资源有数值，预留一个许可证的作业成功结束 }
    - goal: { en: Nobody can take it all, zh: 任何人都无法占满许可证 }
      criterion:
        en: On IBM LSF, a job in {{ queue }} may reserve {{ per_job }} and a user {{ per_user }}
        zh: 在 IBM LSF 上，{{ queue }} 中单个作业最多预留 {{ per_job }} 个，单个用户最多 {{ per_user }} 个
  impact:
    en: Running jobs go on. LIM and mbatchd restart, and batch commands wait meanwhile.
    zh: 运行中的作业不受影响。LIM 与 mbatchd 会重启，期间批处理命令需等待。
  rollback:
    en: Roll back from this page. Jobs that ask for {{ resource }} are then refused.
    zh: 在本页回滚。此后申请 {{ resource }} 的作业会被拒绝。
  risks:
    - risk: { en: Jobs that do not ask for the licence are not counted, zh: 未申请该资源的作业不计入用量 }
      mitigation: { en: Add the rusage string to the tool's wrapper, zh: 在工具的封装脚本中加入 rusage 申请 }
    - risk: { en: LSF drops a line that it cannot read and goes on, zh: LSF 会丢弃无法解析的行并继续运行 }
      mitigation:
        en: Only "No errors found." passes. Otherwise the files are put back before anything is reloaded.
        zh: 只有 “No errors found.” 才算通过，否则先还原文件，不做任何重载。

params:
  resource:
    type: string
    pattern: '[A-Za-z]\w{0,38}'
    label: { en: Resource name, zh: 资源名 }
  count:
    type: integer
    required: false
    min: 1
    label: { en: Number of licences, zh: 许可证数量 }
    description: { en: For a fixed pool. Give this or a query, zh: 用于固定数量的池，与查询命令二选一 }
  query:
    type: text
    required: false
    label: { en: Shell that prints how many are free, zh: 输出空闲数量的查询命令 }
    description: { en: For a dynamic pool. An ELIM runs it on the master, zh: 用于动态池，由管理节点上的 ELIM 执行 }
  server_dir:
    type: path
    required: false
    label: { en: LSF_SERVERDIR, zh: LSF_SERVERDIR }
    description: { en: Where the ELIM goes, zh: ELIM 的存放目录 }
  interval:
    type: integer
    default: 30
    min: 5
    label: { en: Seconds between queries, zh: 查询间隔（秒） }
  queue:
    type: string
    default: normal
    pattern: '\w[\w-]*'
    label: { en: Queue, zh: 队列 }
  per_job:
    type: integer
    default: 4
    min: 1
    label: { en: Most for one job, zh: 单个作业上限 }
  per_user:
    type: integer
    default: 4
    min: 1
    label: { en: Most for one user, zh: 单个用户上限 }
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
  test_user:
    type: string
    pattern: '\w[\w.-]*'
    label: { en: User for the test job, zh: 测试作业用户 }
    description: { en: An ordinary user. LSF refuses root's jobs, zh: 须为普通用户，LSF 不接受 root 的作业 }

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
      copies=$(find "$live/" -name lsf.shared -o -name 'lsf.cluster.*' -o -name lsb.queues -o -name lsb.resources)
      test -z "$copies" || { echo "Merge and remove first: $copies"; exit 1; }
  - name: { en: The configuration has no warnings, zh: 现有配置没有告警 }
    hosts: "{{ masters }}"
    once: true
    as: "{{ admin }}"
    run: lsadmin ckconfig -v || true; badmin ckconfig -v
    expect: { contains: No errors found., lacks: [fatal errors, ignoring, ignored], exit: any }
  - name: { en: The test user exists and is not root, zh: 测试用户存在且不是 root }
    hosts: "{{ masters[0] }}"
    run: test "$(id -u {{ test_user }})" -gt 0
  - name: { en: The queue exists, zh: 队列存在 }
    hosts: "{{ masters }}"
    once: true
    run: bqueues {{ queue }}
  - name: { en: Either a number or a query is given, zh: 数量与查询命令只填了其中一个 }
    hosts: "{{ masters }}"
    once: true
    run: test {{ [count, query] | select | list | length }} = 1
  - name: { en: The ELIM goes where IBM LSF looks for it, zh: ELIM 位于 IBM LSF 查找的目录 }
    hosts: "{{ masters }}"
    when: query != ''
    run: |
      echo "LSF_SERVERDIR is $LSF_SERVERDIR"
      test {{ family }} = lsf && test "$LSF_SERVERDIR" -ef "$GIVEN"
    env: { GIVEN: "{{ server_dir }}" }
  - name: { en: The queue has no other RESRSV_LIMIT for it, zh: 该队列没有为此资源设置其他 RESRSV_LIMIT }
    hosts: "{{ masters }}"
    once: true
    when: family == 'lsf'
    run: |
      ! bqueues -l {{ queue }} | grep RESRSV_LIMIT | grep -o '\[{{ resource }}=[^]]*' | grep -v '={{ per_job }}$'
  - name: { en: The scheduler can limit jobs and users, zh: 调度器支持按作业和用户限额 }
    hosts: "{{ masters }}"
    once: true
    when: family != 'lsf'
    run: echo 'RESRSV_LIMIT and the Limit section are left out, since {{ family }} may not know them.'; false
    severity: warn

stages:
  - name: pool
    hosts: "{{ masters[0] }}"
    steps:
      - file:
          path: "{{ server_dir }}/elim.{{ resource }}"
          mode: "0755"
          validate: sh -n %s
          content: |
            #!/bin/sh
            # Tells LIM how many {{ resource }} licences are free.
            # Only the master reports a resource that all hosts share. 97 tells LIM not to try again.
            [ "${LSF_MASTER:-Y}" = Y ] || exit 97
            query() {
            {{ query | trim }}
            }
            while :; do
                free=$(query </dev/null)
                # When the licence server cannot be asked, jobs should wait.
                case $free in '' | *[!0-9]*) free=0 ;; esac
                echo "1 {{ resource }} $free" || exit
                sleep {{ interval }}
            done
        when: query != ''
        risk: high
        notify: [reload lim]
      - lsf:
          path: "{{ top }}/{{ 'conf' if family == 'lsf' else 'etc' }}/lsf.shared"
          section: Resource
          name: "{{ resource }}"
          # A shared number is consumable by default, and the OpenLava family rejects that column.
          set:
            TYPE: Numeric
            INTERVAL: "{{ interval if query else '()' }}"
            INCREASING: N
            DESCRIPTION: (Licences)
        as: "{{ admin }}" # root may be squashed on NFS
        notify: [reload lim, restart mbatchd]
      - lsf:
          path: "{{ top }}/{{ 'conf' if family == 'lsf' else 'etc' }}/lsf.cluster.{{ cluster }}"
          section: ResourceMap
          name: "{{ resource }}"
          # A dynamic resource takes no amount.
          set: { LOCATION: "({{ '' if query else count ~ '@' }}[all])" }
        as: "{{ admin }}"
        notify: [reload lim, restart mbatchd]
      - lsf:
          path: "{{ top }}/conf/lsbatch/{{ cluster }}/configdir/lsb.queues"
          section: Queue
          name: "{{ queue }}"
          add: { RESRSV_LIMIT: "[{{ resource }}={{ per_job }}]" }
        when: family == 'lsf'
        as: "{{ admin }}"
        notify: [restart mbatchd]
      - lsf:
          path: "{{ top }}/conf/lsbatch/{{ cluster }}/configdir/lsb.resources"
          section: Limit
          name: "{{ resource }}_per_user"
          set: { PER_USER: all, RESOURCE: "[{{ resource }},{{ per_user }}]" }
        when: family == 'lsf'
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

  - name: smoke
    hosts: "{{ masters[0] }}"
    steps:
      - name: Run a job that reserves a licence
        command:
          validate: { run: "bhosts -s {{ resource }}", expect: { contains: "{{ resource }}" }, within: 2m }
          run: bsub -K -q {{ queue }} -R 'rusage[{{ resource }}=1]' -o /dev/null true
          timeout: 10m
          undo: none
        as: "{{ test_user }}"

goals:
  - name: { en: LSF counts the pool, zh: LSF 能统计许可证数量 }
    hosts: "{{ masters }}"
    once: true
    run: "{{ 'lsload' if query else 'lshosts' }} -s {{ resource }}"
    expect: { matches: '(?m)^{{ resource }} +{{ "[0-9]+" if query else count }}(\.0)? ' }
    within: 2m
  - name: { en: A job's reservation is limited, zh: 单个作业的预留量受限 }
    hosts: "{{ masters }}"
    once: true
    when: family == 'lsf'
    run: bqueues -l {{ queue }}
    expect: { matches: 'RESRSV_LIMIT.*\[{{ resource }}=([0-9.]+,)?{{ per_job }}\b' }
  - name: { en: A user's total is limited, zh: 单个用户的总量受限 }
    hosts: "{{ masters }}"
    once: true
    when: family == 'lsf'
    run: blimits -c -n {{ resource }}_per_user | tr -d ' '
    expect: { contains: "[{{ resource }},{{ per_user }}]" }

rollback:
  goals:
    - name: { en: The configuration loads without warnings, zh: 配置加载无告警 }
      hosts: "{{ masters }}"
      once: true
      as: "{{ admin }}"
      run: bqueues && badmin ckconfig -v
      expect: { contains: No errors found. }
      within: 2m
