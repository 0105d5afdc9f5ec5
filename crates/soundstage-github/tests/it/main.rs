//! The local GitHub, tested from outside.

#![expect(clippy::unwrap_used, reason = "a helper that cannot do its job should fail the test")]

mod agreement;
mod api;
mod apps;
mod coverage;
mod faults;
mod gh;
mod git;
mod graphql;
mod harness;
mod hostile;
mod local;
mod proxy;
mod rest;
mod rules;
mod stand_ins;
mod support;
mod web;
mod webhooks;
