//! What a person may see, for every interface: masked, grouped and translated. Pure.

mod diff;
mod language;
mod markdown;
mod next;
mod progress;
mod report;
mod terminal;

pub use diff::{Diff, DiffLine, LineKind};
pub use language::Language;
pub use markdown::markdown;
pub use next::Next;
pub use progress::{Cell, Grid, Standing, standings};
pub use report::{Counts, OpReport, PlanReport, PutReport, Reporter, StepReport};
pub use terminal::Terminal;
