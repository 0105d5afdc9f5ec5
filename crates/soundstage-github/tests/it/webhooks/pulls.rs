use serde_json::json;

use super::stage::{APP, Stage, has};

const PULL: &str = "/repos/acme/app/pulls/2";
const AS_ISSUE: &str = "/repos/acme/app/issues/2";

#[test]
fn a_pull_request_is_opened_pushed_to_and_merged() {
    let stage = Stage::hearing(&["pull_request", "push", "issues"]);
    let (main, before) = (stage.tip("main"), stage.tip("next"));
    let new = json!({"title": "Add b", "body": "Fixes #1", "head": "next", "base": "main"});
    stage.user("cody").post(&format!("{APP}/pulls"), new).is(201);
    stage.sent_one(
        "pull_request.opened",
        json!({
            "number": 3, "pull_request/head/sha": before, "pull_request/base/sha": main,
            "pull_request/changed_files": 1, "pull_request/merged": false, "sender/type": "Bot",
        }),
    );

    stage.commit_as("hubot", "next", "c.txt").is(201);
    let after = stage.tip("next");
    let [_, moved] = stage.sent(["push", "pull_request.synchronize"]);
    has(
        &moved,
        json!({"before": before, "after": after, "pull_request/head/sha": after, "sender/login": "hubot"}),
    );

    let merge = stage.put(&format!("{APP}/pulls/3/merge"), json!({})).ok()["sha"].take();
    let [push, closed, fixed] = stage.sent(["push", "pull_request.closed", "issues.closed"]);
    has(
        &push,
        json!({"ref": "refs/heads/main", "before": main, "after": merge, "commits/0/distinct": false, "commits/2/distinct": true}),
    );
    has(
        &closed,
        json!({"pull_request/merged": true, "pull_request/merge_commit_sha": merge, "pull_request/merged_by/login": "octocat"}),
    );
    has(&fixed, json!({"issue/number": 1}));
}

#[test]
fn a_pull_request_is_edited_and_closed() {
    let stage = Stage::hearing(&["pull_request", "issues"]);
    stage.patch(PULL, json!({"title": "Add A", "body": "Why", "base": "stable"})).ok();
    let base = json!({"ref": {"from": "main"}, "sha": {"from": stage.tip("main")}});
    let changes = json!({"title": {"from": "Add a"}, "body": {"from": ""}, "base": base});
    stage.sent_one(
        "pull_request.edited",
        json!({"changes": changes, "pull_request/base/ref": "stable"}),
    );
    let input = json!({"pullRequestId": stage.node_id(PULL)});
    stage.mutate("convertPullRequestToDraft", input.clone(), "clientMutationId");
    stage.sent_one("pull_request.converted_to_draft", json!({"pull_request/draft": true}));
    stage.mutate("markPullRequestReadyForReview", input, "clientMutationId");
    stage.sent_one("pull_request.ready_for_review", json!({"pull_request/draft": false}));
    stage.patch(PULL, json!({"state": "closed"})).ok();
    stage.sent_one(
        "pull_request.closed",
        json!({"pull_request/state": "closed", "pull_request/merged": false}),
    );
    stage.patch(PULL, json!({"state": "open"})).ok();
    stage.sent_one("pull_request.reopened", json!({"pull_request/state": "open"}));
}

#[test]
fn a_pull_request_is_triaged() {
    let stage = Stage::hearing(&["pull_request", "issues"]);
    for (member, on, off, done, undone, detail) in [
        ("labels", json!(["bug"]), json!([]), "labeled", "unlabeled", json!({"label/name": "bug"})),
        (
            "assignees",
            json!(["alice"]),
            json!([]),
            "assigned",
            "unassigned",
            json!({"assignee/login": "alice"}),
        ),
        (
            "milestone",
            json!(1),
            json!(null),
            "milestoned",
            "demilestoned",
            json!({"milestone/title": "v1"}),
        ),
    ] {
        for (value, action) in [(on, done), (off, undone)] {
            stage.patch(AS_ISSUE, json!({member: value})).ok();
            stage.sent_one(&format!("pull_request.{action}"), detail.clone());
        }
    }
    stage.put(&format!("{AS_ISSUE}/lock"), json!({})).is(204);
    stage.sent_one("pull_request.locked", json!({"pull_request/locked": true}));
    stage.delete(&format!("{AS_ISSUE}/lock")).is(204);
    stage.sent_one("pull_request.unlocked", json!({"pull_request/locked": false}));
}

