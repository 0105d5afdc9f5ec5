//! What a driver is, and the list of them.

use std::path::Path;
use std::pin::Pin;

use soundstage_core::event::Role;
use soundstage_core::failure::Failure;
use soundstage_core::model::TurnUsage;
use soundstage_core::problem::suggest;
use soundstage_process::Limit;

use super::generic::Generic;
use super::program::Program;
use crate::mcp::Tap;
use crate::model::{Model, OfferedTool, Service, Toolbox};
use crate::script::{Player, Workshop};
use crate::transcript::Transcript;
use crate::{Reply, Setup, Turn};

const DRIVERS: &[Listing] = &[
    super::builtin::DRIVER,
    super::copilot::DRIVER,
    super::claude::DRIVER,
    super::codex::DRIVER,
    super::gemini::DRIVER,
    super::opencode::DRIVER,
    super::acp::DRIVER,
    super::command::DRIVER,
    super::vscode::DRIVER,
];

pub(crate) type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T, Failure>> + Send + 'a>>;

/// A driver's entry in the list.
pub(super) struct Listing {
    pub info: DriverInfo,
    /// The preflight.
    pub start: for<'a> fn(Setup, &'a Limit) -> Pending<'a, Box<dyn Driver>>,
    /// The agent, if the driver is for one alone.
    pub program: Option<&'static dyn Program>,
}

/// A way to have a turn played.
pub(crate) trait Driver: Send + Sync {
    /// The agent's name and version, and those of whatever else it relies on.
    fn versions(&self) -> Vec<(Role, String, Option<String>)>;

    /// Succeeds only if the script was played to its end.
    fn turn<'a>(&'a mut self, play: &'a mut Play<'_>, limit: &'a Limit) -> Pending<'a, Reply>;

    /// Ends whatever has outlived the turns.
    fn end(&mut self) -> Pending<'_, ()> {
        Box::pin(async { Ok(()) })
    }
}

/// A turn that is under way.
pub(crate) struct Play<'a> {
    pub turn: Turn<'a>,
    /// Which of the agent's turns this is.
    pub number: usize,
    pub workshop: Workshop<'a>,
    pub player: Player<'a>,
    pub transcript: Transcript,
    /// Not available until the driver sets it.
    pub usage: TurnUsage,
    pub model: Option<&'a Model>,
    pub tap: Option<&'a Tap>,
    /// The tap's mark at the turn's start.
    pub mark: u64,
}

impl Play<'_> {
    /// The agent's model, which a driver has if it names a `service`.
    pub(crate) fn model(&self) -> Result<Model, Failure> {
        self.model.cloned().ok_or_else(|| Failure::setup("this driver has no model"))
    }
}

/// What a scenario may ask of a driver.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DriverInfo {
    /// Its name in `agent.driver`.
    pub name: &'static str,
    /// Whether it has a program to hand `agent.args` to.
    pub takes_args: bool,
    /// Whether it starts `agent.command`, which the other drivers refuse.
    pub needs_command: bool,
    /// Whether only `until` can end its turns. The other drivers refuse that key.
    pub needs_until: bool,
    /// Whether a turn can continue an earlier one's conversation.
    pub has_sessions: bool,
    /// Whether its model is ours. If not, a prompt needs no `script`.
    pub has_script: bool,
    /// Whether it sees the agent's messages and tool calls.
    pub has_transcript: bool,
    /// Why it can never count tokens, if it cannot.
    pub no_usage: Option<&'static str>,
    /// Whether it works in the caller's own desktop session, with their credentials.
    pub on_desktop: bool,
    /// Whose variables name its live provider. A driver without one calls no model of ours.
    pub service: Option<Service>,
}

impl DriverInfo {
    /// What a driver's own facts differ from.
    pub(super) const PLAIN: Self = Self {
        name: "",
        takes_args: false,
        needs_command: false,
        needs_until: false,
        has_sessions: true,
        has_script: true,
        has_transcript: true,
        no_usage: None,
        on_desktop: false,
        service: None,
    };
}

/// Every driver.
pub fn drivers() -> Vec<DriverInfo> {
    DRIVERS.iter().map(|listing| listing.info).collect()
}

/// The agent that a word of a command starts, if we know it.
pub(super) fn known_program(word: &str) -> Option<&'static dyn Program> {
    let file = Path::new(word).file_name()?;
    programs().find(|program| file == program.name())
}

fn programs() -> impl Iterator<Item = &'static dyn Program> {
    DRIVERS.iter().filter_map(|listing| listing.program)
}

/// The toolbox of the agent that offers these tools.
pub(crate) fn toolbox_for(offered: &[OfferedTool]) -> &'static dyn Toolbox {
    match programs().find(|program| program.recognises(offered)) {
        Some(program) => program,
        None => &Generic,
    }
}

pub(crate) async fn start(
    setup: Setup,
    limit: &Limit,
) -> Result<(DriverInfo, Box<dyn Driver>), Failure> {
    let name = &setup.driver;
    let Some(Listing { info, start, .. }) = DRIVERS.iter().find(|it| it.info.name == name) else {
        let hint = suggest(name, DRIVERS.iter().map(|listing| listing.info.name));
        return Err(Failure::setup(format!("there is no driver `{name}`: {hint}")));
    };
    let fault = match (info.needs_command, &setup.command) {
        (true, None) => "needs a `command`",
        (false, Some(_)) => "takes no `command`",
        _ if !info.takes_args && !setup.args.is_empty() => "takes no `args`",
        _ => return Ok((*info, start(setup, limit).await?)),
    };
    Err(Failure::setup(format!("the `{name}` driver {fault}")))
}
