//! Runs the built program as a user would.

mod agents;
mod bots;
mod command_line;
mod control_flow;
mod isolation;
mod outputs;
mod sdks;
mod services;
mod signals;
mod standalone;
mod steps;
mod support;
