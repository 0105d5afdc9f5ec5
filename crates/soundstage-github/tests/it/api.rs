//! What all REST routes share: authentication, headers, paging and bad input.

use std::io::{Read, Write};
use std::net::TcpStream;

use base64::prelude::*;
use serde_json::{Value, json};
use soundstage_github::harness::served_operations;

use crate::support::{GitHub, column};

fn start() -> GitHub {
    GitHub::start(
        json!({"repos": {"acme/app": {"issues": [{"title": "t", "comments": [{"body": "c", "times": 150}]}]}}}),
    )
}

#[test]
fn a_token_comes_in_three_schemes() {
    let github = start();
    let token = github.token("octocat");
    let basic = |pair: String| format!("Basic {}", BASE64_STANDARD.encode(pair));
    let user = |authorization: &str| github.with("authorization", authorization).get("/user");
    for good in [
        format!("token {token}"),
        format!("bearer {token}"),
        basic(format!("x:{token}")),
        basic(token + ":"),
    ] {
        assert_eq!(user(&good).ok()["login"], "octocat");
    }
    for bad in ["token nope", "Bearer", "Basic !"] {
        user(bad).fails(401, "Bad credentials");
    }
}

#[test]
fn urls_use_the_base_that_the_request_came_by() {
    let github = start();
    let local = format!("http://{}", github.address);
    for base in [local.clone(), format!("{local}/api/v3"), "https://api.github.com".to_owned()] {
        let reply = github.get(&format!("{base}/repos/acme/app/issues/1/comments"));
        assert_eq!(reply.ok()[0]["issue_url"], format!("{base}/repos/acme/app/issues/1"));
        assert!(reply.link("next").unwrap().starts_with(&format!("{base}/repos/")));
        assert!(
            reply.ok()[0]["html_url"]
                .as_str()
                .unwrap()
                .starts_with("https://github.com/acme/app/issues/1#")
        );
    }
}

#[test]
fn lists_are_paged() {
    let github = start();
    let page = |query: &str| github.get(&format!("/repos/acme/app/issues/1/comments?{query}"));
    for (query, length) in [
        ("", 30),
        ("per_page=500", 100),
        ("per_page=-1&page=x", 30),
        ("page=18446744073709551615", 0),
    ] {
        assert_eq!(page(query).ok().as_array().unwrap().len(), length, "{query}");
    }
    let first = page("per_page=100");
    assert_eq!((first.link("prev"), first.link("next")), (None, first.link("last")));
    let second = github.get(&first.link("next").unwrap());
    assert_eq!((second.ok().as_array().unwrap().len(), second.link("next")), (50, None));
    assert_eq!(
        column(&github.get(&second.link("prev").unwrap()).ok(), "id"),
        column(&first.ok(), "id")
    );
}

#[test]
fn an_unchanged_answer_is_free() {
    let github = start();
    let path = "/repos/acme/app/issues/1";
    let first = github.get(path);
    assert_eq!(first.header("x-ratelimit-remaining"), "4999");
    let conditional = github.with("if-none-match", first.header("etag"));
    let again = conditional.get(path);
    assert_eq!(
        (again.status, again.bytes.len(), again.header("x-ratelimit-remaining")),
        (304, 0, "4999")
    );
    assert_ne!(again.header("x-github-request-id"), first.header("x-github-request-id"));

    let head = github.send("HEAD", path, "");
    assert_eq!(
        (head.bytes.len(), head.header("content-length")),
        (0, &*first.bytes.len().to_string())
    );
    github.patch(path, json!({"title": "new"})).ok();
    assert_eq!(conditional.get(path).ok()["title"], "new");
}

#[test]
fn anonymous_callers_get_sixty_calls() {
    let github = start();
    for _ in 0..60 {
        github.anonymous().get("/users/octocat").ok();
    }
    github.anonymous().get("/users/octocat").fails(403, "API rate limit exceeded");
    github.get("/users/octocat").ok();
}

