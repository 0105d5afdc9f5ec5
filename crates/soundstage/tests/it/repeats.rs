//! `--repeat`, `repeat` and `min_pass`.

use serde_json::json;

use crate::support::{Project, Ran};

/// Each attempt takes its fate from the next letter of `fates`: pass, fail, or error.
fn project(keys: &str, fates: &str) -> Project {
    Project::with(&format!(
        r#"
{keys}
env: {{FATES: {fates}}}
steps:
  - run: printf x >>"$SCENARIO_DIR/count"; echo "${{FATES:$(($(wc -c <"$SCENARIO_DIR/count") - 1)):1}}"
    capture: {{FATE: {{matches: '\w'}}}}
  - {{if: $FATE == "e", fault: {{operation: pulls/create, status: 500}}}}
  - run: test "$FATE" != f
"#
    ))
}

fn attempts(ran: &Ran) -> String {
    let attempts = ran.scorecard["cases"][0]["attempts"].as_array().expect("attempts");
    attempts.iter().filter_map(|attempt| attempt["status"].as_str()?.chars().next()).collect()
}

#[test]
fn every_attempt_is_kept_and_errors_are_left_out_of_the_rate() {
    let project = project("repeat: 5\nmin_pass: 3", "pfepp");
    let ran = project.run(&[]).exits(0);
    let case = &ran.scorecard["cases"][0];
    assert_eq!((attempts(&ran).as_str(), &case["flaky"]), ("pfepp", &json!(true)));
    let rate = ["runs", "passes", "errors", "pass_rate", "pass_k"].map(|key| &case["rate"][key]);
    assert_eq!(json!(rate), json!([4, 3, 1, 0.75, [0.75, 0.5, 0.25, 0.0]]));
    let line = "flaky: 3 of 4 passed: 75% (95% interval 30% to 95%), pass^2 50%, pass^3 25%; 1 error left out";
    assert!(
        ran.stdout.contains(line) && ran.stdout.contains("1 passed (1 flaky)"),
        "{}",
        ran.stdout
    );
    assert_eq!(project.read("soundstage-out/evidence/a/2/steps/01/stdout.txt"), "f\n");
    assert!(project.read("soundstage-out/junit.xml").contains("<flakyFailure"));
}

#[test]
fn by_default_all_must_pass() {
    let ran = project("", "pfp").run(&["--repeat", "3"]).exits(1);
    assert_eq!(attempts(&ran), "pfp");
    ran.because(&["2 of 3 attempts passed, and 3 must", "Attempt 2", "expected exit code 0"]);
    let ran = project("", "pep").run(&["--repeat", "3"]).exits(3);
    assert_eq!(ran.cases("flaky"), ["false"]);
}

#[test]
fn the_flag_replaces_repeat_and_caps_min_pass() {
    let ran = project("repeat: 5\nmin_pass: 4", "p").run(&["--repeat", "1"]).exits(0);
    assert_eq!((attempts(&ran), ran.cases("rate")), ("p".to_owned(), vec!["null".to_owned()]));
    let project = project("min_pass: 2", "pfp");
    assert!(project.run(&[]).exits(2).stderr.contains("2 cannot pass of 1 attempt"));
    project.run(&["--repeat", "0"]).exits(2);
    project.run(&["--repeat", "3"]).exits(0);
}

#[test]
fn usage_is_summed_over_the_attempts_that_know_it() {
    let project = Project::with(
        "matrix: {AGENT: [claude, builtin]}\nagent: {driver: '${AGENT}'}\nsteps: [{prompt: Hi, script: [say: Hello]}]",
    );
    let scorecard = project.run(&["--repeat", "2"]).exits(0).scorecard;
    let tokens = |attempt: usize| {
        scorecard["cases"][0]["attempts"][attempt]["usage"][0]["input_tokens"].as_u64().unwrap()
    };
    assert!(tokens(0) > 0);
    let sum = ["input_tokens", "turns", "turns_unknown"].map(|key| &scorecard["usage"][key]);
    assert_eq!(json!(sum), json!([tokens(0) + tokens(1), 4, 2]));
    assert_eq!(scorecard["cases"][1]["usage"], json!(null));
}
