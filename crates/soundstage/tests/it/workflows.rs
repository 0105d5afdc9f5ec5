use crate::support::{Project, Ran, modes, repository};

fn play(name: &str, mode: &str) -> Ran {
    let file = repository().join(format!("crates/soundstage/tests/workflows/{name}.scenario.yaml"));
    let project = Project::new();
    let ran = project.run(&[file.to_str().expect("a UTF-8 path"), "--isolation", mode]).exits(0);
    assert!(project.leftovers().is_empty());
    ran
}

#[test]
fn events_start_the_workflows_whose_filters_they_pass() {
    play("triggers", "auto");
}

#[test]
fn jobs_run_in_order_with_their_outputs_secrets_and_actions() {
    play("jobs", "auto");
}

#[test]
fn each_job_has_its_own_token_in_each_mode() {
    for mode in modes() {
        assert_eq!(play("tokens", mode).attempt()["tokens"][0]["denied"]["contents"], "write");
    }
}

#[test]
fn a_command_stands_in_for_a_workflow() {
    play("stand-in", "auto");
}

/// `job` is the keys of the workflow's one job, in flow style.
fn project(job: &str, more: &str) -> Project {
    Project::with(&format!(
        "github: {{repos: {{acme/app: {{files: {{.github/workflows/a.yml: \"{{on: workflow_dispatch, jobs: {{a: {{{job}}}}}}}\"}}}}}}}}
steps: [workflow: a.yml]
{more}"
    ))
}

fn dispatch(job: &str) -> Ran {
    project(job, "").run(&[])
}

#[test]
fn a_run_that_does_not_succeed_fails_the_step_with_its_log() {
    let failing = project("runs-on: x, steps: [run: 'echo Broken $((6 * 7)); exit 3']", "");
    failing.run(&[]).exits(1).because(&["its conclusion is failure", "Broken 42", "exit code 3"]);
    assert!(
        failing
            .read("soundstage-out/evidence/a/1/workflows/a.yml-950000001.txt")
            .contains("Broken 42")
    );
    dispatch("runs-on: x, timeout-minutes: 0.01, steps: [run: sleep 600]")
        .exits(1)
        .because(&["its conclusion is cancelled", "exceeded its maximum execution time"]);
    dispatch("runs-on: x, strategy: {matrix: {os: []}}, steps: [run: ls]")
        .exits(1)
        .because(&["Matrix vector 'os'"]);
    dispatch("runs-on: x, steps: [run: 'echo ${{ fromJSON(env.NONE).a }}']")
        .exits(1)
        .because(&["conclusion is failure", "Unable to interpolate"]);
    dispatch("runs-on: x, steps: [uses: a/b]")
        .exits(1)
        .because(&["answered 422", "Expected format"]);
    dispatch("steps: [run: ls]").exits(1).because(&[
        "answered 422",
        "a.yml#L1",
        "missing: runs-on",
    ]);
}

#[test]
fn a_schedule_must_be_a_list() {
    let on = "{workflow_dispatch: , schedule: {cron: 0 0 1 1 1}}";
    Project::with(&format!(
        "github: {{repos: {{acme/app: {{files: {{.github/workflows/a.yml: '{{on: {on}, jobs: {{a: {{runs-on: x, steps: [run: ls]}}}}}}'}}}}}}}}
steps: [workflow: a.yml]"
    ))
    .run(&[])
    .exits(1)
    .because(&["answered 422", "A sequence was expected"]);
}

#[test]
fn a_job_that_cannot_run_here_is_an_error_that_says_why() {
    for (job, words) in [
        (
            "runs-on: x, steps: [uses: actions/setup-go@v5]",
            "actions/setup-go@v5, which the world lacks",
        ),
        ("runs-on: x, steps: [uses: 'docker://alpine']", "without Docker"),
        ("runs-on: x, container: alpine, steps: [run: ls]", "has `container`"),
        ("runs-on: windows-latest, steps: [run: ls]", "runs on windows-latest"),
    ] {
        dispatch(job).exits(3).because(&["the job `a` of .github/workflows/a.yml", words]);
    }
    let without_act = project("runs-on: x, steps: [run: ls]", "env: {PATH: /nowhere}");
    without_act.run(&[]).exits(3).because(&["needs act", "conda-forge"]);
}

#[test]
fn a_job_that_outlasts_its_case_leaves_its_log() {
    let project = Project::with(
        r#"
github:
  repos:
    acme/app:
      files: {.github/workflows/a.yml: '{on: workflow_dispatch, jobs: {a: {runs-on: x, steps: [run: ls]}}}'}
      workflows: {a.yml: {run: 'echo "So $((1 + 1))"; touch "$WORKSPACE/begun"; sleep 600'}}
steps:
  - run: gh workflow run -R acme/app a.yml
  - {file: begun, within: 1m}
  - {settle: true, timeout: 100ms}
"#,
    );
    project.run(&[]).exits(1).because(&["the job `stand-in` of .github/workflows/a.yml is at"]);
    assert!(
        project.read("soundstage-out/evidence/a/1/workflows/a.yml-950000001.txt").contains("So 2")
    );
}

#[test]
fn exec_runs_workflows_too() {
    let project = Project::new();
    project.write(
        "world.yaml",
        "repos: {acme/app: {files: {.github/workflows/a.yml: '{on: issues, jobs: {a: {runs-on: x, steps: [run: exit 1]}}}'}}}",
    );
    // What `gh run watch` prints depends on whether the run has ended before its first look.
    let script = "export GH_REPO=acme/app; gh issue create -t A -b B >&2
        gh run watch -i 1 950000001 >&2
        gh run view 950000001 --json conclusion --jq .conclusion";
    let ran = project.finish(&mut project.command(&[
        "exec",
        "--world",
        "world.yaml",
        "--",
        "bash",
        "-c",
        script,
    ]));
    assert_eq!(ran.exits(0).stdout, "failure\n");
}

#[test]
fn the_text_false_excuses_no_job() {
    let scenario = r#"
github:
  repos:
    acme/app:
      files:
        .github/workflows/a.yml: |
          on: workflow_dispatch
          jobs:
            a: {runs-on: ubuntu-latest, continue-on-error: "${{ 'false' }}", steps: [run: exit 1]}
workspace: acme/app
steps: [{workflow: a.yml, expect: {jq: '.conclusion == "failure"'}}]"#;
    Project::with(scenario).run(&[]).exits(0);
}
