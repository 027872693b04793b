name: { en: Run a command, zh: 执行命令 }
description:
  en: Runs shell once on each host and keeps its output. It can have an undo, and a test that stops the next batch.
  zh: 在每台主机上执行一次 shell 并保存输出。可附带撤销命令，以及失败时阻止下一批的验证命令。

record:
  background: { en: "A command is run once on each host, as {{ user }}.", zh: "以 {{ user }} 身份在每台主机上执行一次命令。" }
  goals:
    - goal: { en: The command succeeds on every host, zh: 命令在每台主机上都成功 }
      criterion: { en: "It exits with 0, and so does the test if there is one", zh: 命令及验证命令（如有）的退出码均为 0 }
  rollback:
    en: "{% if undo %}Roll back from this page, which runs the undo command.{% else %}None. No undo command is given.{% endif %}"
    zh: "{% if undo %}在本页回滚即可执行撤销命令。{% else %}无法回滚：未提供撤销命令。{% endif %}"
  risks:
    - risk: { en: The plan cannot show what a command will change, zh: 计划无法显示命令会改动什么 }
      mitigation: { en: "Read the command in the plan, and run it in small batches", zh: 审阅计划中的命令，并分小批执行 }

params:
  targets:
    type: hosts
    label: { en: Hosts, zh: 主机 }
    description: { en: Names of hosts or groups, zh: 主机名或主机组名 }
  command:
    type: text
    label: { en: Command, zh: 命令 }
    description: { en: "Runs under sh -e, in /, with no terminal", zh: 在 / 下用 sh -e 执行，没有终端 }
  undo:
    type: text
    required: false
    label: { en: Undo command, zh: 撤销命令 }
    description: { en: "Left empty, the change is irreversible", zh: 留空则本变更不可回滚 }
  test:
    type: text
    required: false
    label: { en: Test, zh: 验证命令 }
    description: { en: Must pass on each host after the command, zh: 命令执行后须在每台主机上通过 }
  user:
    type: string
    default: root
    pattern: '[A-Za-z0-9_][A-Za-z0-9_.@-]*'
    label: { en: User, zh: 用户 }
  batch:
    type: string
    default: "100%"
    pattern: "[1-9][0-9]*%?"
    label: { en: Hosts at a time, zh: 每批主机数 }
    description: { en: "A number, or a share such as 25%", zh: 数量，或 25% 这样的比例 }
  timeout:
    type: string
    default: 1h
    pattern: "[1-9][0-9]*[smh]"
    label: { en: Time limit, zh: 超时 }

# These run before anyone has approved the change, so they only parse the text.
prechecks:
  - name: { en: The commands are valid shell, zh: 命令的 shell 语法正确 }
    hosts: "{{ targets }}"
    env: { COMMAND: "{{ command }}", UNDO: "{{ undo }}", TEST: "{{ test }}" }
    run: for text in "$COMMAND" "$UNDO" "$TEST"; do printf '%s\n' "$text" | sh -n; done
  - name: { en: The user exists, zh: 用户存在 }
    hosts: "{{ targets }}"
    run: id {{ user }}

stages:
  - name: run
    hosts: "{{ targets }}"
    batch: "{{ batch }}"
    steps:
      - name: "{{ command.strip().splitlines()[0] }}"
        when: undo != ''
        as: "{{ user }}"
        command:
          env: { COMMAND: "{{ command }}", UNDO: "{{ undo }}" }
          run: sh -ec "$COMMAND"
          undo: sh -ec "$UNDO"
          timeout: "{{ timeout }}"
      - name: "{{ command.strip().splitlines()[0] }}"
        when: undo == ''
        as: "{{ user }}"
        command:
          env: { COMMAND: "{{ command }}" }
          run: sh -ec "$COMMAND"
          irreversible: true
          timeout: "{{ timeout }}"
      - name: The test passes
        when: test != ''
        as: "{{ user }}"
        check: { env: { TEST: "{{ test }}" }, run: sh -ec "$TEST" }

goals:
  - name: { en: The host still answers, zh: 主机仍可访问 }
    hosts: "{{ targets }}"
    run: uname -n