#[test]
fn reviews_are_requested_of_users_and_teams() {
    let (stage, path) = (Stage::hearing(&["pull_request"]), format!("{PULL}/requested_reviewers"));
    for (who, detail) in [
        (json!({"reviewers": ["alice"]}), json!({"requested_reviewer/login": "alice"})),
        (
            json!({"reviewers": [], "team_reviewers": ["core"]}),
            json!({"requested_team/slug": "core"}),
        ),
    ] {
        stage.post(&path, who.clone()).is(201);
        stage.sent_one("pull_request.review_requested", detail.clone());
        stage.send("DELETE", &path, who.to_string()).ok();
        stage.sent_one("pull_request.review_request_removed", detail);
    }
}

#[test]
fn auto_merge_is_switched_on_and_off() {
    let stage = Stage::hearing(&["pull_request"]);
    stage.patch(APP, json!({"allow_auto_merge": true})).ok();
    stage.protect(json!({"required_status_checks": {"strict": false, "contexts": ["ci"]}})).ok();
    let id = stage.node_id(PULL);
    let input = json!({"pullRequestId": id, "mergeMethod": "SQUASH"});
    stage.mutate("enablePullRequestAutoMerge", input, "clientMutationId");
    stage.sent_one(
        "pull_request.auto_merge_enabled",
        json!({"pull_request/auto_merge/merge_method": "squash"}),
    );
    stage.mutate("disablePullRequestAutoMerge", json!({"pullRequestId": id}), "clientMutationId");
    stage.sent_one(
        "pull_request.auto_merge_disabled",
        json!({"pull_request/auto_merge": null, "reason": "Manually disabled by user"}),
    );
}

#[test]
fn a_review_is_heard_of_once_it_is_submitted() {
    let stage = Stage::hearing(&["pull_request_review", "pull_request_review_comment"]);
    let (alice, comment) = (stage.user("alice"), json!({"path": "a.txt", "line": 1, "body": "Hm"}));
    let id =
        alice.post(&format!("{PULL}/reviews"), json!({"comments": [comment]})).ok()["id"].take();
    stage.sent([]);

    let review = format!("{PULL}/reviews/{id}");
    alice.post(&format!("{review}/events"), json!({"event": "REQUEST_CHANGES", "body": "No"})).ok();
    let [submitted, commented] =
        stage.sent(["pull_request_review.submitted", "pull_request_review_comment.created"]);
    has(
        &submitted,
        json!({"review/state": "changes_requested", "review/commit_id": stage.tip("feature"), "pull_request/number": 2}),
    );
    has(
        &commented,
        json!({"comment/pull_request_review_id": id, "comment/path": "a.txt", "comment/line": 1}),
    );
    alice.put(&review, json!({"body": "Not yet"})).ok();
    stage.sent_one(
        "pull_request_review.edited",
        json!({"changes/body/from": "No", "review/body": "Not yet"}),
    );
    stage.put(&format!("{review}/dismissals"), json!({"message": "Stale"})).ok();
    stage.sent_one(
        "pull_request_review.dismissed",
        json!({"review/state": "dismissed", "sender/login": "octocat"}),
    );
    alice.post(&format!("{PULL}/reviews"), json!({"event": "APPROVE"})).ok();
    stage.sent_one(
        "pull_request_review.submitted",
        json!({"review/state": "approved", "review/body": null}),
    );
}

#[test]
fn a_thread_on_the_diff() {
    let stage = Stage::hearing(&["pull_request_review_comment", "pull_request_review_thread"]);
    let new = json!({"path": "a.txt", "line": 1, "body": "Hm", "commit_id": stage.tip("feature")});
    let id = stage.post(&format!("{PULL}/comments"), new).is(201)["id"].take();
    stage.sent_one(
        "pull_request_review_comment.created",
        json!({"comment/id": id, "comment/body": "Hm"}),
    );
    stage.post(&format!("{PULL}/comments/{id}/replies"), json!({"body": "Yes"})).is(201);
    stage.sent_one("pull_request_review_comment.created", json!({"comment/in_reply_to_id": id}));

    let threads = stage.app("pullRequest(number: 2) { reviewThreads(first: 1) { nodes { id } } }");
    let thread = &threads["pullRequest"]["reviewThreads"]["nodes"][0]["id"];
    for verb in ["resolve", "unresolve"] {
        stage.mutate(
            &format!("{verb}ReviewThread"),
            json!({"threadId": thread}),
            "clientMutationId",
        );
        stage.sent_one(
            &format!("pull_request_review_thread.{verb}d"),
            json!({"thread/node_id": thread, "thread/comments/1/body": "Yes"}),
        );
    }

    let comment = format!("{APP}/pulls/comments/{id}");
    stage.patch(&comment, json!({"body": "Oh"})).ok();
    stage.sent_one(
        "pull_request_review_comment.edited",
        json!({"changes/body/from": "Hm", "comment/body": "Oh"}),
    );
    stage.delete(&comment).is(204);
    stage.sent_one("pull_request_review_comment.deleted", json!({"comment/id": id}));
}
