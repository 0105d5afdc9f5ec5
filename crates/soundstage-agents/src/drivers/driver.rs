//! What a driver is, and the list of them.

use std::pin::Pin;

use soundstage_core::failure::Failure;
use soundstage_core::problem::suggest;
use soundstage_process::Limit;

use super::{builtin, copilot, program};
use crate::script::{Player, Workshop};
use crate::transcript::Transcript;
use crate::{Reply, Setup, Turn};

const DRIVERS: [(DriverInfo, Start); 2] = [
    (DriverInfo { name: "builtin", takes_args: false }, builtin::start),
    (DriverInfo { name: "copilot", takes_args: true }, program::start::<copilot::Copilot>),
];

pub(crate) type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T, Failure>> + Send + 'a>>;
type Start = for<'a> fn(Setup, &'a Limit) -> Pending<'a, Box<dyn Driver>>;

/// A way to have a turn played.
pub(crate) trait Driver: Send + Sync {
    fn version(&self) -> Option<String>;

    /// Succeeds only if the script was played to its end.
    fn turn<'a>(&'a mut self, play: &'a mut Play<'_>, limit: &'a Limit) -> Pending<'a, Reply>;
}

/// A turn that is under way.
pub(crate) struct Play<'a> {
    pub turn: Turn<'a>,
    /// Which of the agent's turns this is.
    pub number: usize,
    pub workshop: Workshop<'a>,
    pub player: Player<'a>,
    pub transcript: Transcript,
}

/// What a scenario may say of a driver.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DriverInfo {
    /// Its name in `agent.driver`.
    pub name: &'static str,
    /// Whether it has a program to hand `agent.args` to.
    pub takes_args: bool,
}

/// Every driver.
pub fn drivers() -> Vec<DriverInfo> {
    DRIVERS.iter().map(|(info, _)| *info).collect()
}

pub(crate) async fn start(setup: Setup, limit: &Limit) -> Result<Box<dyn Driver>, Failure> {
    let name = &setup.driver;
    let Some((info, start)) = DRIVERS.iter().find(|(info, _)| info.name == name) else {
        let hint = suggest(name, DRIVERS.iter().map(|(info, _)| info.name));
        return Err(Failure::setup(format!("there is no driver `{name}`: {hint}")));
    };
    if !info.takes_args && !setup.args.is_empty() {
        return Err(Failure::setup(format!("the `{name}` driver takes no `args`")));
    }
    start(setup, limit).await
}
