use serde_json::{Value, json};

use crate::support::{Client, GitHub, Reply, column, covers};

covers! {
    issues_match_words_and_qualifiers: ["search/issues-and-pull-requests"],
    other_things_are_found: [
        "search/code",
        "search/commits",
        "search/labels",
        "search/repos",
        "search/topics",
        "search/users",
    ],
}

fn start() -> GitHub {
    GitHub::start(json!({
        "users": ["octocat", "hubot", "eve"],
        "repos": {
            "acme/app": {
                "description": "A rocket launcher",
                "files": {"README.md": "# Ignition\n", "src/main.rs": "fn launch() {}\n"},
                "branches": {"feature": {"files": {"a.txt": "a\n"}}},
                "collaborators": {"hubot": "write"},
                "issues": [
                    {"title": "It crashes on start", "labels": ["bug", "help wanted"], "author": "hubot"},
                    {"title": "Typo", "body": "No crash, @eve. error:E42", "labels": ["docs"], "assignees": ["hubot"]},
                    {"title": "Old", "state": "closed", "comments": [{"author": "eve", "body": "Start over"}]},
                ],
                "pulls": [{"title": "Add a", "head": "feature", "body": "Fixes #2", "draft": true}],
            },
            "acme/vault": {"private": true, "files": {"key.rs": "launch\n"}, "issues": [{"number": 9, "title": "Secret crash"}]},
        },
    }))
}

fn search(client: &Client, kind: &str, query: &str, more: &str) -> Reply {
    let query: String = form_urlencoded::byte_serialize(query.as_bytes()).collect();
    client.get(&format!("/search/{kind}?q={query}{more}"))
}

#[track_caller]
fn found(client: &Client, kind: &str, query: &str, member: &str) -> Value {
    column(&search(client, kind, query, "").ok()["items"], member)
}

fn issues_match_words_and_qualifiers() {
    let github = start();
    github.post("/repos/acme/app/issues/2/reactions", json!({"content": "hooray"})).is(201);
    for (query, numbers) in [
        ("crash", json!([9, 1, 2])),
        ("cras", json!([])),
        ("crash in:title is:public", json!([1])),
        ("start in:comments", json!([3])),
        ("\"on start\"", json!([1])),
        ("crash NOT secret -label:docs", json!([1])),
        ("error:E42", json!([2])),
        ("#3", json!([3])),
        ("label:bug,docs", json!([2, 1])),
        ("label:bug label:\"Help Wanted\"", json!([1])),
        ("repo:acme/app (label:bug OR is:pr) sort:created-asc", json!([1, 4])),
        ("repo:acme/app repo:acme/vault is:issue no:label", json!([9, 3])),
        ("author:@me org:acme state:closed reason:completed", json!([3])),
        ("assignee:hubot mentions:eve linked:pr", json!([2])),
        ("involves:eve", json!([3, 2])),
        ("commenter:eve comments:>=1 closed:>2020-01-01", json!([3])),
        ("created:<2020-01-01", json!([])),
        ("draft:true base:main head:feat is:unmerged linked:issue review:none", json!([4])),
        ("is:pr -author:app/dependabot", json!([4])),
        ("reactions:1", json!([2])),
        ("interactions:>0 sort:reactions-tada", json!([2, 3])),
    ] {
        assert_eq!(found(&github, "issues", query, "number"), numbers, "{query}");
    }
    assert_eq!(found(&github.user("eve"), "issues", "crash", "number"), json!([1, 2]));
    let both = search(&github, "issues", "repo:acme/app repo:acme/vault", "&advanced_search=true");
    assert_eq!(both.ok()["total_count"], 0);
    let fewest = search(&github, "issues", "repo:acme/app", "&sort=comments&order=asc").ok();
    assert_eq!(column(&fewest["items"], "number"), json!([1, 2, 4, 3]));
}

