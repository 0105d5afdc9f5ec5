use serde_json::json;

use crate::support::{Project, run};

const TURNS: &str = "
steps:
  - {prompt: One, script: [{shell: echo hi}, {say: First}]}
  - {prompt: Two, script: [{say: Second}]}
";

#[test]
fn a_transcript_holds_the_last_turn_or_all() {
    run(&format!(
        r#"{TURNS}
  - transcript: last
    expect: {{jq: 'map(.text) == ["Two", "Second"]'}}
  - transcript: all
    expect: {{jq: 'map(.type) == ["prompt", "tool_call", "tool_result", "message", "prompt", "message"]'}}
"#
    ))
    .exits(0);
}

#[test]
fn usage_that_is_not_available_makes_the_case_na_and_hides_no_failure() {
    let scenario = format!("{TURNS}  - usage: last\n  - run: 'false'\n");
    let ran = run(&scenario).exits(3).because(&["usage is not available"]);
    assert_eq!(ran.steps("status"), ["pass", "pass", "na"]);
    assert_eq!(
        (ran.cases("status"), &ran.attempt()["steps"][2]["kind"]),
        (vec!["na".into()], &json!(null))
    );
    assert!(ran.attempt()["usage"][0]["not_available"].is_string(), "{}", ran.attempt());
    run(&format!("{scenario}invariants: [run: exit 7]")).exits(1).because(&["code 7"]);
}

#[test]
fn a_run_with_several_agents_ends_with_a_table() {
    let project = Project::with(
        "
name: Recall
level: L2
matrix: [{AGENT: builtin, N: 0}, {AGENT: builtin, N: 1}, {AGENT: elsewhere, na: No driver}]
agent: {driver: '${AGENT}'}
steps: [{prompt: Go, script: [{shell: exit $N}]}]",
    );
    project.write(
        "b.scenario.yaml",
        "name: Reply\nlevel: L0\nsteps: [{prompt: Go, script: [{say: Gone}]}]",
    );
    let ran = project.run(&[]).exits(1);
    let table =
        "             builtin   elsewhere\n  L0 Reply   pass      -\n  L2 Recall  FAIL 1/2  n/a\n";
    assert!(ran.stdout.contains(table), "{}", ran.stdout);
}
