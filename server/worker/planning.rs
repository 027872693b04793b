//! The runs that change nothing: a plan, a rollback's plan, and a check for drift.

use super::checks::{failures, run_checks};
use super::gather::gather;
use super::job::Job;
use crate::model::*;
use crate::msg;
use crate::playbook::{Aim, History, Rollback, Trust, cede_to_later};
use crate::store::NewPlan;
use crate::view::{PlanReport, Reporter};
use crate::workflow::Ending;
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// How a plan is made.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub aim: Aim,
    pub trust: Trust,
    pub at_start: bool,
    pub approved_hosts: Option<&'a BTreeSet<HostName>>,
    pub patience: Duration,
}

impl<'a> Terms<'a> {
    /// After approval: any shell of the change may run, but only on the hosts that were approved.
    pub fn approved(job: &'a Job, aim: Aim, patience: Duration) -> Self {
        Self {
            aim,
            trust: Trust::Everywhere,
            at_start: true,
            approved_hosts: job.approved.as_ref().map(|manifest| &manifest.targets),
            patience,
        }
    }
}

pub async fn carry_out(job: &Job<'_>) -> Result<Ending> {
    if job.run().kind == RunKind::Drift { drift(job).await } else { plan_for_review(job).await }
}

/// The plan that a person will be shown.
pub async fn plan_for_review(job: &Job<'_>) -> Result<Ending> {
    let terms = Terms {
        aim: Aim::Apply,
        trust: job.trust_before_approval(),
        at_start: false,
        approved_hosts: None,
        patience: Duration::ZERO,
    };
    let plan = make_plan(job, &job.own_history().await?, terms).await?;
    let checks = prechecks(job, &plan, terms.patience).await;
    let outcome = [failures(&checks), shortcomings(&plan)].concat();
    let state = if outcome.is_empty() { RunState::Done } else { RunState::Failed };
    Ok(Ending { plan: Some(stored(job, &plan, checks, outcome.is_empty())), ..Ending::new(state, outcome) })
}

pub async fn prechecks(job: &Job<'_>, plan: &Plan, patience: Duration) -> Vec<CheckResult> {
    let reachable: Vec<_> =
        plan.prechecks.iter().filter(|check| !plan.unreachable.contains_key(&check.host)).cloned().collect();
    run_checks(job, Purpose::Precheck, &reachable, patience).await
}

/// The change whose ledger a run undoes, if it undoes one.
pub fn undone_change(job: &Job) -> Option<ChangeId> {
    match job.run().kind {
        RunKind::Rollback | RunKind::RollbackPlan => Some(job.run().change),
        _ => job.situation.change.reverts,
    }
}

pub async fn make_plan(job: &Job<'_>, history: &History, terms: Terms<'_>) -> Result<Plan> {
    let mut plan = match undone_change(job) {
        Some(change) => rollback_plan(job, change, terms).await?,
        None => {
            let masker = job.masker();
            let planner = job.planner(&masker, history, terms.trust, terms.approved_hosts);
            gather(&job.fleet, terms.patience, |facts| planner.plan(facts, terms.aim, terms.at_start)).await
        }
    };
    job.conceal(&plan.concealed);
    let owner = job.situation.change.repairs.or((job.run().kind == RunKind::Drift).then_some(job.run().change));
    if let Some(owner) = owner.filter(|_| undone_change(job).is_none()) {
        let subjects: Vec<_> = plan
            .actions
            .iter()
            .flat_map(|action| action.ops.iter().flat_map(|op| op.subjects(&action.target)))
            .collect();
        let mut db = job.db().await?;
        let later = db.later_entries(owner, &subjects).await?;
        let blobs = db.blobs(&later.iter().filter_map(|(_, entry)| entry.put()).flat_map(Put::blobs).collect()).await?;
        cede_to_later(&mut plan, &later, &blobs);
    }
    Ok(plan)
}

