//! examples/readme, on the README as it is and on one with a broken command.

use std::fs;

use super::play;
use crate::support::{Project, Ran, repository};

const SCENARIO: &str = "examples/readme/readme.scenario.yaml";

fn read(name: &str) -> String {
    fs::read_to_string(repository().join(name)).expect("a file of the repository")
}

fn follow(readme: &str) -> Ran {
    let project = Project::new();
    project.write("README.md", readme);
    project.write(SCENARIO, &read(SCENARIO));
    play::run(&project, &[])
}

#[test]
fn the_quick_start_can_be_followed() {
    follow(&read("README.md")).exits(0);
}

#[test]
fn a_broken_command_fails_at_its_line() {
    let broken = read("README.md").replacen("\nsoundstage init", "\nsoundstage start", 1);
    let line = broken.lines().position(|line| line.starts_with("soundstage start"));
    follow(&broken).exits(1).because(&[&format!("README.md:{}:", line.unwrap() + 1)]);
}

#[test]
fn a_quick_start_that_runs_nothing_fails() {
    let idle = read("README.md").replacen("\nsoundstage run", "\nsoundstage check", 1);
    follow(&idle).exits(1).because(&["scorecard.json"]);
}
