name: { en: Restart a service, zh: 重启服务 }
description:
  en: Restarts or reloads a systemd service in batches, and stops at the first host where it does not come back.
  zh: 分批重启或重载 systemd 服务；一旦某台主机上服务未恢复即停止。

record:
  background: { en: "{{ service }} is {{ action }}.", zh: "{{ '重启' if action == 'restarted' else '重载' }} {{ service }}。" }
  goals:
    - goal: { en: "{{ service }} runs on every host", zh: "{{ service }} 在每台主机上运行" }
      criterion: { en: systemd reports it as active, zh: systemd 显示其状态为 active }
  impact:
    en: A restart interrupts the service on the hosts of one batch at a time.
    zh: 重启期间，当前批次主机上的服务会短暂中断。
  rollback: { en: A restart leaves nothing to undo., zh: 重启没有需要撤销的内容。 }
  risks:
    - risk: { en: The service picks up a broken configuration and stays down, zh: 服务读到有误的配置而无法启动 }
      mitigation: { en: The run stops before the next batch, zh: 执行会在下一批之前停止 }

params:
  targets:
    type: hosts
    label: { en: Hosts, zh: 主机 }
    description: { en: Names of hosts or groups, zh: 主机名或主机组名 }
  service:
    type: string
    pattern: '[A-Za-z0-9][A-Za-z0-9_.@:-]*'
    label: { en: Service, zh: 服务 }
  action:
    type: string
    default: restarted
    choices: [restarted, reloaded]
    label: { en: Action, zh: 操作 }
  batch:
    type: string
    default: "1"
    pattern: "[1-9][0-9]*%?"
    label: { en: Hosts at a time, zh: 每批主机数 }
    description: { en: "A number, or a share such as 25%", zh: 数量，或 25% 这样的比例 }

prechecks:
  - name: { en: systemd knows the service, zh: systemd 中存在该服务 }
    hosts: "{{ targets }}"
    run: systemctl show --property LoadState {{ service }}
    expect: { contains: LoadState=loaded }
  - name: { en: The service is running now, zh: 服务当前正在运行 }
    hosts: "{{ targets }}"
    severity: warn
    run: systemctl is-active {{ service }}

stages:
  - name: restart
    hosts: "{{ targets }}"
    batch: "{{ batch }}"
    steps:
      - service: { name: "{{ service }}", state: "{{ action }}" }

goals:
  - name: { en: The service is running, zh: 服务正在运行 }
    hosts: "{{ targets }}"
    run: systemctl is-active {{ service }}
    within: 30s
