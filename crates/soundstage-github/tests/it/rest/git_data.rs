use serde_json::{Value, json};

use crate::support::{GitHub, column, covers};

covers! {
    a_commit_is_built_from_its_parts: [
        "git/create-blob", "git/get-blob", "git/create-tree", "git/get-tree", "git/create-commit", "git/get-commit",
        "repos/list-branches-for-head-commit",
    ],
    tags_are_made_and_listed: ["git/create-tag", "git/get-tag", "repos/list-tags"],
    commits_take_comments: [
        "repos/create-commit-comment", "repos/get-commit-comment", "repos/update-commit-comment",
        "repos/delete-commit-comment", "repos/list-comments-for-commit", "repos/list-commit-comments-for-repo",
        "reactions/create-for-commit-comment", "reactions/list-for-commit-comment", "reactions/delete-for-commit-comment",
    ],
}

const GIT: &str = "/repos/acme/app/git";
const ABSENT: &str = "1234567890123456789012345678901234567890";

fn start() -> (GitHub, String) {
    let files = json!({"README.md": "# app\n", "src/a.txt": "a\n", "src/b.txt": "b\n"});
    let github = GitHub::start(json!({
        "users": ["octocat", "mallory"],
        "repos": {"acme/app": {"files": files}, "acme/other": {}},
    }));
    let head = sha(&github.get("/repos/acme/app/commits/main").ok());
    (github, head)
}

fn sha(object: &Value) -> String {
    object["sha"].as_str().unwrap().to_owned()
}

/// Makes a commit with these tree items the tip of `main`.
fn commit(github: &GitHub, head: &str, items: Value) -> Value {
    let tree =
        github.post(&format!("{GIT}/trees"), json!({"base_tree": head, "tree": items})).is(201);
    let new = json!({"message": "Build", "tree": tree["sha"], "parents": [head]});
    let commit = github.post(&format!("{GIT}/commits"), new).is(201);
    github.patch(&format!("{GIT}/refs/heads/main"), json!({"sha": commit["sha"]})).ok();
    commit
}

fn a_commit_is_built_from_its_parts() {
    let (github, head) = start();
    let blob =
        github.post(&format!("{GIT}/blobs"), json!({"content": "AP8=", "encoding": "base64"}));
    let url = blob.is(201)["url"].as_str().unwrap().to_owned();
    assert_eq!(github.get(&url).ok()["content"], "AP8=\n");
    assert_eq!(github.with("accept", "application/vnd.github.raw").get(&url).bytes[..], [0, 255]);

    let made = commit(
        &github,
        &head,
        json!([
            {"path": "bin/run", "mode": "100755", "type": "blob", "sha": blob.json["sha"]},
            {"path": "src/a.txt", "mode": "100644", "type": "blob", "sha": null},
            {"path": "src/c.txt", "mode": "100644", "content": "c\n"},
        ]),
    );
    assert_eq!(github.get(made["url"].as_str().unwrap()).ok(), made);
    assert_eq!(made["committer"]["name"], "octocat");
    let tree = github.get(&format!("{GIT}/trees/main?recursive=1")).ok();
    let paths = json!(["README.md", "bin", "bin/run", "src", "src/b.txt", "src/c.txt"]);
    assert_eq!(column(&tree["tree"], "path"), paths);
    assert_eq!([&tree["tree"][1]["mode"], &tree["tree"][2]["mode"]], ["040000", "100755"]);
    let folder = github.get(&format!("{GIT}/trees/main:src")).ok();
    assert_eq!(column(&folder["tree"], "path"), json!(["b.txt", "c.txt"]));

    let heads =
        |sha: &str| github.get(&format!("/repos/acme/app/commits/{sha}/branches-where-head")).ok();
    assert_eq!(column(&heads(&sha(&made)), "name"), json!(["main"]));
    assert_eq!(heads(&head), json!([]));

    let signature = "-----BEGIN PGP SIGNATURE-----\n\nabc\n-----END PGP SIGNATURE-----";
    let signed = json!({"message": "Signed", "tree": tree["sha"], "signature": signature});
    let signed = github.post(&format!("{GIT}/commits"), signed).is(201);
    assert_eq!(signed["verification"]["signature"], signature);
    github
        .patch(&format!("{GIT}/refs/heads/main"), json!({"sha": signed["sha"], "force": true}))
        .ok();
    github.shell("octocat").checkout("acme/app").git(&["fsck", "--strict"]).ok();
}

