//! The red-to-green gate: reads test reports, runs base and head, and gives a verdict.
//!
//!     change -> two checkouts -> runs of the test command -> reports -> verdict -> output

mod change;
mod compare;
mod decision;
mod fix;
mod formats;
mod git;
mod out_folder;
mod outcome;
mod overlay;
mod plan_ties;
mod plans;
mod render;
mod results;
mod runners;
mod rust_items;
mod scratch;
mod settings;
mod sides;
mod sorting;
mod splice;
mod test_modules;
mod verdict;

pub use crate::change::changed_files;
pub use crate::compare::{compare, judge};
pub use crate::decision::{Decision, PlanChoice, decide};
pub use crate::outcome::{
    ChangedFile, Comparison, Finding, Outcome, Progress, Role, Seen, Taken, Verdict,
};
pub use crate::plans::{Plans, System};
pub use crate::render::JsonFile;
pub use crate::results::{Red, RedKind};
pub use crate::settings::{Accept, Settings};
