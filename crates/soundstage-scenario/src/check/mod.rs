//! Expands a scenario into cases, and checks each one with the variables that it has.

mod agent;
mod attempts;
mod cases;
mod checker;
mod control;
mod files;
mod record;
mod scope;
mod stage;
mod steps;
mod world;

pub use attempts::MOST_ATTEMPTS;
pub(crate) use cases::cases;
pub(crate) use checker::Source;
