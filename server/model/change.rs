//! A change: its record, class and window.

use super::{ChangeId, HostName, Message, Problem, RunId, State, limits, words};
use crate::msg;
use jiff::{Timestamp, civil, tz::TimeZone};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Where a change stands. What it says is in its current [`Draft`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub id: ChangeId,
    pub title: String,
    pub class: Class,
    pub window: Option<Window>,
    pub state: State,
    pub revision: i32,
    pub author: String,
    /// The run that made the current plan.
    pub plan: Option<RunId>,
    /// Present while the current plan is complete.
    pub digest: Option<String>,
    /// The closed change that this one rolls back.
    pub reverts: Option<ChangeId>,
    /// The change whose drift this one repairs.
    pub repairs: Option<ChangeId>,
    /// Set while the change is done and has not been rolled back.
    pub done_at: Option<Timestamp>,
    pub updated_at: Timestamp,
}

/// One revision of everything that is written beforehand.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Draft {
    pub title: String,
    pub class: Class,
    pub window: Option<Window>,
    pub record: Record,
    pub playbook: String,
    pub params: BTreeMap<String, String>,
    /// Names or tags of the stages to run; empty means all.
    pub stages: Vec<String>,
    pub left_out: Vec<HostName>,
    /// Which of a playbook's translations the record and the plan use.
    pub language: String,
}

/// The prose of an SOP.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Record {
    pub background: String,
    pub goals: Vec<Goal>,
    pub prerequisites: String,
    pub impact: String,
    pub steps: String,
    pub verification: String,
    pub rollback: String,
    pub risks: Vec<Hazard>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Goal {
    pub goal: String,
    pub criterion: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hazard {
    pub risk: String,
    pub mitigation: String,
}

impl Record {
    /// Takes from `new` each section that is empty or still as `old` filled it in.
    pub fn prefill(&mut self, old: &Record, new: Record) {
        fn fill<T: Default + PartialEq>(section: &mut T, old: &T, new: T) {
            if (*section == T::default() || section == old) && new != T::default() {
                *section = new;
            }
        }
        fill(&mut self.background, &old.background, new.background);
        fill(&mut self.goals, &old.goals, new.goals);
        fill(&mut self.prerequisites, &old.prerequisites, new.prerequisites);
        fill(&mut self.impact, &old.impact, new.impact);
        fill(&mut self.steps, &old.steps, new.steps);
        fill(&mut self.verification, &old.verification, new.verification);
        fill(&mut self.rollback, &old.rollback, new.rollback);
        fill(&mut self.risks, &old.risks, new.risks);
    }

    /// Every section as plain text, by name, in the SOP's order.
    pub fn sections(&self) -> [(&'static str, String); 8] {
        let goals = self.goals.iter().map(|row| format!("{}\t{}\n", row.goal, row.criterion));
        let risks = self.risks.iter().map(|row| format!("{}\t{}\n", row.risk, row.mitigation));
        [
            ("background", self.background.clone()),
            ("goals", goals.collect()),
            ("prerequisites", self.prerequisites.clone()),
            ("impact", self.impact.clone()),
            ("steps", self.steps.clone()),
            ("verification", self.verification.clone()),
            ("rollback", self.rollback.clone()),
            ("risks", risks.collect()),
        ]
    }
}

impl Draft {
    /// What is wrong outside the playbook.
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        if self.title.is_empty() {
            problems.push(Problem::in_field("title", msg!("title-missing")));
        } else if self.title.chars().count() > limits::TITLE_CHARS || self.title.contains(char::is_control) {
            problems.push(Problem::in_field("title", msg!("title-too-long", limit = limits::TITLE_CHARS)));
        }
        if let Some(Err(message)) = self.window.as_ref().map(Window::check) {
            problems.push(Problem::in_field("window", message));
        }
        for (section, text) in self.record.sections() {
            if text.len() > limits::PROSE_BYTES {
                problems.push(Problem::in_field(section, msg!("text-too-long", limit = limits::PROSE_BYTES / 1024)));
            }
        }
        problems
    }

    /// The whole draft as text, for searching and for comparing two revisions.
    pub fn as_text(&self) -> String {
        let mut text = format!("{}\n", self.title);
        for (_, section) in self.record.sections().iter().filter(|(_, section)| !section.is_empty()) {
            text += &format!("{}\n", section.trim_end());
        }
        text.extend(self.params.iter().map(|(name, value)| format!("{name}={value}\n")));
        text + &self.playbook
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(ascii_case_insensitive)]
pub enum Class {
    /// Hosts outside production.
    A,
    /// A production change.
    #[default]
    C,
    /// An emergency.
    E,
}

pub struct Policy {
    pub approvals: usize,
    pub needs_window: bool,
    pub allows_production: bool,
    /// May take the locks of paused and failed changes.
    pub takes_over: bool,
}

impl Class {
    pub fn policy(self) -> Policy {
        match self {
            Self::A => Policy { approvals: 0, needs_window: false, allows_production: false, takes_over: false },
            Self::C => Policy { approvals: 1, needs_window: true, allows_production: true, takes_over: false },
            Self::E => Policy { approvals: 1, needs_window: false, allows_production: true, takes_over: true },
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Window {
    pub start: Timestamp,
    pub end: Timestamp,
    /// The zone that the window is shown in; the site's when absent.
    #[serde(default)]
    pub zone: Option<String>,
}

impl Window {
    /// A window from wall-clock times. One that the zone skips or repeats is refused.
    pub fn local(start: &str, end: &str, zone_name: &str) -> Result<Self, Message> {
        let zone = time_zone(zone_name)?;
        let instant = |text: &str| {
            let time: civil::DateTime = text.trim().parse().map_err(|_| msg!("bad-time", text = text))?;
            let instant = zone.to_ambiguous_timestamp(time).unambiguous();
            instant.map_err(|_| msg!("time-in-clock-change", time = time.strftime("%F %R"), zone = zone_name))
        };
        Ok(Self { start: instant(start)?, end: instant(end)?, zone: Some(zone_name.trim().into()) })
    }

    fn check(&self) -> Result<(), Message> {
        self.zone.as_deref().map(time_zone).transpose()?;
        if self.start < Timestamp::UNIX_EPOCH {
            return Err(msg!("bad-time", text = self.start));
        }
        if self.end > self.start { Ok(()) } else { Err(msg!("window-backwards")) }
    }
}

pub fn time_zone(name: &str) -> Result<TimeZone, Message> {
    TimeZone::get(name.trim()).map_err(|_| msg!("bad-zone", zone = name))
}

words! {
    /// Comments and appendices are added freely and void nothing.
    pub enum NoteKind { Comment, Defect, Deliverable }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Note {
    pub kind: NoteKind,
    pub author: String,
    pub text: String,
    pub at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approval {
    pub reviewer: String,
    pub digest: String,
    pub at: Timestamp,
}

/// A row of the audit trail.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AuditEvent {
    pub at: Timestamp,
    /// Absent when the portal acted by itself.
    pub actor: Option<String>,
    pub change: Option<ChangeId>,
    pub what: Message,
}
