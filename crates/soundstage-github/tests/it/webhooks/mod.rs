//! Webhooks, as a receiver on loopback gets them.

mod actions;
mod audience;
mod checks;
mod delivery;
mod edges;
mod issues;
mod pulls;
mod receiver;
mod refs;
mod repos;
mod routes;
mod stage;

pub(crate) use routes::COVERED;
