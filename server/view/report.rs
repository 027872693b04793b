//! A plan as a reader may see it: step by step, with hosts that get the same thing shown once.

use super::diff::{Diff, Visibility};
use crate::model::*;
use crate::msg;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PlanReport {
    pub counts: Counts,
    pub stages: Vec<StageReport>,
    pub unchanged: Vec<HostName>,
    pub unreachable: Vec<(HostName, Message)>,
    pub problems: Vec<Problem>,
    pub notes: Vec<Message>,
    pub checks: Vec<CheckResult>,
    pub has_hidden: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    /// Hosts on which something changes.
    pub hosts: usize,
    pub files: usize,
    pub commands: usize,
    pub deferred: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StageReport {
    #[serde(flatten)]
    pub pace: Pace,
    pub steps: Vec<StepReport>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StepReport {
    pub name: String,
    pub is_trigger: bool,
    pub risk: Risk,
    pub irreversible: bool,
    /// The largest group first, so that the odd host stands out after it.
    pub variants: Vec<Variant>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variant {
    pub hosts: Vec<HostName>,
    pub run_on: Option<HostName>,
    pub ops: Vec<OpReport>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OpReport {
    Put(PutReport),
    /// A command, check, manual or deferred step: its text, then what else there is to know.
    Text {
        label: Message,
        text: String,
        details: Vec<Detail>,
        undo: Option<Detail>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PutReport {
    pub label: Message,
    pub path: RemotePath,
    pub attributes: String,
    pub diff: Diff,
    pub findings: Vec<Message>,
    pub details: Vec<Detail>,
    pub undo: Option<Detail>,
}

/// A sentence, and the code that it introduces if any.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Detail {
    pub label: Message,
    pub code: Option<String>,
}

impl PlanReport {
    pub fn steps(&self) -> impl Iterator<Item = &StepReport> {
        self.stages.iter().flat_map(|stage| &stage.steps)
    }

    /// Whether it would change nothing. Checks alone change nothing.
    pub fn is_empty(&self) -> bool {
        self.counts.hosts == 0
    }
}

#[derive(Clone, Copy)]
pub struct Reporter<'a> {
    pub masker: &'a Masker,
    pub blobs: &'a Blobs,
    /// Shows hidden files. Secrets stay masked.
    pub reveal: bool,
    pub with_undo: bool,
}

/// A new file that is all the author's own text has nothing to hide.
fn hides(put: &Put) -> bool {
    put.hidden && (put.before.blob().is_some() || put.after.blob().is_some() && !put.authored)
}

impl Reporter<'_> {
    /// `signed` has each action's fingerprints, which tell identical hosts.
    pub fn plan(&self, plan: &Plan, signed: &[Signed], checks: Vec<CheckResult>) -> PlanReport {
        let mut by_stage = HashMap::<&str, Vec<_>>::new();
        for (action, signed) in plan.actions.iter().zip(signed).filter(|(action, _)| !action.ops.is_empty()) {
            by_stage.entry(&action.id.stage).or_default().push((action, signed));
        }
        let stage = |pace: &Pace| {
            Some(StageReport { pace: pace.clone(), steps: self.steps(by_stage.get(pace.name.as_str())?) })
        };
        let ops = || plan.actions.iter().flat_map(|action| action.ops.iter().map(|op| (&action.target, op)));
        let changed: BTreeSet<_> = ops().filter(|(_, op)| !matches!(op, Op::Check(_))).map(|(host, _)| host).collect();
        let masked = |message: &Message| self.masker.message(message.clone());
        PlanReport {
            counts: Counts {
                hosts: changed.len(),
                files: ops().filter_map(|(host, op)| Some((host, &op.put()?.path))).collect::<BTreeSet<_>>().len(),
                commands: ops().filter(|(_, op)| matches!(op, Op::Run(_))).count(),
                deferred: ops().filter(|(_, op)| matches!(op, Op::Deferred { .. })).count(),
            },
            stages: plan.stages.iter().filter_map(stage).collect(),
            // A host with a problem has no actions either, and is not known to be right.
            unchanged: plan
                .hosts
                .iter()
                .filter(|host| {
                    plan.problems.is_empty() && !changed.contains(host) && !plan.unreachable.contains_key(*host)
                })
                .cloned()
                .collect(),
            unreachable: plan.unreachable.iter().map(|(host, cause)| (host.clone(), masked(cause))).collect(),
            problems: plan.problems.clone(),
            notes: plan.notes.iter().map(masked).collect(),
            checks,
            has_hidden: ops().filter_map(|(_, op)| op.put()).any(hides),
        }
    }

    fn steps(&self, actions: &[(&Action, &Signed)]) -> Vec<StepReport> {
        let mut steps = IndexMap::<_, IndexMap<_, Vec<&Action>>>::new();
        let mut seen = HashMap::<_, usize>::new();
        for (action, signed) in actions {
            let order = match action.id.origin {
                Origin::Step(index) => (0, index, action.id.item),
                Origin::Entry(_) => (0, 0, None),
                Origin::Trigger(_) => (1 + u8::from(action.after_all), 0, None),
            };
            let occurrence =
                seen.entry((&action.id.host, order, &action.name)).and_modify(|count| *count += 1).or_default();
            let run_on = (action.target != action.id.host).then_some(&action.target);
            steps
                .entry((order, &action.name, *occurrence))
                .or_default()
                .entry((run_on, &signed.fingerprints))
                .or_default()
                .push(action);
        }
        steps.sort_by(|a, _, b, _| a.0.cmp(&b.0));
        let report = |mut variants: IndexMap<(Option<&HostName>, _), Vec<&Action>>| {
            variants.sort_by(|_, a, _, b| b.len().cmp(&a.len()));
            let (first, all) = (variants[0][0], || variants.values().flatten());
            StepReport {
                name: self.text(&first.name),
                is_trigger: first.trigger().is_some(),
                risk: all().map(|action| action.risk).max().unwrap_or_default(),
                irreversible: self.with_undo && all().flat_map(|action| &action.ops).any(Op::is_irreversible),
                variants: variants
                    .iter()
                    .map(|((run_on, _), actions)| Variant {
                        hosts: actions.iter().map(|action| action.id.host.clone()).collect(),
                        run_on: run_on.cloned(),
                        ops: actions[0].ops.iter().map(|op| self.op(op)).collect(),
                    })
                    .collect(),
            }
        };
        steps.into_values().map(report).collect()
    }

    fn text(&self, text: &str) -> String {
        self.masker.text(text.trim_end().as_bytes())
    }

    fn detail(&self, label: Message, code: Option<&str>) -> Detail {
        Detail { label: self.masker.message(label), code: code.map(|code| self.text(code)) }
    }

    pub fn op(&self, op: &Op) -> OpReport {
        let (label, text, details, undo) = match op {
            Op::Put(put) => return OpReport::Put(self.put(put)),
            Op::Run(command) => (msg!("op-run"), &command.shell.text, self.command(command), Some(&command.undo)),
            Op::Check(check) => (msg!("op-check"), &check.shell.text, self.check(check), None),
            Op::Manual { text, undo } => (msg!("op-manual"), text, Vec::new(), Some(undo)),
            Op::Deferred { written, why, irreversible } => (
                msg!("op-deferred"),
                written,
                vec![self.detail(why.clone(), None)],
                irreversible.then_some(&Undo::Irreversible),
            ),
        };
        let undo = undo.filter(|_| self.with_undo).map(|undo| match undo {
            Undo::Nothing if matches!(op, Op::Run(command) if !command.touches.is_empty()) => {
                self.detail(msg!("undo-touched"), None)
            }
            Undo::Nothing => self.detail(msg!("undo-nothing"), None),
            Undo::Irreversible => self.detail(msg!("undo-irreversible"), None),
            Undo::By(text) => self.detail(msg!("undo-by"), Some(text)),
        });
        OpReport::Text { label, text: self.text(text), details, undo }
    }

    fn put(&self, put: &Put) -> PutReport {
        let (label, undo) = match (&put.before, &put.after) {
            (Node::Absent, Node::Directory(_)) => ("op-create-directory", "undo-remove-directory"),
            (Node::Absent, Node::Link(_)) => ("op-create-link", "undo-remove"),
            (Node::Absent, _) => ("op-create", "undo-remove"),
            (_, Node::Absent) => ("op-remove", "undo-restore"),
            (before, after) if before.blob() == after.blob() && after.attributes().is_some() => {
                ("op-attributes", "undo-attributes")
            }
            _ => ("op-edit", "undo-edit"),
        };
        let described = |node: &Node| match node {
            Node::Link(target) => Some(format!("⇢ {target}")),
            _ => node.attributes().map(Attributes::to_string),
        };
        let mut attributes: Vec<String> = [&put.before, &put.after].into_iter().filter_map(described).collect();
        attributes.dedup();
        let notes = [
            put.via.as_ref().map(|via| self.detail(msg!("detail-via"), Some(via))),
            put.user.as_ref().map(|user| self.detail(msg!("detail-as"), Some(user))),
            put.shared.as_ref().filter(|_| !put.in_place).map(|_| self.detail(msg!("detail-shared"), None)),
            (hides(put) && !self.reveal).then(|| self.detail(msg!("detail-hidden"), None)),
            put.validate.as_ref().map(|check| self.detail(msg!("detail-validate"), Some(&check.shell.text))),
        ];
        let visibility = Visibility { hidden: put.hidden && !self.reveal, authored: put.authored };
        PutReport {
            label: Message::new(label),
            path: put.path.clone(),
            attributes: self.text(&attributes.join(" → ")),
            diff: Diff::new(&self.blobs.of(&put.before), &self.blobs.of(&put.after), self.masker, visibility),
            findings: put.findings.iter().map(|finding| self.masker.message(finding.clone())).collect(),
            details: notes.into_iter().flatten().collect(),
            undo: self.with_undo.then(|| self.detail(Message::new(undo), None)),
        }
    }

    fn shell(&self, shell: &Shell, expect: &Expect) -> Vec<Detail> {
        let env = shell.env.iter().map(|(name, value)| ("detail-env", format!("{name}={value}")));
        let coded = (shell.user.iter().map(|user| ("detail-as", user.clone())))
            .chain(shell.source.iter().map(|path| ("detail-source", path.to_string())))
            .chain(env)
            .chain(expect.contains.iter().map(|text| ("detail-contains", text.clone())))
            .chain(expect.lacks.iter().map(|text| ("detail-lacks", text.clone())))
            .chain(expect.matches.iter().map(|text| ("detail-matches", text.clone())))
            .chain((!expect.exit.is_empty()).then(|| ("detail-exit", expect.exit.join(", "))));
        coded.map(|(key, code)| self.detail(Message::new(key), Some(&code))).collect()
    }

    fn check(&self, check: &Check) -> Vec<Detail> {
        let within = (check.within_seconds > 0)
            .then(|| self.detail(msg!("detail-within", seconds = check.within_seconds), None));
        self.shell(&check.shell, &check.expect).into_iter().chain(within).collect()
    }

    fn command(&self, command: &Command) -> Vec<Detail> {
        let mut details = Vec::new();
        match &command.guard {
            None if self.with_undo => details.push(self.detail(msg!("detail-one-shot"), None)),
            None => {}
            Some(Guard { creates, unless, found }) => {
                details.extend(creates.iter().map(|path| self.detail(msg!("detail-creates"), Some(path))));
                details.extend(
                    unless
                        .iter()
                        .map(|shell| self.detail(Message::new(format!("detail-unless-{found}")), Some(&shell.text))),
                );
            }
        }
        details
            .extend(command.validate.iter().map(|check| self.detail(msg!("detail-validate"), Some(&check.shell.text))));
        details.extend(self.shell(&command.shell, &command.expect));
        for Answer { prompt, send, required } in &command.answers {
            let key = if *required { "detail-answer-required" } else { "detail-answer" };
            details.push(self.detail(msg!(key, send = send), Some(prompt)));
        }
        details.extend(command.touches.iter().map(|path| self.detail(msg!("detail-touches"), Some(path))));
        details.extend(
            command
                .capture
                .iter()
                .map(|(name, pattern)| self.detail(msg!("detail-capture", name = name), Some(pattern))),
        );
        details
    }
}
