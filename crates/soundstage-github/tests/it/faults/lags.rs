//! Lazy mergeability and search lag.

use std::time::Duration;

use serde_json::json;

use super::stage::{add, start};
use crate::support::GitHub;

/// Commits a file that holds `needle`.
fn commit(github: &GitHub, branch: &str, path: &str) {
    let body = json!({"message": "Add hay", "content": "bmVlZGxlCg==", "branch": branch});
    github.put(&format!("/repos/acme/app/contents/{path}"), body).is(201);
}

#[test]
fn mergeability_is_unknown_at_first_after_each_move() {
    let github = start();
    let fault = add(&github, json!({"lazy_mergeability": true, "times": 2}));
    let rest = || {
        let pull = github.get("/repos/acme/app/pulls/2").ok();
        json!([pull["mergeable"], pull["rebaseable"], pull["mergeable_state"]])
    };
    let shell = github.shell("octocat");
    let view = ["pr", "view", "2", "-R", "acme/app", "--json", "mergeable,mergeStateStatus"];
    github.get("/repos/acme/app/pulls").ok();
    assert_eq!(github.server.unfired_faults(), [fault]);

    for branch in ["main", "fix"] {
        assert_eq!(
            shell.gh(&view).json(),
            json!({"mergeable": "UNKNOWN", "mergeStateStatus": "UNKNOWN"})
        );
        assert_eq!(rest(), json!([null, null, "unknown"]));
        assert_eq!(rest(), json!([true, true, "clean"]));
        commit(&github, branch, branch);
    }
    assert_eq!(rest(), json!([null, null, "unknown"]));
    assert_eq!(github.server.faults()[0]["fired"], 5);
    github.put("/repos/acme/app/pulls/2/merge", json!({})).ok();
}

#[test]
fn opening_a_pull_request_is_no_look_at_it() {
    let github = start();
    add(&github, json!({"lazy_mergeability": true}));
    let new = json!({"title": "T", "head": "spare", "base": "main"});
    let opened = github.post("/repos/acme/app/pulls", new).is(201);
    let look = || github.get("/repos/acme/app/pulls/3").ok()["mergeable"].take();
    assert_eq!(json!([opened["mergeable"], look(), look()]), json!([null, null, true]));
}

#[test]
fn the_trial_merge_is_shown_only_once_mergeability_is() {
    let github = start();
    add(&github, json!({"lazy_mergeability": true}));
    let listed = || github.get("/repos/acme/app/pulls").ok()[0]["merge_commit_sha"].take();
    let look = || github.get("/repos/acme/app/pulls/2").ok()["merge_commit_sha"].take();
    assert_eq!(json!([listed(), listed(), look()]), json!([null, null, null]));
    assert!(look().is_string() && look() == listed());
}

#[test]
fn search_finds_new_things_only_after_the_lag() {
    let github = start();
    let fault = add(&github, json!({"search_lag": "1h"}));
    let found = || {
        ["issues?q=Crash+is:issue", "code?q=needle", "commits?q=hay", "repositories?q=fresh"]
            .map(|search| github.get(&format!("/search/{search}")).ok()["total_count"].take())
    };
    assert_eq!(found(), [1, 1, 0, 0]);
    assert_eq!(github.server.unfired_faults(), [fault]);

    github.post("/repos/acme/app/issues", json!({"title": "Crash again"})).is(201);
    github.post("/user/repos", json!({"name": "fresh"})).is(201);
    commit(&github, "main", "new.txt");
    assert_eq!(found(), [1, 1, 0, 0]);
    assert!(github.server.unfired_faults().is_empty());
    let shell = github.shell("octocat");
    let list = ["issue", "list", "-R", "acme/app", "--json", "number", "--jq", "length"];
    assert_eq!(shell.gh(&list).ok(), "2");
    assert_eq!(shell.gh(&[&list[..], &["--search", "Crash"]].concat()).ok(), "1");

    github.server.advance_clock(Duration::from_secs(3600)).unwrap();
    assert_eq!(found(), [2, 2, 1, 1]);
}
