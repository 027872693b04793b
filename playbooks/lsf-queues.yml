name: { en: Set up LSF queues with preemption and fair shares, zh: 配置 LSF 抢占与公平共享队列 }
description:
  en: An urgent queue that preempts a background one, run limits, and an everyday queue shared among user groups.
  zh: 紧急队列可抢占后台队列，二者设有运行时限；日常队列按用户组分配份额。

record:
  background:
    en: Urgent work on {{ cluster }} waits behind long jobs, and one group can crowd out the rest.
    zh: 集群 {{ cluster }} 上的紧急任务会排在长作业之后，单个用户组也可能挤占其他组的资源。
  goals:
    - goal: { en: Urgent jobs go first, zh: 紧急作业优先 }
      criterion:
        en: bqueues shows the priorities, the run limits and, on IBM LSF, the preemption
        zh: bqueues 显示各队列的优先级、运行时限，以及（IBM LSF 上的）抢占关系
    - goal: { en: "Groups share {{ shared_queue }}", zh: "各用户组按份额使用 {{ shared_queue }}" }
      criterion: { en: bugroup and bqueues show each group and its share, zh: bugroup 和 bqueues 显示各组及其份额 }
    - goal: { en: The queues work, zh: 队列可用 }
      criterion: { en: A test job ends well in each, zh: 每个队列中的测试作业均成功结束 }
  impact:
    en: No outage. mbatchd reads its files again. Queues that exist keep their other settings.
    zh: 不停服。mbatchd 重新读取配置。已有队列的其他设置保持不变。
  rollback:
    en: Let the new queues empty, then roll back from this page.
    zh: 待新队列中的作业结束后，在本页回滚。
  risks:
    - risk: { en: Users with no share cannot submit, zh: 没有份额的用户无法提交作业 }
      mitigation: { en: Everyone outside the groups gets a share too, zh: 各组之外的用户也分得份额 }
    - risk: { en: A job that passes its run limit is killed, zh: 超过运行时限的作业会被终止 }
      mitigation: { en: Tell users the limits beforehand, zh: 事先告知用户各项时限 }
    - risk: { en: LSF drops a line that it cannot read and goes on, zh: LSF 会丢弃无法解析的行并继续运行 }
      mitigation:
        en: Only "No errors found." passes. Otherwise the files are put back before anything is reloaded.
        zh: 只有 “No errors found.” 才算通过，否则先还原文件，不做任何重载。

params:
  shares:
    type: list
    pattern: '([A-Za-z]\w*:[1-9]\d*:\w[\w. -]*[,\s]*)+'
    label: { en: Groups and their shares, zh: 用户组及份额 }
    description: { en: "One a line, as design:5:user1 user2", zh: "每行一个，如 design:5:user1 user2" }
  other_shares:
    type: integer
    default: 1
    min: 1
    label: { en: Shares for everyone else, zh: 其他用户的份额 }
  urgent_queue:
    type: string
    default: urgent
    pattern: '\w[\w-]*'
    label: { en: Urgent queue, zh: 紧急队列 }
  urgent_priority:
    type: integer
    default: 120
    min: 1
    label: { en: Its priority, zh: 紧急队列优先级 }
  urgent_minutes:
    type: integer
    default: 240
    min: 1
    label: { en: Its run limit in minutes, zh: 紧急队列运行时限（分钟） }
  shared_queue:
    type: string
    default: normal
    pattern: '\w[\w-]*'
    label: { en: Everyday queue, zh: 日常队列 }
  shared_priority:
    type: integer
    default: 50
    min: 1
    label: { en: Its priority, zh: 日常队列优先级 }
  background_queue:
    type: string
    default: batch
    pattern: '\w[\w-]*'
    label: { en: Background queue, zh: 后台队列 }
  background_priority:
    type: integer
    default: 10
    min: 1
    label: { en: Its priority, zh: 后台队列优先级 }
  background_minutes:
    type: integer
    default: 10080
    min: 1
    label: { en: Its run limit in minutes, zh: 后台队列运行时限（分钟） }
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
      copies=$(find "$live/" -name lsb.queues -o -name lsb.users)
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
  - name: { en: The urgent queue outranks the one that it preempts, zh: 紧急队列的优先级高于被抢占的队列 }
    hosts: "{{ masters }}"
    once: true
    run: test {{ urgent_priority }} -gt {{ background_priority }}
  - name: { en: The scheduler can preempt, zh: 调度器支持抢占 }
    hosts: "{{ masters }}"
    once: true
    when: family != 'lsf'
    run: echo 'PREEMPTION is left out, since {{ family }} may not know it.'; false
    severity: warn

