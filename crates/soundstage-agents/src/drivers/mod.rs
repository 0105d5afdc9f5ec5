//! The agents that we can drive, a file each.

mod builtin;
mod copilot;
mod driver;
mod ending;
mod launch;
mod preflight;
mod program;
mod vscode;

pub(crate) use driver::{Driver, Play, start, toolbox_for};
pub use driver::{DriverInfo, drivers};
pub use vscode::{DESKTOP_OPT_IN, Desktop};
