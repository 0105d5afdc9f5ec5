//! What CI says about commits: statuses, and Apps' check runs in their suites.

mod output;
mod rollup;
mod runs;
mod statuses;
mod suites;

pub use output::*;
pub use rollup::*;
pub use runs::*;
pub use statuses::*;
pub use suites::*;
