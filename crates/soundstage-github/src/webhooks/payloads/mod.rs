//! The webhooks that each of the world's events causes, and their payloads.

mod actions;
mod change;
mod checks;
mod issues;
mod pulls;
mod refs;
mod repos;

pub(crate) use change::Change;
pub(super) use change::{Audience, Notice};
