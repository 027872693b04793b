//! Reading playbooks and planning steps, with no host: facts in, actions out.

use crate::model_host::ModelHost;
use crate::support::on_all;
use changebook::playbook::Playbook;
use changebook::view::Language;

fn problems(playbook: &str) -> Vec<String> {
    Playbook::parse(playbook).err().unwrap_or_default().iter().map(|problem| Language::En.problem(problem)).collect()
}

#[test]
fn all_problems_are_reported_together_each_with_its_place_and_remedy() {
    let playbook = "name: x
params: { port: { type: integer, default: many } }
stages:
  - name: s
    hosts: [workers, !n3]
    steps:
      - file: { path: etc/f, contnet: '{{ prot }}', mode: 0689 }
        notify: relaod
      - command: { run: reboot }
      - line: { path: /f, line: '{{ prot }}' }
        create: true
    triggers: [{ name: reload, check: 'true' }]
";
    let wanted = [
        "Line 2, column 43: “many” is not a whole number",
        "Line 5, column 22: YAML reads a value that starts with “!” as a tag",
        "Line 7, column 23: “etc/f” must start with /",
        "Line 7, column 30: There is no key “contnet” here. Did you mean “content”?",
        "Line 7, column 59: “0689” is not a mode",
        "Line 8, column 17: No trigger “relaod” follows in this stage. Did you mean “reload”?",
        "Line 9, column 18: Say how to take this command back",
        "Line 10, column 33: There is no variable “prot”. Did you mean “port”?",
        "Line 11, column 9: The key “create” belongs inside “line”",
    ];
    let found = problems(playbook);
    assert!(
        found.len() == wanted.len() && found.iter().zip(wanted).all(|(found, wanted)| found.starts_with(wanted)),
        "{found:#?}"
    );
}

#[test]
fn slips_of_typing_are_named() {
    let cases = [
        ("- line: { path: /f, line: \"a\\nb\" }", "must be one line"),
        ("- check: docker inspect --format '{{.Name}}' x", "{% raw %}{{.Name}}{% endraw %}"),
        ("- file:\n    path: /f\n    content: {{ host.name }}", "needs quotes"),
        ("- file:\n    path: {{ host.name }}/f", "needs quotes"),
        ("- file:\n    path：/f", "full-width"),
        ("- file:\n    path: /f\n    content：x", "full-width"),
        ("- file:\n\tpath: /f", "not tabs"),
        ("- file: { path: /f }\n  file: { path: /g }", "given twice"),
        ("- file: { path: /f }\n  line: { path: /g, line: x }", "cannot be both"),
        ("- name: nothing", "does not say what it does"),
        ("- file: { path: /f, content: }", "value is empty"),
        ("- file: { path: /a/../b }", "hold no “..”"),
        ("- file: { path: /f, content: a, from: /g }", "not both"),
        ("- line: { path: /f, line: x, match: '(' }", "not a regular expression"),
        ("- check: { run: x, timeout: soon }", "like 30s"),
        ("- { check: x, when: 'a ==' }", "expression is not valid"),
    ];
    for (step, wanted) in cases {
        let found = problems(&on_all(step));
        assert!(found.iter().any(|problem| problem.contains(wanted)), "{step}: {found:?}");
    }
    assert_eq!(problems("# nothing\n"), ["The playbook is empty. It needs a name and stages."]);
}

#[test]
fn a_playbook_means_the_same_however_it_was_saved() {
    let clean = on_all("- file:\n    path: /f\n    mode: 0600\n    content: |\n      no\n      1.10");
    let json = r#"{"name": "x", "stages": [{"name": "main", "hosts": "workers", "steps": [{"file": {"path": "/f", "mode": 600, "content": "no\n1.10\n"}}]}]}"#;
    let aliased = on_all("- file: { <<: &base { path: /f, mode: '0o600' }, content: \"no\\n1.10\\n\" }\n- file: *base");
    for playbook in [
        clean.clone(),
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        format!("---\n{clean}...\n"),
        json.into(),
        aliased,
    ] {
        let mut host = ModelHost::default();
        host.apply(&playbook).unwrap();
        assert_eq!((host.bytes("/f"), host.mode("/f")), (b"no\n1.10\n".to_vec(), 0o600), "{playbook:?}");
    }
}

