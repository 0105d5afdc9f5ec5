//! Sets a stage, performs steps, checks expectations and tears down.
//!
//! A run has two sides. The `parent` schedules cases, answers signals and files the evidence. Each case is played by a
//! `worker`: this same program, started again inside its isolation.

mod load;
mod parent;
mod protocol;
mod signals;
mod worker;

pub use load::load;
pub use parent::isolation::{ChosenIsolation, choose_isolation};
pub use parent::schedule::{RunOptions, run};
pub use worker::entry::work_if_asked;
