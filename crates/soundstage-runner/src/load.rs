//! Reads scenarios, telling the checker what only its siblings know.

use std::path::PathBuf;

use soundstage_agents::{DESKTOP_OPT_IN, DriverInfo, check_recording, recording_file};
use soundstage_core::model::ModelMode;
use soundstage_core::problem::Problem;
use soundstage_core::variables::Variables;
use soundstage_scenario::{Case, DriverFacts, Options};

/// What the command line says of every scenario.
#[derive(Debug, Clone, Copy)]
pub struct Choices<'a> {
    /// `--var`.
    pub vars: &'a Variables,
    /// `--agent`.
    pub agent: Option<&'a str>,
    /// `--agent-command`.
    pub command: Option<&'a str>,
    /// `--model`.
    pub model: ModelMode,
    /// `--repeat`.
    pub repeat: Option<u32>,
}

/// The cases in these files and folders, or all that is wrong with them.
pub fn load(paths: &[PathBuf], choices: Choices<'_>) -> Result<Vec<Case>, Vec<Problem>> {
    let Choices { vars, agent, command, model, repeat } = choices;
    let drivers: Vec<DriverFacts> = soundstage_agents::drivers().into_iter().map(facts).collect();
    let operations: Vec<&str> = soundstage_github::harness::operation_ids().collect();
    let options =
        Options { vars, agent, command, model, repeat, drivers: &drivers, operations: &operations };
    soundstage_scenario::load(paths, &options)
}

/// What is wrong with the recordings that these cases have. A run leaves that to each case.
pub fn check_recordings(cases: &[Case]) -> Result<(), Vec<Problem>> {
    let problem = |case: &Case| {
        let driver = driver_of(case)?.name;
        check_recording(&recording_file(&case.file, &case.row, driver), driver).err()
    };
    let problems: Vec<Problem> = cases.iter().filter_map(problem).collect();
    if problems.is_empty() { Ok(()) } else { Err(problems) }
}

fn facts(driver: DriverInfo) -> DriverFacts {
    DriverFacts {
        name: driver.name,
        takes_args: driver.takes_args,
        needs_command: driver.needs_command,
        needs_until: driver.needs_until,
        has_sessions: driver.has_sessions,
        // A program of the user's may have no model.
        needs_script: driver.has_script && !driver.needs_command,
        opt_in: driver.on_desktop.then_some(DESKTOP_OPT_IN),
    }
}

/// The driver of the agent that a case prompts.
pub(crate) fn driver_of(case: &Case) -> Option<DriverInfo> {
    let name = &case.agent.as_ref()?.driver;
    soundstage_agents::drivers().into_iter().find(|driver| driver.name == name)
}
