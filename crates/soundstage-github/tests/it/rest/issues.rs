use serde_json::json;

use crate::support::{GitHub, column, covers};

covers! {
    lists_are_filtered_and_sorted: ["issues/list-for-repo"],
    an_issue_is_opened_edited_and_closed: ["issues/create", "issues/get", "issues/update"],
    only_collaborators_are_assigned: [
        "issues/list-assignees",
        "issues/check-user-can-be-assigned",
        "issues/check-user-can-be-assigned-to-issue",
        "issues/add-assignees",
        "issues/remove-assignees",
    ],
}

fn start() -> GitHub {
    GitHub::start(json!({
        "users": ["octocat", "mallory", "eve"],
        "repos": {"acme/app": {
            "collaborators": {"mallory": "write"},
            "branches": {"feature": {"files": {"a": "a"}}},
            "issues": [
                {"title": "One", "labels": ["bug", "ui"], "assignees": ["mallory"]},
                {"title": "Two", "labels": ["bug"], "author": "eve", "comments": [{"body": "Ask @mallory"}]},
                {"title": "Three", "state": "closed"},
            ],
            "pulls": [{"title": "Four", "head": "feature"}],
        }},
    }))
}

fn lists_are_filtered_and_sorted() {
    let github = start();
    for (query, numbers) in [
        ("", json!([4, 2, 1])),
        ("state=closed", json!([3])),
        ("state=all&direction=asc", json!([1, 2, 3, 4])),
        ("labels=BUG,ui", json!([1])),
        ("assignee=mallory", json!([1])),
        ("assignee=*", json!([1])),
        ("assignee=none", json!([4, 2])),
        ("creator=eve", json!([2])),
        ("mentioned=mallory", json!([2])),
        ("milestone=*", json!([])),
        ("sort=comments&per_page=1", json!([2])),
        ("since=2999-01-01T00:00:00Z", json!([])),
    ] {
        assert_eq!(
            column(&github.get(&format!("/repos/acme/app/issues?{query}")).ok(), "number"),
            numbers,
            "{query}"
        );
    }
    let all = github.get("/repos/acme/app/issues").ok();
    assert!(all[0]["pull_request"].is_object() && all[1].get("pull_request").is_none());
    for query in ["state=ajar", "since=yesterday", "assignee=nobody"] {
        github.get(&format!("/repos/acme/app/issues?{query}")).fails(422, "Validation Failed");
    }
}

fn an_issue_is_opened_edited_and_closed() {
    let github = start();
    let created = github.post(
        "/repos/acme/app/issues",
        json!({"title": 5, "body": "b", "labels": [{"name": "new"}]}),
    );
    let issue = created.is(201);
    assert_eq!([&issue["title"], &issue["labels"][0]["name"]], ["5", "new"]);
    assert_eq!(github.get(created.header("location")).ok(), issue);

    let path = "/repos/acme/app/issues/5";
    let closed = github.patch(path, json!({"state": "closed", "state_reason": "not_planned"})).ok();
    assert_eq!(
        [&closed["body"], &closed["state_reason"], &closed["closed_by"]["login"]],
        ["b", "not_planned", "octocat"]
    );
    let cleared =
        github.patch(path, json!({"body": null, "labels": [], "assignee": "mallory"})).ok();
    assert_eq!([&cleared["body"], &cleared["labels"]], [&json!(null), &json!([])]);
    assert_eq!(cleared["assignee"]["login"], "mallory");

    github.user("eve").patch(path, json!({"title": "Mine"})).is(403);
    github.anonymous().post("/repos/acme/app/issues", json!({"title": "t"})).is(401);
    github.patch(path, json!({"body": "x".repeat(65537)})).fails(422, "body is too long");
    github.get("/repos/acme/app/issues/6").is(404);
    github.get("/repos/acme/app/issues/99999999999999999999999").is(404);
}

fn only_collaborators_are_assigned() {
    let github = start();
    assert_eq!(
        column(&github.get("/repos/acme/app/assignees").ok(), "login"),
        json!(["mallory", "octocat"])
    );
    github.get("/repos/acme/app/assignees/mallory").is(204);
    github.get("/repos/acme/app/assignees/eve").is(404);
    github.get("/repos/acme/app/issues/1/assignees/octocat").is(204);

    let path = "/repos/acme/app/issues/1/assignees";
    let issue = github.post(path, json!({"assignees": ["octocat", "eve"]})).is(201);
    assert_eq!(column(&issue["assignees"], "login"), json!(["mallory", "octocat"]));
    let issue = github.send("DELETE", path, json!({"assignees": ["mallory"]}).to_string()).ok();
    assert_eq!(column(&issue["assignees"], "login"), json!(["octocat"]));
}
