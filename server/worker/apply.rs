//! A run that changes hosts, from the fresh plan to the last one.

use super::checks::{failures, run_checks};
use super::execute::{Executor, Halt, Setup};
use super::job::Job;
use super::planning::{Terms, left_to_do, make_plan, plan_for_review, prechecks, shortcomings, stored, undone_change};
use crate::model::*;
use crate::msg;
use crate::playbook::Aim;
use crate::workflow::{Ending, Update};
use anyhow::Result;
use std::collections::BTreeSet;
use std::time::Duration;

pub async fn carry_out(job: &Job<'_>) -> Result<Ending> {
    let mut ending = advance(job).await?;
    let masker = job.masker();
    ending.outcome = ending.outcome.into_iter().map(|message| masker.message(message)).collect();
    Ok(ending)
}

async fn advance(job: &Job<'_>) -> Result<Ending> {
    let run = job.run();
    let moved =
        job.approved.as_ref().map(|manifest| manifest.moved(&job.inventory, &job.secret_versions)).unwrap_or_default();
    let (setup, progress, blobs) = if run.begun {
        job.note(msg!("log-carrying-on")).await?;
        let mut db = job.db().await?;
        let progress = db.progress(run.id).await?;
        let blobs = db.blobs(&progress.iter().flat_map(Progress::blobs).collect()).await?;
        (db.setup(run.id).await?, progress, blobs)
    } else {
        match begin(job, moved.clone()).await? {
            Ok(begun) => begun,
            Err(ending) => return Ok(ending),
        }
    };
    // What was under way is always settled, even if nothing more may start.
    let hold = run.options.hold || run.kind == RunKind::Apply && !moved.is_empty();
    let (halt, excused) = Executor::new(job, setup, &progress, blobs, hold).run(progress).await?;
    let mut ending = match halt {
        None => verify(job, excused).await?,
        Some(Halt::Failed(outcome)) => Ending::new(RunState::Failed, outcome),
        Some(Halt::Paused(outcome)) => Ending::new(RunState::Paused, [outcome, moved].concat()),
        Some(Halt::Confirm { batch, what }) => {
            Ending { awaiting: Some(batch), ..Ending::new(RunState::Paused, vec![what]) }
        }
    };
    ending.roll_back = ending.state == RunState::Failed
        && !hold
        && undone_change(job).is_none()
        && job.playbook.rolls_back_on_failure();
    Ok(ending)
}

/// Plans again, and stores the actions if they are within what was approved. Touches no host.
async fn begin(job: &Job<'_>, moved: Vec<Message>) -> Result<Result<(Setup, Vec<Progress>, Blobs), Ending>> {
    let refused = |outcome| Ok(Err(Ending::new(RunState::Refused, outcome)));
    if !moved.is_empty() {
        return back_to_review(job, moved).await.map(Err);
    }
    job.note(msg!("log-planning")).await?;
    let history = job.own_history().await?;
    let patience = Duration::from_secs(2);
    let plan = make_plan(job, &history, Terms::approved(job, Aim::Apply, patience)).await?;
    let newcomers = plan.unreachable.values().filter(|cause| cause.key == "moved-host-added");
    if let newcomers @ [_, ..] = &newcomers.cloned().collect::<Vec<_>>()[..] {
        return back_to_review(job, newcomers.to_vec()).await.map(Err);
    }
    let checks = prechecks(job, &plan, patience).await;
    let blocking = failures(&checks);
    if !checks.is_empty() {
        job.record(Update::of_checks(checks)).await?;
    }
    if !blocking.is_empty() || !plan.unreachable.is_empty() {
        return refused([blocking, shortcomings(&plan)].concat());
    }
    if !plan.problems.is_empty() {
        return back_to_review(job, shortcomings(&plan)).await.map(Err);
    }
    let approved = match &job.approved {
        None => ApprovedPlan::automatic_rollback(plan, job.key()),
        Some(manifest) => match covers(&manifest.actions, plan, job.key()) {
            Ok(approved) => approved,
            Err(moved) => return back_to_review(job, moved).await.map(Err),
        },
    };

    let (plan, signed) = approved.into_parts();
    let is_undo = undone_change(job).is_some();
    let progress = (1..).zip(plan.actions).zip(signed).map(|((position, action), approved)| {
        // A rollback plans only the triggers that it owes.
        let due = action.trigger().is_some() && (is_undo || history.is_due(&action.id));
        Progress { due, ..Progress::new(position, action, approved) }
    });
    let progress: Vec<Progress> = progress.collect();
    let setup = Setup { stages: plan.stages, variables: plan.variables, concealed: plan.concealed, ran: history.ran };
    let update = Update {
        new_blobs: progress.iter().flat_map(Progress::blobs).collect(),
        blobs: plan.blobs,
        progress,
        ..Update::default()
    };
    let unmet = job.worker.portal.begin(job.claim, &setup, &update, &job.masker()).await?;
    if unmet.is_empty() { Ok(Ok((setup, update.progress, update.blobs))) } else { refused(unmet) }
}

/// The hosts no longer give the approved plan. The reviewer gets the one that they give now.
async fn back_to_review(job: &Job<'_>, mut moved: Vec<Message>) -> Result<Ending> {
    moved.truncate(20);
    if job.run().kind == RunKind::Rollback {
        return Ok(Ending::new(RunState::Refused, [vec![msg!("outcome-rollback-moved")], moved].concat()));
    }
    let plan = plan_for_review(job).await?.plan;
    Ok(Ending { plan, moved: true, ..Ending::new(RunState::Refused, [vec![msg!("outcome-moved")], moved].concat()) })
}

/// Checks the goals, then plans once more to prove that nothing is left.
async fn verify(job: &Job<'_>, excused: BTreeSet<HostName>) -> Result<Ending> {
    let mut history = job.own_history().await?;
    history.excused.extend(excused.iter().cloned());
    let terms = Terms::approved(job, Aim::Converge, job.patience());
    job.note(msg!("log-verifying")).await?;
    let mut plan = make_plan(job, &history, terms).await?;
    let checks = run_checks(job, Purpose::Goal, &plan.goals, job.patience()).await;
    let mut outcome = failures(&checks);
    if !checks.is_empty() {
        job.record(Update::of_checks(checks)).await?;
    }
    if undone_change(job).is_some() {
        plan.actions.clear();
    } else if !plan.goals.is_empty() {
        plan = make_plan(job, &history, terms).await?;
    }
    outcome.extend([left_to_do(&plan, "outcome-not-converged"), shortcomings(&plan)].concat());
    let state = if outcome.is_empty() { RunState::Done } else { RunState::Failed };
    outcome.extend((!excused.is_empty()).then(|| msg!("outcome-tolerated", hosts = listed(&excused))));
    let left = (!plan.actions.is_empty()).then(|| stored(job, &plan, Vec::new(), false));
    Ok(Ending { plan: left, ..Ending::new(state, outcome) })
}
