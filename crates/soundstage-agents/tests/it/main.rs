//! Drives the agents through the crate's public interface.

#![expect(clippy::unwrap_used, reason = "a test's helpers may panic")]

mod acp;
mod command;
mod copilot;
mod follow;
mod props;
mod script;
mod stage;
mod stand_in;
mod vscode;
