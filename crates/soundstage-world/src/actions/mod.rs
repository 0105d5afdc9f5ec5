//! GitHub Actions, as far as GitHub's servers take it: which runs an event starts, and which jobs a run has.
//!
//!     event -> triggers -> a run -> plan -> jobs, which whoever serves the world takes, runs and reports on

mod artifacts;
mod caches;
mod concurrency;
mod contexts;
mod cron;
mod definition;
mod expression;
mod filters;
mod frames;
mod grants;
mod inputs;
mod jobs;
mod listing;
mod logs;
mod matrix;
mod orders;
mod plan;
mod reruns;
mod runs;
mod state;
mod steps;
mod triggers;
mod workflows;

pub use artifacts::*;
pub use caches::*;
pub use jobs::*;
pub use listing::*;
pub use orders::*;
pub use reruns::*;
pub use runs::*;
pub use state::*;
pub use steps::*;
pub use triggers::*;
pub use workflows::*;
