use serde_json::{Map, Value, json};

use crate::support::{Client, GitHub, column, covers};

covers! {
    a_head_catches_up_with_its_base: ["pulls/update-branch"],
    a_commit_names_its_pull_requests: ["repos/list-pull-requests-associated-with-commit"],
}

const PULLS: &str = "/repos/acme/app/pulls";

fn start() -> GitHub {
    GitHub::start(json!({
        "users": ["octocat", "mallory"],
        "repos": {"acme/app": {
            "branches": {"a": {"files": {"a": "a\n"}}, "b": {"files": {"b": "b\n"}}},
            "issues": [{"title": "Crash", "comments": [{"author": "mallory", "body": "Me too"}]}],
            "pulls": [{"title": "A", "head": "a"}],
        }},
    }))
}

/// Commits a new file, and gives the commit's SHA.
fn add(client: &Client, repo: &str, branch: &str, path: &str) -> Value {
    let file = json!({"message": "Add", "content": "eAo=", "branch": branch});
    client.put(&format!("/repos/{repo}/contents/{path}"), file).is(201)["commit"]["sha"].take()
}

fn a_head_catches_up_with_its_base() {
    let github = start();
    let url = "/repos/acme/app/pulls/2/update-branch";
    github.put(url, json!({})).fails(422, "no new commits");
    let (head, tip) =
        (add(&github, "acme/app", "a", "more"), add(&github, "acme/app", "main", "news"));
    github.put(url, json!({"expected_head_sha": tip})).fails(422, "expected head sha");
    github.user("mallory").put(url, json!({})).is(403);
    github.put(url, json!({"expected_head_sha": head})).is(202);
    let merge = github.get("/repos/acme/app/commits/a").ok();
    assert_eq!(column(&merge["parents"], "sha"), json!([head, tip]));
    assert_eq!(merge["commit"]["message"], "Merge branch 'main' into a");
    assert_eq!(github.get("/repos/acme/app/pulls/2").ok()["head"]["sha"], merge["sha"]);

    add(&github, "acme/app", "main", "a");
    github.put(url, json!({})).fails(422, "merge conflict");
}

fn a_commit_names_its_pull_requests() {
    let github = start();
    let numbers = |of: &str| {
        column(&github.get(&format!("/repos/acme/app/commits/{of}/pulls")).ok(), "number")
    };
    assert_eq!([numbers("a"), numbers("b"), numbers("main")], [json!([2]), json!([]), json!([])]);
    github.put("/repos/acme/app/pulls/2/merge", json!({"merge_method": "squash"})).ok();
    assert_eq!([numbers("main"), numbers("main~1")], [json!([2]), json!([])]);
    let commit = github.app(r#"object(expression: "main") { ... on Commit { associatedPullRequests(first: 5) { nodes { number } } } }"#);
    assert_eq!(commit["object"]["associatedPullRequests"]["nodes"], json!([{"number": 2}]));
}

#[test]
fn an_issue_becomes_a_pull_request() {
    let github = start();
    let convert = |issue: u64| json!({"issue": issue, "head": "b", "base": "main"});
    github.post(PULLS, convert(2)).is(422);
    github.user("mallory").post(PULLS, convert(1)).is(422);
    let pull = github.post(PULLS, convert(1)).is(201);
    assert_eq!(json!([pull["number"], pull["title"], pull["comments"]]), json!([1, "Crash", 1]));
    assert_eq!(github.app("issues { totalCount }")["issues"]["totalCount"], 0);
    assert_eq!(column(&github.get(PULLS).ok(), "number"), json!([2, 1]));
}

#[test]
fn a_pull_request_from_a_fork_outlives_the_fork() {
    let github = start();
    let mallory = github.user("mallory");
    mallory.post("/repos/acme/app/forks", json!({})).is(202);
    add(&mallory, "mallory/app", "a", "one");
    let new = json!({"title": "Mine", "head": "a", "head_repo": "mallory/app", "base": "main"});
    github.post(PULLS, new.clone()).fails(422, "Fork collab can't be granted");
    let pull = mallory.post(PULLS, new).is(201);
    assert_eq!(
        json!([pull["head"]["label"], pull["maintainer_can_modify"]]),
        json!(["mallory:a", true])
    );
    assert_eq!(column(&github.get(&format!("{PULLS}?head=mallory:a")).ok(), "number"), json!([3]));

    let sha = add(&mallory, "mallory/app", "a", "two");
    assert_eq!(github.get("/repos/acme/app/git/ref/pull/3/head").ok()["object"]["sha"], sha);
    add(&github, "acme/app", "main", "news");
    github.put(&format!("{PULLS}/3/update-branch"), json!({})).is(202);
    mallory.get("/repos/mallory/app/contents/news?ref=a").ok();

    mallory.delete("/repos/mallory/app").is(204);
    let pull = github.get(&format!("{PULLS}/3")).ok();
    assert_eq!(
        json!([pull["state"], pull["head"]["repo"], pull["commits"]]),
        json!(["closed", null, 4])
    );
    assert_eq!(
        column(&github.get(&format!("{PULLS}/3/files")).ok(), "filename"),
        json!(["a", "one", "two"])
    );
    github.patch(&format!("{PULLS}/3"), json!({"state": "open"})).fails(422, "has been deleted");
}

#[test]
fn large_diffs_and_bodies_are_refused() {
    let many: Map<_, _> = (0..301).map(|number| (format!("f{number}"), json!("x\n"))).collect();
    let github = GitHub::start(json!({"repos": {"acme/app": {
        "branches": {"wide": {"files": many}, "long": {"files": {"a": "x\n".repeat(20_001)}}},
        "pulls": [{"title": "Wide", "head": "wide"}, {"title": "Long", "head": "long"}],
    }}}));
    let diffs = github.with("accept", "application/vnd.github.diff");
    for (number, limit) in [(1, "files (300)"), (2, "lines (20000)")] {
        let reply = diffs.get(&format!("{PULLS}/{number}"));
        reply.fails(406, limit);
        assert_eq!(reply.json["errors"][0]["code"], "too_large");
    }
    github
        .patch(&format!("{PULLS}/1"), json!({"body": "x".repeat(65_537)}))
        .fails(422, "body is too long");
}
