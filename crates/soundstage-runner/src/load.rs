//! Reads scenarios, telling the checker what only its siblings know.

use std::path::PathBuf;

use soundstage_core::problem::Problem;
use soundstage_core::variables::Variables;
use soundstage_scenario::{Case, DriverFacts, Options};

/// The cases in these files and folders, or all that is wrong with them. `agent` overrides their drivers.
pub fn load(
    paths: &[PathBuf],
    vars: &Variables,
    agent: Option<&str>,
) -> Result<Vec<Case>, Vec<Problem>> {
    let drivers: Vec<DriverFacts> = soundstage_agents::drivers()
        .into_iter()
        .map(|driver| DriverFacts { name: driver.name, takes_args: driver.takes_args })
        .collect();
    let operations: Vec<&str> = soundstage_github::harness::operation_ids().collect();
    soundstage_scenario::load(
        paths,
        &Options { vars, agent, drivers: &drivers, operations: &operations },
    )
}
