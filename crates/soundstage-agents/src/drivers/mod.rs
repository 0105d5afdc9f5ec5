//! The agents that we can drive, a file each.

mod account;
mod acp;
mod builtin;
mod catalogue;
mod claude;
mod codex;
mod command;
mod copilot;
mod custom;
mod driver;
mod ending;
mod gemini;
mod generic;
mod launch;
mod opencode;
mod preflight;
mod program;
mod tools;
mod vscode;

pub use catalogue::{AgentProgram, agent_programs};
pub(crate) use driver::{Driver, Play, start, toolbox_for};
pub use driver::{DriverInfo, drivers};
pub use vscode::{DESKTOP_OPT_IN, Desktop};