stages:
  - name: queues
    hosts: "{{ masters[0] }}"
    steps:
      - lsf:
          path: "{{ top }}/{{ 'conf/lsbatch/' ~ cluster ~ '/configdir' if family == 'lsf' else 'etc' }}/lsb.users"
          section: UserGroup
          name: "{{ item.split(':')[0] }}"
          set: { GROUP_MEMBER: "({{ item.split(':')[2] }})" }
        for_each: "{{ shares }}"
        as: "{{ admin }}" # root may be squashed on NFS
        notify: [reload mbatchd]
      - lsf:
          path: &lsb_queues "{{ top }}/{{ 'conf/lsbatch/' ~ cluster ~ '/configdir' if family == 'lsf' else 'etc' }}/lsb.queues"
          section: Queue
          name: "{{ background_queue }}"
          set: { PRIORITY: "{{ background_priority }}", RUNLIMIT: "{{ background_minutes }}" }
        as: "{{ admin }}"
        notify: [reload mbatchd]
      - lsf:
          path: *lsb_queues
          section: Queue
          name: "{{ shared_queue }}"
          set:
            PRIORITY: "{{ shared_priority }}"
            FAIRSHARE: >-
              USER_SHARES[{% for share in shares %}[{{ share.split(':')[:2] | join(',') }}]
              {% endfor %}[{{ 'others' if family == 'lsf' else 'default' }},{{ other_shares }}]]
        as: "{{ admin }}"
        notify: [reload mbatchd]
      - lsf:
          path: *lsb_queues
          section: Queue
          name: "{{ urgent_queue }}"
          set: { PRIORITY: "{{ urgent_priority }}", RUNLIMIT: "{{ urgent_minutes }}" }
        as: "{{ admin }}"
        notify: [reload mbatchd]
      # One side is enough, and naming the queue spares all the others.
      - lsf:
          path: *lsb_queues
          section: Queue
          name: "{{ urgent_queue }}"
          set: { PREEMPTION: "PREEMPTIVE[{{ background_queue }}]" }
        when: family == 'lsf'
        as: "{{ admin }}"
        notify: [reload mbatchd]
    triggers:
      - name: reload mbatchd
        as: "{{ admin }}"
        command:
          validate:
            run: badmin ckconfig -v
            # "No fatal errors found." means that lines were dropped, and the exit status says nothing.
            expect: { contains: No errors found., lacks: [ignoring, ignored], exit: any }
          run: badmin reconfig
          answers:
            - { prompt: 'detailed messages\? \[y/n\]', send: y }
            - { prompt: 'want to reconfigure\? \[y/n\]', send: y }
          expect: { contains: Reconfiguration initiated, lacks: There are warning errors }
          undo: none

  - name: smoke
    hosts: "{{ masters[0] }}"
    steps:
      - name: Run a test job in {{ item }}
        command:
          validate: { run: "bqueues {{ item }}", within: 2m }
          run: bsub -K -q {{ item }} -o /dev/null true
          timeout: 10m
          undo: none
        for_each: ["{{ urgent_queue }}", "{{ shared_queue }}", "{{ background_queue }}"]
        as: "{{ test_user }}"

goals:
  - name: { en: The queues have their priorities, zh: 各队列优先级正确 }
    hosts: "{{ masters }}"
    once: true
    run: bqueues -w
    expect:
      matches:
        - '(?m)^{{ urgent_queue }} +{{ urgent_priority }} '
        - '(?m)^{{ shared_queue }} +{{ shared_priority }} '
        - '(?m)^{{ background_queue }} +{{ background_priority }} '
    within: 2m
  - name: { en: The run limits are in force, zh: 运行时限已生效 }
    hosts: "{{ masters }}"
    once: true
    run: |
      bqueues -l {{ urgent_queue }} | grep -F ' {{ urgent_minutes }}.0 min'
      bqueues -l {{ background_queue }} | grep -F ' {{ background_minutes }}.0 min'
  - name: { en: The urgent queue preempts, zh: 紧急队列可以抢占 }
    hosts: "{{ masters }}"
    once: true
    when: family == 'lsf'
    run: bqueues -l {{ urgent_queue }}
    expect: { contains: "PREEMPTIVE[{{ background_queue }}]" }
  - name: { en: Each group has its share, zh: 各用户组份额正确 }
    hosts: "{{ masters }}"
    once: true
    run: |
      {% for share in shares %}
      bugroup -w {{ share.split(':')[0] }}
      bqueues -l {{ shared_queue }} | tr -d ' ' | grep -F '[{{ share.split(':')[:2] | join(',') }}]'
      {% endfor %}

rollback:
  goals:
    - name: { en: The configuration loads without warnings, zh: 配置加载无告警 }
      hosts: "{{ masters }}"
      once: true
      as: "{{ admin }}"
      run: bqueues && badmin ckconfig -v
      expect: { contains: No errors found. }
      within: 2m
