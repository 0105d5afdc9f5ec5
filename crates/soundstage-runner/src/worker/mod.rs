//! The side of a run that plays one case, inside its isolation.

mod credentials;
pub(crate) mod entry;
mod judge;
mod label;
mod lifecycle;
mod player;
mod ready;
mod scope;
mod services;
mod stage;
mod steps;
mod unchanged;
