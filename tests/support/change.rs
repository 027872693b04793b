//! One change of a test site.

use super::{Ran, Site, wait_until};
use serde_json::Value;

pub struct Change<'a> {
    pub site: &'a Site,
    pub id: String,
}

impl Change<'_> {
    /// A command about this change, such as `resume --skip --reason done`, given by the engineer.
    pub fn ask(&self, words: &str) -> Ran {
        self.ask_as("engineer", &words.split(' ').collect::<Vec<_>>())
    }

    pub fn ask_as(&self, user: &str, words: &[&str]) -> Ran {
        self.site.cli(user, &[&[words[0], &self.id], &words[1..]].concat())
    }

    /// `edit` or `amend` with another playbook.
    pub fn rewrite(&self, command: &str, playbook: &str) -> Ran {
        self.site.cli_with("engineer", &[command, &self.id, "--playbook", "-"], playbook.as_bytes())
    }

    fn get(&self, rest: &str) -> Value {
        serde_json::from_str(&self.site.api("engineer", "GET", &format!("/changes/{}{rest}", self.id), "").1).unwrap()
    }

    pub fn state(&self) -> String {
        self.get("")["state"].as_str().unwrap_or("unavailable").into()
    }

    #[track_caller]
    pub fn digest(&self) -> String {
        self.get("")["digest"].as_str().expect("the plan is not complete").into()
    }

    /// What the change did, not counting what its rollback did.
    pub fn ledger(&self) -> Vec<Value> {
        self.get("/ledger").as_array().unwrap().iter().filter(|row| row["is_undo"] == false).cloned().collect()
    }

    pub fn approve(&self) -> Ran {
        self.ask_as("reviewer", &["approve", "--digest", &self.digest()])
    }

    #[track_caller]
    pub fn approved(self) -> Self {
        self.ask("plan").ok();
        self.ask("submit").ok();
        self.approve().ok();
        self
    }

    /// Waits while it is running, and gives the state that it reaches.
    pub fn settled(&self) -> String {
        let mut state = String::new();
        wait_until("the run ends", || {
            state = self.state();
            state != "running" && state != "unavailable"
        });
        state
    }

    #[track_caller]
    pub fn ends_as(&self, state: &str) {
        assert_eq!(self.settled(), state, "{}{}", self.ask("log").out, self.ask("show").out);
    }

    pub fn wait_for_log(&self, text: &str) {
        wait_until(&format!("the log has {text:?}"), || self.ask("log").out.contains(text));
    }
}
