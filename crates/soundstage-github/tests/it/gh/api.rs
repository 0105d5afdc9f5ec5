use serde_json::json;

use crate::support::GitHub;

#[test]
fn graphql_paginate_reads_every_page_once() {
    let issues = json!([{"title": "Again", "times": 25}]);
    let github = GitHub::start(json!({"repos": {"acme/app": {"issues": issues}}}));
    let query = r#"query=query($endCursor: String) { repository(owner: "acme", name: "app") {
        issues(first: 10, after: $endCursor) { nodes { number } pageInfo { hasNextPage endCursor } } } }"#;
    let jq = ".data.repository.issues.nodes[].number";
    let printed =
        github.shell("octocat").gh(&["api", "graphql", "--paginate", "-f", query, "--jq", jq]).ok();
    let numbers: Vec<u32> = printed.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(numbers, Vec::from_iter(1..=25));
}

#[test]
fn graphql_errors_fail_the_command() {
    let github = GitHub::start(json!({}));
    let ran = github.shell("octocat").sh("gh api graphql -f query='{ viewer { nope } }'");
    ran.fails("Field 'nope' doesn't exist on type 'User'");
}
