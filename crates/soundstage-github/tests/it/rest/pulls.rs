use serde_json::json;

use crate::support::{GitHub, column, covers};

covers! {
    a_pull_request_shows_its_changes: ["pulls/create", "pulls/get", "pulls/list-files", "pulls/list-commits"],
    lists_follow_edits: ["pulls/list", "pulls/update"],
    a_merge_moves_the_base_and_closes_issues: ["pulls/merge", "pulls/check-if-merged"],
}

/// Pull requests 2 and 3 conflict with each other.
fn start() -> GitHub {
    GitHub::start(json!({"repos": {"acme/app": {
        "branches": {
            "a": {"files": {"x.txt": "a\n"}},
            "b": {"files": {"x.txt": "b\n"}},
            "c": {"files": {"c.txt": "c\nc\n"}, "message": "Add c"},
            "same": {},
        },
        "issues": [{"title": "Crash"}],
        "pulls": [{"title": "A", "head": "a", "body": "Fixes #1", "labels": ["new"]}, {"title": "B", "head": "b"}],
    }}}))
}

fn a_pull_request_shows_its_changes() {
    let github = start();
    let open = |head: &str| {
        github.post("/repos/acme/app/pulls", json!({"title": "C", "head": head, "base": "main"}))
    };
    assert_eq!(open("acme:c").is(201)["number"], 4);
    open("c").fails(422, "A pull request already exists");
    open("same").fails(422, "No commits between");
    open("nope").fails(422, "Validation Failed");

    let pull = github.get("/repos/acme/app/pulls/4").ok();
    assert_eq!([&pull["commits"], &pull["additions"], &pull["changed_files"]], [1, 2, 1]);
    assert_eq!([&pull["head"]["label"], &pull["mergeable_state"]], ["acme:c", "clean"]);
    assert_eq!(
        column(&github.get("/repos/acme/app/pulls/4/files").ok(), "filename"),
        json!(["c.txt"])
    );
    assert_eq!(
        column(&github.get("/repos/acme/app/pulls/4/commits").ok(), "sha"),
        json!([pull["head"]["sha"]])
    );
    let form = |accept: &str| github.with("accept", accept).get("/repos/acme/app/pulls/4").text();
    assert!(form("application/vnd.github.diff").ends_with("@@ -0,0 +1,2 @@\n+c\n+c\n"));
    assert!(form("application/vnd.github.v3.patch").contains("Subject: [PATCH] Add c"));
    github.get("/repos/acme/app/pulls/1").is(404);
}

fn lists_follow_edits() {
    let github = start();
    let titles =
        |query: &str| column(&github.get(&format!("/repos/acme/app/pulls?{query}")).ok(), "title");
    assert_eq!(titles(""), json!(["B", "A"]));
    assert_eq!(titles("head=acme:a"), json!(["A"]));
    // GitHub ignores a head that names no owner.
    assert_eq!(titles("head=a"), json!(["B", "A"]));

    github.patch("/repos/acme/app/pulls/3", json!({"title": "Moved", "base": "same"})).ok();
    assert_eq!(titles("base=same"), json!(["Moved"]));
    github.patch("/repos/acme/app/pulls/3", json!({"state": "closed"})).ok();
    assert_eq!(titles("state=closed"), json!(["Moved"]));
}

fn a_merge_moves_the_base_and_closes_issues() {
    let github = start();
    let merge = "/repos/acme/app/pulls/2/merge";
    github.get(merge).is(404);
    github.put(merge, json!({"sha": "1".repeat(40)})).is(409);
    github.put(merge, json!({"merge_method": "fold"})).fails(422, "fold is not a member of");
    let merged =
        github.put(merge, json!({"merge_method": "squash", "commit_title": "Squashed"})).ok();
    github.get(merge).is(204);

    let tip = github.get("/repos/acme/app/commits/main").ok();
    assert_eq!(tip["sha"], merged["sha"]);
    assert!(tip["commit"]["message"].as_str().unwrap().starts_with("Squashed"));
    assert_eq!(github.get("/repos/acme/app/pulls/2").ok()["merged_by"]["login"], "octocat");
    assert_eq!(github.get("/repos/acme/app/issues/1").ok()["state"], "closed");

    assert_eq!(github.get("/repos/acme/app/pulls/3").ok()["mergeable"], false);
    github.send("PUT", "/repos/acme/app/pulls/3/merge", "").is(405);
}
