use serde_json::json;

use crate::support::{GitHub, column, covers};

covers! {
    a_repository_keeps_labels: [
        "issues/list-labels-for-repo",
        "issues/create-label",
        "issues/get-label",
        "issues/update-label",
        "issues/delete-label",
    ],
    an_issue_carries_labels: [
        "issues/list-labels-on-issue",
        "issues/add-labels",
        "issues/set-labels",
        "issues/remove-label",
        "issues/remove-all-labels",
    ],
}

fn start() -> GitHub {
    let issues = json!([{"title": "One", "labels": ["bug"]}]);
    GitHub::start(json!({"users": ["octocat", "eve"], "repos": {"acme/app": {"issues": issues}}}))
}

fn a_repository_keeps_labels() {
    let github = start();
    let labels = "/repos/acme/app/labels";
    let label = github.post(labels, json!({"name": "area/a b", "color": "00ff00"})).is(201);
    assert_eq!(github.get(label["url"].as_str().unwrap()).ok(), label);
    assert!(github.get(labels).ok().as_array().unwrap().contains(&label));
    github.post(labels, json!({"name": "BUG"})).fails(422, "already_exists");
    github.post(labels, json!({"name": "x", "color": "green"})).is(422);

    github
        .patch("/repos/acme/app/labels/bug", json!({"new_name": "defect", "description": "Broken"}))
        .ok();
    assert_eq!(
        column(&github.get("/repos/acme/app/issues/1").ok()["labels"], "name"),
        json!(["defect"])
    );
    github.delete("/repos/acme/app/labels/defect").is(204);
    assert_eq!(github.get("/repos/acme/app/issues/1").ok()["labels"], json!([]));
}

fn an_issue_carries_labels() {
    let github = start();
    let path = "/repos/acme/app/issues/1/labels";
    assert_eq!(
        column(&github.post(path, json!({"labels": ["ui"]})).ok(), "name"),
        json!(["bug", "ui"])
    );
    assert_eq!(
        column(&github.put(path, json!(["ui", {"name": "ux"}])).ok(), "name"),
        json!(["ui", "ux"])
    );
    assert_eq!(column(&github.delete(&format!("{path}/ui")).ok(), "name"), json!(["ux"]));
    github.delete(&format!("{path}/ui")).fails(404, "Label does not exist");
    github.user("eve").post(path, json!(["ui"])).is(403);
    github.delete(path).is(204);
    assert_eq!(github.get(path).ok(), json!([]));
}
