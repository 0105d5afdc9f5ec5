//! The things that a step can do, a file each.

pub(super) mod action;
mod api;
mod control;
mod file;
mod prompt;
mod record;
pub(super) mod run;
mod webhook;
mod workflow;
