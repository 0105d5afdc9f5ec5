//! The things that a step can do, a file each.

pub(super) mod action;
mod api;
mod audit;
mod file;
mod prompt;
pub(super) mod run;
