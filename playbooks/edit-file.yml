name: { en: Edit a file, zh: 编辑文件 }
description:
  en: Replaces text in a file, or adds or removes a line, and can restart a service where the file changed.
  zh: 替换文件中的文本，或增删一行；文件有改动的主机上可重启服务。

record:
  background: { en: "{{ path }} is edited in place. Every other byte stays.", zh: "就地编辑 {{ path }}，其余内容保持不变。" }
  goals:
    - goal: { en: The file has the edit on every host, zh: 每台主机上的文件都已修改 }
      criterion: { en: The file is read back, zh: 回读文件确认 }
  impact:
    en: "{% if service %}{{ service }} restarts where the file changes.{% else %}Nothing is restarted.{% endif %}"
    zh: "{% if service %}文件有改动的主机会重启 {{ service }}。{% else %}不重启任何服务。{% endif %}"
  rollback:
    en: Roll back from this page. The edit is taken out again, and later edits by others stay.
    zh: 在本页回滚即可：撤销本次修改，他人之后的修改保留。

params:
  targets:
    type: hosts
    label: { en: Hosts, zh: 主机 }
    description: { en: Names of hosts or groups, zh: 主机名或主机组名 }
  path:
    type: path
    label: { en: Path, zh: 路径 }
  action:
    type: string
    default: replace
    choices: [replace, add-line, remove-line]
    label: { en: Action, zh: 操作 }
  text:
    type: text
    label: { en: Text, zh: 文本 }
    description: { en: "The text to replace, or the whole line to add or remove. It is no pattern.", zh: 要替换的文本，或要增删的整行。不是正则表达式。 }
  with:
    type: text
    required: false
    label: { en: Replacement, zh: 替换为 }
    description: { en: Only for replace, zh: 仅用于 replace }
  service:
    type: string
    required: false
    pattern: '[A-Za-z0-9][A-Za-z0-9_.@:-]*'
    label: { en: Service to restart, zh: 要重启的服务 }
  batch:
    type: string
    default: "100%"
    pattern: "[1-9][0-9]*%?"
    label: { en: Hosts at a time, zh: 每批主机数 }
    description: { en: "A number, or a share such as 25%", zh: 数量，或 25% 这样的比例 }

prechecks:
  - name: { en: The file exists, zh: 文件存在 }
    hosts: "{{ targets }}"
    env: { FILE: "{{ path }}" }
    run: test -f "$FILE"
  - name: { en: systemd knows the service, zh: systemd 中存在该服务 }
    hosts: "{{ targets }}"
    when: service != ''
    run: systemctl show --property LoadState {{ service }}
    expect: { contains: LoadState=loaded }

stages:
  - name: edit
    hosts: "{{ targets }}"
    batch: "{{ batch }}"
    steps:
      - replace: { path: "{{ path }}", text: '{{ text.rstrip("\n") }}', with: '{{ with.rstrip("\n") }}' }
        when: action == 'replace'
        notify: restart
      - line: { path: "{{ path }}", line: "{{ text }}", state: "{{ 'present' if action == 'add-line' else 'absent' }}" }
        when: action != 'replace'
        notify: restart
    triggers:
      - name: restart
        when: service != ''
        service: { name: "{{ service }}", state: restarted }

goals:
  - name: { en: The file has the new text, zh: 文件已包含新文本 }
    hosts: "{{ targets }}"
    when: action == 'replace'
    env: { FILE: "{{ path }}", TEXT: '{{ with.rstrip("\n") }}' }
    run: |
      case $(tr -d '\r' <"$FILE") in *"$TEXT"*) ;; *) exit 1 ;; esac
  - name: { en: The line is added or removed, zh: 该行已添加或删除 }
    hosts: "{{ targets }}"
    when: action != 'replace'
    env: { FILE: "{{ path }}", TEXT: '{{ text.rstrip("\n") }}' }
    run: tr -d '\r' <"$FILE" | grep -qxF -e "$TEXT"
    expect: { exit: "{{ 0 if action == 'add-line' else 1 }}" }
  - &running
    name: { en: The service is running, zh: 服务正在运行 }
    hosts: "{{ targets }}"
    when: service != ''
    run: systemctl is-active {{ service }}
    within: 30s

rollback:
  goals: [*running]
