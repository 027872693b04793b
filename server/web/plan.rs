//! A plan on a page, and one operation of the ledger.

use super::{Page, frame::Frame, show};
use crate::model::{ChangeId, CheckResult, EntryId, Risk, Verdict};
use crate::view::{OpReport, PlanReport, StepReport};
use crate::workflow::Portal;
use askama::Template;
use axum::extract::{Path, State};

#[derive(Template)]
#[template(path = "parts/plan.html")]
pub struct PlanPart<'a> {
    pub f: &'a Frame,
    pub plan: &'a PlanReport,
}

#[derive(Template)]
#[template(path = "parts/op.html")]
pub struct OpPart<'a> {
    pub f: &'a Frame,
    pub op: &'a OpReport,
}

#[derive(Template)]
#[template(path = "parts/checks.html")]
pub struct ChecksPart<'a> {
    pub f: &'a Frame,
    pub results: &'a [CheckResult],
}

impl PlanPart<'_> {
    /// The steps that a reviewer should read first.
    fn hazards(&self) -> Vec<&StepReport> {
        let mut steps: Vec<_> = self.plan.steps().filter(|step| step.risk == Risk::High || step.irreversible).collect();
        steps.dedup_by_key(|step| (step.name.clone(), step.risk, step.irreversible));
        steps
    }
}

pub async fn entry(State(portal): State<Portal>, f: Frame, Path((id, entry)): Path<(ChangeId, EntryId)>) -> Page {
    show(OpPart { f: &f, op: &portal.entry_report(id, entry).await? })
}
