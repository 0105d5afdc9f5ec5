//! The things that a step can do, a file each.

pub(super) mod action;
mod api;
mod control;
mod file;
pub(super) mod prompt;
mod record;
pub(super) mod run;
mod tool;
mod turns;
mod webhook;
mod workflow;
