//! A strict local GitHub, which a Rust test starts with [`LocalGitHub`].
//!
//! A request passes through `net` (sockets, TLS, the proxy) to `dispatch`, which picks a door by host and path.
//! The doors only translate: GitHub's rules are in `soundstage-world`.

mod actions;
mod api;
mod app_keys;
mod audit;
mod caller;
mod control;
mod dispatch;
mod event_kinds;
mod faults;
mod git;
mod graphql;
#[doc(hidden)]
pub mod harness;
mod json;
mod jwt;
mod links;
mod local;
mod mime;
mod net;
mod node_id;
mod oauth;
mod render;
mod rest;
mod state;
mod urls;
mod web;
mod webhooks;

pub use local::{Error, LocalGitHub};