#[test]
fn bad_paths_and_dangling_objects_are_refused() {
    let (github, head) = start();
    let tree = |item: Value| {
        github.post(&format!("{GIT}/trees"), json!({"base_tree": head, "tree": [item]}))
    };
    for path in ["../x", "a/../../x", ".git/config", ".GIT/x", "a\0b", "/x", "a//b", ""] {
        tree(json!({"path": path, "mode": "100644", "content": "x"})).fails(422, "tree.path");
    }
    tree(json!({"path": "x", "mode": "100644", "sha": ABSENT})).fails(422, "is not a valid blob");
    tree(json!({"path": "x", "mode": "040000", "sha": head})).fails(422, "is not a valid tree");
    tree(json!({"path": "x", "mode": "100644", "sha": null})).is(422);
    tree(json!({"path": "x", "mode": "100644"})).fails(422, "either tree.sha or tree.content");
    tree(json!({"path": "x", "mode": "777", "content": ""})).fails(422, "tree.mode");
    tree(json!(7)).is(422);
    let root = sha(&github.get(&format!("{GIT}/trees/main")).ok());
    let commit = |tree: &str, parent: &str| {
        github.post(
            &format!("{GIT}/commits"),
            json!({"message": "m", "tree": tree, "parents": [parent]}),
        )
    };
    commit(ABSENT, &head).fails(422, "Tree SHA does not exist");
    commit(&root, &root).fails(422, "Parent SHA does not exist");
    for section in ["blobs", "trees", "commits", "tags"] {
        github.get(&format!("{GIT}/{section}/{ABSENT}")).is(404);
    }
    github.get(&format!("{GIT}/blobs/{head}")).is(404);
    github.user("mallory").post(&format!("{GIT}/blobs"), json!({"content": "x"})).is(404);
    github.post("/user/repos", json!({"name": "empty"})).is(201);
    github.post("/repos/octocat/empty/git/blobs", json!({"content": "x"})).is(409);
}

#[test]
fn contents_follow_links_and_describe_submodules() {
    let (github, head) = start();
    let modules =
        "[submodule \"lib\"]\n\tpath = vendor/lib\n\turl = https://github.com/acme/other.git\n";
    commit(
        &github,
        &head,
        json!([
            {"path": ".gitmodules", "mode": "100644", "content": modules},
            {"path": "vendor/lib", "mode": "160000", "type": "commit", "sha": ABSENT},
            {"path": "docs/a", "mode": "120000", "content": "../src/a.txt"},
            {"path": "docs/out", "mode": "120000", "content": "../../src/a.txt"},
            {"path": "big", "mode": "100644", "content": "x".repeat((1 << 20) + 1)},
        ]),
    );
    let get = |path: &str| github.get(&format!("/repos/acme/app/contents/{path}")).ok();
    assert_eq!(get("docs/a")["content"], "YQo=\n");
    assert_eq!(get("docs/out")["target"], "../../src/a.txt");
    assert_eq!(get("vendor/lib")["submodule_git_url"], "https://github.com/acme/other.git");
    assert_eq!(get("vendor")[0]["type"], "file");
    assert_eq!(
        get("vendor")[0]["html_url"],
        format!("https://github.com/acme/other/tree/{ABSENT}")
    );
    assert_eq!(get("big")["encoding"], "none");
    assert_eq!(github.get(get("big")["download_url"].as_str().unwrap()).bytes.len(), (1 << 20) + 1);
    let html = github.with("accept", "application/vnd.github.html").get("/repos/acme/app/readme");
    assert!(html.text().contains("<h1>app</h1>"));
}

