//! The agents' programs, for one who asks about them outside a case.

use std::ffi::OsString;
use std::path::Path;

use super::driver::{drivers, known_program};

/// The program that a driver starts.
#[derive(Debug, Clone)]
pub struct AgentProgram {
    /// Its executable's name, which is also its driver's.
    pub name: &'static str,
    /// The command that installs it.
    pub install: &'static str,
    /// The variables that keep it offline and out of the caller's folders.
    pub env: Vec<(&'static str, OsString)>,
}

/// Every agent that has a driver of its own. They may unpack themselves into `cache`.
pub fn agent_programs(cache: &Path) -> Vec<AgentProgram> {
    let programs = drivers().into_iter().filter_map(|driver| known_program(driver.name));
    programs
        .map(|it| AgentProgram { name: it.name(), install: it.install(), env: it.env(cache) })
        .collect()
}
