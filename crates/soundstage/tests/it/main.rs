//! Runs the built program as a user would.

#![cfg(unix)]

mod agents;
mod bots;
mod command_line;
mod control_flow;
mod evidence;
mod gate;
mod install;
mod isolation;
mod judge;
mod live;
mod models;
mod other_agents;
mod outputs;
mod page;
mod repro;
mod sdks;
mod services;
mod signals;
mod standalone;
mod steps;
mod support;
mod tap;
mod turns;
mod workflows;