fn tags_are_made_and_listed() {
    let (github, head) = start();
    let new = |kind| json!({"tag": "v1.10", "message": "Ten\n", "object": head, "type": kind});
    github.post(&format!("{GIT}/tags"), new("blob")).is(422);
    let tag = github.post(&format!("{GIT}/tags"), new("commit")).is(201);
    assert_eq!(github.get(tag["url"].as_str().unwrap()).ok(), tag);
    assert_eq!(github.get("/repos/acme/app/tags").ok(), json!([]));
    for (name, sha) in [("v1.10", sha(&tag)), ("v1.9", head.clone())] {
        github
            .post(&format!("{GIT}/refs"), json!({"ref": format!("refs/tags/{name}"), "sha": sha}))
            .is(201);
    }
    let tags = github.get("/repos/acme/app/tags").ok();
    assert_eq!(column(&tags, "name"), json!(["v1.10", "v1.9"]));
    assert_eq!(column(&tags, "commit/sha"), json!([head, head]));
    let seen = github.app(
        r#"ref(qualifiedName: "v1.10") { target { ... on Tag { id name message tagger { name } target { oid } } } }"#,
    );
    let expected = json!({
        "id": tag["node_id"], "name": "v1.10", "message": "Ten\n", "tagger": {"name": "octocat"}, "target": {"oid": head},
    });
    assert_eq!(seen["ref"]["target"], expected);
}

#[test]
fn a_commit_on_a_branch_needs_its_present_head() {
    let (github, head) = start();
    let input = |head: &str, deleted: &str| {
        json!({
            "branch": {"repositoryNameWithOwner": "acme/app", "branchName": "main"},
            "expectedHeadOid": head,
            "message": {"headline": "Swap", "body": "Why"},
            "fileChanges": {"additions": [{"path": "c.txt", "contents": "Ywo="}], "deletions": [{"path": deleted}]},
        })
    };
    let refusal = |input| github.refused("createCommitOnBranch", input)["message"].to_string();
    assert!(refusal(input(ABSENT, "README.md")).contains("Expected branch to point to"));
    assert!(refusal(input(&head, "nope")).contains("does not exist"));
    assert!(refusal(input(&head, "c.txt")).contains("does not exist"));
    let made = github.mutate("createCommitOnBranch", input(&head, "README.md"), "commit { oid }");
    let tip = github.get("/repos/acme/app/commits/main").ok();
    assert_eq!(tip["sha"], made["commit"]["oid"]);
    assert_eq!(tip["commit"]["message"], "Swap\n\nWhy");
    assert_eq!(column(&tip["files"], "status"), json!(["removed", "added"]));
}

fn commits_take_comments() {
    let (github, head) = start();
    let (on_commit, mallory) =
        (format!("/repos/acme/app/commits/{head}/comments"), github.user("mallory"));
    github.post(&on_commit, json!({"body": " "})).is(422);
    github
        .post(&format!("/repos/acme/app/commits/{ABSENT}/comments"), json!({"body": "x"}))
        .is(422);
    let comment =
        github.post(&on_commit, json!({"body": "Odd", "path": "src/a.txt", "position": 1})).is(201);
    let url = comment["url"].as_str().unwrap();
    mallory.post(&on_commit, json!({"body": "Yes"})).is(201);
    mallory.patch(url, json!({"body": "Mine"})).is(404);
    github.get(&url.replace("acme/app", "acme/other")).is(404);
    github.patch(url, json!({"body": "Even"})).ok();
    assert_eq!(column(&github.get(&on_commit).ok(), "body"), json!(["Even", "Yes"]));
    assert_eq!(github.get("/repos/acme/app/commits/main").ok()["commit"]["comment_count"], 2);
    let seen = github
        .app("commitComments(first: 1) { nodes { id path commit { comments { totalCount } } } }");
    let expected = json!({"id": comment["node_id"], "path": "src/a.txt", "commit": {"comments": {"totalCount": 2}}});
    assert_eq!(seen["commitComments"]["nodes"][0], expected);

    let reactions = format!("{url}/reactions");
    let reaction = mallory.post(&reactions, json!({"content": "eyes"})).is(201);
    assert_eq!(github.get(url).ok()["reactions"]["eyes"], 1);
    mallory.delete(&format!("{reactions}/{}", reaction["id"])).is(204);
    assert_eq!(github.get(&reactions).ok(), json!([]));
    github.delete(url).is(204);
    assert_eq!(column(&github.get("/repos/acme/app/comments").ok(), "body"), json!(["Yes"]));
}
