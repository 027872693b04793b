//! Everything that a worker needs for one run, read once when it takes the run.

use super::Worker;
use super::recorder::Recorder;
use crate::model::*;
use crate::playbook::{Bound, History, Planner, Playbook, Trust, library};
use crate::ssh::Fleet;
use crate::store::{Claim, Db};
use crate::workflow::{Ending, Update};
use anyhow::{Context, Result, ensure};
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};
use std::{cell::RefCell, sync::Arc};
use tokio::sync::watch;

pub struct Job<'w> {
    pub worker: &'w Worker,
    pub claim: &'w Claim,
    pub situation: Situation,
    /// The revision that the run is for.
    pub draft: Draft,
    pub playbook: Playbook,
    pub bound: Bound,
    pub inventory: Arc<Inventory>,
    pub secret_versions: BTreeMap<String, i32>,
    /// The plan that the run may not exceed.
    pub approved: Option<Manifest>,
    pub fleet: Fleet,
    pub stop: watch::Receiver<Option<Stop>>,
    /// Masks stored secrets only, for a reviewer who reveals hidden files.
    pub secret_masker: Masker,
    masker: RefCell<Arc<Masker>>,
    recorder: Recorder,
    loaded: Instant,
}

impl<'w> Job<'w> {
    /// A change whose parameters no longer fit the site gives an ending instead.
    pub async fn load(
        worker: &'w Worker,
        claim: &'w Claim,
        stop: watch::Receiver<Option<Stop>>,
    ) -> Result<Result<Self, Ending>> {
        let run = &claim.run;
        let mut db = worker.store.read().await?;
        let situation = db.situation(run.change).await?.context("the change is gone")?;
        let loaded = Instant::now();
        let approved = match run.basis {
            Some(basis) => {
                let (manifest, digest) = db.manifest(basis).await?;
                ensure!(
                    run.kind != RunKind::Apply || situation.change.digest == Some(digest),
                    "the stored manifest is not the approved one"
                );
                Some(manifest)
            }
            None => None,
        };
        // What runs is the text inside the manifest, which is what the approval's digest covers.
        let draft = match &approved {
            Some(manifest) => manifest.draft.clone(),
            None => db.revision(run.change, run.revision).await?,
        };
        let inventory = Arc::new(db.inventory().await?);
        let (secrets, masker) = db.secrets().await?;
        let fleet = Fleet::new(inventory.clone(), db.credentials().await?);
        drop(db);

        let failed = |problems: Vec<Problem>| {
            Ok(Err(Ending::new(RunState::Failed, problems.into_iter().map(|problem| problem.message).collect())))
        };
        let playbook = match Playbook::parse(&draft.playbook) {
            Ok(playbook) => playbook,
            Err(problems) => return failed(problems),
        };
        let bound = match playbook.bind(&draft.params, &inventory, &secrets) {
            Ok(bound) => bound,
            // The ledger is enough to undo a change, and a run that has begun must still be settled.
            Err(_) if run.begun || matches!(run.kind, RunKind::Rollback | RunKind::RollbackPlan) => Bound::default(),
            Err(problems) => return failed(problems),
        };
        let secret_versions = secrets.into_iter().map(|(name, secret)| (name, secret.version)).collect();
        let secret_masker = masker.clone();
        let (masker, recorder) = (RefCell::new(Arc::new(masker)), Recorder::new(worker.portal.clone(), claim.clone()));
        Ok(Ok(Self {
            worker,
            claim,
            situation,
            draft,
            playbook,
            bound,
            inventory,
            secret_versions,
            approved,
            fleet,
            stop,
            secret_masker,
            masker,
            recorder,
            loaded,
        }))
    }

    pub fn run(&self) -> &Run {
        &self.claim.run
    }

    pub async fn db(&self) -> Result<Db> {
        self.worker.store.read().await
    }

    pub fn key(&self) -> &HashKey {
        self.worker.store.hash_key()
    }

    pub fn masker(&self) -> Arc<Masker> {
        self.masker.borrow().clone()
    }

    /// Masks this text too, from now on.
    pub fn conceal(&self, texts: &[String]) {
        if !texts.is_empty() {
            self.masker.replace_with(|masker| Arc::new(masker.and(texts)));
        }
    }

    pub async fn record(&self, mut update: Update) -> Result<()> {
        let masker = self.masker();
        for new in &mut update.log {
            new.chunk.note = new.chunk.note.take().map(|note| masker.message(note));
        }
        self.recorder.record(update, masker).await
    }

    pub async fn note(&self, note: Message) -> Result<()> {
        let mut update = Update::default();
        update.note(None, note);
        self.record(update).await
    }

    pub fn stop(&self) -> Option<Stop> {
        *self.stop.borrow()
    }

    /// By the database's clock. A rollback may run at any hour.
    pub fn window_is_over(&self) -> bool {
        let window = self.draft.window.as_ref().filter(|_| self.run().kind == RunKind::Apply);
        window.is_some_and(|window| {
            self.situation.now.duration_until(window.end).as_secs_f64() <= self.loaded.elapsed().as_secs_f64()
        })
    }

    /// How long to keep trying a host whose link has failed in the middle of a run.
    pub fn patience(&self) -> Duration {
        self.worker.takeover * 8
    }

    /// Where the author's shell may run before anyone has approved it.
    pub fn trust_before_approval(&self) -> Trust {
        match (library::is_published(&self.draft.playbook), self.draft.class.policy().approvals) {
            (true, _) => Trust::Everywhere,
            (false, 0) => Trust::OutsideProduction,
            (false, _) => Trust::Nowhere,
        }
    }

    pub fn planner<'a>(
        &'a self,
        masker: &'a Masker,
        history: &'a History,
        trust: Trust,
        approved_hosts: Option<&'a BTreeSet<HostName>>,
    ) -> Planner<'a> {
        let Self { playbook, draft, bound, inventory, .. } = self;
        Planner { playbook, draft, bound, inventory, masker, history, trust, approved_hosts }
    }

    /// What the runs that applied these changes have done, in this order.
    pub async fn history(&self, changes: impl IntoIterator<Item = ChangeId>) -> Result<History> {
        let mut db = self.db().await?;
        let mut runs = Vec::new();
        for change in changes {
            for run in db.runs(change).await?.into_iter().filter(|run| run.kind == RunKind::Apply && run.begun) {
                runs.push(db.progress(run.id).await?);
            }
        }
        let history = History::of(&runs);
        let secret = history.variables.values().flat_map(BTreeMap::values).filter(|variable| variable.secret);
        self.conceal(&secret.map(|variable| variable.value.clone()).collect::<Vec<_>>());
        Ok(history)
    }

    /// This change's history, after that of the change which it repairs and of its earlier repairs.
    pub async fn own_history(&self) -> Result<History> {
        let Change { id, repairs, .. } = self.situation.change;
        let changes = match repairs {
            Some(first) => self.db().await?.lineage(first, id).await?,
            None => vec![id],
        };
        self.history(changes).await
    }
}
