//! The module table, and the two languages.

use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

fn root(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn texts(path: &Path) -> Vec<String> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| texts(&entry.unwrap().path())).collect(),
        Err(_) => vec![std::fs::read_to_string(path).unwrap()],
    }
}

fn found(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_string()).collect()
}

/// Holds the code to the table in `docs/architecture.md`.
#[test]
fn each_module_imports_only_what_the_table_allows() {
    let manual = texts(&root("docs/architecture.md")).concat();
    let rows = Regex::new(r"(?m)^\| `(\w+)` \|[^|]*\|([^|]*)\|").unwrap();
    let table: BTreeMap<_, _> =
        rows.captures_iter(&manual).map(|row| (row[1].to_string(), found("`([\\w:]+)`", &row[2]))).collect();
    let modules = found(r"pub mod (\w+);", &texts(&root("server/lib.rs")).concat());
    assert!(table.keys().eq(&modules));
    for (module, allowed) in &table {
        let file = root(&format!("server/{module}.rs"));
        let source = texts(&if file.exists() { file } else { root("server").join(module) }).concat();
        let grouped = found(r"crate::\{([^;]*)\};", &source)
            .into_iter()
            .flat_map(|group| found(r"(\w+)", &group))
            .filter(|name| modules.contains(name));
        for import in found(r"crate::(\w+(?:::keys)?)", &source)
            .into_iter()
            .chain(grouped)
            .filter(|name| name != "msg" && name != module)
        {
            assert!(
                allowed.contains(&import) || allowed.contains(import.trim_end_matches("::keys")),
                "{module} imports {import}"
            );
        }
        let owned = [("russh::", "ssh"), ("sqlx::query", "store"), ("axum::", "api app http web")];
        for (library, owners) in owned {
            assert!(
                owners.split(' ').any(|owner| owner == module) || !source.contains(library),
                "{module} uses {library}"
            );
        }
        if ["model", "playbook", "view", "inventory"].contains(&module.as_str()) {
            assert_eq!(
                found(r"(tokio|std::fs|std::net|std::env|::now\()", &source),
                BTreeSet::new(),
                "{module} must be pure"
            );
        }
    }
}

/// Each key with the arguments that it uses.
fn messages(language: &str) -> BTreeMap<String, BTreeSet<String>> {
    let all = texts(&root("locales").join(language)).concat();
    let message = Regex::new(r"(?m)^([\w-]+) =(.*(?:\n +.*)*)").unwrap();
    message.captures_iter(&all).map(|message| (message[1].to_string(), found(r"\$(\w+)", &message[2]))).collect()
}

#[test]
fn both_languages_have_every_message_with_the_same_arguments() {
    use changebook::{model::Message, view::Language};
    let english = messages("en");
    assert_eq!(english, messages("zh-CN"));
    for (key, arguments) in &english {
        let message = arguments
            .iter()
            .fold(Message::new(key.clone()), |message, name| message.with(name.clone().leak(), "x".into()));
        assert!(Language::En.try_say(&message).is_some() && Language::Zh.try_say(&message).is_some(), "{key}");
    }
    let source = [texts(&root("server")), texts(&root("templates"))].concat().concat();
    let used = found(r#"(?:msg!|Message::new|f\.t|f\.with|f\.count)\(\s*"([\w-]+)""#, &source);
    assert_eq!(used.iter().filter(|key| !english.contains_key(*key) && *key != "key").collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_state_and_request_has_its_words() {
    use changebook::model::*;
    use strum::VariantArray;
    fn keys<T: VariantArray + std::fmt::Display>(groups: &[&str]) -> Vec<String> {
        groups.iter().flat_map(|group| T::VARIANTS.iter().map(move |variant| format!("{group}-{variant}"))).collect()
    }
    let wanted = [
        keys::<State>(&["state"]),
        keys::<Request>(&["request", "gate-state", "event-refused"]),
        keys::<RunState>(&["run-state"]),
        keys::<Status>(&["status"]),
        keys::<Decision>(&["decision", "decision-about", "decided", "event-decided"]),
        keys::<Role>(&["role", "role-about"]),
        keys::<Class>(&["class", "class-about"]),
        keys::<Verdict>(&["verdict"]),
        keys::<Finding>(&["detail-unless"]),
        keys::<changebook::view::Standing>(&["standing"]),
    ];
    let english = messages("en");
    assert_eq!(wanted.concat().into_iter().filter(|key| !english.contains_key(key)).collect::<Vec<_>>(), [""; 0]);
}
