//! The harness: a real portal on real PostgreSQL, with real OpenSSH hosts. It needs root.

mod change;
mod chromium;
mod cluster;
mod database;
mod lab;
mod mixed;
mod process;
mod relay;
mod site;
mod web;

pub use change::Change;
pub use chromium::Chromium;
pub use cluster::{Cluster, TOP};
pub use database::Database;
pub use lab::{Host, Lab};
pub use mixed::Mixed;
pub use process::{Daemon, Ran, changebook, scratch, wait_until};
pub use relay::Relay;
pub use site::{Options, PASSWORD, Site, window};
pub use web::{Page, Visitor};

/// A playbook with one stage on every host. `steps` may end with other keys of the stage.
pub fn on_all(steps: &str) -> String {
    let steps: String = steps.lines().map(|line| format!("    {line}\n")).collect();
    format!("name: A test\nstages:\n  - name: main\n    hosts: workers\n    steps:\n{steps}")
}
