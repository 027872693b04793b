name: { en: Install packages, zh: 安装软件包 }
description:
  en: Installs, updates or removes packages with apt or dnf, from the repositories that each host has.
  zh: 用 apt 或 dnf 从各主机已配置的软件源安装、更新或卸载软件包。

record:
  background:
    en: "{{ {'present': 'Installs', 'latest': 'Updates', 'absent': 'Removes'}[state] }} {{ packages | join(', ') }}."
    zh: "{{ {'present': '安装', 'latest': '更新', 'absent': '卸载'}[state] }} {{ packages | join('、') }}。"
  goals:
    - goal: { en: Every host has the packages as asked, zh: 每台主机的软件包都符合要求 }
      criterion: { en: The package database is read back, zh: 回读软件包数据库确认 }
  impact: { en: A package's own scripts may start or restart its service., zh: 软件包自带的脚本可能启动或重启其服务。 }
  rollback:
    en: Roll back from this page. What was installed is removed, and earlier versions are put back.
    zh: 在本页回滚即可：卸载本次安装的软件包，并恢复原版本。
  risks:
    - risk: { en: The repository no longer has an earlier version, zh: 软件源中已没有原版本 }
      mitigation: { en: Try the change on one host first, zh: 先在一台主机上试行 }

params:
  targets:
    type: hosts
    label: { en: Hosts, zh: 主机 }
    description: { en: Names of hosts or groups, zh: 主机名或主机组名 }
  packages:
    type: list
    pattern: '[A-Za-z0-9][A-Za-z0-9_.+:-]*(\s*[,，\n]\s*[A-Za-z0-9][A-Za-z0-9_.+:-]*)*'
    label: { en: Packages, zh: 软件包 }
  state:
    type: string
    default: present
    choices: [present, latest, absent]
    label: { en: State, zh: 目标状态 }
    description: { en: "present installs, latest also updates, absent removes", zh: present 为安装，latest 还会更新，absent 为卸载 }
  batch:
    type: string
    default: "100%"
    pattern: "[1-9][0-9]*%?"
    label: { en: Hosts at a time, zh: 每批主机数 }
    description: { en: "A number, or a share such as 25%", zh: 数量，或 25% 这样的比例 }

prechecks:
  - name: { en: /usr and /var each have 200 MB free, zh: /usr 和 /var 各有 200 MB 可用空间 }
    hosts: "{{ targets }}"
    when: state != 'absent'
    run: df -Pm /usr /var | awk '{ print } NR > 1 && $4 < 200 { full = 1 } END { exit full }'

stages:
  - name: packages
    hosts: "{{ targets }}"
    batch: "{{ batch }}"
    steps:
      - package: { name: "{{ packages }}", state: "{{ state }}" }

goals:
  - name: { en: The packages are as asked, zh: 软件包符合要求 }
    hosts: "{{ targets }}"
    env: { PACKAGES: "{{ packages | join(' ') }}" }
    run: |
      for name in $PACKAGES; do
      {% if host.os.family == 'debian' %}
        if dpkg-query -W -f '${Status}\n' "$name" 2>/dev/null | grep -q ' installed$'
      {% else %}
        if rpm -q --quiet "$name" || rpm -q --quiet --whatprovides "$name"
      {% endif %}
        then echo "$name is installed"; else echo "$name is missing"; fi
      done
    expect: { lacks: "is {{ 'installed' if state == 'absent' else 'missing' }}" }
