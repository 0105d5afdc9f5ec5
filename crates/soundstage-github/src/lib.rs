//! A strict local GitHub.
//!
//! A request passes through `net` (sockets, TLS, the proxy) to `dispatch`, which picks a door by host and path.
//! The doors only translate: GitHub's rules are in `soundstage-world`.

mod api;
mod audit;
mod caller;
mod dispatch;
mod git;
mod graphql;
#[doc(hidden)]
pub mod harness;
mod json;
mod net;
mod node_id;
mod render;
mod rest;
mod state;
mod urls;
mod web;
