//! One pass over a playbook with the facts known so far.

use super::{Aim, Planner, Replanned};
use crate::model::*;
use crate::msg;
use crate::playbook::document::{Step, stage_labels, stage_name};
use crate::playbook::grammar::{self, AS, CHECK, NAME, ONCE, WHEN};
use crate::playbook::render::Renderer;
use crate::playbook::scope::Shared;
use crate::playbook::shape::{Shape, optional};
use crate::playbook::step::{Context, Defaults, Made, Script};
use crate::playbook::template::plain;
use crate::playbook::world::{Depth, FileKey, Halt, Viewpoint, World};
use crate::playbook::yaml::Tree;
use indexmap::IndexMap;
use minijinja::Value;
use serde::Deserialize;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

pub struct Pass<'p, 'a> {
    pub planner: &'p Planner<'a>,
    aim: Aim,
    pub world: World<'a>,
    shared: Arc<Shared>,
    pub plan: Plan,
    /// Each problem once, with the hosts that have it.
    problems: IndexMap<Problem, BTreeSet<HostName>>,
    /// Files whose edits cancel out, and so are left out.
    unchanged: HashSet<FileKey>,
    /// One-shots of earlier runs that no step has claimed yet, by stage and host.
    ran: HashMap<(String, HostName), Vec<&'a Op>>,
    /// The triggers notified so far in this stage, each with the host that notified it.
    notified: HashSet<(String, HostName)>,
}

impl<'p, 'a> Pass<'p, 'a> {
    pub fn new(
        planner: &'p Planner<'a>,
        facts: &'a Facts,
        aim: Aim,
        variables: Variables,
        unchanged: HashSet<FileKey>,
    ) -> Self {
        let shared = Shared::new(planner.inventory.clone(), planner.bound, variables);
        for host in facts.hosts.keys() {
            if let Some(Fact::System(system)) = facts.get(host, &Query::System) {
                let os = Value::from_pairs(system.os.iter().map(|(key, value)| (key.as_str(), value.as_str())));
                shared.state().os.insert(host.clone(), os);
            }
        }
        let world = World::new(facts, planner.approved_hosts);
        let mut ran = HashMap::<_, Vec<_>>::new();
        for (stage, host, op) in planner.history.ran.iter().filter(|_| aim != Aim::Converge) {
            ran.entry((stage.clone(), host.clone())).or_default().push(op);
        }
        let (plan, problems, notified) = Default::default();
        Self { planner, aim, world, shared, plan, problems, unchanged, ran, notified }
    }

    pub fn finish(self) -> Planning<Plan> {
        let Self { world, plan, problems, shared, planner, .. } = self;
        world.conclude(|world| {
            let on_hosts = |(mut problem, hosts): (Problem, BTreeSet<HostName>)| {
                if !hosts.is_empty() {
                    problem.message = msg!("on-hosts", hosts = listed(hosts)).because(problem.message);
                }
                Problem { message: planner.masker.message(problem.message), ..problem }
            };
            let problems = problems.into_iter().map(on_hosts).collect();
            let variables = std::mem::take(&mut shared.state().variables);
            Plan {
                problems,
                variables,
                unreachable: world.unreachable(),
                hosts: world.hosts,
                blobs: world.blobs,
                ..plan
            }
        })
    }

    pub fn finish_one<T>(mut self, result: Result<T, Halt>) -> Planning<Result<(T, Blobs), Message>> {
        if let Err(Halt::Introduce(host)) = &result {
            let _ = self.world.system(host);
        }
        self.world.conclude_one(result)
    }

    /// Notes why something could not be planned.
    pub fn halted(&mut self, halt: Halt, place: Option<Place>, host: Option<&HostName>) {
        match halt {
            Halt::Wait => {}
            Halt::Introduce(other) => drop(self.world.system(&other)),
            halt => {
                let mut problem = halt.into_problem();
                problem.place = problem.place.or(place);
                self.problems.entry(problem).or_default().extend(host.cloned());
            }
        }
    }

