use crate::support::{Project, run};

#[test]
fn run_is_strict_bash_and_its_failures_have_kinds() {
    for (step, kind, reason) in [
        (
            "run: 'false | true'",
            "assertion",
            "expected exit code 0, but the command exited with code 1",
        ),
        ("run: echo $UNSET", "assertion", "UNSET: unbound variable"),
        ("run: no-such-program", "not_found", "no-such-program: command not found"),
        ("{run: 'true', expect: {exit: 3}}", "assertion", "expected exit code 3"),
        (
            "{run: echo a >&2, expect: {stderr: {lacks: a}}}",
            "assertion",
            "expected stderr to lack \"a\"",
        ),
        ("{run: echo a, capture: {X: {matches: b}}}", "assertion", "expected to capture X"),
        (
            "{run: echo 1, expect: {jq: 'until(false; .)'}, timeout: 300ms}",
            "timeout",
            "the step's timeout of 300ms",
        ),
    ] {
        let ran = run(&format!("steps:\n  - {step}\n  - run: 'true'\n"))
            .exits(1)
            .because(&["a.scenario.yaml:2: ", reason]);
        assert_eq!(ran.steps("kind"), [kind]);
    }
}

#[test]
fn captured_text_stays_text_and_keeps_its_type() {
    run(r#"
steps:
  - run: |
      echo '{"n": 7, "sly": "$(touch owned) ${UNIQUE} \" `touch owned`"}'
    capture: {N: {jq: .n}, SLY: {jq: .sly}, DIGITS: {matches: '(\d+)'}}
  - run: printf %s "$SLY"
    expect: {equals: '${SLY}', contains: '$${UNIQUE}'}
  - run: echo "$N"
    expect: {jq: ['. == $N', '$DIGITS == "7"']}
  - run: exit "$N"
    expect: {exit: '${N}'}
  - file: owned
    expect: {exists: false}
"#)
    .exits(0);
}

#[test]
fn unchanged_sees_edits_additions_removals_and_missing_paths() {
    let scenario = |command: &str, path: &str| {
        format!(
            "steps:\n  - run: mkdir d && echo 1 > d/a\n  - run: {command}\n    unchanged: [{path}]\n"
        )
    };
    run(&scenario("echo 1 > d/a; touch other", "d")).exits(0);
    run(&scenario("echo 2 > d/a", "d")).exits(1).because(&["changed d/a"]);
    run(&scenario("touch d/b", "d")).exits(1).because(&["added d/b"]);
    run(&scenario("rm d/a", "d/a")).exits(1).because(&["removed d/a"]);
    run(&(scenario("echo 2 > d/a", "d") + "    within: 500ms\n")).exits(1);
    run(&scenario("touch other", "typo")).exits(1).because(&["typo", "does not exist"]);
}

#[test]
fn api_joins_pages_and_records_only_writes() {
    run(r#"
github:
  repos:
    acme/app:
      issues: [{title: Busy, comments: [{body: Me too, times: 70}]}]
steps:
  - api: GET /repos/acme/app/issues/1/comments
    expect: {jq: '(map(.id) | unique | length) == 70'}
  - api: GET /repos/acme/app/issues/1/comments?page=3
    expect: {jq: length == 10}
  - api: POST /repos/acme/app/labels
    id: write
    body: {name: 'très bien #1', color: 00ff00}
    expect: {status: 201}
  - api: 'GET /repos/acme/app/labels/très bien #1'
  - api: GET /repos/acme/app/issues/9
    expect: {status: 4xx}
  - api: POST /graphql
    body: {query: '{ viewer { login } }'}
    expect: {jq: .data.viewer.login == "octocat"}
  - audit: all
    expect: {jq: 'map([.operation, .status, .body.color]) == [["issues/create-label", 201, "00ff00"]]'}
  - run: 'true'
    id: quiet
  - audit: {since: write}
    expect: {jq: length == 1}
  - audit: {since: quiet}
    expect: {jq: length == 0}
"#)
    .exits(0);
}

#[test]
fn api_fails_on_a_refusal_in_either_api() {
    run("steps: [api: GET /repos/no/where]")
        .exits(1)
        .because(&["expected status 2xx, but GitHub answered 404"]);
    run("steps: [{api: POST /graphql, body: {query: '{ nonsense }'}, expect: {lacks: secret}}]")
        .exits(1)
        .because(&["no errors", "nonsense"]);
}

#[test]
fn a_variable_without_braces_in_a_path_is_refused() {
    let ran = run("steps: [{api: GET /users/$UNIQUE, expect: {status: 404}}]").exits(2);
    assert!(ran.stderr.contains("write ${UNIQUE}"), "{}", ran.stderr);
}

#[test]
fn file_reads_the_working_folder_or_github() {
    let project = Project::with(
        "
github: {repos: {acme/app: {from: fixture}}}
workspace: acme/app
steps:
  - run: echo edited > dir/a.txt
  - {file: a.txt, cwd: dir, expect: {equals: edited}}
  - {file: dir/a.txt, ref: main, expect: {equals: seeded}}
  - {file: dir/b.txt, ref: main, expect: {exists: false}}
  - {file: dir/b.txt, ref: mian, expect: {exists: false}}
",
    );
    project.write("fixture/dir/a.txt", "seeded\n");
    let ran = project.run(&[]).exits(1).because(&["`mian`"]);
    assert_eq!(ran.steps("status"), ["pass", "pass", "pass", "pass", "fail"]);
}

#[test]
fn a_swallowed_call_to_what_we_lack_is_an_error_unless_tolerated() {
    let steps = "steps: [run: gh api /user/codespaces || true]\n";
    let operation = "codespaces/list-for-authenticated-user";
    let ran = run(steps).exits(3).because(&[operation]);
    assert_eq!(ran.steps("kind"), ["setup"]);
    let ran = run(&format!("github: {{tolerate: [{operation}]}}\n{steps}")).exits(0);
    assert!(ran.stdout.contains(operation), "{}", ran.stdout);
    run("steps: [{api: GET /no/such/route, expect: {status: 404}}]").exits(0);
}

#[test]
fn a_step_acts_as_an_app() {
    run(r#"
github:
  repos: {acme/app: {}}
  apps: {cody: {permissions: {issues: write}}}
steps:
  - {api: POST /repos/acme/app/issues, as: cody, body: {title: Hi}}
  - {run: 'echo "${GH_TOKEN:0:4} ${CODY_TOKEN-none}"', as: cody, expect: {equals: ghs_ none}}
  - audit: all
    expect: {jq: 'map([.actor, .token.kind]) == [["cody[bot]", "installation"]]'}
"#)
    .exits(0);
}

#[test]
fn a_folder_at_a_ref_is_not_absent() {
    let scenario = "github: {repos: {acme/app: {files: {junk/a.txt: a}}}}
workspace: acme/app
steps: [{file: junk, ref: main, expect: {exists: false}}]";
    Project::with(scenario).run(&[]).exits(1).because(&["is a folder"]);
}
