use serde_json::json;

use super::stage::{APP, Stage, has};

#[test]
fn labels() {
    let stage = Stage::hearing(&["label"]);
    stage.post(&format!("{APP}/labels"), json!({"name": "ux", "color": "ff0000"})).is(201);
    stage.sent_one("label.created", json!({"label/name": "ux", "label/color": "ff0000"}));
    stage.patch(&format!("{APP}/labels/ux"), json!({"new_name": "ui"})).ok();
    stage
        .sent_one("label.edited", json!({"changes": {"name": {"from": "ux"}}, "label/name": "ui"}));
    stage.delete(&format!("{APP}/labels/ui")).is(204);
    stage.sent_one("label.deleted", json!({"label/name": "ui"}));
}

#[test]
fn milestones() {
    let (stage, milestone) = (Stage::hearing(&["milestone"]), format!("{APP}/milestones/2"));
    stage.post(&format!("{APP}/milestones"), json!({"title": "v2"})).is(201);
    stage.sent_one("milestone.created", json!({"milestone/title": "v2", "milestone/number": 2}));
    stage.patch(&milestone, json!({"title": "v3"})).ok();
    stage.sent_one("milestone.edited", json!({"changes": {"title": {"from": "v2"}}}));
    stage.patch(&milestone, json!({"state": "closed"})).ok();
    stage.sent_one("milestone.closed", json!({"milestone/state": "closed"}));
    stage.patch(&milestone, json!({"state": "open"})).ok();
    stage.sent_one("milestone.opened", json!({"milestone/state": "open"}));
    stage.delete(&milestone).is(204);
    stage.sent_one("milestone.deleted", json!({"milestone/title": "v3"}));
}

#[test]
fn releases() {
    let stage = Stage::hearing(&["release", "create"]);
    let draft = json!({"tag_name": "v1", "name": "One", "draft": true, "prerelease": true});
    let id = stage.post(&format!("{APP}/releases"), draft).is(201)["id"].take();
    stage.sent_one("release.created", json!({"release/id": id, "release/draft": true}));

    let release = format!("{APP}/releases/{id}");
    stage.patch(&release, json!({"draft": false, "name": "First"})).ok();
    let [tag, edited, published, early] =
        stage.sent(["create", "release.edited", "release.published", "release.prereleased"]);
    has(&tag, json!({"ref": "v1", "ref_type": "tag"}));
    has(&edited, json!({"changes": {"name": {"from": "One"}}}));
    has(&published, json!({"release/draft": false, "release/tag_name": "v1"}));
    has(&early, json!({"release/prerelease": true}));
    stage.patch(&release, json!({"prerelease": false})).ok();
    let [_, released] = stage.sent(["release.edited", "release.released"]);
    has(&released, json!({"release/prerelease": false}));
    stage.delete(&format!("{APP}/git/refs/tags/v1")).is(204);
    stage.sent_one("release.unpublished", json!({"release/draft": true}));
    stage.delete(&release).is(204);
    stage.sent_one("release.deleted", json!({"release/name": "First"}));
}

#[test]
fn deployments() {
    let stage = Stage::hearing(&["deployment", "deployment_status"]);
    let new = json!({"ref": "main", "environment": "staging", "payload": {"fast": true}});
    let id = stage.post(&format!("{APP}/deployments"), new).is(201)["id"].take();
    stage.sent_one("deployment.created", json!({
        "deployment/sha": stage.tip("main"), "deployment/environment": "staging", "deployment/payload/fast": true,
    }));
    stage.post(&format!("{APP}/deployments/{id}/statuses"), json!({"state": "success"})).is(201);
    stage.sent_one(
        "deployment_status.created",
        json!({"deployment/id": id, "deployment_status/state": "success"}),
    );
}

#[test]
fn stars_forks_and_commit_comments() {
    let stage = Stage::hearing(&["star", "watch", "fork", "commit_comment"]);
    let (alice, sha) = (stage.user("alice"), stage.tip("main"));
    alice.put("/user/starred/acme/app", json!({})).is(204);
    let [star, watch] = stage.sent(["star.created", "watch.started"]);
    assert!(star["starred_at"].is_string());
    has(&watch, json!({"repository/stargazers_count": 1, "sender/login": "alice"}));
    alice.delete("/user/starred/acme/app").is(204);
    stage.sent_one("star.deleted", json!({"starred_at": null, "repository/stargazers_count": 0}));
    alice.post(&format!("{APP}/forks"), json!({})).is(202);
    stage.sent_one(
        "fork",
        json!({"forkee/full_name": "alice/app", "repository/full_name": "acme/app"}),
    );
    alice.post(&format!("{APP}/commits/{sha}/comments"), json!({"body": "Nice"})).is(201);
    stage.sent_one(
        "commit_comment.created",
        json!({"comment/commit_id": sha, "comment/body": "Nice"}),
    );
}

#[test]
fn a_dispatch_reaches_apps_only() {
    let stage = Stage::hearing(&["repository_dispatch"]);
    stage.add_hook(&stage.receiver.url("/repo"), &["*"]);
    let dispatch = json!({"event_type": "deploy", "client_payload": {"to": ["eu"]}});
    stage.post(&format!("{APP}/dispatches"), dispatch).is(204);
    stage.sent_one(
        "repository_dispatch.deploy",
        json!({"client_payload": {"to": ["eu"]}, "branch": "main"}),
    );
    stage.post(&format!("{APP}/dispatches"), json!({"event_type": "bare"})).is(204);
    assert_eq!(stage.who_heard(), ["/cody repository_dispatch.bare"]);
}
