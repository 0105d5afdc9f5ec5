//! The tap, which stands between an agent and its MCP servers.
//!
//! `agent -> (bridge) -> listener -> session -> server -> upstream -> the real server`
//!
//! Messages stay JSON from end to end, so a method that the tap has never heard of passes too.

mod bridge;
mod event_stream;
mod ledger;
mod listener;
mod message;
mod server;
mod session;
mod tap;
mod upstream;

pub use bridge::{bridge, bridge_stdio};
pub use ledger::{Caller, McpCall};
pub use tap::{Endpoint, McpServer, McpSource, Tap, TapSetup};
