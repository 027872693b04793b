//! The one test binary. Run it with `./dev test`.

#[path = "../support/mod.rs"]
mod support;

mod browser;
mod command_line;
mod control;
mod crashes;
mod drift;
mod everyday;
mod files;
mod gates;
mod inventories;
mod locks;
mod lsf_cluster;
mod lsf_files;
mod lsf_plans;
mod model_host;
mod names_and_keys;
mod pages;
mod playbooks;
mod properties;
mod reaching;
mod rollback;
mod secrets;
mod setup;
mod shells;
mod slurm;
mod structure;
mod system;
