//! Starts, watches and ends process trees, and isolates them.

mod attached;
mod command;
mod enter;
mod environment;
mod exit;
mod isolation;
mod keeper;
mod limit;
mod line_times;
#[cfg(target_os = "linux")]
mod names;
#[cfg(target_os = "linux")]
mod namespace;
mod port;
mod private_tmp;
mod pump;
mod sandbox;
mod scratch;
mod signals;
#[cfg_attr(target_os = "linux", path = "table_linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "table_macos.rs")]
mod table;
mod tail;
mod tree;
mod which;

pub use attached::Foreground;
pub use command::{Command, SpawnError};
pub use enter::{Entered, enter, enter_attached};
pub use environment::{base_env, home_env};
pub use exit::Exit;
pub use isolation::{Isolation, IsolationError, UnknownIsolation};
pub use limit::{Limit, Stop};
pub use line_times::LineTimes;
pub use port::{Port, free_port, peers_of, port_is_taken};
pub use private_tmp::private_tmp;
pub use sandbox::Sandbox;
pub use scratch::Scratch;
pub use tail::{excerpt, tail};
pub use tree::Tree;
pub use which::which;
