//! Payloads about things in unusual states.

use serde_json::json;
use soundstage_github::LocalGitHub;

use super::receiver::Receiver;
use super::stage::{APP, Stage, has};

#[test]
fn a_pull_request_outlives_its_fork() {
    let stage = Stage::hearing(&["pull_request", "pull_request_review", "issue_comment"]);
    let alice = stage.user("alice");
    let commit = |path: &str| {
        let file = json!({"message": "Add", "content": "eAo="});
        alice.put(&format!("/repos/alice/app/contents/{path}"), file).is(201)
    };
    alice.post(&format!("{APP}/forks"), json!({})).is(202);
    commit("c");
    alice
        .post(&format!("{APP}/pulls"), json!({"title": "T", "head": "alice:main", "base": "main"}))
        .is(201);
    commit("d");
    for payload in stage.sent(["pull_request.opened", "pull_request.synchronize"]) {
        has(
            &payload,
            json!({"repository/full_name": "acme/app", "pull_request/head/repo/full_name": "alice/app"}),
        );
    }
    alice.delete("/repos/alice/app").is(204);
    stage.sent_one("pull_request.closed", json!({"pull_request/head/repo": null}));
    stage.post(&format!("{APP}/issues/3/comments"), json!({"body": "Gone"})).is(201);
    stage.sent_one("issue_comment.created", json!({"issue/state": "closed"}));
}

#[test]
fn an_apps_issue_with_every_member_set() {
    let stage = Stage::hearing(&["issues", "issue_comment"]);
    let (cody, issue) = (stage.user("cody"), format!("{APP}/issues/3"));
    let new = json!({"title": "T", "labels": ["bug"], "assignees": ["alice"], "milestone": 1, "type": "Bug"});
    cody.post(&format!("{APP}/issues"), new).is(201);
    assert_eq!(stage.received()[0].name(), "issues.opened");
    cody.post(&format!("{issue}/comments"), json!({"body": "Done"})).is(201);
    cody.patch(&issue, json!({"state": "closed"})).ok();
    for payload in stage.sent(["issue_comment.created", "issues.closed"]) {
        has(
            &payload["issue"],
            json!({"performed_via_github_app/slug": "cody", "milestone/title": "v1", "type/name": "Bug"}),
        );
    }
}

#[test]
fn a_release_with_an_asset() {
    let stage = Stage::hearing(&["release"]);
    let gh = stage.shell("octocat").with("GH_REPO", "acme/app");
    gh.write("app.txt", "app");
    gh.gh(&["release", "create", "v1", "app.txt", "--notes", "New"]).ok();
    let [_, _, published, _] =
        stage.sent(["release.created", "release.edited", "release.published", "release.released"]);
    has(&published, json!({"release/assets/0/name": "app.txt", "release/body": "New"}));
}

#[test]
fn odd_pushes() {
    let stage = Stage::hearing(&["push"]);
    let clone = stage.shell("octocat").checkout("acme/app");
    stage.post("/orgs/acme/repos", json!({"name": "empty"})).is(201);
    clone.git(&["push", "https://github.com/acme/empty.git", "main"]).ok();
    stage.sent_one(
        "push",
        json!({"repository/name": "empty", "commits/0/added": ["README.md", "old.txt"]}),
    );

    let blob = clone.git(&["rev-parse", "HEAD:README.md"]).ok();
    clone.git(&["push", "origin", &format!("{blob}:refs/tags/blob")]).ok();
    stage.sent_one("push", json!({"after": blob, "head_commit": null}));
    clone.git(&["push", "origin", "HEAD:refs/notes/mine"]).ok();
    stage.sent([]);
}

#[test]
fn a_renamed_base_branch_edits_its_pull_requests() {
    let stage = Stage::hearing(&["pull_request", "create", "delete"]);
    let tip = stage.tip("main");
    stage.post(&format!("{APP}/branches/main/rename"), json!({"new_name": "trunk"})).is(201);
    let mut received = stage.received();
    received.sort_by_key(|it| it.name());
    let names: Vec<_> = received.iter().map(|it| it.name()).collect();
    assert_eq!(names, ["create", "delete", "pull_request.edited"]);
    has(
        &received[2].payload(),
        json!({"changes/base": {"ref": {"from": "main"}, "sha": {"from": tip}}, "pull_request/base/ref": "trunk"}),
    );
}

#[test]
fn a_reset_sends_nothing_and_later_events_are_still_sent() {
    let receiver = Receiver::start();
    let app = json!({"events": ["label"], "webhook": receiver.url("/cody")});
    let seed = json!({"apps": {"cody": app}, "repos": {"acme/app": {"labels": ["bug"]}}});
    let github = LocalGitHub::start(&seed.to_string()).unwrap();
    for name in ["before", "after"] {
        let gh = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools/bin/gh");
        let mut create = std::process::Command::new(gh);
        create.args(["label", "create", name, "-R", "acme/app"]);
        assert!(
            create.env_clear().envs(github.env("octocat").unwrap()).status().unwrap().success()
        );
        github.settle().unwrap();
        let heard: Vec<_> =
            receiver.take().iter().map(|it| it.payload()["label"]["name"].take()).collect();
        assert_eq!(heard, [name]);
        assert_eq!(github.deliveries().len(), 1);
        github.reset().unwrap();
    }
}
