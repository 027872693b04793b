name: { en: Write a file, zh: 写入文件 }
description:
  en: Gives a file the same content on every host. The old file is backed up first.
  zh: 让各主机上的某个文件内容一致。原文件会先备份。

record:
  background: { en: "{{ path }} gets new content.", zh: "更新 {{ path }} 的内容。" }
  rollback: { en: Roll back from this page to restore the old file., zh: 在本页回滚即可还原原文件。 }

params:
  targets:
    type: hosts
    label: { en: Hosts, zh: 主机 }
    description: { en: Names of hosts or groups, zh: 主机名或主机组名 }
  path:
    type: path
    label: { en: Path, zh: 路径 }
  content:
    type: text
    label: { en: Content, zh: 内容 }
  mode:
    type: string
    required: false
    pattern: "[0-7]{3,4}"
    label: { en: Mode, zh: 权限 }
    description: { en: "Such as 0640. Left empty, a file keeps its mode and a new one gets 0644.", zh: 如 0640。留空则保持原权限，新文件为 0644。 }

stages:
  - name: write
    hosts: "{{ targets }}"
    steps:
      - file: { path: "{{ path }}", content: "{{ content.rstrip('\n') }}\n" }
        when: mode == ''
      - file: { path: "{{ path }}", content: "{{ content.rstrip('\n') }}\n", mode: "{{ mode }}" }
        when: mode != ''
