//! Seeded properties on arbitrary bytes.

use crate::model_host::ModelHost;
use crate::support::*;
use changebook::model::{Masker, lines};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

fn config() -> Config {
    Config { cases: 600, rng_seed: RngSeed::Fixed(20_270_102), failure_persistence: None, ..Config::default() }
}

/// Any bytes, with line endings, repeated lines and the steps' own words made likely.
fn file() -> impl Strategy<Value = Vec<u8>> {
    let words = ["\n", "\n", "\n", "\r\n", "\r", "a", "a\n", "k=1", "k=1\n", "中"];
    let piece = prop_oneof![3 => prop::sample::select(words.to_vec()).prop_map(|word| word.as_bytes().to_vec()), 1 => vec(any::<u8>(), 0..5)];
    let mark = prop::sample::select(vec!["", "", "\u{feff}"]);
    (mark, vec(piece, 0..16)).prop_map(|(mark, pieces)| [mark.as_bytes(), &pieces.concat()].concat())
}

/// An edit of `PATH`. Each owns the lines that `is_own` accepts.
fn step() -> impl Strategy<Value = &'static str> {
    prop::sample::select(vec![
        "- line: { path: PATH, line: own-1 }",
        "- line: { path: PATH, line: own-中 }",
        "- line: { path: PATH, line: own-2, after: a }",
        "- line: { path: PATH, line: own-3, before: a }",
        "- line: { path: PATH, line: k=2, match: ^k= }",
        "- line: { path: PATH, match: ^k=, state: absent }",
        "- block: { path: PATH, marker: own-m, content: \"own-x\\nown-y\" }",
        "- block: { path: PATH, marker: own-m, content: own-z, before: a }",
        "- block: { path: PATH, marker: own-m, state: absent }",
    ])
}

fn is_own(line: &[u8]) -> bool {
    line.starts_with(b"k=") || String::from_utf8_lossy(line).contains("own-")
}

/// The lines that no step owns, with their endings; a last line may gain one.
fn others(bytes: &[u8]) -> Vec<u8> {
    let body = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    lines::split(body).into_iter().filter(|line| !is_own(line)).flatten().copied().collect()
}

fn playbook(steps: &[&str]) -> String {
    on_all(&steps.join("\n").replace("PATH", "/f"))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn after_a_step_is_applied_its_plan_is_empty(bytes in file(), step in step()) {
        let mut host = ModelHost::with("/f", &bytes);
        if host.apply(&playbook(&[step])).is_ok() {
            prop_assert_eq!(host.plan(&playbook(&[step])).map(|plan| plan.actions.len()), Ok(0));
        } else {
            prop_assert_eq!(host.bytes("/f"), bytes);
        }
    }

    #[test]
    fn rolling_back_gives_the_first_bytes(bytes in file(), steps in vec(prop_oneof![9 => step(), 1 => Just("- file: { path: PATH, content: a }")], 1..5)) {
        let mut host = ModelHost::with("/f", &bytes);
        let ledger = host.apply(&playbook(&steps)).unwrap_or_default();
        prop_assert_eq!(host.roll_back(&ledger), Ok(()));
        prop_assert_eq!(host.bytes("/f"), bytes);
    }

    #[test]
    fn an_edit_changes_only_its_own_lines(bytes in file(), steps in vec(step(), 1..4)) {
        let mut host = ModelHost::with("/f", &bytes);
        let _ = host.apply(&playbook(&steps));
        let (before, after) = (others(&bytes), others(&host.bytes("/f")));
        let gained = after.strip_prefix(&before[..]);
        prop_assert!(gained == Some(b"") || !before.ends_with(b"\n") && matches!(gained, Some(b"\n" | b"\r\n")), "{:?} became {:?}", before, after);
    }

    #[test]
    fn rolling_back_one_change_keeps_the_line_of_a_later_one(bytes in file(), first in step(), place in prop::sample::select(vec!["", ", after: a", ", before: a"])) {
        let later = playbook(&[&format!("- line: {{ path: PATH, line: later{place} }}")]);
        let mut host = ModelHost::with("/f", &bytes);
        let ledger = host.apply(&playbook(&[first])).unwrap_or_default();
        if host.apply(&later).is_ok() {
            prop_assert_eq!(host.roll_back(&ledger), Ok(()));
            let bare = |bytes: &[u8]| lines::split(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).into_iter().map(|line| lines::bare(line).to_vec()).collect::<Vec<_>>();
            let (kept, rest): (Vec<_>, Vec<_>) = bare(&host.bytes("/f")).into_iter().partition(|line| line == b"later");
            prop_assert_eq!((kept.len(), rest), (1, bare(&bytes)));
        }
    }

    #[test]
    fn masking_in_chunks_equals_masking_at_once(secrets in vec("[ab中]{4,9}", 1..4), text in "[ab中 \n]{0,80}", sizes in vec(1..12usize, 80..81)) {
        let masker = Masker::default().and(&secrets);
        let (mut unread, mut held, mut stored) = (text.as_bytes(), Vec::new(), String::new());
        for size in sizes {
            held.extend(unread.split_off(..size.min(unread.len())).unwrap());
            let cut = masker.safe_cut(&held, held.len());
            stored += &masker.output(held.drain(..cut).as_slice());
        }
        stored += &masker.output(&[&held, unread].concat());
        prop_assert!(secrets.iter().all(|secret| !stored.contains(secret)));
        prop_assert_eq!(stored, masker.output(text.as_bytes()));
    }

    #[test]
    fn no_text_makes_a_reader_panic(text in r"([\[\]:{}=!&*'|@#,\- \n\ta-c0-2中]|name|stages|steps|ansible_port){0,60}") {
        let _ = changebook::inventory::KnownHosts::read(&text);
        let hosts = changebook::inventory::read_ansible(&text).map(|imported| imported.hosts.len());
        prop_assert!(hosts.map_or_else(|problems| !problems.is_empty(), |count| count > 0));
        prop_assert!(changebook::playbook::Playbook::parse(&text).is_err_and(|problems| !problems.is_empty()));
    }
}

