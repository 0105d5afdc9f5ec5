//! Faults on the real git's pushes and fetches.

use serde_json::json;

use super::stage::{add, disturbed, start};
use crate::support::GitHub;

#[test]
fn a_push_is_one_call_however_many_requests_it_takes() {
    let github = start();
    let clone = github.shell("octocat").checkout("acme/app");
    // Above git's buffer of 1 MiB, an empty push goes first.
    let mut random = fastrand::Rng::with_seed(1);
    clone.write("large", (0..2 << 20).map(|_| random.u8(..)).collect::<Vec<u8>>());
    clone.git(&["add", "."]).ok();
    clone.git(&["commit", "-m", "Add"]).ok();
    let push = || clone.git(&["push", "origin", "HEAD:refs/heads/new"]);
    let branch = || github.get("/repos/acme/app/branches/new").status;

    add(&github, json!({"operation": "git/push", "status": 502}));
    add(&github, json!({"operation": "git/push", "drop": true, "lands": true}));
    push().fails("502");
    assert_eq!(branch(), 404);
    push().fails("RPC failed");
    assert_eq!(branch(), 200);

    assert_eq!(
        disturbed(&github),
        json!([
            ["git/push", 502, "answered 502"],
            ["git/push", 0, "connection dropped; the write landed"],
        ])
    );
    let pushes: Vec<_> = github.server.audit(0).filter(|call| call.write).collect();
    assert_eq!(pushes.len(), 2);
    assert!(pushes.iter().all(|push| push.body["refs"][0]["ref"] == "refs/heads/new"));
}

#[test]
fn git_does_not_silently_repeat_a_dropped_call() {
    let github = GitHub::start(json!({"repos": {"acme/app": {"private": true}}}));
    let clone = github.shell("octocat").checkout("acme/app");
    add(&github, json!({"operation": "git/fetch", "actor": "octocat", "drop": true}));
    add(&github, json!({"operation": "git/fetch", "status": 500}));
    add(&github, json!({"operation": "git/fetch", "delay": "5ms"}));
    add(&github, json!({"operation": "git/push", "drop": true}));
    clone.git(&["fetch"]).fails("unable to access");
    clone.git(&["fetch"]).fails("remote: Server Error");
    clone.git(&["fetch"]).ok();
    clone.git(&["push", "origin", "HEAD:refs/heads/new"]).fails("RPC failed");
    github.get("/repos/acme/app/branches/new").is(404);
    assert_eq!(
        disturbed(&github),
        json!([
            ["git/fetch", 0, "connection dropped"],
            ["git/fetch", 500, "answered 500"],
            ["git/fetch", 200, "delayed 5ms"],
            ["git/push", 0, "connection dropped"],
        ])
    );
}
