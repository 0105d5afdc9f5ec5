//! Runs the built program as a user would.

#![cfg(unix)]

mod agents;
mod bots;
mod ci_files;
mod command_line;
mod control_flow;
mod control_runs;
mod docs;
mod evidence;
mod first_minutes;
mod full_disk;
mod gate;
mod install;
mod isolation;
mod judge;
mod limits;
mod live;
mod models;
mod other_agents;
mod outputs;
mod page;
mod release;
mod repeats;
mod repro;
mod sdks;
mod services;
mod shards;
mod signals;
mod standalone;
mod steps;
mod support;
mod sweeps;
mod tap;
mod turns;
mod workflows;