async fn rollback_plan(job: &Job<'_>, change: ChangeId, terms: Terms<'_>) -> Result<Plan> {
    let mut history = job.history([change]).await?;
    history.excused.extend(job.run().options.keep.iter().filter_map(|name| HostName::parse(name).ok()));
    let mut db = job.db().await?;
    // Once the actions have run, only the goals are wanted.
    let entries = if terms.aim == Aim::Converge { Vec::new() } else { db.open_entries(change, None).await? };
    let blobs = db.blobs(&entries.iter().filter_map(|(_, entry)| entry.put()).flat_map(Put::blobs).collect()).await?;
    // The rollback goals are for the hosts that the change was approved for, not for newcomers.
    let mut hosts = BTreeSet::new();
    for basis in db
        .runs(change)
        .await?
        .into_iter()
        .filter(|run| run.kind == RunKind::Apply && run.begun)
        .filter_map(|run| run.basis)
    {
        hosts.extend(db.manifest(basis).await?.0.targets);
    }
    drop(db);
    let masker = job.masker();
    let planner = job.planner(&masker, &history, terms.trust, Some(&hosts));
    let rollback = Rollback { planner: &planner, entries: &entries, blobs: &blobs, keep: &job.run().options.keep };
    Ok(gather(&job.fleet, terms.patience, |facts| rollback.plan(facts)).await)
}

async fn drift(job: &Job<'_>) -> Result<Ending> {
    job.approved.as_ref().context("a finished change has no manifest")?;
    let mut history = job.own_history().await?;
    history.waived.clear();
    let mut plan = make_plan(job, &history, Terms::approved(job, Aim::Converge, Duration::ZERO)).await?;
    // Nothing is starting up, so there is nothing to wait for.
    plan.goals.iter_mut().for_each(|goal| goal.check.within_seconds = 0);
    plan.goals.retain(|goal| !plan.unreachable.contains_key(&goal.host));
    let checks = run_checks(job, Purpose::Goal, &plan.goals, Duration::ZERO).await;
    let found = [left_to_do(&plan, "outcome-drifted"), failures(&checks)].concat();
    let state = match (found.is_empty() && plan.problems.is_empty(), plan.unreachable.is_empty()) {
        (false, _) => RunState::Drifted,
        (true, false) => RunState::Failed,
        (true, true) => RunState::Done,
    };
    Ok(Ending {
        plan: Some(stored(job, &plan, checks, false)),
        ..Ending::new(state, [found, shortcomings(&plan)].concat())
    })
}

/// A sentence about a plan's actions, if it has any.
pub fn left_to_do(plan: &Plan, key: &'static str) -> Vec<Message> {
    let hosts: BTreeSet<_> = plan.actions.iter().map(|action| &action.target).collect();
    let steps: indexmap::IndexSet<_> = plan.actions.iter().map(|action| &action.name).collect();
    Vec::from_iter((!hosts.is_empty()).then(|| msg!(key, hosts = listed(hosts), steps = listed(steps))))
}

/// Why a plan is not complete.
pub fn shortcomings(plan: &Plan) -> Vec<Message> {
    let unreachable =
        plan.unreachable.iter().map(|(host, cause)| msg!("host-unreachable", host = host).because(cause.clone()));
    unreachable.chain(plan.problems.iter().map(|problem| problem.message.clone())).take(20).collect()
}

pub fn stored(job: &Job, plan: &Plan, checks: Vec<CheckResult>, with_manifest: bool) -> NewPlan<PlanReport> {
    let signed: Vec<Signed> = plan.actions.iter().map(|action| job.key().sign(action, &plan.blobs)).collect();
    let with_undo = matches!(job.run().kind, RunKind::Plan | RunKind::Apply);
    let reporter = Reporter { masker: &job.masker(), blobs: &plan.blobs, reveal: false, with_undo };
    let report = reporter.plan(plan, &signed, checks.clone());
    let revealed = report
        .has_hidden
        .then(|| Reporter { reveal: true, masker: &job.secret_masker, ..reporter }.plan(plan, &signed, checks));
    let routes = plan.hosts.iter().filter_map(|host| job.inventory.route(host).ok()).flatten();
    let hosts: BTreeMap<_, _> = routes.map(|host| (&host.name, host.clone())).collect();
    let manifest = with_manifest.then(|| Manifest {
        format: MANIFEST_FORMAT,
        change: job.run().change,
        draft: job.draft.clone(),
        hosts: hosts.into_values().collect(),
        targets: plan.hosts.clone(),
        secrets: job.bound.secrets.clone(),
        actions: signed,
    });
    NewPlan { manifest, targets: plan.hosts.clone(), resources: plan.resources(), report, revealed }
}
