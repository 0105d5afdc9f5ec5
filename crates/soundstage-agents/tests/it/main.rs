//! Drives the agents through the crate's public interface.

#![expect(clippy::unwrap_used, reason = "a test's helpers may panic")]

mod acp;
mod command;
mod follow;
mod props;
mod real_agents;
mod script;
mod stage;
mod stand_in;
mod tap_bench;
mod tap_commands;
mod tap_everything;
mod tap_urls;
mod tools;
mod vscode;
mod wires;