#[test]
fn past_a_limit_the_refusal_is_clear() {
    let laughs: String = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    assert!(problems(&format!("a0: &a0 [x]\n{laughs}"))[0].contains("more than 200000 values"));
    assert!(problems(&"[".repeat(100))[0].starts_with("Line 1"));
    assert!(problems(&"#".repeat(3 << 20))[0].contains("limit of 2 MiB"));
    let refusal = |step: &str| ModelHost::default().apply(&on_all(step)).unwrap_err();
    assert!(refusal("- file: { path: /f, content: '{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}' }").contains("more work than"));
    assert!(
        refusal("- file: { path: /f, content: \"{% for a in range(99) %}{{ 'x' * 999999 }}{% endfor %}\" }")
            .contains("more work than")
    );
    assert!(refusal("- { check: x, for_each: range(20000) }").contains("limit of 10000 items"));
}

#[test]
fn a_value_in_shell_text_must_be_one_plain_word() {
    let planned = |value: &str| {
        let playbook = on_all("- check: 'echo ${#list} {{ value }}'")
            + format!("params: {{ value: {{ type: text, default: {value:?} }} }}").as_str();
        ModelHost::default()
            .plan(&playbook)
            .map(|plan| serde_json::json!(plan.actions[0].ops)[0]["check"]["shell"]["text"].clone())
    };
    assert_eq!(planned("10.0.0.1:/数据/a_b").unwrap(), "echo ${#list} 10.0.0.1:/数据/a_b");
    for value in ["a b", "a;b", "$(id)", "`id`", "a'b", "a\"b", "*", "a\nb", "~", "a|b", ""] {
        assert!(planned(value).err().unwrap().contains("Pass it through “env”"), "{value:?}");
    }
}

#[test]
fn edits_do_what_they_say_and_nothing_the_second_time() {
    let ini = "[a]\nx=1\n\n[b]\nx=1\n";
    let block = "# BEGIN changebook m\nold\n# END changebook m\n";
    let cases: &[(&str, &str, Result<&str, &str>)] = &[
        ("a", "line: b", Ok("a\nb\n")),
        ("", "line: b", Ok("b\n")),
        ("a\nb", "line: b", Ok("a\nb")),
        ("b  \n", "line: b", Ok("b  \n")),
        ("a\n", "line: \"b\\n\"", Ok("a\nb\n")),
        ("a\r\nc\r\n", "line: b, after: a", Ok("a\r\nb\r\nc\r\n")),
        ("\u{feff}k=1\nz\n", "line: k=2, match: ^k=", Ok("\u{feff}k=2\nz\n")),
        ("k=1", "line: k=2, match: ^k=", Ok("k=2")),
        ("k=1\r\n", "line: k=2, match: 'k=1$'", Ok("k=2\r\n")),
        ("#k 1\n", "line: other, match: '^#k'", Ok("other\n")),
        ("a.c\nabc\n", "line: a.c, state: absent", Ok("abc\n")),
        ("k=1\nz\nk=2\n", "match: ^k=, state: absent", Ok("z\n")),
        ("  End Host\n", "line: row, before: End Host", Ok("row\n  End Host\n")),
        (ini, "line: x=2, match: ^x=, after: '[b]'", Ok("[a]\nx=1\n\n[b]\nx=2\n")),
        ("[a]\n[b]\nx=1\n", "line: x=1, after: '[a]'", Ok("[a]\nx=1\n[b]\nx=1\n")),
        (ini, "line: x=2, match: ^x=", Err("fits lines 2, 5")),
        (ini, "line: y, after: x=1", Err("stands on lines 2, 5")),
        ("End Hosts\n", "line: y, before: End Host", Err("No line reads “End Host”")),
        ("a\n", "line: \"{{ 'x\\ny' }}\"", Err("must be one line")),
        ("a", "marker: m, content: \"x\\ny\\n\"", Ok("a\n# BEGIN changebook m\nx\ny\n# END changebook m\n")),
        (
            "z\r\n",
            "marker: m, content: x, before: z, comment: ;",
            Ok("; BEGIN changebook m\r\nx\r\n; END changebook m\r\nz\r\n"),
        ),
        (block, "marker: m, content: new", Ok("# BEGIN changebook m\nnew\n# END changebook m\n")),
        (block, "marker: m, state: absent", Ok("")),
        ("# BEGIN changebook m\nrest\n", "marker: m, content: x", Err("do not make one pair")),
        ("", "marker: m, content: '# END changebook m'", Err("its own marker")),
        ("a = 1\nb = 2  # two\n", "key: b, value: 3", Ok("a = 1\nb = 3  # two\n")),
        ("a = 1\nab = 2\n\n", "key: b, value: 3", Ok("a = 1\nab = 2\nb = 3\n\n")),
        ("export A=\"x # y\"\n", "key: A, value: z", Ok("export A=z\n")),
        (
            "#Port 22\nUsePAM yes\nMatch User a\n Port 1\n",
            "key: Port, value: 2222",
            Ok("#Port 22\nPort 2222\nUsePAM yes\nMatch User a\n Port 1\n"),
        ),
        ("server string = x\n", "key: server, value: y", Ok("server string = x\nserver = y\n")),
        (ini, "key: x, value: 2, section: b", Ok("[a]\nx=1\n\n[b]\nx=2\n")),
        (ini, "key: y, value: '', section: a", Ok("[a]\nx=1\ny=\n\n[b]\nx=1\n")),
        (ini, "key: y, value: 2, section: c", Ok("[a]\nx=1\n\n[b]\nx=1\n[c]\ny=2\n")),
        (ini, "key: x, section: a, state: absent", Ok("[a]\n\n[b]\nx=1\n")),
        (ini, "key: x, value: 2", Err("Give “section”")),
        ("x=1\nx=2\n", "key: x, value: 2", Err("set on lines 1, 2")),
        ("a.c abc a.c\n", "with: $1, text: a.c", Ok("$1 abc $1\n")),
        ("ro quiet\n", "with: quiet nosmt, text: quiet", Ok("ro quiet nosmt\n")),
        ("old1\r\nold22\r\n", "with: 'new${1}', pattern: '^old(\\d+)$'", Ok("new1\r\nnew22\r\n")),
        ("a\n", "with: aa, pattern: a", Err("on every run")),
        ("a\n", "with: c, text: b", Err("Neither the old text nor the new")),
    ];
    for (before, keys, wanted) in cases {
        let kinds = [("marker", "block"), ("key", "setting"), ("with", "replace"), ("", "line")];
        let (_, kind) = kinds.iter().find(|(first_key, _)| keys.starts_with(first_key)).unwrap();
        let playbook = on_all(&format!("- {}: {{ path: /f, {keys} }}", kind));
        let mut host = ModelHost::with("/f", before.as_bytes());
        match (host.apply(&playbook), wanted) {
            (Ok(_), Ok(wanted)) => {
                assert_eq!(String::from_utf8(host.bytes("/f")).unwrap(), *wanted, "{keys}");
                assert!(host.plan(&playbook).unwrap().actions.is_empty(), "{keys}");
            }
            (Err(problem), Err(wanted)) => assert!(problem.contains(wanted), "{keys}: {problem}"),
            (found, _) => panic!("{keys}: {:?}", found.map(|_| host.bytes("/f"))),
        }
    }
}

