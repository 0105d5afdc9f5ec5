use serde_json::json;

use super::stage::{APP, Stage, has, timeless};

const ISSUE: &str = "/repos/acme/app/issues/1";

#[test]
fn an_issue_is_opened_edited_and_closed() {
    let stage = Stage::hearing(&["issues"]);
    let new =
        json!({"title": "Slow", "body": "é \"so\"", "labels": ["bug"], "assignees": ["alice"]});
    let issue = stage.user("hubot").post(&format!("{APP}/issues"), new).is(201);
    let [opened, labeled, assigned] =
        stage.sent(["issues.opened", "issues.labeled", "issues.assigned"]);
    has(
        &opened,
        json!({
            "issue/id": issue["id"], "issue/number": 3, "issue/body": "é \"so\"", "issue/labels/0/name": "bug",
            "issue/url": "https://api.github.com/repos/acme/app/issues/3",
            "sender/login": "hubot", "repository/full_name": "acme/app", "organization/login": "acme",
        }),
    );
    has(&labeled, json!({"label/name": "bug"}));
    has(&assigned, json!({"assignee/login": "alice"}));

    stage.patch(ISSUE, json!({"title": "Fall", "body": "Bang"})).ok();
    let changes = json!({"title": {"from": "Crash"}, "body": {"from": "Boom"}});
    stage.sent_one("issues.edited", json!({"changes": changes, "issue/title": "Fall"}));
    stage.patch(ISSUE, json!({"title": "Fall"})).ok();
    stage.sent([]);
    stage.patch(ISSUE, json!({"state": "closed", "state_reason": "not_planned"})).ok();
    stage.sent_one(
        "issues.closed",
        json!({"issue/state": "closed", "issue/state_reason": "not_planned"}),
    );
    stage.patch(ISSUE, json!({"state": "open"})).ok();
    stage.sent_one("issues.reopened", json!({"issue/state": "open", "issue/closed_at": null}));
}

#[test]
fn an_issue_is_triaged() {
    let stage = Stage::hearing(&["issues"]);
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
        ("type", json!("Bug"), json!(null), "typed", "untyped", json!({"type/name": "Bug"})),
    ] {
        for (value, action) in [(on, done), (off, undone)] {
            stage.patch(ISSUE, json!({member: value})).ok();
            stage.sent_one(&format!("issues.{action}"), detail.clone());
        }
    }
}

#[test]
fn an_issue_is_moderated() {
    let stage = Stage::hearing(&["issues"]);
    stage.put(&format!("{ISSUE}/lock"), json!({"lock_reason": "spam"})).is(204);
    stage.sent_one(
        "issues.locked",
        json!({"issue/locked": true, "issue/active_lock_reason": "spam"}),
    );
    stage.delete(&format!("{ISSUE}/lock")).is(204);
    stage.sent_one("issues.unlocked", json!({"issue/locked": false}));
    let input = json!({"issueId": stage.node_id(ISSUE)});
    for (mutation, name) in [
        ("pinIssue", "issues.pinned"),
        ("unpinIssue", "issues.unpinned"),
        ("deleteIssue", "issues.deleted"),
    ] {
        stage.mutate(mutation, input.clone(), "clientMutationId");
        stage.sent_one(name, json!({"issue/title": "Crash"}));
    }
}

#[test]
fn both_repositories_hear_of_a_transfer() {
    let stage = Stage::hearing(&["issues"]);
    let id = stage.open_issue("Lost")["node_id"].take();
    stage.received();
    let input = json!({"issueId": id, "repositoryId": stage.node_id("/repos/acme/other")});
    stage.mutate("transferIssue", input, "clientMutationId");
    let [left, came] = stage.sent(["issues.transferred", "issues.opened"]);
    has(
        &left,
        json!({
            "repository/name": "app", "issue/number": 3, "changes/new_issue/number": 1, "changes/new_repository/name": "other",
        }),
    );
    has(
        &came,
        json!({
            "repository/name": "other", "issue/number": 1, "changes/old_issue/number": 3, "changes/old_repository/name": "app",
        }),
    );
}

#[test]
fn comments_on_issues_and_pull_requests() {
    let stage = Stage::hearing(&["issue_comment"]);
    for (number, author, sender) in [(1, "alice", "alice"), (2, "cody", "cody[bot]")] {
        let (author, comments) = (stage.user(author), format!("{APP}/issues/{number}/comments"));
        let id = author.post(&comments, json!({"body": "One"})).is(201)["id"].take();
        let [created] = stage.sent(["issue_comment.created"]);
        has(
            &created,
            json!({"comment/id": id, "comment/body": "One", "issue/number": number, "sender/login": sender}),
        );
        assert_eq!(created["issue"].get("pull_request").is_some(), number == 2);

        let comment = format!("{APP}/issues/comments/{id}");
        author.patch(&comment, json!({"body": "Two"})).ok();
        stage.sent_one(
            "issue_comment.edited",
            json!({"changes/body/from": "One", "comment/body": "Two"}),
        );
        stage.delete(&comment).is(204);
        stage.sent_one(
            "issue_comment.deleted",
            json!({"comment/body": "Two", "sender/login": "octocat"}),
        );
    }
}

#[test]
fn a_mutation_sends_what_its_rest_twin_does() {
    let [rest, graphql] = [(); 2].map(|()| Stage::hearing(&["issues", "issue_comment"]));
    rest.open_issue("Slow");
    rest.post(&format!("{ISSUE}/comments"), json!({"body": "Hi"})).is(201);
    rest.patch(ISSUE, json!({"state": "closed"})).ok();
    let id = graphql.node_id(ISSUE);
    for (mutation, input) in [
        ("createIssue", json!({"repositoryId": graphql.node_id(APP), "title": "Slow"})),
        ("addComment", json!({"subjectId": id, "body": "Hi"})),
        ("closeIssue", json!({"issueId": id})),
    ] {
        graphql.mutate(mutation, input, "clientMutationId");
    }
    let names = ["issues.opened", "issue_comment.created", "issues.closed"];
    assert_eq!(rest.sent(names).map(timeless), graphql.sent(names).map(timeless));
}
