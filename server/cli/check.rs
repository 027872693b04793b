//! `changebook check`: playbooks and LSF's files, with no portal.

use super::{Console, Exit, read_file};
use crate::lsf::{self, FileKind};
use crate::model::{Message, Place, Problem};
use crate::msg;
use crate::playbook::Playbook;
use anyhow::Context;
use indexmap::IndexSet;
use serde_json::json;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

struct Finding {
    file: String,
    place: Option<Place>,
    is_error: bool,
    message: Message,
}

impl Finding {
    fn of(file: &Path, Problem { place, message, .. }: Problem) -> Self {
        Self { file: file.display().to_string(), place, is_error: true, message }
    }

    fn unreadable(file: &Path, error: anyhow::Error) -> Self {
        Self::of(file, msg!("verbatim", text = format!("{error:#}")).into())
    }
}

pub fn check(paths: &[PathBuf], console: Console) -> Exit {
    let mut found = Vec::new();
    let files: IndexSet<_> = paths.iter().flat_map(|path| files_in(path, &mut found)).collect();
    let mut of_lsf = Vec::new();
    for file in &files {
        let name = file.display().to_string();
        let checked = match FileKind::of(&name) {
            Some(kind) => std::fs::read(file).context("cannot read it").map(|bytes| of_lsf.push((name, kind, bytes))),
            None => read_file(file).map(|text| {
                let problems = Playbook::parse(&text).err().unwrap_or_default();
                found.extend(problems.into_iter().map(|problem| Finding::of(file, problem)));
            }),
        };
        found.extend(checked.err().map(|error| Finding::unreadable(file, error)));
    }
    let of_lsf: Vec<_> = of_lsf.iter().map(|(path, kind, bytes)| lsf::File { path, kind: *kind, bytes }).collect();
    found.extend(lsf::lint_clusters(&of_lsf).into_iter().map(|lsf::Finding { path, line, is_error, message }| {
        Finding { file: path, place: Some(Place { line, column: 1 }), is_error, message }
    }));
    print(&files, &found, console);
    if found.iter().any(|finding| finding.is_error) { Exit::Failed } else { Exit::Success }
}

/// A folder stands for the playbooks and LSF files below it.
fn files_in(path: &Path, found: &mut Vec<Finding>) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.into()];
    }
    let is_checked = |file: &Path| {
        FileKind::of(&file.to_string_lossy()).is_some()
            || file.extension().is_some_and(|end| end == "yml" || end == "yaml")
    };
    let walk = WalkDir::new(path).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.'))
    {
        match entry {
            Ok(entry) if is_checked(entry.path()) && !entry.path().is_dir() => files.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => found.push(Finding::unreadable(path, error.into())),
        }
    }
    if files.is_empty() {
        found.push(Finding::of(path, msg!("cli-nothing-to-check").into()));
    }
    files
}

fn print(files: &IndexSet<PathBuf>, found: &[Finding], console: Console) {
    let rows = found.iter().map(|Finding { file, place, is_error, message }| {
        let (line, column) = place.map(|at| (at.line, at.column)).unzip();
        let severity = if *is_error { "error" } else { "warning" };
        json!({ "file": file, "line": line, "column": column, "severity": severity, "text": console.language.say(message) })
    });
    console.result(&rows.collect::<Vec<_>>(), |terminal| {
        for Finding { file, place, is_error, message } in found {
            let place = place.map(|Place { line, column }| format!(":{line}:{column}")).unwrap_or_default();
            let message = if *is_error { message.clone() } else { msg!("cli-warning").because(message.clone()) };
            terminal.line(0, &format!("{file}{place}: {}", console.language.say(&message)));
        }
        for file in files.iter().map(|file| file.display().to_string()) {
            if !found.iter().any(|finding| finding.is_error && finding.file == file) {
                terminal.say(0, &msg!("cli-valid", file = file));
            }
        }
    });
}
