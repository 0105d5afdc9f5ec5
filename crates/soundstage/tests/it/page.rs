//! Runs scenarios, then opens their `report.html` in Chromium. What is checked there is in `tests/page/`.

use crate::support::{Project, repository};

/// `code` is the exit code of the run, and `script` the file that checks its report.
fn browse(scenarios: &[&str], code: i32, script: &str) {
    let folder = repository().join("crates/soundstage/tests/page");
    let project = Project::new();
    let files = scenarios.iter().map(|name| folder.join(format!("{name}.scenario.yaml")));
    project.finish(project.command(&["run"]).args(files)).exits(code);
    let mut node = project.command_of(&repository().join(".tools/bin/node"), &[]);
    project.finish(node.arg(folder.join(script)).arg("soundstage-out/report.html")).exits(0);
}

#[test]
fn markup_from_a_run_is_shown_as_text_and_runs_nothing() {
    browse(&["markup"], 1, "markup.mjs");
}

#[test]
fn an_attempt_shows_its_failure_every_lane_and_how_github_ended() {
    browse(&["lanes"], 1, "attempt.mjs");
}

#[test]
fn cases_are_filtered_and_opened_by_keyboard_in_either_theme() {
    browse(&["greets", "counts"], 1, "overview.mjs");
}

#[test]
fn rates_controls_sweeps_baselines_and_older_scorecards_are_shown() {
    browse(&["counts"], 1, "scorecards.mjs");
}