    fn renderer(&self, stage: Option<Value>, host: Option<&HostName>) -> Renderer<'a> {
        let mut scope = self.shared.scope();
        (scope.stage, scope.host) = (stage, host.cloned());
        Renderer { playbook: self.planner.playbook, scope, language: &self.planner.draft.language }
    }

    fn hosts(&mut self, tree: &Tree) -> Result<Vec<HostName>, Halt> {
        let tree = tree.get("hosts").unwrap_or(tree);
        let names: Vec<String> = self.renderer(None, None).typed(tree, grammar::HOSTS)?;
        let mut hosts = self.planner.select(&names).map_err(|message| Halt::at(tree, message))?;
        // A host that has joined a group since was never part of this change.
        if let Some(approved) = self.planner.approved_hosts.filter(|_| self.aim != Aim::Apply) {
            hosts.retain(|host| approved.contains(host));
        }
        Ok(hosts)
    }

    pub fn pace(&self, stage: &Tree) -> Result<Pace, Halt> {
        #[derive(Deserialize, Default)]
        #[serde(default)]
        struct Keys {
            batch: Vec<Share>,
            confirm: bool,
            tolerate: Option<Share>,
        }
        let Keys { batch, confirm, tolerate } = self.renderer(None, None).fields(stage, grammar::PACE)?;
        Ok(Pace { name: stage_name(stage).into(), batch, confirm, tolerate })
    }

    pub fn stages(&mut self) {
        let chosen = &self.planner.draft.stages;
        for (index, stage) in self.planner.playbook.stages().iter().enumerate() {
            if !chosen.is_empty() && !stage_labels(stage).any(|label| chosen.iter().any(|name| name == label)) {
                continue;
            }
            self.world.stage = index;
            if let Err(halt) = self.stage(stage) {
                self.halted(halt, Some(stage.place), None);
            }
        }
        if self.world.hosts.is_empty() && self.problems.is_empty() {
            self.halted(msg!("plan-no-hosts").into(), None, None);
        }
    }

    fn stage(&mut self, stage: &'a Tree) -> Result<(), Halt> {
        let name = stage_name(stage);
        let hosts = self.hosts(stage)?;
        self.plan.stages.push(self.pace(stage)?);
        self.notified.clear();
        let stage_value = self.shared.stage(name, &hosts);
        let steps = |key| stage.items_of(key).iter().filter_map(Step::of);
        let excused = &self.planner.history.excused;
        // Triggers that run once wait for every host, so they are planned after all of them.
        for after_all in [false, true] {
            for (index, host) in hosts.iter().enumerate().filter(|(_, host)| !excused.contains(*host)) {
                let _ = self.world.system(host);
                let renderer = self.renderer(Some(stage_value.clone()), Some(host));
                let steps = steps("steps").enumerate().map(|(index, step)| (Origin::Step(index), step)).chain(
                    steps("triggers")
                        .map(|step| (Origin::Trigger(step.tree.text_of("name").unwrap_or_default().into()), step)),
                );
                for (origin, step) in steps {
                    let once = renderer.field(step.tree, ONCE)?.unwrap_or(false);
                    let id = ActionId { stage: name.into(), host: host.clone(), origin, item: None };
                    let is_trigger = matches!(id.origin, Origin::Trigger(_));
                    if after_all == (once && is_trigger) && (index == 0 || !once) && self.is_wanted(&id, after_all) {
                        self.step(&renderer, step, id, after_all);
                    }
                }
                if self.plan.actions.len() > limits::ACTIONS_PER_PLAN {
                    return Err(msg!("too-many-actions", limit = limits::ACTIONS_PER_PLAN).into());
                }
            }
        }
        Ok(())
    }

    fn is_wanted(&self, id: &ActionId, after_all: bool) -> bool {
        let Origin::Trigger(name) = &id.origin else { return true };
        let notified = match after_all {
            true => self.notified.iter().any(|(notified, _)| notified == name),
            false => self.notified.contains(&(name.clone(), id.host.clone())),
        };
        self.aim == Aim::Apply && (notified || self.planner.history.is_due(id))
    }

    fn step(&mut self, renderer: &Renderer<'a>, step: Step<'a>, id: ActionId, after_all: bool) {
        let items = match step.tree.get("for_each").map(|tree| renderer.items(tree)).transpose() {
            Ok(None) => vec![(None, Ok(renderer.clone()))],
            Ok(Some(items)) => items
                .into_iter()
                .enumerate()
                .map(|(index, item)| (Some(index), Ok(with_item(renderer, item))))
                .collect(),
            Err(halt) => vec![(None, Err(halt))],
        };
        for (item, scoped) in items {
            let id = ActionId { item, ..id.clone() };
            if self.aim == Aim::Converge && self.planner.history.waived.contains(&id) {
                continue;
            }
            let (scoped, made) = match scoped {
                Ok(scoped) => (scoped.clone(), self.make(&scoped, step, &id)),
                Err(halt) => (renderer.clone(), Err(halt)),
            };
            let host = id.host.clone();
            let made = made.or_else(|halt| self.defer(&scoped, step, &host, halt));
            if let Err(halt) = made.and_then(|made| self.add(&scoped, step, id, after_all, made)) {
                self.halted(halt, Some(step.tree.place), Some(&host));
            }
        }
    }

    fn viewpoint(&self, renderer: &Renderer, step: Step, host: &HostName) -> Result<Viewpoint, Halt> {
        let host = match renderer.field::<Vec<String>>(step.tree, optional("run_on", grammar::HOSTS))? {
            Some(names) => self.planner.first_of(&names)?,
            None => host.clone(),
        };
        Ok(Viewpoint { host, user: renderer.field(step.tree, AS)? })
    }

    fn make(&mut self, renderer: &Renderer<'a>, step: Step<'a>, id: &ActionId) -> Result<Made, Halt> {
        let host = &id.host;
        if renderer.field(step.tree, WHEN)? == Some(false) {
            return Ok(Made::default());
        }
        let from = self.viewpoint(renderer, step, host)?;
        let _ = self.world.system(&from.host);
        // A trigger runs whenever it is due, however often it has before.
        let mut never = Vec::new();
        let ran = self
            .ran
            .get_mut(&(id.stage.clone(), host.clone()))
            .filter(|_| matches!(id.origin, Origin::Step(_)))
            .unwrap_or(&mut never);
        let mut context = Context {
            ran,
            planner: self.planner,
            aim: self.aim,
            world: &mut self.world,
            renderer,
            step,
            from,
            made: Made::default(),
        };
        self.shared.printed_private.store(false, std::sync::atomic::Ordering::Relaxed);
        (step.kind.plan)(&mut context)?;
        let mut state = self.shared.state();
        for (name, variable) in &context.made.learned {
            state.pending.remove(&(host.clone(), name.clone()));
            state.variables.entry(host.clone()).or_default().insert(name.clone(), variable.clone());
        }
        Ok(context.made)
    }

    /// Stands in for a step that only the run can plan.
    fn defer(&mut self, renderer: &Renderer<'a>, step: Step<'a>, host: &HostName, halt: Halt) -> Result<Made, Halt> {
        self.await_variables(step, host);
        let Halt::Later(why) = halt else { return Err(halt) };
        let path: Option<RemotePath> = renderer.field(step.body, optional("path", Shape::Path)).ok().flatten();
        let from = self.viewpoint(renderer, step, host).map_err(|halt| Halt::Fail(halt.into_problem()))?;
        if let Some(path) = path.as_ref().filter(|_| !step.body.has("into"))
            && let Ok(located) = self.world.locate(&from, path, Depth::Outline)
        {
            self.world.forget(&from.host, &located);
        }
        let mut written = self.planner.playbook.written(step.tree);
        if let Some(item) = &renderer.scope.item {
            written += &format!("\n# item: {}", plain(item).unwrap_or_else(|_| item.to_string()));
        }
        let irreversible =
            renderer.field(step.body, optional("irreversible", Shape::Flag)).ok().flatten().unwrap_or(false);
        let ops = vec![Op::Deferred { written, why, irreversible }];
        Ok(Made { subject: path.map(|path| path.to_string()).unwrap_or_default(), ops, ..Made::default() })
    }

    fn await_variables(&self, step: Step, host: &HostName) {
        self.shared.state().pending.extend(step.defines().map(|name| (host.clone(), name.to_string())));
    }

    fn add(
        &mut self,
        renderer: &Renderer<'a>,
        step: Step<'a>,
        id: ActionId,
        after_all: bool,
        made: Made,
    ) -> Result<(), Halt> {
        let Made { subject, mut ops, concealed, is_risky, has_run, .. } = made;
        self.plan.concealed.extend(concealed);
        if ops.is_empty() && !has_run {
            return Ok(());
        }
        let target = self.viewpoint(renderer, step, &id.host)?.host;
        let name = match renderer.field(step.tree, NAME) {
            Ok(Some(name)) => name,
            Ok(None) | Err(Halt::Later(_)) => format!("{} {subject}", step.kind.name).trim_end().to_string(),
            Err(halt) => return Err(halt),
        };
        ops.retain(|op| {
            op.put().is_none_or(|put| !self.unchanged.contains(&FileKey::of(&target, &put.path, &put.shared)))
        });
        let note =
            has_run.then(|| msg!("note-already-ran", step = name)).filter(|note| !self.plan.notes.contains(note));
        self.plan.notes.extend(note);
        if ops.iter().any(|op| matches!(op, Op::Run(_))) {
            self.await_variables(step, &id.host);
        }
        let notify: Vec<String> = step.tree.texts_of("notify").map(String::from).collect();
        for op in ops.iter().filter(|op| !matches!(op, Op::Check(_))) {
            self.notified.extend(notify.iter().map(|name| (name.clone(), id.host.clone())));
            self.world.altered.insert(target.clone());
            if op.put().is_none() && !matches!(op, Op::Deferred { why, .. } if why.key == "later-hidden-pattern") {
                self.world.commanded.insert(target.clone());
            }
        }
        if !ops.is_empty() {
            let risk =
                renderer.field(step.tree, grammar::RISK)?.unwrap_or(if is_risky { Risk::High } else { Risk::Normal });
            self.plan.actions.push(Action { id, target, name, risk, notify, after_all, ops });
        }
        Ok(())
    }

    pub fn one_step(&mut self, stage: &'a Tree, step: Step<'a>, action: &Action) -> Result<Replanned, Halt> {
        let hosts = self.hosts(stage)?;
        let host = &action.id.host;
        let renderer = self.renderer(Some(self.shared.stage(stage_name(stage), &hosts)), Some(host));
        let scopes: Vec<Renderer> = match step.tree.get("for_each") {
            None => vec![renderer],
            Some(tree) => {
                let items = renderer.items(tree)?.into_iter().enumerate();
                items
                    .filter(|(index, _)| action.id.item.is_none_or(|item| item == *index))
                    .map(|(_, item)| with_item(&renderer, item))
                    .collect()
            }
        };
        let mut replanned = Replanned::default();
        for renderer in scopes {
            let made = self.make(&renderer, step, &action.id)?;
            if !made.ops.is_empty() && self.viewpoint(&renderer, step, host)?.host != action.target {
                return Err(msg!("moved-differs", host = action.target, step = action.name).into());
            }
            replanned.ops.extend(made.ops);
            replanned.learned.extend(made.learned);
            replanned.concealed.extend(made.concealed);
        }
        Ok(replanned)
    }

    pub fn checks(&mut self, at_start: bool) {
        let root = &self.planner.playbook.root;
        if self.aim == Aim::Apply {
            self.plan.prechecks = self.host_checks(root.items_of("prechecks"), at_start);
        }
        // A change that runs only some stages cannot be held to the goals of the whole.
        let is_whole = self.plan.stages.len() == self.planner.playbook.stages().len();
        if is_whole {
            self.plan.goals = self.host_checks(root.items_of("goals"), at_start);
        } else if root.has("goals") {
            self.plan.notes.push(msg!("note-goals-left-out"));
        }
        // Their hosts are approved with the change, and a slip in one is found before it is needed.
        if self.aim == Aim::Apply {
            self.host_checks(self.planner.playbook.rollback().items_of("goals"), at_start);
        }
    }

    pub fn host_checks(&mut self, trees: &[Tree], at_start: bool) -> Vec<HostCheck> {
        let mut checks = Vec::new();
        for tree in trees {
            let once = self.renderer(None, None).field(tree, ONCE).is_ok_and(|once| once == Some(true));
            let hosts = self.hosts(tree).map_err(|halt| self.halted(halt, Some(tree.place), None)).unwrap_or_default();
            let excused = &self.planner.history.excused;
            for host in hosts.iter().filter(|host| !excused.contains(*host)).take(if once { 1 } else { usize::MAX }) {
                let _ = self.world.system(host);
                match self.host_check(tree, host, at_start) {
                    Ok(check) => checks.extend(check),
                    // A goal may use what the run captures.
                    Err(Halt::Later(_)) if self.aim == Aim::Apply => {}
                    Err(halt) => self.halted(halt, Some(tree.place), Some(host)),
                }
            }
        }
        checks
    }

    fn host_check(&self, tree: &Tree, host: &HostName, at_start: bool) -> Result<Option<HostCheck>, Halt> {
        let renderer = self.renderer(None, Some(host));
        let at = |moment| !tree.has("at") || tree.texts_of("at").any(|at| at == moment);
        if renderer.field(tree, WHEN)? == Some(false) || at_start && !at("start") {
            return Ok(None);
        }
        let check = renderer.fields::<Script>(tree, CHECK)?.check(Defaults::of(&renderer)?, &renderer.field(tree, AS)?);
        let severity =
            renderer.field(tree, optional("severity", Shape::Choice(&["block", "warn"])))?.unwrap_or_default();
        Ok(Some(HostCheck {
            name: renderer.field(tree, optional("name", Shape::Prose))?.unwrap_or_default(),
            host: host.clone(),
            check,
            severity: if at_start || at("plan") { severity } else { Severity::Warn },
            trusted: self.planner.trusts(host),
        }))
    }
}

fn with_item<'a>(renderer: &Renderer<'a>, item: Value) -> Renderer<'a> {
    let mut renderer = renderer.clone();
    renderer.scope.item = Some(item);
    renderer
}
