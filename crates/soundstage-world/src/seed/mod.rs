//! The description of a world: a scenario's `github` block, or a `--world` file.

mod check;
mod fixture;
mod forks;
mod format;
mod forms;
mod hooks;
mod numbers;
mod orgs;
mod plant;
mod yaml;

pub use check::SeedProblem;
pub use format::*;
pub use forms::{SeedSource, Tolerate};
pub use orgs::{EnvironmentSeed, OrgSeed, TeamSeed};
