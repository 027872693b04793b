name: { en: Add or remove an SSH key, zh: 添加或删除 SSH 公钥 }
description:
  en: Adds one public key to a user's authorized_keys, or removes it. Other keys and comments stay.
  zh: 在用户的 authorized_keys 中添加或删除一个公钥，其他公钥和注释保持不变。

record:
  background:
    en: "A key {{ 'may' if state == 'present' else 'may no longer' }} sign in as {{ user }}."
    zh: "{{ '允许' if state == 'present' else '不再允许' }}一个公钥以 {{ user }} 身份登录。"
  goals:
    - goal: { en: The key is added or removed on every host, zh: 每台主机上都已添加或删除该公钥 }
      criterion: { en: authorized_keys is read back, zh: 回读 authorized_keys 确认 }
  impact: { en: No outage. Sessions that are open stay open., zh: 不停服。已建立的会话不受影响。 }
  rollback: { en: Roll back from this page to undo the edit., zh: 在本页回滚即可撤销本次修改。 }
  risks:
    - risk: { en: Removing the key that Changebook signs in with locks it out, zh: 删除 Changebook 登录所用的公钥会使其无法再登录 }
      mitigation: { en: Compare the fingerprint in the precheck with that of the hosts' credential, zh: 将预检显示的指纹与主机凭据的指纹核对 }

params:
  targets:
    type: hosts
    label: { en: Hosts, zh: 主机 }
    description: { en: Names of hosts or groups, zh: 主机名或主机组名 }
  user:
    type: string
    pattern: '[A-Za-z0-9_][A-Za-z0-9_.@-]*'
    label: { en: User, zh: 用户 }
  key:
    type: string
    pattern: '(ssh|ecdsa|sk)-\S+ [A-Za-z0-9+/]+=*( .*)?'
    label: { en: Public key, zh: 公钥 }
    description: { en: The line in a .pub file, zh: .pub 文件中的那一行 }
  state:
    type: string
    default: present
    choices: [present, absent]
    label: { en: State, zh: 目标状态 }
    description: { en: "present adds, absent removes", zh: present 为添加，absent 为删除 }

prechecks:
  - name: { en: The user exists, zh: 用户存在 }
    hosts: "{{ targets }}"
    run: id {{ user }}
  - name: { en: The key is whole, zh: 公钥完整有效 }
    hosts: "{{ targets }}"
    once: true
    env: { KEY: "{{ key }}" }
    run: printf '%s\n' "$KEY" | ssh-keygen -l -f -

stages:
  - name: key
    hosts: "{{ targets }}"
    steps:
      - authorized_key: { user: "{{ user }}", key: "{{ key }}", state: "{{ state }}" }
        risk: high

goals:
  - name: { en: The key is added or removed, zh: 公钥已添加或删除 }
    hosts: "{{ targets }}"
    # A home on NFS may be closed to root.
    as: "{{ user }}"
    env: { KEY: "{{ key.split()[1] }}" }
    run: grep -sv '^[[:space:]]*#' "$(getent passwd {{ user }} | cut -d':' -f6)/.ssh/authorized_keys" | grep -qwF -e "$KEY"
    expect: { exit: "{{ 0 if state == 'present' else 1 }}" }
