use serde_json::json;

use crate::support::{GitHub, column, covers};

covers! {
    stars_come_and_go: [
        "activity/list-stargazers-for-repo",
        "activity/get-stargazer-count-for-repo",
        "activity/list-repos-starred-by-authenticated-user",
        "activity/list-repos-starred-by-user",
        "activity/check-repo-is-starred-by-authenticated-user",
        "activity/star-repo-for-authenticated-user",
        "activity/unstar-repo-for-authenticated-user",
    ],
    ignoring_is_not_watching: [
        "activity/list-watchers-for-repo",
        "activity/list-watched-repos-for-authenticated-user",
        "activity/list-repos-watched-by-user",
        "activity/get-repo-subscription",
        "activity/set-repo-subscription",
        "activity/delete-repo-subscription",
    ],
    a_repository_starts_from_templates: [
        "licenses/get-all-commonly-used",
        "licenses/get",
        "licenses/get-for-repo",
        "gitignore/get-all-templates",
        "gitignore/get-template",
    ],
    languages_and_contributors_follow_commits: [
        "repos/list-languages",
        "repos/list-contributors",
    ],
}

fn start() -> GitHub {
    GitHub::start(json!({
        "users": ["octocat", "eve"],
        "repos": {
            "acme/app": {"files": {"src/a.rs": "12345", "b.py": "123", "README.md": "1234567", "vendor/c.go": "1234567", "LICENSE": "Mine."}},
            "acme/secret": {"private": true},
        },
    }))
}

fn stars_come_and_go() {
    let github = start();
    let (eve, star) = (github.user("eve"), "/user/starred/acme/app");
    for client in [&eve, &github, &eve] {
        client.put(star, json!({})).is(204);
    }
    eve.get(star).is(204);
    eve.put("/user/starred/acme/secret", json!({})).is(404);
    github.put("/user/starred/acme/secret", json!({})).is(204);
    assert_eq!(github.get("/repos/acme/app/stargazers/count").ok()["count"], 2);
    let timed = eve.with("accept", "application/vnd.github.star+json");
    assert_eq!(
        column(&timed.get("/repos/acme/app/stargazers").ok(), "user/login"),
        json!(["eve", "octocat"])
    );
    assert_eq!(column(&github.get("/user/starred").ok(), "name"), json!(["secret", "app"]));
    assert_eq!(column(&eve.get("/users/octocat/starred").ok(), "name"), json!(["app"]));
    github.delete(star).is(204);
    github.get(star).is(404);
    assert_eq!(
        github.patch("/repos/acme/app", json!({"private": true})).ok()["stargazers_count"],
        0
    );
}

fn ignoring_is_not_watching() {
    let github = start();
    let (eve, path) = (github.user("eve"), "/repos/acme/app/subscription");
    eve.put(path, json!({"subscribed": true})).ok();
    github.put(path, json!({"ignored": true})).ok();
    assert_eq!(github.get(path).ok()["ignored"], true);
    assert_eq!(column(&github.get("/repos/acme/app/subscribers").ok(), "login"), json!(["eve"]));
    assert_eq!(column(&github.get("/users/eve/subscriptions").ok(), "name"), json!(["app"]));
    assert_eq!(github.get("/user/subscriptions").ok(), json!([]));
    eve.delete(path).is(204);
    eve.get(path).is(404);
}

#[test]
fn graphql_changes_the_same_state() {
    let github = start();
    let id = github.app("id")["id"].take();
    github.mutate("addStar", json!({"starrableId": id}), "starrable {id}");
    github.mutate(
        "updateSubscription",
        json!({"subscribableId": id, "state": "SUBSCRIBED"}),
        "subscribable {id}",
    );
    let topics = |names| {
        github.mutate(
            "updateTopics",
            json!({"repositoryId": id, "topicNames": names}),
            "invalidTopicNames",
        )
    };
    topics(["a", "b"]);
    assert_eq!(topics(["c", "d d"])["invalidTopicNames"], json!(["d d"]));
    github.mutate(
        "updateRepository",
        json!({"repositoryId": id, "name": "new", "template": true}),
        "repository {id}",
    );
    let repo = github.get("/repos/acme/new").ok();
    assert_eq!([&repo["stargazers_count"], &repo["subscribers_count"]], [1, 1]);
    assert_eq!([&repo["topics"], &repo["is_template"]], [&json!(["a", "b"]), &json!(true)]);
    let lists = "{viewer {starredRepositories {totalCount} watching {totalCount}} topic(name: \"a\") {repositories {totalCount}}}";
    let one = json!({"totalCount": 1});
    assert_eq!(
        github.data(lists, json!({})),
        json!({"viewer": {"starredRepositories": one, "watching": one}, "topic": {"repositories": one}})
    );
}

fn a_repository_starts_from_templates() {
    let github = start();
    assert_eq!(
        column(&github.get("/licenses?featured=true").ok(), "key"),
        json!(["apache-2.0", "gpl-3.0", "mit"])
    );
    assert_eq!(github.get("/licenses/isc").ok()["spdx_id"], "ISC");
    assert!(github.get("/gitignore/templates").ok().as_array().unwrap().contains(&json!("C++")));
    github.get("/gitignore/templates/Klingon").is(404);
    github
        .post("/user/repos", json!({"name": "x", "license_template": "mine"}))
        .fails(422, "unknown license");

    let new = json!({"name": "x", "license_template": "mit", "gitignore_template": "Rust"});
    assert_eq!(github.post("/user/repos", new).is(201)["license"]["spdx_id"], "MIT");
    let raw = github.with("accept", "application/vnd.github.raw");
    assert_eq!(
        github.get("/gitignore/templates/Rust").ok()["source"],
        raw.get("/repos/octocat/x/contents/.gitignore").text()
    );
    assert!(raw.get("/repos/octocat/x/license").text().contains(" octocat\n"));
    assert_eq!(github.get("/repos/acme/app/license").ok()["license"]["key"], "other");
    github.get("/repos/acme/secret/license").is(404);
}

fn languages_and_contributors_follow_commits() {
    let github = start();
    assert_eq!(github.get("/repos/acme/app/languages").ok(), json!({"Rust": 5, "Python": 3}));
    let author = json!({"name": "Ada", "email": "ada@example.com"});
    github
        .put(
            "/repos/acme/app/contents/d.py",
            json!({"message": "D", "content": "MTIz", "author": author}),
        )
        .is(201);
    assert_eq!(github.get("/repos/acme/app").ok()["language"], "Python");
    assert_eq!(
        column(&github.get("/repos/acme/app/contributors").ok(), "login"),
        json!(["octocat"])
    );
    assert_eq!(
        column(&github.get("/repos/acme/app/contributors?anon=1").ok(), "type"),
        json!(["Anonymous", "User"])
    );
}
