//! The control API, and the same powers in `LocalGitHub`.

use std::net::TcpListener;
use std::process::Command;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};
use soundstage_github::LocalGitHub;
use soundstage_github::harness::{Background, Listeners, Options};
use tempfile::TempDir;

use crate::support::{Client, GitHub, column};

/// A server with a control token.
struct Controlled {
    control: Client,
    user: Client,
    running: Background,
    /// Lends its runtime to the clients.
    _lender: GitHub,
    _folder: TempDir,
}

/// An App whose deliveries fail at once: they go to a port that is bound and does not listen.
fn deaf_app() -> (Value, tokio::net::TcpSocket) {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}/", socket.local_addr().unwrap());
    let app = json!({"permissions": {"issues": "write"}, "events": ["issues"], "webhook": url});
    (json!({"repos": {"acme/app": {}}, "apps": {"helper": app}}), socket)
}

fn start(seed: Value) -> Controlled {
    let (folder, lender) = (tempfile::tempdir().unwrap(), GitHub::start(json!({})));
    let http = TcpListener::bind("127.0.0.1:0").unwrap();
    let client = lender.anonymous().at(http.local_addr().unwrap());
    let (seed, listeners) =
        (serde_json::from_value(seed).unwrap(), Listeners { http, https: None });
    let running = Background::start(&seed, folder.path(), Options::default(), listeners).unwrap();
    let holding = |variables: Vec<(String, String)>, name: &str| {
        let (_, token) = variables.iter().find(|(key, _)| key == name).unwrap();
        client.with("authorization", &format!("Bearer {token}"))
    };
    Controlled {
        control: holding(running.control_env().unwrap(), "SOUNDSTAGE_CONTROL_TOKEN"),
        user: holding(running.env("octocat").unwrap(), "GH_TOKEN"),
        running,
        _lender: lender,
        _folder: folder,
    }
}

#[test]
fn faults_are_added_listed_and_cleared() {
    let Controlled { control, user, .. } = &start(json!({"repos": {"acme/app": {}}}));
    let faults = [
        json!({"times": 9, "rate_limit": "primary", "retry_after": "1m", "delay": "1ms"}),
        json!({"operation": "git/push", "actor": "octocat", "times": 1, "drop": true, "lands": true}),
        json!({"search_lag": "1h"}),
    ];
    for (method, route) in [("DELETE", "/_soundstage/faults"), ("POST", "/_soundstage/reset")] {
        let add = |fault: &Value| control.post("/_soundstage/faults", fault.clone()).is(201);
        let added: Value = faults.iter().map(add).collect();
        user.get("/user").is(403);
        let listed = control.get("/_soundstage/faults").ok();
        assert_eq!(column(&listed, "number"), column(&added, "number"));
        assert_eq!(column(&listed, "fault"), json!(faults));
        assert_eq!(column(&listed, "fired"), json!([1, 0, 0]));

        control.send(method, route, "").is(204);
        assert_eq!(control.get("/_soundstage/faults").ok(), json!([]));
        user.post("/repos/acme/app/issues", json!({"title": "New"})).is(201);
        assert_eq!(user.get("/search/issues?q=New+is:issue").ok()["total_count"], 1);
    }
}

#[test]
fn the_clock_is_read_and_moved() {
    let Controlled { control, .. } = &start(json!({}));
    let time = |answer: Value| answer["now"].as_str().unwrap().parse::<Timestamp>().unwrap();
    let before = time(control.get("/_soundstage/clock").ok());
    let moved = time(control.post("/_soundstage/clock", json!({"advance": "+5h"})).ok());
    assert!(moved.duration_since(before).as_hours() >= 5);
    assert!(time(control.get("/_soundstage/clock").ok()) >= moved);
}

