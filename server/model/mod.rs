//! The words and rules of the product. Nothing here does I/O or reads a clock.

mod action;
mod change;
mod check;
mod facts;
mod gate;
mod host;
mod ids;
mod known_names;
mod ledger;
pub mod limits;
pub mod lines;
mod manifest;
mod mask;
mod message;
mod node;
mod path;
mod plan;
mod run;
mod state;
mod user;

pub use action::*;
pub use change::*;
pub use check::*;
pub use facts::*;
pub use gate::*;
pub use host::*;
pub use ids::*;
pub use known_names::*;
pub use ledger::*;
pub use manifest::*;
pub use mask::*;
pub use message::*;
pub use node::*;
pub use path::*;
pub use plan::*;
pub use run::*;
pub use state::*;
pub use user::*;

/// Declares an enum whose variants are stored, parsed and printed as snake_case words.
macro_rules! words {
    ($(#[$meta:meta])* pub enum $name:ident { $($body:tt)* }) => {
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash,
            serde::Serialize, serde::Deserialize,
            strum::Display, strum::EnumString, strum::VariantArray,
        )]
        $(#[$meta])*
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum $name { $($body)* }
    };
}
pub(crate) use words;
