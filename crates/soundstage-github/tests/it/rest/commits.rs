use serde_json::json;

use crate::support::{GitHub, column, covers};

covers! {
    history_is_filtered: ["repos/list-commits"],
    a_commit_comes_in_several_forms: ["repos/get-commit"],
    branches_are_compared: ["repos/compare-commits-with-basehead"],
}

/// `fix/a` and `main` each have one commit that the other lacks.
fn start() -> GitHub {
    let branches = json!({"fix/a": {"files": {"a.txt": "a\n"}, "message": "Add a"}});
    let github = GitHub::start(json!({
        "users": ["octocat", "mallory"],
        "repos": {"acme/app": {"branches": branches, "collaborators": {"mallory": "write"}}},
    }));
    github
        .user("mallory")
        .put("/repos/acme/app/contents/b.txt", json!({"message": "Add b", "content": "Ygo="}))
        .is(201);
    github
}

fn history_is_filtered() {
    let github = start();
    let list = |query: &str| github.get(&format!("/repos/acme/app/commits?{query}"));
    assert_eq!(column(&list("").ok(), "author/login"), json!(["mallory", "octocat"]));
    assert_eq!(column(&list("author=mallory").ok(), "author/login"), json!(["mallory"]));
    assert_eq!(column(&list("sha=fix/a&path=a.txt").ok(), "commit/message"), json!(["Add a"]));
    assert_eq!(list("until=2001-01-01").ok(), json!([]));
    list("sha=nope").is(404);
}

fn a_commit_comes_in_several_forms() {
    let github = start();
    let path = "/repos/acme/app/commits/fix/a";
    let commit = github.get(path).ok();
    assert_eq!(commit["stats"], json!({"total": 1, "additions": 1, "deletions": 0}));
    assert_eq!(commit["files"][0]["patch"], "@@ -0,0 +1 @@\n+a");
    let form = |form: &str| {
        github.with("accept", &format!("application/vnd.github.v3.{form}")).get(path).text()
    };
    assert_eq!(form("sha"), commit["sha"]);
    assert!(form("diff").starts_with("diff --git a/a.txt b/a.txt\n"));
    assert!(form("patch").contains("Subject: [PATCH] Add a\n"));
    github.get("/repos/acme/app/commits/nope").fails(422, "No commit found for SHA: nope");
}

fn branches_are_compared() {
    let github = start();
    let comparison = github.get("/repos/acme/app/compare/main...fix/a").ok();
    assert_eq!(comparison["status"], "diverged");
    assert_eq!([&comparison["ahead_by"], &comparison["behind_by"]], [1, 1]);
    assert_eq!(column(&comparison["files"], "filename"), json!(["a.txt"]));
    assert_eq!(github.get("/repos/acme/app/compare/main...acme:main").ok()["status"], "identical");
    assert_eq!(github.get("/repos/acme/app/compare/main~1...main").ok()["status"], "ahead");
    github.get("/repos/acme/app/compare/main...nope").is(404);
}

#[test]
fn a_long_comparison_is_paged_or_shows_its_newest_commits() {
    let github = start();
    let clone = github.shell("octocat").checkout("acme/app");
    let commit = |n: usize| {
        format!("commit refs/heads/long\ncommitter A <a@example.test> {n} +0000\ndata 3\n{n:03}\n")
    };
    let rest: String = (2..=251).map(commit).collect();
    clone
        .stdin(&format!("{}from refs/heads/main\n{rest}", commit(1)))
        .git(&["fast-import", "--quiet"])
        .ok();
    clone.git(&["push", "origin", "long"]).ok();

    let whole = github.get("/repos/acme/app/compare/main...long").ok();
    assert_eq!(whole["total_commits"], 251);
    assert_eq!([0, 249].map(|at| &whole["commits"][at]["commit"]["message"]), ["002", "251"]);
    let page = github.get("/repos/acme/app/compare/main...long?per_page=2&page=2");
    assert_eq!(column(&page.ok()["commits"], "commit/message"), json!(["003", "004"]));
    assert!(page.link("next").is_some());
}
