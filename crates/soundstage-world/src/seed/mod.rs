//! The description of a world: a scenario's `github` block, or a `--world` file.

mod check;
mod format;
mod forms;

pub use check::SeedProblem;
pub use format::*;
pub use forms::{SeedSource, Tolerate};