#[test]
fn settling_times_out_while_a_call_is_in_flight() {
    let Controlled { control, user, running, .. } = &start(json!({}));
    control.post("/_soundstage/faults", json!({"delay": "1h"})).is(201);
    let address = running.url().replace("http://", "");
    let mut waiting = std::net::TcpStream::connect(address).unwrap();
    std::io::Write::write_all(&mut waiting, b"GET /user HTTP/1.1\r\nHost: localhost\r\n\r\n")
        .unwrap();
    while !running.server().unfired_faults().is_empty() {
        std::thread::yield_now();
    }
    let hurried = json!({"quiet": "1ms", "timeout": "50ms"});
    control.post("/_soundstage/settle", hurried).fails(504, "within 50ms");
    drop(waiting);
    control.post("/_soundstage/settle", json!({"quiet": "1ms"})).is(204);
    user.post("/_soundstage/settle", json!({})).is(401);
}

#[test]
fn deliveries_are_listed_written_and_repeated() {
    let (seed, _port) = deaf_app();
    let Controlled { control, user, .. } = &start(seed);
    user.post("/repos/acme/app/issues", json!({"title": "New"})).is(201);
    let ping = json!({"app": "helper", "event": "ping", "payload": {"zen": "Hush"}});
    assert_eq!(control.post("/_soundstage/deliver", ping).ok()["payload"]["zen"], "Hush");
    let again = control.post("/_soundstage/redeliver", json!({"event": "issues"})).ok();

    let all = control.get("/_soundstage/deliveries").ok();
    assert_eq!(column(&all, "event"), json!(["issues", "ping", "issues"]));
    assert_eq!(again["id"], all[0]["id"]);
    assert_eq!(control.get("/_soundstage/deliveries?since=2").ok(), json!([again]));
    control.send("POST", "/_soundstage/reset", "").is(204);
    assert_eq!(control.get("/_soundstage/deliveries").ok(), json!([]));
}

#[test]
fn a_bad_call_is_told_why() {
    let Controlled { control, .. } = &start(json!({}));
    for (route, body, words) in [
        ("clock", "{", "EOF"),
        ("clock", r#"["+1h"]"#, "must be a JSON object"),
        ("clock", "", "missing field `advance`"),
        ("clock", r#"{"advance": "-1h"}"#, "`advance` cannot be `-1h`"),
        ("faults", r#"{"staus": 500}"#, "did you mean `status`?"),
        ("faults", r#"{"operation": "nope", "status": 500}"#, "no operation `nope`"),
        ("settle", r#"{"quite": "1s"}"#, "unknown field `quite`"),
        ("deliver", r#"{"app": "nope", "event": "ping", "payload": {}}"#, "nope"),
        ("redeliver", "", "webhook"),
    ] {
        control.send("POST", &format!("/_soundstage/{route}"), body).fails(400, words);
    }
    control.get("/_soundstage/deliveries?since=x").fails(400, "`since`");
    assert_eq!(control.put("/_soundstage/clock", json!({})).header("allow"), "GET, POST");
    control.get("/_soundstage/nope").fails(404, "DELETE faults");
}

#[tokio::test]
async fn a_rust_test_has_the_same_powers_even_inside_a_runtime() {
    let (seed, _port) = deaf_app();
    let github = LocalGitHub::start(&seed.to_string()).unwrap();
    github.advance_clock(Duration::from_secs(48 * 3600)).unwrap();
    assert!(github.add_fault(json!({"status": 200})).is_err());
    github.add_fault(json!({"operation": "issues/create", "status": 502, "lands": true})).unwrap();
    let created = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../.tools/bin/gh"))
        .args(["api", "repos/acme/app/issues", "-f", "title=New"])
        .env_clear()
        .envs(github.env("octocat").unwrap())
        .output();
    assert!(String::from_utf8(created.unwrap().stderr).unwrap().contains("HTTP 502"));

    github.settle().unwrap();
    let opened = &github.deliveries()[0]["payload"]["issue"]["created_at"];
    let opened: Timestamp = opened.as_str().unwrap().parse().unwrap();
    assert!(opened.duration_since(Timestamp::now()).as_hours() >= 47);
}
