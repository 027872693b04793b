//! Finds what LSF would refuse, or would quietly ignore, in one cluster's files.

mod cluster;
mod entry;
mod layout;
mod names;
mod queues;
mod resources;
mod usage;
mod values;

use super::document::Document;
use super::line::{self, Line};
use super::{FileKind, words};
use crate::{model::Message, msg};
use cluster::Cluster;
use entry::Entry;

#[derive(Clone, Copy)]
pub struct File<'a> {
    pub path: &'a str,
    pub kind: FileKind,
    pub bytes: &'a [u8],
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Finding {
    pub path: String,
    pub line: usize,
    pub is_error: bool,
    /// Holds no line number, so it stays equal while the file changes round the mistake.
    pub message: Message,
}

/// Takes any of one cluster's files. A rule that needs a file which is not given stays silent.
pub fn lint(files: &[File]) -> Vec<Finding> {
    let lines: Vec<_> = files.iter().map(|file| line::read(file.kind, file.bytes)).collect();
    let documents: Vec<_> = files.iter().zip(&lines).map(|(file, lines)| Document::new(file.kind, lines)).collect();
    let entries: Vec<_> = documents.iter().map(entry::all).collect();
    let cluster = Cluster::new(&documents, entries.iter().flatten());
    let mut findings = Vec::new();
    for ((file, document), entries) in files.iter().zip(&documents).zip(&entries) {
        let mut report = Report { path: file.path, within: None, findings: vec![] };
        if let [line, ..] = document.lines
            && !file.bytes.trim_ascii_end().contains(&b'\n')
            && file.bytes.trim_ascii_end().contains(&b'\r')
        {
            report.error(line, msg!("lsf-carriage-returns"));
        }
        layout::check(document, &cluster, &mut report);
        names::check_repeats(entries, &mut report);
        entries.iter().for_each(|entry| check_entry(entry, &cluster, &mut report));
        document.pasted.iter().for_each(|line| check_pasted(file.kind, line, &cluster, &mut report));
        report.findings.sort_by_key(|finding| finding.line);
        findings.extend(report.findings);
    }
    findings
}

fn check_entry(entry: &Entry, cluster: &Cluster, report: &mut Report) {
    report.within = Some(words::excerpt(&format!("{} {}", entry.spec.name, words::excerpt(entry.name))));
    values::check(entry, report);
    names::check(entry, cluster, report);
    match entry.spec.name {
        "Queue" => {
            queues::check(entry, cluster, report);
            usage::check(entry, cluster, report);
        }
        "Resource" => resources::check_declaration(entry, report),
        "ResourceMap" => resources::check_map(entry, cluster, report),
        "Limit" => resources::check_limit(entry, cluster, report),
        _ => {}
    }
    report.within = None;
}

/// Puts the line breaks back into pasted sections, so that their other mistakes are told at once.
fn check_pasted(kind: FileKind, pasted: &Line, cluster: &Cluster, report: &mut Report) {
    let words: Vec<&str> = pasted.text.split_ascii_whitespace().collect();
    let mut text = String::new();
    for (index, word) in words.iter().enumerate() {
        let follows_begin = index.checked_sub(2).is_some_and(|before| words[before] == "Begin");
        let starts_line = follows_begin || ["Begin", "End"].contains(word) || words.get(index + 1) == Some(&"=");
        text.extend([if starts_line { "\n" } else { " " }, word]);
    }
    let lines = line::read(kind, text.as_bytes());
    let (document, first) = (Document::new(kind, &lines), report.findings.len());
    layout::check_section_names(&document, report);
    entry::all(&document).iter().for_each(|entry| check_entry(entry, cluster, report));
    report.findings[first..].iter_mut().for_each(|finding| finding.line = pasted.number);
}

struct Report<'a> {
    path: &'a str,
    /// The row or section in hand. Naming it keeps the same mistake in two queues apart.
    within: Option<String>,
    findings: Vec<Finding>,
}

impl Report<'_> {
    fn error(&mut self, line: &Line, message: Message) {
        self.add(line, true, message);
    }

    fn warn(&mut self, line: &Line, message: Message) {
        self.add(line, false, message);
    }

    fn add(&mut self, line: &Line, is_error: bool, message: Message) {
        let message = match &self.within {
            Some(place) => msg!("lsf-within", place = place).because(message),
            None => message,
        };
        self.findings.push(Finding { path: self.path.to_string(), line: line.number, is_error, message });
    }
}
