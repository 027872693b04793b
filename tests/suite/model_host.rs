//! A host that is only a map of paths, for testing the pure planner by the thousand.

use changebook::model::*;
use changebook::playbook::{Aim, History, Planner, Playbook, Trust, undo_entry};
use changebook::view::Language;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Default)]
pub struct ModelHost {
    nodes: BTreeMap<String, Node>,
    blobs: Blobs,
    /// How many rounds of questions it has answered.
    pub rounds: Cell<usize>,
}

fn owned_by_root(mode: u32) -> Attributes {
    Attributes { mode: Mode(mode), owner: "root".into(), group: "root".into() }
}

impl ModelHost {
    pub fn with(path: &str, bytes: &[u8]) -> Self {
        let mut host = Self::default();
        host.nodes.insert(path.into(), Node::File(host.blobs.add(bytes), owned_by_root(0o644)));
        host
    }

    pub fn bytes(&self, path: &str) -> Vec<u8> {
        self.blobs.of(&self.nodes[path]).to_vec()
    }

    pub fn mode(&self, path: &str) -> u32 {
        self.nodes[path].attributes().unwrap().mode.0
    }

    fn answer(&self, query: &Query) -> Fact {
        match query {
            Query::System => {
                Fact::System(System { user: "root".into(), group: "root".into(), ..System::default() }.into())
            }
            Query::User(name) | Query::Group(name) => Fact::Account { name: name.clone(), group: name.clone() },
            Query::Stat { path, .. } if &**path == "/" => Fact::Stat(Stat::Directory(owned_by_root(0o755))),
            Query::Stat { path, .. } => match self.nodes.get(&**path) {
                Some(Node::File(_, attributes)) => Fact::Stat(Stat::File { attributes: attributes.clone(), size: 0 }),
                Some(Node::Directory(attributes)) => Fact::Stat(Stat::Directory(attributes.clone())),
                _ => Fact::Missing,
            },
            Query::Content { path, .. } => {
                self.nodes.get(&**path).and_then(Node::blob).map_or(Fact::Missing, Fact::Content)
            }
            Query::Children { .. } | Query::Shell(_) => Fact::Missing,
        }
    }

    fn gather<T>(&self, plan: impl Fn(&Facts) -> Planning<T>) -> T {
        let mut facts = Facts { blobs: self.blobs.clone(), ..Facts::default() };
        loop {
            match plan(&facts) {
                Planning::Ready(result) => return result,
                Planning::Need(needs) => {
                    self.rounds.set(self.rounds.get() + 1);
                    for (host, queries) in needs {
                        facts
                            .hosts
                            .entry(host)
                            .or_default()
                            .extend(queries.into_iter().map(|query| (query.clone(), self.answer(&query))));
                    }
                }
            }
        }
    }

    /// The plan, or its first problem in English.
    pub fn plan(&self, playbook: &str) -> Result<Plan, String> {
        let first = |problems: Vec<Problem>| Language::En.problem(&problems[0]);
        let host = r#"{"name": "n1", "address": "127.0.0.1", "port": 22, "user": "root", "credential": "", "sudo": false, "keys": [],
            "environment": "production", "groups": ["workers"], "variables": {"gpu": "false"}}"#;
        let inventory = &Arc::new(Inventory::new([serde_json::from_str(host).unwrap()]));
        let playbook = &Playbook::parse(playbook).map_err(first)?;
        let bound = &playbook.bind(&BTreeMap::new(), inventory, &BTreeMap::new()).map_err(first)?;
        let (draft, masker, history) = (&Draft::default(), &Masker::default(), &History::default());
        let planner =
            Planner { playbook, draft, bound, inventory, masker, history, trust: Trust::Nowhere, approved_hosts: None };
        let plan = self.gather(|facts| planner.plan(facts, Aim::Apply, false));
        if plan.problems.is_empty() { Ok(plan) } else { Err(first(plan.problems)) }
    }

    fn put(&mut self, put: &Put) {
        assert_eq!(self.nodes.insert(put.path.to_string(), put.after.clone()).unwrap_or(Node::Absent), put.before);
    }

    /// Gives the ledger.
    pub fn apply(&mut self, playbook: &str) -> Result<Vec<Entry>, String> {
        let plan = self.plan(playbook)?;
        self.blobs.extend(&plan.blobs);
        plan.actions.iter().flat_map(Action::puts).for_each(|put| self.put(put));
        Ok(plan.actions.into_iter().map(|action| Entry { action, backup: None, failed: false }).collect())
    }

    pub fn roll_back(&mut self, ledger: &[Entry]) -> Result<(), String> {
        for entry in ledger.iter().rev() {
            let (ops, blobs) =
                self.gather(|facts| undo_entry(facts, entry, &self.blobs)).map_err(|cause| Language::En.say(&cause))?;
            self.blobs.extend(&blobs);
            ops.iter().filter_map(Op::put).for_each(|put| self.put(put));
        }
        Ok(())
    }
}
