name: { en: Raise the open-file limit, zh: 提高打开文件数上限 }
description:
  en: Sets the soft and hard limit on open files for every user, in a file of its own under limits.d.
  zh: 在 limits.d 下用独立文件为所有用户设置打开文件数的软、硬上限。

record:
  background:
    en: Jobs that open many files at once fail at the default limit. This raises it to {{ limit }}.
    zh: 同时打开大量文件的作业会触及默认上限而失败。本次将上限提高到 {{ limit }}。
  goals:
    - goal: { en: New sessions get the new limit, zh: 新会话使用新的上限 }
      criterion: { en: "limits.d sets nofile to {{ limit }}", zh: "limits.d 中 nofile 为 {{ limit }}" }
  impact:
    en: No outage. Running sessions and daemons keep the limit that they have.
    zh: 不停服。已有的会话和守护进程保持原上限。
  rollback:
    en: Roll back from this page. The lines are taken out again, and later edits by others stay.
    zh: 在本页回滚即可：撤销本次写入的行，他人之后的修改保留。
  risks:
    - risk: { en: A limit above the kernel's fs.nr_open stops people from signing in, zh: 上限超过内核 fs.nr_open 会导致无法登录 }
      mitigation: { en: A precheck compares the two, zh: 预检会比较这两个值 }

params:
  targets:
    type: hosts
    label: { en: Hosts, zh: 主机 }
    description: { en: Names of hosts or groups, zh: 主机名或主机组名 }
  limit:
    type: integer
    default: 65536
    min: 1024
    label: { en: Limit, zh: 上限 }

prechecks:
  - name: { en: The kernel allows this limit, zh: 内核允许该上限 }
    hosts: "{{ targets }}"
    run: test "$(cat /proc/sys/fs/nr_open)" -ge {{ limit }}

stages:
  - name: limits
    hosts: "{{ targets }}"
    steps:
      - name: "{{ item }} nofile {{ limit }}"
        line:
          path: /etc/security/limits.d/90-nofile.conf
          line: "* {{ item }} nofile {{ limit }}"
          match: '^\*\s+{{ item }}\s+nofile\s'
          create: true
        for_each: [hard, soft]

goals:
  - name: { en: The limit is set, zh: 上限已设置 }
    hosts: "{{ targets }}"
    run: grep nofile /etc/security/limits.d/90-nofile.conf
    expect: { contains: ["hard nofile {{ limit }}", "soft nofile {{ limit }}"] }