#[test]
fn on_real_hosts_any_bytes_are_written_as_planned_and_come_back() {
    let site = Site::new(2);
    site.host(2).sh("ln -sf bash /bin/sh");
    let mut runner = TestRunner::new(config());
    let mut cases = Vec::new();
    let every_byte = ((0..=255).collect(), "- line: { path: PATH, line: own-1 }");
    for (bytes, step) in std::iter::once(every_byte)
        .chain(std::iter::repeat_with(|| (file(), step()).new_tree(&mut runner).unwrap().current()))
    {
        let mut model = ModelHost::with("/f", &bytes);
        if model.apply(&playbook(&[step])).is_ok() {
            let path = format!("/opt/f{}", cases.len());
            site.lab.hosts.iter().for_each(|host| host.write(&path, &bytes));
            cases.push((step.replace("PATH", &path), path, bytes, model.bytes("/f")));
        }
        if cases.len() == 60 {
            break;
        }
    }
    let playbook = on_all(&cases.iter().map(|case| &*case.0).collect::<Vec<_>>().join("\n"));
    let change = site.done(&playbook);
    site.draft(&playbook).ask("plan").ok().says("Nothing to do");
    site.lab
        .hosts
        .iter()
        .for_each(|host| cases.iter().for_each(|(_, path, _, after)| assert_eq!(&host.bytes(path), after)));
    change.ask("rollback --yes").ok();
    site.lab
        .hosts
        .iter()
        .for_each(|host| cases.iter().for_each(|(_, path, before, _)| assert_eq!(&host.bytes(path), before)));
}

#[test]
fn a_revert_keeps_later_edits_and_stops_at_a_real_conflict() {
    let cases = [
        ("a\n", "a\nb\n", "a\nb\nc\n", Ok("a\nc\n")),
        ("a", "a\nb\n", "a\nb\nc\n", Ok("a\nc\n")),
        ("a\nk=1\n", "a\nk=2\n", "A\nk=2\nz\n", Ok("A\nk=1\nz\n")),
        ("a\nb\nc\n", "a\nc\n", "top\na\nc\n", Ok("top\na\nb\nc\n")),
        ("b\nc\n", "b\nc\na\n", "a\nb\nc\n", Ok("b\nc\n")),
        ("a\n", "a\nb\n", "z\na\n", Ok("z\na\n")),
        ("k=1\n", "k=2\n", "k=1\nz\n", Ok("k=1\nz\n")),
        ("a\nk=1\n", "a\nk=2\n", "a\nk=3\n", Err(2)),
        ("a\nk=1\n", "a\nk=2\n", "a\n", Err(2)),
    ];
    for (before, after, now, wanted) in cases {
        let merged = lines::revert(before.as_bytes(), after.as_bytes(), now.as_bytes());
        assert_eq!(merged.map_err(|conflict| conflict.line), wanted.map(|text| text.as_bytes().to_vec()), "{now:?}");
    }
}
