//! Faults on calls to REST, GraphQL and the web hosts.

use std::io::{Read, Write};
use std::net::TcpStream;

use http::Method;
use serde_json::json;
use soundstage_core::fault::Fault;
use soundstage_github::harness::Error;

use super::stage::{COMMENTS, add, count, disturbed, start};
use crate::support::GitHub;

const NEW_PULL: &[&str] = &["pr", "create", "-R", "acme/app", "-H", "spare", "-t", "T", "-b", "B"];

/// Sends a comment, and leaves the answer unread.
fn send_comment(github: &GitHub) -> TcpStream {
    let mut stream = TcpStream::connect(github.address).unwrap();
    let (token, body) = (github.token("octocat"), r#"{"body": "Hi"}"#);
    let head = format!("User-Agent: t\r\nAuthorization: token {token}\r\nContent-Length: 14");
    write!(stream, "POST {COMMENTS} HTTP/1.1\r\nHost: localhost\r\n{head}\r\n\r\n{body}").unwrap();
    stream
}

#[test]
fn faults_fire_in_order_for_their_operation_and_actor() {
    let github = start();
    let operation = "issues/create-comment";
    add(&github, json!({"operation": operation, "actor": "ANN", "status": 401}));
    add(&github, json!({"operation": operation, "status": 502, "times": 2}));
    add(&github, json!({"operation": operation, "status": 422}));
    let idle = add(&github, json!({"operation": "pulls/merge", "status": 405}));
    let comment = |login| github.user(login).post(COMMENTS, json!({"body": "Hi"}));

    github.get(COMMENTS).ok();
    comment("octocat").fails(502, "Server Error");
    comment("ann").fails(401, "Bad credentials");
    comment("ann").fails(502, "Server Error");
    comment("ann").fails(422, "Validation Failed");
    assert_eq!(count(&github, "comments"), 0);
    comment("ann").is(201);

    assert_eq!(github.server.unfired_faults(), [idle]);
    let entry = &github.server.audit(1).next().unwrap();
    assert_eq!((entry.status, entry.write, &entry.body), (502, true, &json!({"body": "Hi"})));
    assert_eq!(entry.fault.as_deref(), Some("answered 502"));
}

#[test]
fn an_unknown_operation_or_actor_is_refused() {
    let github = start();
    for (keys, words) in [
        (json!({"operation": "pulls/creat", "status": 500}), "did you mean `pulls/create`?"),
        (json!({"actor": "acme", "status": 500}), "no user or App `acme`"),
    ] {
        let error = github.server.add_fault(Fault::from_json(&keys).unwrap()).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    assert!(github.server.faults().is_empty());
}

#[test]
fn an_app_is_named_for_its_bot() {
    let github = GitHub::start(json!({"apps": {"helper": {}}}));
    add(&github, json!({"actor": "helper", "status": 503}));
    github.get("/users/octocat").ok();
    github.user("helper").get("/users/octocat").fails(503, "Service Unavailable");
}

#[test]
fn rate_limits_say_when_to_come_back() {
    let github = start();
    add(&github, json!({"rate_limit": "primary", "retry_after": "2h"}));
    add(&github, json!({"rate_limit": "secondary", "retry_after": "1500ms", "times": 2}));
    let before = github.server.now().as_second();
    let primary = github.get("/user");
    primary.fails(403, "API rate limit exceeded");
    assert_eq!([primary.header("x-ratelimit-remaining"), primary.header("retry-after")], ["0", ""]);
    let sent = primary.header("x-ratelimit-reset").parse::<i64>().unwrap() - 7200;
    assert!((before..=github.server.now().as_second()).contains(&sent));

    let query = json!({"query": "{viewer{login}}"});
    for secondary in [github.get("/user"), github.post("/graphql", query)] {
        secondary.fails(403, "You have exceeded a secondary rate limit");
        assert_eq!(secondary.header("retry-after"), "2");
        assert_eq!(secondary.header("x-ratelimit-remaining"), "5000");
    }
    github.get("/user").ok();
}

#[test]
fn a_mutation_is_disturbed_under_its_rest_name() {
    let github = start();
    let gh = github.shell("octocat");
    for answer in
        [json!({"status": 422}), json!({"status": 502}), json!({"drop": true, "lands": true})]
    {
        let mut keys = answer;
        keys["operation"] = "pulls/create".into();
        add(&github, keys);
    }
    gh.gh(NEW_PULL).fails("GraphQL: Validation Failed (createPullRequest)");
    gh.gh(NEW_PULL).fails("HTTP 502");
    assert_eq!(count(&github, "pulls"), 1);
    gh.gh(NEW_PULL).fails("EOF");
    assert_eq!(count(&github, "pulls"), 2);
    assert_eq!(
        disturbed(&github),
        json!([
            ["pulls/create", 422, "answered 422"],
            ["pulls/create", 502, "answered 502"],
            ["pulls/create", 0, "connection dropped; the write landed"],
        ])
    );
    let calls = github.server.audit(0).collect::<Vec<_>>();
    assert!(calls.iter().filter(|it| it.fault.is_some()).all(|it| it.body["title"] == "T"));
}

#[test]
fn a_query_gets_an_error_of_the_matching_type() {
    let github = start();
    for (status, kind) in [(403, "FORBIDDEN"), (404, "NOT_FOUND"), (422, "UNPROCESSABLE")] {
        add(&github, json!({"status": status}));
        let answer = github.post("/graphql", json!({"query": "{viewer{login}}"})).ok();
        assert_eq!([&answer["errors"][0]["type"], &answer["data"]], [&json!(kind), &json!(null)]);
    }
}

#[test]
fn a_dropped_connection_gets_no_byte() {
    let github = start();
    for (lands, comments) in [(false, 0), (true, 1)] {
        add(&github, json!({"drop": true, "lands": lands}));
        assert_eq!(send_comment(&github).read(&mut [0]).unwrap(), 0);
        assert_eq!(count(&github, "comments"), comments);
    }
}

#[test]
fn a_write_that_github_refuses_is_not_said_to_land() {
    let github = start();
    add(&github, json!({"status": 500, "lands": true}));
    github.post(COMMENTS, json!({})).is(500);
    assert_eq!(disturbed(&github)[0][2], "answered 500; the write was refused with 422");
}

#[test]
fn a_delayed_call_is_carried_out() {
    let github = start();
    add(&github, json!({"delay": "10ms"}));
    github.post(COMMENTS, json!({"body": "Hi"})).is(201);
    assert_eq!(disturbed(&github), json!([["issues/create-comment", 201, "delayed 10ms"]]));
}

#[test]
fn a_delay_holds_up_nobody_else_and_ends_when_the_caller_hangs_up() {
    for (lands, words) in [
        (false, "delayed 1h; the caller hung up first"),
        (true, "delayed 1h; the write landed; the caller hung up first"),
    ] {
        let github = start();
        add(&github, json!({"operation": "issues/create-comment", "delay": "1h", "lands": lands}));
        let waiting = send_comment(&github);
        while !github.server.unfired_faults().is_empty()
            || count(&github, "comments") != usize::from(lands)
        {
            std::thread::yield_now();
        }
        assert_eq!(github.server.last_seq(), u64::from(lands));
        github.post("/repos/acme/app/issues", json!({"title": "Meanwhile"})).is(201);

        drop(waiting);
        github.runtime.block_on(github.server.settle());
        assert_eq!(disturbed(&github), json!([["issues/create-comment", 0, words]]));
        assert_eq!(count(&github, "comments"), usize::from(lands));
    }
}

#[test]
fn the_harness_is_disturbed_in_its_calls_and_not_in_its_snapshots() {
    let github = start();
    let fault = add(&github, json!({"drop": true}));
    assert_eq!(count(&github, "pulls"), 1);
    assert!(github.server.read_file("octocat", "acme/app", "main", "old.txt").unwrap().is_some());
    assert_eq!(github.server.unfired_faults(), [fault]);
    let call = github.server.call("octocat", Method::GET, "/user", None);
    assert!(matches!(github.runtime.block_on(call), Err(Error::Dropped)));
}

#[test]
fn a_download_is_disturbed() {
    let github = start();
    add(&github, json!({"operation": "web/raw", "status": 503}));
    let download = || github.get("http://raw.githubusercontent.com/acme/app/main/old.txt");
    download().fails(503, "Service Unavailable");
    assert_eq!(download().text(), "needle\n");
    assert_eq!(disturbed(&github), json!([["web/raw", 503, "answered 503"]]));
}

#[test]
fn no_effect_is_seen_before_its_entry() {
    const WRITES: u64 = 200;
    let github = start();
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            (0..WRITES).for_each(|_| drop(github.post(COMMENTS, json!({"body": "Hi"})).is(201)));
        });
        while !writer.is_finished() {
            let call = github.server.call("octocat", Method::GET, "/repos/acme/app/issues/1", None);
            let issue = github.runtime.block_on(call).unwrap();
            let issue: serde_json::Value = serde_json::from_slice(issue.body()).unwrap();
            assert!(github.server.last_seq() >= issue["comments"].as_u64().unwrap());
        }
    });
}
