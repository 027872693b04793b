//! Changebook: change management for Linux fleets. `docs/architecture.md` maps the modules.

pub mod api;
pub mod app;
pub mod cli;
pub mod http;
pub mod inventory;
pub mod lsf;
pub mod model;
pub mod playbook;
pub mod ssh;
pub mod store;
pub mod view;
pub mod web;
pub mod worker;
pub mod workflow;
