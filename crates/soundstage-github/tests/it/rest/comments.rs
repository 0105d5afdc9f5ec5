use serde_json::json;

use crate::support::{GitHub, column, covers};

covers! {
    a_comment_is_edited_in_place: [
        "issues/create-comment",
        "issues/get-comment",
        "issues/update-comment",
        "issues/delete-comment",
    ],
    comments_are_listed_oldest_first: ["issues/list-comments", "issues/list-comments-for-repo"],
}

fn start() -> GitHub {
    let issues = json!([
        {"title": "One", "comments": [{"body": "a"}, {"body": "b"}]},
        {"title": "Two", "comments": [{"body": "c"}]},
    ]);
    GitHub::start(
        json!({"users": ["octocat", "eve"], "repos": {"acme/app": {"issues": issues}, "acme/other": {}}}),
    )
}

fn a_comment_is_edited_in_place() {
    let github = start();
    let comment =
        github.post("/repos/acme/app/issues/2/comments", json!({"body": "Running"})).is(201);
    let url = comment["url"].as_str().unwrap();
    github.patch(url, json!({"body": "Done"})).ok();
    assert_eq!(github.get(url).ok()["body"], "Done");
    assert_eq!(github.get("/repos/acme/app/issues/2").ok()["comments"], 2);

    github.get(&url.replace("/app/", "/other/")).is(404);
    github.user("eve").patch(url, json!({"body": "Mine"})).is(404);
    github.post("/repos/acme/app/issues/2/comments", json!({"body": ""})).is(422);
    github.delete(url).is(204);
    github.get(url).is(404);
}

fn comments_are_listed_oldest_first() {
    let github = start();
    let bodies =
        |path: &str| column(&github.get(&format!("/repos/acme/app/issues/{path}")).ok(), "body");
    assert_eq!(bodies("1/comments"), json!(["a", "b"]));
    assert_eq!(bodies("1/comments?since=2999-01-01T00:00:00Z"), json!([]));
    assert_eq!(bodies("comments"), json!(["a", "b", "c"]));
    assert_eq!(bodies("comments?sort=created&direction=desc"), json!(["c", "b", "a"]));
}