fn other_things_are_found() {
    let github = start();
    let eve = github.user("eve");
    github.put("/repos/acme/app/topics", json!({"names": ["space"]})).ok();
    github.put("/repos/acme/vault/topics", json!({"names": ["spy"]})).ok();
    eve.post("/repos/acme/app/forks", json!({})).is(202);
    eve.put("/user/starred/acme/app", json!({})).is(204);
    for (query, names) in [
        ("rockets", json!(["acme/app"])),
        ("rocket fork:true", json!(["acme/app", "eve/app"])),
        ("fork:only", json!(["eve/app"])),
        ("ignition in:readme", json!(["acme/app"])),
        ("org:acme", json!(["acme/app"])),
        ("topic:space stars:1 forks:>0 help-wanted-issues:1 language:rust", json!(["acme/app"])),
        ("language:go", json!([])),
    ] {
        assert_eq!(found(&eve, "repositories", query, "full_name"), names, "{query}");
    }
    assert_eq!(found(&eve, "topics", "sp", "name"), json!(["space"]));
    assert_eq!(found(&eve, "users", "octo type:user", "login"), json!(["octocat"]));
    assert_eq!(found(&eve, "users", "type:org repos:1", "login"), json!(["acme"]));

    assert_eq!(found(&github, "code", "launch", "path"), json!(["key.rs", "src/main.rs"]));
    assert_eq!(found(&eve, "code", "launch extension:rs path:src", "path"), json!(["src/main.rs"]));
    assert_eq!(found(&eve, "code", "launch", "path"), json!(["src/main.rs"]));
    search(&github.anonymous(), "code", "launch", "").is(401);

    let head = github.get("/repos/acme/app/commits/main").ok()["sha"].take();
    assert_eq!(found(&eve, "commits", "author:octocat merge:false", "sha"), json!([head]));
    assert_eq!(found(&eve, "commits", "author-date:<2001-01-01", "sha"), json!([]));

    let id = |repo: &str| format!("&repository_id={}", github.get(repo).ok()["id"]);
    let labels = search(&eve, "labels", "help", &id("/repos/acme/app")).ok();
    assert_eq!(column(&labels["items"], "name"), json!(["help wanted"]));
    search(&eve, "labels", "help", &id("/repos/acme/vault")).is(404);
}

#[test]
fn the_readme_that_is_searched_is_the_one_that_is_shown() {
    let files = json!({"README-old.md": "steam\n", "docs/README.md": "ignition\n"});
    let github = GitHub::start(json!({"repos": {"acme/app": {"files": files}}}));
    assert_eq!(github.get("/repos/acme/app/readme").ok()["path"], "docs/README.md");
    assert_eq!(found(&github, "repositories", "ignition in:readme", "name"), json!(["app"]));
    assert_eq!(found(&github, "repositories", "steam in:readme", "name"), json!([]));
}

#[test]
fn bad_queries_are_refused_and_gaps_are_named() {
    let github = start();
    let eve = github.user("eve");
    for (query, words) in [
        (" ", "missing"),
        ("crash OR", "invalid syntax"),
        ("repo:acme/vault", "cannot be searched"),
        ("author:nobody", "users do not exist"),
        ("created:yesterday", "ISO 8601"),
        ("comments:99999999999999999999", "numeric"),
        ("is:purple", "purple"),
        ("((((((a))))))", "five levels"),
        (&"a".repeat(257), "256 characters"),
    ] {
        search(&eve, "issues", query, "").fails(422, words);
    }
    search(&eve, "issues", "is:queued", "").fails(501, "is:queued");
    let query = r#"{ search(type: ISSUE, query: "is:queued") { issueCount } }"#;
    let error = eve.error(query, Value::Null);
    assert_eq!(error["type"], "NOT_IMPLEMENTED");
    assert!(error["message"].as_str().unwrap().contains("is:queued"));
    let gaps = github.server.audit(0).flat_map(|entry| entry.unimplemented);
    assert_eq!(gaps.collect::<Vec<_>>(), ["search/issues-and-pull-requests"; 2]);
}

#[test]
fn only_a_thousand_results_can_be_fetched() {
    let issues = json!([{"title": "Flaky", "times": 1001}]);
    let github = GitHub::start(json!({"repos": {"acme/app": {"issues": issues}}}));
    let last = search(&github, "issues", "flaky", "&per_page=10&page=100");
    assert_eq!((&last.ok()["total_count"], last.link("next")), (&json!(1001), None));
    search(&github, "issues", "flaky", "&per_page=10&page=101").fails(422, "first 1000");
    let query = r#"{ search(type: ISSUE, query: "flaky", last: 1) { issueCount nodes { ... on Issue { number } } } }"#;
    assert_eq!(
        github.data(query, Value::Null)["search"],
        json!({"issueCount": 1001, "nodes": [{"number": 2}]})
    );
}
