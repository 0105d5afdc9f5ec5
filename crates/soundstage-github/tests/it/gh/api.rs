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

#[test]
fn rest_pages_are_joined_or_slurped() {
    let issues = json!([{"title": "Again", "times": 5}]);
    let github = GitHub::start(json!({"repos": {"acme/app": {"issues": issues}}}));
    let gh = github.shell("octocat").checkout("acme/app");
    let list = "gh api -X GET 'repos/{owner}/{repo}/issues' -F per_page=2 --paginate";
    assert_eq!(gh.sh(&format!("{list} --jq '.[].number'")).ok(), "5\n4\n3\n2\n1");
    assert_eq!(gh.sh(&format!("{list} --slurp")).json().as_array().unwrap().len(), 3);
    assert_eq!(gh.sh("gh api 'repos/{owner}/{repo}/branches/{branch}' --jq .name").ok(), "main");
}

#[test]
fn fields_input_headers_and_the_cache() {
    let github = GitHub::start(json!({"repos": {"acme/app": {}}}));
    let gh = github.shell("octocat");
    let fields = "gh api -i repos/acme/app/issues -f title=One -F body=@- -f 'labels[]=bug'";
    gh.stdin("Piped").sh(fields).says(&[
        "201 Created",
        "X-Ratelimit-Remaining",
        "\"body\":\"Piped\"",
        "\"bug\"",
    ]);
    gh.stdin(r#"{"title": "Two"}"#).sh("gh api -X PATCH repos/acme/app/issues/1 --input -").ok();
    assert_eq!(
        gh.sh("gh api repos/acme/app/readme -H 'Accept: application/vnd.github.raw'").ok(),
        "# app"
    );
    gh.sh("gh api repos/acme/app/tarball | tar -tzf -").says(&["/README.md"]);
    gh.sh("gh api repos/acme/nope").fails("Not Found (HTTP 404)");

    let cached = "gh api repos/acme/app/issues/1 --cache 1h --jq .title";
    assert_eq!(gh.sh(cached).ok(), "Two");
    github.patch("/repos/acme/app/issues/1", json!({"title": "Three"})).ok();
    assert_eq!(gh.sh(cached).ok(), "Two");
}
