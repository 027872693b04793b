name: { en: Post a login notice, zh: 发布登录公告 }
description:
  en: Keeps a notice in /etc/motd, such as the date of the next maintenance, beside whatever else is there.
  zh: 在 /etc/motd 中维护一段公告（如下次维护时间），不影响文件中的其他内容。

record:
  background: { en: Users should see this notice when they sign in., zh: 用户登录时应看到这段公告。 }
  impact: { en: No outage., zh: 不停服。 }
  rollback: { en: Roll back from this page to take the notice out., zh: 在本页回滚即可撤下公告。 }
  risks:
    - risk: { en: The notice is wrong, zh: 公告内容有误 }
      mitigation: { en: The reviewer reads it in the diff, zh: 审批人在差异中核对 }

params:
  targets:
    type: hosts
    label: { en: Hosts, zh: 主机 }
    description: { en: Names of hosts or groups, zh: 主机名或主机组名 }
  notice:
    type: text
    label: { en: Notice, zh: 公告内容 }

stages:
  - name: notice
    hosts: "{{ targets }}"
    steps:
      - block: { path: /etc/motd, marker: notice, content: "{{ notice }}", create: true }
