use std::path::Path;

use crate::support::{Project, run};

#[test]
fn phases_run_each_row_in_one_world_and_hand_down_their_settings() {
    let ran = run(r#"
github: {users: [ann, bob]}
steps:
  - run: mkdir sub
  - phase: Count
    each: [{N: 1}, {N: 2}, {N: 3}]
    if: $N != 2
    as: bob
    cwd: sub
    env: {LABEL: 'row ${N}'}
    steps:
      - name: Write ${N}
        run: echo "$LABEL $(git config user.name)" >> log
      - {name: Last, if: $N == 3, run: echo end >> log}
      - {name: Live, only: live, run: 'false'}
  - {name: Read, file: sub/log, expect: {equals: "row 1 bob\nrow 3 bob\nend"}}
  - {name: Outside, run: 'echo "${N-unset}"', expect: {equals: unset}}
"#)
    .exits(0);
    assert_eq!(
        ran.steps("name")[1..8],
        ["Write 1", "Last", "Live", "Count [N=2]", "Write 3", "Last", "Live"]
    );
    assert_eq!(ran.steps("status")[1..8], ["pass", "skip", "skip", "skip", "pass", "pass", "skip"]);
}

#[test]
fn a_case_in_which_no_step_ran_is_an_error() {
    run("steps: [{run: 'true', if: 'false'}]\ninvariants: [run: 'true']")
        .exits(3)
        .because(&["no step ran"]);
}

#[test]
fn within_tries_again_until_the_expectation_holds() {
    run("steps: [{run: echo x >> tries; grep -c x tries, expect: {equals: 3}, within: 5m}]")
        .exits(0);
    let ran = run("steps: [{file: never, within: 200ms}]")
        .exits(1)
        .because(&["does not exist", "still so after 200ms"]);
    assert_eq!(ran.steps("kind"), ["assertion"]);
}

#[test]
fn invariants_and_teardown_run_after_a_failure_and_the_first_failure_stands() {
    let ran = run("
steps: [run: exit 7, run: 'true']
invariants: [run: exit 8, run: 'true']
teardown: [run: exit 9, run: 'true']
")
    .exits(1)
    .because(&["code 7"]);
    assert_eq!(ran.steps("section"), ["steps", "invariants", "invariants", "teardown", "teardown"]);
    assert_eq!(ran.steps("status"), ["fail", "fail", "pass", "fail", "pass"]);
}

#[test]
fn a_broken_invariant_fails_a_case_and_a_broken_teardown_makes_it_an_error() {
    run("steps: [run: 'true']\ninvariants: [run: 'false']").exits(1);
    run("steps: [run: 'true']\nteardown: [run: 'false']").exits(3).because(&["teardown failed"]);
}

#[test]
fn requires_and_na_start_nothing_and_are_not_green_alone() {
    let project = Project::with(
        r#"
matrix:
  - {ROW: command, requires: {commands: [no-such-program]}}
  - {ROW: variable, requires: {env: [NO_SUCH_VARIABLE]}}
  - {ROW: system, requires: {os: [windows]}}
  - {ROW: moot, na: It has no such feature}
  - {ROW: runs}
steps: [run: touch "$SCENARIO_DIR/$ROW"]
"#,
    );
    project
        .run(&["-k", "command", "-k", "MOOT"])
        .exits(3)
        .because(&["`no-such-program` is not on PATH"]);
    let ran = project.run(&[]).exits(0);
    assert_eq!(ran.cases("status"), ["skip", "skip", "skip", "na", "pass"]);
    assert_eq!(
        ["command", "variable", "system", "moot", "runs"].map(|row| project.path(row).exists()),
        [false, false, false, false, true]
    );
    project.run(&["--fail-on-skip"]).exits(1);
}

#[test]
fn keep_holds_back_teardown_and_keeps_only_a_failed_case() {
    let project = Project::with(
        r#"
steps: [run: touch clue; exit "$CODE"]
teardown: [run: rm clue]
"#,
    );
    project.run(&["--keep", "--var", "CODE=0"]).exits(0);
    project.run(&["--var", "CODE=1"]).exits(1);
    assert!(project.leftovers().is_empty());

    let by_flag = project.run(&["--keep", "--var", "CODE=1"]).exits(1);
    let by_variable = project
        .finish(project.command(&["run", "--var", "CODE=1"]).env("KEEP_STATE_ON_FAILURE", "true"))
        .exits(1);
    for ran in [by_flag, by_variable] {
        let kept = ran.attempt()["kept"].as_str().unwrap();
        assert!(ran.stdout.contains(kept));
        assert!(Path::new(kept).join("workspace/clue").exists());
    }
}

#[test]
fn cases_run_side_by_side_each_with_its_own_github() {
    let project = Project::with(
        r#"
matrix: {SIDE: [left, right]}
github: {repos: {acme/app: {}}}
steps:
  - api: POST /repos/acme/app/issues
    body: {title: '${UNIQUE}'}
  # Opening a named pipe waits for the other side.
  - run: if [ "$SIDE" = left ]; then echo > "$SCENARIO_DIR/meet"; else cat "$SCENARIO_DIR/meet"; fi
  - api: GET /repos/acme/app/issues
    expect: {jq: ['map(.title) == [$UNIQUE]', '.[0].created_at >= $STARTED_AT']}
"#,
    );
    nix::unistd::mkfifo(&project.path("meet"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    assert_eq!(project.run(&["-j", "2"]).exits(0).cases("status"), ["pass", "pass"]);
}
