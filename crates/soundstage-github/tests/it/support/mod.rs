//! What every test needs: a running server, a checked REST client, and the real git and gh.

mod actions;
mod apps;
pub(crate) mod claims;
mod client;
mod github;
mod guarded;
pub(crate) mod openapi;
mod shell;
pub(crate) mod webhook_schema;

pub(crate) use actions::ACTIONS;
pub(crate) use claims::covers;
pub(crate) use client::{Client, Reply, column};
pub(crate) use github::GitHub;
pub(crate) use shell::{Ran, Shell};
