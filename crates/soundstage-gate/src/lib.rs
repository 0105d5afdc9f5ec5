//! The red-to-green gate: reads test reports, runs base and head, and gives a verdict.
//!
//!     change -> two checkouts -> runs of the test command -> reports -> verdict -> output

mod formats;
mod outcome;
mod results;
mod runners;
mod rust_items;
mod settings;
mod splice;

pub use crate::outcome::{
    ChangedFile, Comparison, Finding, Outcome, Progress, Role, Seen, Taken, Verdict,
};
pub use crate::results::{Red, RedKind};
pub use crate::settings::{Accept, Settings};
