//! Drives the agents through the crate's public interface.

#![expect(clippy::unwrap_used, reason = "a test's helpers may panic")]

mod copilot;
mod follow;
mod script;
mod stage;
mod stand_in;
