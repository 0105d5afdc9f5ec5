//! The scorecard and its renderings. Everything here is a reader of the runner's events.

mod annotations;
mod baseline;
mod case_lines;
mod closing;
mod columns;
mod environment;
mod grid;
mod junit;
mod markdown;
mod merge;
mod out_dir;
mod page;
mod privilege;
mod rate;
mod record;
mod results;
mod scorecard;
mod terminal;
mod usage;
mod words;

pub use environment::Environment;
pub use merge::{Merger, merge};
pub use out_dir::OutDir;
pub use record::Recorder;
pub use results::Results;
pub use scorecard::{Scorecard, Summary, scorecard_schema};
pub use terminal::Terminal;
