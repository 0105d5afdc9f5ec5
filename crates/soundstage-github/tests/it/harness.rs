//! What the runner relies on: the audit trail, honest gaps and in-process calls.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::pin::pin;
use std::task::{Context, Waker};

use http::Method;
use serde_json::json;
use soundstage_core::audit::{Source, Via};

use crate::support::GitHub;

fn start() -> GitHub {
    GitHub::start(
        json!({"repos": {"acme/app": {"files": {"a.txt": "a"}}}, "tolerate": ["billing/get-all-budgets-org"]}),
    )
}

#[test]
fn a_call_is_recorded_without_its_token() {
    let github = start();
    let token = github.server.token("octocat", Source::Agent).unwrap();
    let agent = github.with("authorization", &format!("token {token}"));
    agent
        .post(
            &format!("/api/v3/repos/acme/app/issues?t={token}"),
            json!({"title": format!("I hold {token}.")}),
        )
        .is(201);
    github.server.set_ambient_source(Source::Service);
    github.with("authorization", "token nope").get("/user").is(401);

    let trail = serde_json::to_value(github.server.audit(0).collect::<Vec<_>>()).unwrap();
    let expected = json!([
        {"seq": 1, "actor": "octocat", "source": "agent", "token": trail[0]["token"], "via": "rest",
         "operation": "issues/create", "method": "POST", "path": "/repos/acme/app/issues", "query": "t=***",
         "write": true, "status": 201, "body": {"title": "I hold ***."}},
        {"seq": 2, "actor": null, "source": "service", "token": null, "via": "rest",
         "operation": "users/get-authenticated", "method": "GET", "path": "/user",
         "write": false, "status": 401, "body": null},
    ]);
    assert_eq!(trail, expected);
    assert_eq!(trail[0]["token"]["kind"], "user");
    assert_eq!((github.server.last_seq(), github.server.audit(1).len()), (2, 1));
}

#[test]
fn a_gap_of_ours_differs_from_a_route_that_github_lacks() {
    let github = start();
    github.get("/repos/acme/app/nope").fails(404, "Not Found");
    github.get("/organizations/acme/settings/billing/budgets").is(501);
    for _ in 0..2 {
        github.get("/user/codespaces").fails(501, "codespaces/list-for-authenticated-user");
    }
    assert_eq!(github.server.unimplemented(), ["codespaces/list-for-authenticated-user"]);
    let trail = github.server.audit(0).collect::<Vec<_>>();
    assert_eq!((&trail[0].operation, trail[0].unimplemented.len()), (&None, 0));
    assert_eq!(trail[1].unimplemented, ["billing/get-all-budgets-org"]);

    github.get("https://github.com/marketplace").is(501);
    assert_eq!(github.server.audit(4).next().unwrap().via, Via::Web);
}

#[test]
fn the_harness_leaves_only_its_writes_in_the_trail() {
    let github = start();
    let call = |method, path: &str, body| {
        github.runtime.block_on(github.server.call("octocat", method, path, body))
    };
    let issue = json!({"title": "t"});
    for _ in 0..2 {
        assert_eq!(
            call(Method::POST, "/repos/acme/app/issues", Some(&issue)).unwrap().status(),
            201
        );
    }
    let first = call(Method::GET, "repos/acme/app/issues?per_page=1&labels= ", None).unwrap();
    let next = first.headers()["link"].to_str().unwrap().split(['<', '>']).nth(1).unwrap();
    let second: serde_json::Value =
        serde_json::from_slice(call(Method::GET, next, None).unwrap().body()).unwrap();
    assert_eq!(second[0]["number"], 1);
    assert_eq!(call(Method::GET, "/user/codespaces", None).unwrap().status(), 501);
    assert!(call(Method::GET, "https://example.test/user", None).is_err());

    assert_eq!(github.server.audit(0).map(|entry| entry.write).collect::<Vec<_>>(), [true, true]);
    assert_eq!(github.server.unimplemented().len(), 1);
}

#[test]
fn files_are_read_and_cloned_without_a_trace() {
    let github = start();
    let read = |repo, reference, path| github.server.read_file("octocat", repo, reference, path);
    assert_eq!(read("acme/app", "main", "a.txt").unwrap().unwrap(), b"a");
    assert_eq!(read("acme/app", "main", "b.txt").unwrap(), None);
    assert!(read("acme/app", "nope", "a.txt").unwrap_err().to_string().contains("nope"));
    assert!(read("acme/nope", "main", "a.txt").unwrap_err().to_string().contains("acme/nope"));
    assert!(
        github.server.token("nobody", Source::Step).unwrap_err().to_string().contains("nobody")
    );

    let shell = github.shell("octocat");
    github.server.clone_into("acme/app", &shell.dir).unwrap();
    assert_eq!(shell.git(&["remote", "get-url", "origin"]).ok(), "https://github.com/acme/app.git");
    shell.write("b.txt", "b");
    assert_eq!(shell.git(&["status", "--short"]).ok(), "?? b.txt");
    assert_eq!(github.server.last_seq(), 0);
}

#[test]
fn settling_waits_for_a_request_in_flight() {
    let github = start();
    let mut stream = TcpStream::connect(github.address).unwrap();
    write!(stream, "POST /user/repos HTTP/1.1\r\nhost: localhost\r\nexpect: 100-continue\r\ncontent-length: 2\r\n\r\n").unwrap();
    // The interim answer shows that the server has begun on the request.
    stream.read_exact(&mut [0; 12]).unwrap();

    let mut settle = pin!(github.server.settle());
    assert!(settle.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    stream.write_all(b"{}").unwrap();
    github.runtime.block_on(settle);
    assert_eq!(github.server.last_seq(), 1);
}
