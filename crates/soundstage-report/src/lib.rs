//! The scorecard and its renderings. Everything here is a reader of the runner's events.

mod columns;
mod environment;
mod grid;
mod out_dir;
mod privilege;
mod scorecard;
mod terminal;

pub use environment::Environment;
pub use out_dir::OutDir;
pub use scorecard::{Scorecard, Summary};
pub use terminal::Terminal;
