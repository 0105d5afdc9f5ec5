//! The limits in docs/limits.md: what is past one is refused, with a message that names it.

use serde_json::json;

use crate::support::{Project, Ran, run};

fn check(project: &Project) -> Ran {
    project.finish(&mut project.command(&["check"]))
}

#[track_caller]
fn refused(scenario: &str, message: &str) {
    let said = check(&Project::with(scenario)).exits(2).stderr;
    assert!(said.contains(message) && said.contains("a.scenario.yaml"), "{said}");
}

fn with_jq(program: &str) -> String {
    format!("steps: [{{run: echo 1, expect: {{jq: {}}}}}]", json!(program))
}

fn numbers(count: usize) -> String {
    json!((0..count).collect::<Vec<_>>()).to_string()
}

/// A line for each of `count` links, which is given its own number and the one before.
fn chain(count: usize, link: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|number| link(number, number - 1) + "\n").collect()
}

#[test]
fn a_file_is_bounded_in_size_depth_and_aliases() {
    refused(&"#".repeat((8 << 20) + 1), "is over 8 MB");
    let phases = |depth| {
        let nest = |inner, _| format!("{{phase: p, steps: [{inner}]}}");
        format!("steps: [{}]", (0..depth).fold("{run: 'true'}".to_owned(), nest))
    };
    run(&phases(22)).exits(0);
    refused(&phases(23), "nested more than 48 deep");
    let doubled = chain(40, |this, last| format!("x-{this}: &a{this} [*a{last}, *a{last}]"));
    refused(&format!("x-0: &a0 {}\n{doubled}", "x".repeat(1000)), "once its aliases are expanded");
}

#[test]
fn variables_cannot_grow_without_end() {
    let env = |count, value: fn(String) -> String| {
        let links =
            chain(count, |this, last| format!("  V{this}: {}", value(format!("${{V{last}}}"))));
        format!("steps: [run: ls]\nenv:\n  V0: {}\n{links}", "x".repeat(1000))
    };
    refused(&env(60, |last| format!("'{last}{last}'")), "variables put over 16 MB");
    refused(&env(60, |last| format!("['{last}', '{last}']")), "variables put over 16 MB");
    refused(&env(200, |last| format!("['{last}']")), "more than 128 deep");
}

#[test]
fn a_matrix_is_bounded_in_cases_and_in_bytes() {
    let matrix = |rows| format!("matrix: {{A: {}, B: {}}}\n", numbers(100), numbers(rows));
    refused(&(matrix(101) + "steps: [run: ls]"), "makes more than 10000 cases");
    let large = "x".repeat(100_000);
    refused(&format!("{}steps: [run: {large}]", matrix(100)), "the cases take over 512 MB");
    let cell = format!("matrix: {{A: {}, B: {large}}}\nsteps: [run: ls]", numbers(10_000));
    refused(&cell, "the cases take over 512 MB");
}

#[test]
fn rows_and_copies_are_bounded() {
    let rows = format!("x-rows: &rows [{}]\n", ["{}"; 1000].join(", "));
    let each = |inner: &str| format!("{{phase: p, each: *rows, steps: [{inner}]}}");
    refused(&format!("{rows}steps: [{}]", each(&each("settle: true"))), "100000 steps long");
    let world = |issues| {
        format!("steps: [run: ls]\ngithub: {{repos: {{acme/app: {{issues: [{issues}]}}}}}}")
    };
    refused(&world("{title: a, times: 1000001}".to_owned()), "must be from 1 to 1000000");
    refused(&world(["{title: a, times: 1000000}"; 3].join(", ")), "more than 2000000 issues");
}

#[test]
fn check_refuses_jq_that_is_too_long_or_deep_or_has_a_bad_pattern() {
    refused(&with_jq(&"1, ".repeat(6000)), "this jq program is over 16 KB");
    for opening in ["(", "\"\\("] {
        let closing = if opening == "(" { ")" } else { ")\"" };
        let program = format!("{}1{}", opening.repeat(3000), closing.repeat(3000));
        refused(&with_jq(&program), "nests brackets more than 64 deep");
    }
    let audit = format!("steps: [{{audit: true, expect: {{jq: '{}'}}}}]", "(".repeat(100_000));
    refused(&audit, "this jq program is over 16 KB");
    refused(&with_jq(r#"tostring | test("(")"#), "invalid regex");
}

#[test]
fn the_deepest_jq_that_fits_is_read_and_run() {
    for program in ["-".repeat(16_000) + "1 == 1", ".|".repeat(8000) + "true"] {
        run(&with_jq(&program)).exits(0);
    }
}

#[test]
fn runaway_jq_costs_only_its_step() {
    for (program, message) in [
        ("def f: 1 + f; f", "recurses too deeply"),
        (r#""x" * 10000000000"#, "needs over 1 GB of memory"),
        (r#"[repeat("x" * 1000000)]"#, "needs over 1 GB of memory"),
        (r#"repeat("x" * 1000000)"#, "yields more than 64 MB"),
        ("range(2000000)", "yields more than 1000000 values"),
    ] {
        let ran = run(&(with_jq(program) + "\nteardown: [{run: echo 1, expect: {jq: '. == 1'}}]"));
        let ran = ran.because(&[message]);
        assert_eq!(ran.steps("status"), ["error", "pass"], "{program}");
    }
}

#[test]
fn endless_jq_has_a_time_limit_of_its_own() {
    let ran = run("steps: [{run: 'true', if: 'until(false; .)'}]");
    assert_eq!(ran.because(&["ran for more than 10s"]).cases("status"), ["error"]);
}

#[test]
fn a_regular_expression_is_bounded_in_size() {
    let matches = |pattern: &str| format!("steps: [{{run: ls, expect: {{matches: '{pattern}'}}}}]");
    refused(&matches(&"a".repeat(300_000)), "it is over 256 KB");
    refused(&matches("(a{1000}){1000}"), "it compiles to over 10 MB");
    refused(&matches(&format!("{}a{}", "(".repeat(300), ")".repeat(300))), "nested");
}

#[test]
fn a_slow_search_has_a_time_limit_of_its_own() {
    let scenario =
        "steps: [{run: seq 3000000 | tr -d '\\n', expect: {matches: '[0-4][0-9]{50000}[a-z]'}}]";
    assert_eq!(run(scenario).because(&["ran for more than 10s"]).cases("status"), ["error"]);
}

#[test]
fn a_service_is_ready_after_a_long_log() {
    run("
services:
  bot: {run: 'seq 1000000; echo up; exec sleep 600', ready: {log: '^1000000\\nup$'}}
steps: [run: 'true']")
    .exits(0);
}

#[test]
fn a_long_audit_trail_is_filed_and_listed_whole() {
    let project = Project::with(
        r#"
github: {}
steps:
- run: |
    curl -s -H "Authorization: Bearer $GH_TOKEN" "$GITHUB_API_URL/user?n=[1-1500]" > /dev/null
- {audit: all, expect: {jq: 'map(.query) == [range(1; 1501) | "n=\(.)"]'}}"#,
    );
    project.run(&[]).exits(0);
    assert_eq!(project.read("soundstage-out/evidence/a/1/audit.jsonl").lines().count(), 1500);
}

#[test]
fn a_variable_that_no_command_can_inherit_is_named() {
    let scenario = format!("env: {{HUGE: {}}}\nsteps: [run: 'true']", "x".repeat(2 << 20));
    Project::with(&scenario).run(&[]).exits(3).because(&["the longest variable, HUGE,"]);
}
