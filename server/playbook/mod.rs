//! Playbooks: read, validate and plan. Pure: facts come in and actions go out.

mod document;
mod drift;
mod grammar;
mod history;
pub mod library;
mod params;
mod planner;
mod render;
mod rollback;
mod scope;
mod shape;
mod step;
mod steps;
mod system;
mod template;
mod text;
mod validate;
mod world;
mod yaml;

pub use document::Playbook;
pub use drift::cede_to_later;
pub use history::History;
pub use params::{Bound, Param, ParamKind};
pub use planner::{Aim, Planner, Replanned, Trust};
pub use rollback::{Rollback, undo_entry};
pub use shape::flag;
pub use world::inspect;
