//! The webhooks that each of the world's events causes, and their payloads.

mod change;
mod checks;
mod issues;
mod pulls;
mod refs;
mod repos;

pub(super) use change::{Audience, Change, Notice};
