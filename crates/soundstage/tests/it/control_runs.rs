//! `--control`.

use crate::bots::{self, IDLE, OPEN, comments};
use crate::support::{Project, Ran, modes};

const WORLD: &str = "github: {repos: {acme/app: {}}}\nworkspace: acme/app\nsteps:\n";
const WRITES: &str =
    "- prompt: Write\n  script: [{write: {path: new.txt, text: a}}, {say: Wrote 1 file}]\n";

fn control(steps: &str) -> Ran {
    Project::with(&format!("{WORLD}{steps}")).run(&["--control"])
}

fn still_passing(ran: &Ran) -> Vec<&str> {
    let checks = ran.scorecard["cases"][0]["control"]["still_passing"].as_array().expect("a list");
    checks.iter().filter_map(|check| check["name"].as_str()).collect()
}

#[test]
fn a_case_that_checks_only_what_was_there_tests_nothing() {
    let steps =
        format!("- {{file: README.md, name: Before}}\n{WRITES}- {{file: README.md, name: After}}");
    Project::with(&format!("{WORLD}{steps}")).run(&[]).exits(0);
    let ran = control(&steps).exits(1).because(&["tests nothing"]);
    assert_eq!(still_passing(&ran), ["After"]);
    assert!(ran.stdout.contains("still passes: After (line 7)"), "{}", ran.stdout);
    assert_eq!(ran.attempt()["status"], "pass");
}

#[test]
fn it_goes_on_past_the_check_that_fails() {
    let ran = control(&format!("{WRITES}- file: new.txt\n- file: README.md")).exits(0);
    assert_eq!(still_passing(&ran), ["file: README.md"]);
}

#[test]
fn what_the_agent_says_does_not_count_even_through_a_capture() {
    let checks = "  expect: {contains: Wrote}\n  capture: {N: {matches: '\\d'}}
- {transcript: last, expect: {contains: Wrote}}
- {run: test $N = 1, name: Repeats it}";
    assert_eq!(still_passing(&control(&format!("{WRITES}{checks}")).exits(1)), ["Repeats it"]);
}

#[test]
fn a_check_of_what_the_agent_names_does_count() {
    let steps = r#"- prompt: Push
  script: [{shell: 'git push origin HEAD:refs/heads/$UNIQUE'}, {say: '${UNIQUE}'}]
  capture: {BRANCH: {matches: '\w+'}}
- {api: 'GET /repos/acme/app/branches/${BRANCH}', within: 9m}"#;
    let ran = control(steps).exits(0);
    let message = &ran.scorecard["cases"][0]["control"]["attempt"]["steps"][1]["message"];
    assert!(
        message.as_str().unwrap().contains("404 (still so once the stage had settled)"),
        "{message}"
    );
}

#[test]
fn a_case_with_nobody_to_take_away_or_that_fails_keeps_its_result() {
    let status = |ran: Ran| ran.scorecard["cases"][0]["control"]["status"].clone();
    assert_eq!(status(control("- file: README.md").exits(0)), "na");
    assert_eq!(status(control(&format!("{WRITES}- file: other.txt")).exits(1)), "skip");
}

#[test]
fn a_service_only_acknowledges_and_its_acknowledgement_is_no_effect() {
    let delivered = "- {deliveries: all, name: Taken, expect: {jq: '.[0].status == 202'}}";
    for mode in modes() {
        let run =
            |steps: &[&str]| bots::project(IDLE, steps).run(&["--control", "--isolation", mode]);
        assert_eq!(still_passing(&run(&[OPEN, delivered, "- restart: bot"]).exits(1)), ["Taken"]);
        assert_eq!(still_passing(&run(&[OPEN, delivered, &comments(1)]).exits(0)), ["Taken"]);
    }
}

#[test]
fn a_command_that_the_control_run_cuts_off_is_no_failed_check() {
    let waits = "- {name: Waits, run: 'test -e new.txt || sleep 600'";
    control(&format!("{WRITES}{waits}}}"))
        .exits(3)
        .because(&["could not be judged", "no `timeout`"]);
    let ran = control(&format!("{WRITES}{waits}, timeout: 8s}}")).exits(0);
    assert!(ran.stdout.contains("first to fail: Waits (line 6)"), "{}", ran.stdout);
}
