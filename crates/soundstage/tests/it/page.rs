//! Runs scenarios, then opens their `report.html` in Chromium. What is checked there is in `tests/page/`.

use crate::support::{Project, repository};

/// Each run has a case that fails. `script` checks the report.
fn browse(scenarios: &[&str], flags: &[&str], script: &str) {
    let folder = repository().join("crates/soundstage/tests/page");
    let project = Project::new();
    let files = scenarios.iter().map(|name| folder.join(format!("{name}.scenario.yaml")));
    project.finish(project.command(&["run"]).args(files).args(flags)).exits(1);
    let mut node = project.command_of(&repository().join(".tools/bin/node"), &[]);
    project.finish(node.arg(folder.join(script)).arg("soundstage-out/report.html")).exits(0);
}

#[test]
fn markup_from_a_run_is_shown_as_text_and_runs_nothing() {
    browse(&["markup"], &[], "markup.mjs");
}

#[test]
fn an_attempt_shows_its_failure_every_lane_and_how_github_ended() {
    browse(&["lanes"], &[], "attempt.mjs");
}

#[test]
fn cases_are_filtered_and_opened_by_keyboard_in_either_theme() {
    browse(&["greets", "counts"], &[], "overview.mjs");
}

#[test]
fn rates_baselines_runs_left_out_and_older_scorecards_are_shown() {
    browse(&["counts"], &[], "scorecards.mjs");
}

#[test]
fn a_control_and_a_sweeps_finding_each_open_as_a_run_of_their_own() {
    browse(&["careless"], &["--control", "--sweep"], "trials.mjs");
}