#[test]
fn conditions_and_items_read_as_people_write_them() {
    let steps = "- { line: { path: /f, line: '{{ item.name }} {{ item.port + 1 }} {{ item.mode }}' }, for_each: [{ name: a, port: 80, mode: 0644 }] }
- { line: { path: /f, line: 'on {{ item }} at {{ item.address }}' }, for_each: '{{ groups.workers }}', when: item == host }
- { line: { path: /f, line: '{{ item }}' }, for_each: names, when: \"item != 'y' and 'workers' in host.groups\" }
- { line: { path: /f, line: never }, when: '{{ host.gpu }}' }
- { line: { path: /f, line: '{{ on }} {{ host.rack | default(0) }}' } }";
    let mut host = ModelHost::with("/f", b"");
    host.apply(
        &(on_all(steps) + "params: { names: { type: list, default: [x, y] }, on: { type: boolean, default: yes } }"),
    )
    .unwrap();
    assert_eq!(host.bytes("/f"), b"a 81 0644\non n1 at 127.0.0.1\nx\ntrue 0\n");
    assert!(
        host.plan(&on_all("- file: { path: /f, content: '{{ host.rack }}' }"))
            .err()
            .unwrap()
            .contains("“host.rack” has no value")
    );
}

#[test]
fn the_rounds_of_questions_do_not_grow_with_the_steps() {
    let rounds = |count: usize| {
        let steps: String = (0..count).map(|n| format!("- directory: /d{n}/e\n- file: {{ path: /d{n}/e/f, content: x, owner: root }}\n- line: {{ path: /f, line: l{n} }}\n")).collect();
        let host = ModelHost::with("/f", b"");
        assert_eq!(host.plan(&on_all(&steps)).unwrap().actions.len(), 3 * count);
        host.rounds.get()
    };
    assert_eq!((rounds(1), rounds(60)), (2, 2));
}

#[test]
fn every_playbook_in_the_docs_is_valid() {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/playbooks.md")).unwrap();
    let examples: Vec<_> = manual.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let playbook = if example.starts_with("- ") { on_all(example) } else { example.into() };
        assert_eq!(problems(&playbook), [""; 0], "{example}");
    }
}
