name: { en: Rolling update with reboot, zh: 滚动更新并重启 }
description:
  en: Updates packages and reboots in batches. The next batch starts once the hosts and their services are back.
  zh: 分批更新软件包并重启主机。主机及其服务恢复后才开始下一批。

record:
  background:
    en: "Updates {{ packages | join(', ') or 'every package' }}, and reboots."
    zh: "更新{{ ' ' ~ packages | join('、') ~ ' ' if packages else '全部软件包' }}并重启主机。"
  goals:
    - goal: { en: Every host is updated and back in service, zh: 每台主机都已更新并恢复服务 }
      criterion: { en: "It has finished booting, and the listed services are active", zh: 主机启动完成，所列服务均为 active }
  impact:
    en: The hosts of one batch at a time are down while they reboot. One that has the named packages' latest versions is left alone.
    zh: 当前批次的主机在重启期间不可用。指定的软件包已是最新版本的主机不会重启。
  rollback:
    en: "{% if packages %}Roll back from this page. The earlier versions are put back and the hosts reboot again, in batches.{% else %}None. An update of every package is irreversible.{% endif %}"
    zh: "{% if packages %}在本页回滚即可：分批恢复原版本并再次重启。{% else %}无法回滚：更新全部软件包不可撤销。{% endif %}"
  risks:
    - risk: { en: A host does not come back, zh: 主机重启后未恢复 }
      mitigation: { en: The run stops before the next batch. Have console access ready., zh: 执行会在下一批之前停止。请事先准备好控制台访问。 }
    - risk: { en: The repository no longer has an earlier version, zh: 软件源中已没有原版本 }
      mitigation: { en: Pause after the first batch and look at it, zh: 第一批完成后暂停并检查 }

params:
  targets:
    type: hosts
    label: { en: Hosts, zh: 主机 }
    description: { en: Names of hosts or groups, zh: 主机名或主机组名 }
  packages:
    type: list
    required: false
    pattern: '[A-Za-z0-9][A-Za-z0-9_.+:-]*(\s*[,，\n]\s*[A-Za-z0-9][A-Za-z0-9_.+:-]*)*'
    label: { en: Packages, zh: 软件包 }
    description: { en: "Left empty, every package is updated, which cannot be rolled back", zh: 留空则更新全部软件包，且无法回滚 }
  services:
    type: list
    required: false
    pattern: '[A-Za-z0-9][A-Za-z0-9_.@:-]*(\s*[,，\n]\s*[A-Za-z0-9][A-Za-z0-9_.@:-]*)*'
    label: { en: Services that must come back, zh: 必须恢复的服务 }
  batch:
    type: string
    default: "1"
    pattern: "[1-9][0-9]*%?"
    label: { en: Hosts at a time, zh: 每批主机数 }
    description: { en: "A number, or a share such as 25%", zh: 数量，或 25% 这样的比例 }
  confirm:
    type: boolean
    label: { en: Pause between batches, zh: 批次之间暂停确认 }
  timeout:
    type: string
    default: 15m
    pattern: "[1-9][0-9]*[smh]"
    label: { en: Time to come back, zh: 等待恢复的时间 }

prechecks:
  - name: { en: /usr and /var each have 200 MB free, zh: /usr 和 /var 各有 200 MB 可用空间 }
    hosts: "{{ targets }}"
    run: df -Pm /usr /var | awk '{ print } NR > 1 && $4 < 200 { full = 1 } END { exit full }'
  - name: { en: The services are running now, zh: 所列服务当前正在运行 }
    hosts: "{{ targets }}"
    when: services | length > 0
    env: { SERVICES: "{{ services | join(' ') }}" }
    run: for name in $SERVICES; do printf '%s is ' "$name"; systemctl is-active "$name"; done

stages:
  - name: update
    hosts: "{{ targets }}"
    batch: "{{ batch }}"
    confirm: "{{ confirm }}"
    steps:
      - package: { name: "{{ packages }}", state: latest }
        when: packages | length > 0
        notify: [reboot, back in service]
      - name: Update every package
        when: packages | length == 0
        risk: high
        command:
          run: |
            {% if host.os.family == 'debian' %}
            apt-get update
            DEBIAN_FRONTEND=noninteractive apt-get -y --with-new-pkgs -o Dpkg::Options::=--force-confold upgrade
            {% else %}
            dnf -y --refresh upgrade
            {% endif %}
          irreversible: true
        notify: [reboot, back in service]
    # As triggers, these run only where something changed, and again after a rollback.
    triggers:
      - name: reboot
        reboot: { timeout: "{{ timeout }}" }
      - name: back in service
        check:
          env: { SERVICES: "{{ services | join(' ') }}" }
          run: |
            systemctl is-system-running | grep -x -e running -e degraded
            for name in $SERVICES; do printf '%s is ' "$name"; systemctl is-active "$name"; done
          within: "{{ timeout }}"

goals:
  - &back
    name: { en: The host and its services are up, zh: 主机及其服务正常运行 }
    hosts: "{{ targets }}"
    env: { SERVICES: "{{ services | join(' ') }}" }
    run: |
      systemctl is-system-running | grep -x -e running -e degraded
      for name in $SERVICES; do printf '%s is ' "$name"; systemctl is-active "$name"; done

rollback:
  goals: [*back]
