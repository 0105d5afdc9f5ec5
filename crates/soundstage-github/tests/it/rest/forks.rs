use serde_json::{Value, json};

use crate::support::{Client, GitHub, column, covers};

covers! {
    a_fork_is_made_once: [
        "repos/create-fork",
        "repos/list-forks",
    ],
    a_fork_catches_up: [
        "repos/merge-upstream",
    ],
    branches_are_merged: [
        "repos/merge",
    ],
    a_renamed_branch_keeps_its_pulls: [
        "repos/rename-branch",
    ],
    activity_tells_pushes_from_merges: [
        "repos/list-activities",
    ],
}

fn start() -> GitHub {
    GitHub::start(json!({
        "users": ["octocat", "eve", "mallory"],
        "repos": {
            "acme/app": {
                "branches": {"a": {"files": {"x": "a"}}, "b": {"files": {"x": "b"}}},
                "collaborators": {"mallory": "write"},
                "pulls": [{"title": "A", "head": "a"}],
            },
            "acme/secret": {"private": true, "collaborators": {"eve": "read"}},
            "mallory/app": {},
        },
    }))
}

/// Adds a file to the default branch, and gives the commit.
fn commit(client: &Client, repo: &str, path: &str, base64: &str) -> Value {
    let body = json!({"message": path, "content": base64});
    client.put(&format!("/repos/{repo}/contents/{path}"), body).is(201)["commit"]["sha"].take()
}

fn a_fork_is_made_once() {
    let github = start();
    let (eve, forks) = (github.user("eve"), "/repos/acme/app/forks");
    let fork = eve.post(forks, json!({})).is(202);
    assert_eq!([&fork["full_name"], &fork["parent"]["full_name"]], ["eve/app", "acme/app"]);
    assert_eq!([&fork["fork"], &fork["has_issues"]], [true, false]);
    assert_eq!(eve.post(forks, json!({"name": "again"})).is(202)["id"], fork["id"]);
    assert_eq!(column(&eve.get("/repos/eve/app/branches").ok(), "name"), json!(["a", "b", "main"]));

    let second = github
        .user("mallory")
        .post("/repos/eve/app/forks", json!({"default_branch_only": true}))
        .is(202);
    assert_eq!([&second["name"], &second["source"]["full_name"]], ["app-1", "acme/app"]);
    assert_eq!(column(&eve.get("/repos/mallory/app-1/branches").ok(), "name"), json!(["main"]));
    assert_eq!(github.get("/repos/acme/app").ok()["forks_count"], 2);
    assert_eq!(column(&github.get(forks).ok(), "full_name"), json!(["eve/app"]));

    eve.post(forks, json!({"organization": "acme"})).is(403);
    eve.post(forks, json!({"organization": "nobody"})).is(422);
    github.anonymous().post(forks, json!({})).is(401);
    eve.patch("/repos/eve/app", json!({"private": true})).fails(422, "can't be made private");
    eve.post("/user/repos", json!({"name": "empty"})).is(201);
    github.post("/repos/eve/empty/forks", json!({})).fails(403, "no Git content");
}

#[test]
fn a_network_outlives_a_public_root_but_not_a_private_one() {
    let github = start();
    let eve = github.user("eve");
    eve.post("/repos/acme/app/forks", json!({})).is(202);
    github.post("/repos/acme/app/forks", json!({})).is(202);
    github.patch("/repos/acme/app", json!({"private": true})).ok();
    let hidden = commit(&github, "acme/app", "hidden", "YQ==");
    assert_eq!(eve.get("/repos/octocat/app").ok()["parent"]["full_name"], "eve/app");
    eve.get(&format!("/repos/eve/app/commits/{}", hidden.as_str().unwrap())).is(422);
    eve.delete("/repos/eve/app").is(204);
    assert_eq!(github.get("/repos/octocat/app").ok()["fork"], false);
    github.shell("eve").checkout("octocat/app").git(&["fsck", "--strict"]).ok();

    assert_eq!(eve.post("/repos/acme/secret/forks", json!({})).is(202)["private"], true);
    github.patch("/repos/acme/secret", json!({"allow_forking": false})).ok();
    github.post("/repos/acme/secret/forks", json!({})).fails(403, "forking is disabled");
    github.delete("/repos/acme/secret").is(204);
    eve.get("/repos/eve/secret").is(404);
}

