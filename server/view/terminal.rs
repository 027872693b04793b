//! Plans, checks and logs as plain text: for the command line, downloads and the search index.

use super::Language;
use super::report::{Detail, OpReport, PlanReport};
use crate::model::{CheckResult, LedgerRow, LogChunk, Message, Risk, Verdict};
use crate::msg;

pub struct Terminal {
    language: Language,
    text: String,
    /// The action whose last line of output is still open.
    open_line: Option<Option<i32>>,
}

impl Terminal {
    pub fn new(language: Language) -> Self {
        Self { language, text: String::new(), open_line: None }
    }

    /// What has been written since the last call.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.text)
    }

    pub fn line(&mut self, indent: usize, text: &str) -> &mut Self {
        if self.open_line.take().is_some() {
            self.text.push('\n');
        }
        for line in text.strip_suffix('\n').unwrap_or(text).split('\n') {
            self.text += &format!("{:indent$}{line}\n", "");
        }
        self
    }

    pub fn say(&mut self, indent: usize, message: &Message) -> &mut Self {
        self.line(indent, &self.language.say(message))
    }

    pub fn heading(&mut self, key: &str) -> &mut Self {
        self.line(0, &format!("\n# {}", self.language.text(key)))
    }

    /// Rows with their columns lined up.
    pub fn table(&mut self, rows: impl IntoIterator<Item = Vec<String>>) {
        let rows: Vec<_> = rows.into_iter().collect();
        let columns = rows.first().map_or(0, Vec::len);
        let widths: Vec<_> = (0..columns)
            .map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(60))
            .collect();
        for row in rows {
            self.line(
                0,
                row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect::<String>().trim_end(),
            );
        }
    }

    pub fn ledger(&mut self, rows: &[LedgerRow]) {
        for LedgerRow { summary, undone, .. } in rows.iter().filter(|row| !row.is_undo) {
            let undone = if *undone { format!(" [{}]", self.language.text("ledger-undone")) } else { String::new() };
            self.line(2, &format!("{} | {}{undone}", summary.host, summary.path.as_deref().unwrap_or(&summary.step)));
            summary.restore.iter().for_each(|restore| _ = self.line(6, restore));
        }
    }

    pub fn plan(&mut self, report: &PlanReport) -> &mut Self {
        let language = self.language;
        self.checks(&report.checks);
        for stage in &report.stages {
            self.say(0, &msg!("stage-named", name = stage.pace.name));
            for step in &stage.steps {
                let marks = [
                    (step.is_trigger, "mark-trigger"),
                    (step.risk == Risk::High, "mark-high-risk"),
                    (step.irreversible, "mark-irreversible"),
                ];
                let marks: String =
                    marks.iter().filter(|(has, _)| *has).map(|(_, key)| format!(" [{}]", language.text(key))).collect();
                self.line(2, &format!("{}{marks}", step.name));
                for variant in &step.variants {
                    let hosts: Vec<&str> = variant.hosts.iter().map(|host| &**host).collect();
                    let run_on = variant.run_on.as_ref().map(|host| format!(" → {host}")).unwrap_or_default();
                    self.line(4, &format!("@ {}{run_on}", hosts.join(", ")));
                    variant.ops.iter().for_each(|op| self.op(op));
                }
            }
        }
        for note in &report.notes {
            self.say(0, note);
        }
        for (host, cause) in &report.unreachable {
            self.say(0, &msg!("host-unreachable", host = host).because(cause.clone()));
        }
        for problem in &report.problems {
            self.line(0, &language.problem(problem));
        }
        let counts = &report.counts;
        match (report.is_empty(), report.problems.is_empty() && report.unreachable.is_empty()) {
            (true, true) => self.say(0, &msg!("plan-nothing-to-do")),
            (true, false) => self,
            (false, _) => self
                .say(0, &msg!("plan-counts", hosts = counts.hosts, files = counts.files, commands = counts.commands)),
        }
    }

    pub fn op(&mut self, op: &OpReport) {
        let (details, undo) = match op {
            OpReport::Put(put) => {
                self.line(4, &format!("{} {}  {}", self.language.say(&put.label), put.path, put.attributes));
                for (index, hunk) in put.diff.hunks.iter().enumerate() {
                    if index > 0 {
                        self.line(6, "⋯");
                    }
                    for line in hunk {
                        self.line(6, &format!("{}{}", line.sign(), line.text()));
                        if line.lacks_newline {
                            self.line(6, &format!("\\ {}", self.language.text("diff-no-newline")));
                        }
                    }
                }
                if let Some((before, after)) = put.diff.binary {
                    self.say(6, &msg!("diff-binary", before = before, after = after));
                }
                if put.diff.left_out > 0 {
                    self.say(6, &msg!("diff-left-out").count(put.diff.left_out));
                }
                put.findings.iter().for_each(|finding| _ = self.line(4, &format!("! {}", self.language.say(finding))));
                (&put.details, &put.undo)
            }
            OpReport::Text { label, text, details, undo } => {
                self.say(4, label).line(6, text);
                (details, undo)
            }
        };
        for Detail { label, code } in details.iter().chain(undo) {
            self.line(4, format!("· {} {}", self.language.say(label), code.as_deref().unwrap_or_default()).trim_end());
        }
    }

    pub fn checks(&mut self, results: &[CheckResult]) -> &mut Self {
        for result in results {
            self.say(0, &result.headline());
            if let Some(reason) = result.reason.as_ref().filter(|_| result.verdict != Verdict::Passed) {
                self.say(4, reason);
            }
            if !result.output.is_empty() {
                self.line(4, &result.output);
            }
        }
        self
    }

    /// Each line under its host's name, unless the log is of one host.
    pub fn log(&mut self, chunk: &LogChunk, name_hosts: bool) -> &mut Self {
        let prefix = chunk.host.as_ref().filter(|_| name_hosts).map(|host| format!("{host} | ")).unwrap_or_default();
        if let Some(note) = &chunk.note {
            return self.line(0, &format!("{prefix}== {}", self.language.say(note)));
        }
        for line in chunk.text.split_inclusive('\n') {
            match self.open_line {
                Some(position) if position == chunk.position => {}
                Some(_) => self.text += &format!("\n{prefix}"),
                None => self.text += &prefix,
            }
            self.text += line;
            self.open_line = (!line.ends_with('\n')).then_some(chunk.position);
        }
        self
    }
}
