//! `soundstage check` and `soundstage schema`.

use std::collections::HashSet;

use clap::ValueEnum;
use soundstage_core::model::ModelMode;
use soundstage_core::problem::Problem;
use soundstage_core::text::counted;

use crate::exit::{Exit, say};
use crate::scenario_arguments::Scenarios;

pub(crate) fn check(scenarios: &Scenarios) -> Result<Exit, Vec<Problem>> {
    let cases = scenarios.load()?;
    if scenarios.model() == ModelMode::Replay {
        soundstage_runner::check_recordings(&cases)?;
    }
    let files: HashSet<_> = cases.iter().map(|case| &case.file).collect();
    say(&format!(
        "No problems in {} ({}).",
        counted(files.len(), "scenario"),
        counted(cases.len(), "case")
    ));
    Ok(Exit::Success)
}

/// The files that have a schema.
#[derive(Debug, Clone, Copy, ValueEnum)]
pub(crate) enum Described {
    Scenario,
    Scorecard,
}

pub(crate) fn schema(of: Described) -> Result<Exit, Vec<Problem>> {
    let schema = match of {
        Described::Scenario => soundstage_scenario::schema(),
        Described::Scorecard => soundstage_report::scorecard_schema(),
    };
    say(&format!("{schema:#}"));
    Ok(Exit::Success)
}