#[test]
fn two_api_versions_are_served() {
    let github = start();
    let ask = |version: &str| github.with("x-github-api-version", version).get("/user");
    assert_eq!(github.get("/user").header("x-github-api-version-selected"), "2022-11-28");
    assert_eq!(ask("2026-03-10").header("x-github-api-version-selected"), "2026-03-10");
    ask("2020-01-01").fails(400, "not a supported version");
}

#[test]
fn the_second_version_drops_what_github_dropped() {
    let seed =
        json!({"branches": {"a": {"files": {"a": ""}}}, "pulls": [{"title": "t", "head": "a"}]});
    let github = GitHub::start(json!({"repos": {"acme/app": seed}}));
    for (version, is_first) in [("2022-11-28", true), ("2026-03-10", false)] {
        let header = format!("X-GitHub-Api-Version: {version}");
        let call = |args: &[&str]| {
            github.shell("octocat").gh(&[&["api", "-H", &header], args].concat()).json()
        };
        let pull = call(&["repos/acme/app/pulls/1"]);
        let kept = ["/assignee", "/merge_commit_sha", "/base/repo/has_downloads", "/assignees"];
        assert_eq!(
            kept.map(|member| pull.pointer(member).is_some()),
            [is_first, is_first, is_first, true]
        );
        assert_eq!(call(&["rate_limit"]).get("rate").is_some(), is_first);
        let issue = call(&["repos/acme/app/issues", "-f", "title=t", "-f", "assignee=octocat"]);
        assert_eq!(issue["assignees"] != json!([]), is_first);
    }
}

#[test]
fn a_bad_body_is_refused_in_githubs_words() {
    let github = start();
    let create = |body: &str| github.send("POST", "/repos/acme/app/issues", body.to_owned());
    create("{").fails(400, "Problems parsing JSON");
    create(&"[".repeat(10_000)).fails(400, "Problems parsing JSON");
    create("{}").fails(422, "\"title\" wasn't supplied.");
    create("[]").fails(422, "[] is not an object.");
    create(r#"{"title": "t", "body": 1}"#).fails(422, "For 'properties/body', 1 is not a string.");
    create(r#"{"title": "t", "labels": "a"}"#)
        .fails(422, "For 'properties/labels', \"a\" is not an array.");
}

#[test]
fn a_huge_body_is_refused_unread() {
    let github = start();
    let mut stream = TcpStream::connect(github.address).unwrap();
    stream
        .write_all(
            b"POST /user/repos HTTP/1.1\r\nhost: localhost\r\ncontent-length: 999999999\r\n\r\n",
        )
        .unwrap();
    let mut status_line = [0; 12];
    stream.read_exact(&mut status_line).unwrap();
    assert_eq!(&status_line, b"HTTP/1.1 413");
}

#[test]
fn no_route_fails_on_nonsense() {
    let github = start();
    let members = [
        "title",
        "body",
        "name",
        "ref",
        "sha",
        "head",
        "base",
        "labels",
        "assignees",
        "message",
        "content",
    ];
    for (segment, value) in [
        ("1", json!("\0")),
        ("..", json!([null])),
        ("%00%2F%C3%A9", json!(-1)),
        ("main", json!("")),
    ] {
        let body: Value = members.iter().map(|member| (*member, value.clone())).collect();
        for operation in served_operations().filter(|operation| operation.id != "repos/delete") {
            let path = operation.path.replace("{owner}/{repo}", "acme/app");
            let path: Vec<_> = path
                .split('/')
                .map(|part| if part.starts_with('{') { segment } else { part })
                .collect();
            let target = format!("{}?ref={segment}&sha={segment}&path={segment}", path.join("/"));
            let reply = github.send(operation.method, &target, body.to_string());
            assert_ne!(
                reply.status,
                500,
                "{} {target} with {value}: {}",
                operation.method,
                reply.text()
            );
        }
    }
}