fn a_fork_catches_up() {
    let github = start();
    let eve = github.user("eve");
    eve.post("/repos/acme/app/forks", json!({})).is(202);
    let sync = || eve.post("/repos/eve/app/merge-upstream", json!({"branch": "main"}));
    assert_eq!(sync().ok()["merge_type"], "none");
    let upstream = commit(&github, "acme/app", "one", "YQ==");
    eve.post("/repos/eve/app/git/refs", json!({"ref": "refs/heads/new", "sha": upstream})).is(201);
    assert_eq!(sync().ok()["merge_type"], "fast-forward");
    commit(&github, "acme/app", "two", "YQ==");
    commit(&eve, "eve/app", "three", "YQ==");
    assert_eq!(eve.get("/repos/acme/app/compare/main...eve:main").ok()["status"], "diverged");
    assert_eq!(sync().ok()["merge_type"], "merge");
    assert_eq!(eve.get("/repos/acme/app/compare/main...eve:app:main").ok()["status"], "ahead");
    commit(&github, "acme/app", "four", "YQ==");
    commit(&eve, "eve/app", "four", "Yg==");
    sync().fails(409, "conflicts");
    github.post("/repos/acme/app/merge-upstream", json!({"branch": "main"})).is(422);
}

fn branches_are_merged() {
    let github = start();
    let merge = |head| github.post("/repos/acme/app/merges", json!({"base": "main", "head": head}));
    github.user("eve").post("/repos/acme/app/merges", json!({"base": "main", "head": "a"})).is(404);
    let merged = merge("a").is(201);
    assert_eq!(merged["commit"]["message"], "Merge a into main");
    assert_eq!(merged["parents"].as_array().unwrap().len(), 2);
    assert_eq!(github.get("/repos/acme/app/pulls/1").ok()["merged"], true);
    merge("a").is(204);
    merge("b").fails(409, "Merge conflict");
    merge("c").fails(404, "Head does not exist");
}

fn a_renamed_branch_keeps_its_pulls() {
    let github = start();
    let rename = |client: &Client, from, to| {
        client.post(&format!("/repos/acme/app/branches/{from}/rename"), json!({"new_name": to}))
    };
    rename(&github.user("mallory"), "main", "trunk").is(403);
    rename(&github, "main", "b").fails(422, "already exists");
    rename(&github, "main", "a..b").is(422);
    assert_eq!(rename(&github, "main", "trunk").is(201)["name"], "trunk");
    assert_eq!(github.get("/repos/acme/app").ok()["default_branch"], "trunk");
    let pull = github.get("/repos/acme/app/pulls/1").ok();
    assert_eq!([&pull["state"], &pull["base"]["ref"]], ["open", "trunk"]);
    rename(&github.user("mallory"), "a", "c").is(201);
    assert_eq!(github.get("/repos/acme/app/pulls/1").ok()["state"], "closed");
    assert_eq!(
        column(&github.get("/repos/acme/app/branches").ok(), "name"),
        json!(["b", "c", "trunk"])
    );
}

#[test]
fn protection_follows_a_rename_and_binds_a_merge() {
    let github = start();
    let rule = json!({"repositoryId": github.app("id")["id"], "pattern": "b", "requiresApprovingReviews": true, "isAdminEnforced": true});
    github.mutate("createBranchProtectionRule", rule, "clientMutationId");
    let (rename, name) = ("/repos/acme/app/branches/b/rename", json!({"new_name": "c"}));
    github.user("mallory").post(rename, name.clone()).is(403);
    assert_eq!(github.post(rename, name).is(201)["protected"], true);
    commit(&github, "acme/app", "one", "YQ==");
    github
        .post("/repos/acme/app/merges", json!({"base": "c", "head": "main"}))
        .fails(409, "pull request");
}

fn activity_tells_pushes_from_merges() {
    let github = start();
    commit(&github.user("mallory"), "acme/app", "one", "YQ==");
    github.put("/repos/acme/app/pulls/1/merge", json!({})).ok();
    let kinds = |query| {
        column(&github.get(&format!("/repos/acme/app/activity?{query}")).ok(), "activity_type")
    };
    assert_eq!(kinds("ref=main"), json!(["pr_merge", "push", "branch_creation"]));
    assert_eq!(kinds("actor=mallory&time_period=day"), json!(["push"]));
    assert_eq!(kinds("activity_type=force_push"), json!([]));
}
