use serde_json::{Value, json};

use super::stage::{APP, Stage, has, timeless};
use crate::support::{Shell, column};

const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

fn start() -> (Stage, Shell) {
    let stage = Stage::hearing(&["push", "create", "delete"]);
    let clone = stage.shell("hubot").checkout("acme/app");
    (stage, clone)
}

fn commit(clone: &Shell, message: &str) -> String {
    clone.git(&["add", "--all"]).ok();
    clone.git(&["commit", "--allow-empty", "-m", message]).ok();
    clone.git(&["rev-parse", "HEAD"]).ok()
}

#[test]
fn a_push_lists_its_commits_and_their_files() {
    let (stage, clone) = start();
    let before = stage.tip("main");
    clone.write("new.txt", "new\n");
    clone.write("README.md", "# App\n");
    let first = commit(&clone, "Add\n\nWith a body");
    clone.git(&["rm", "old.txt"]).ok();
    let after = commit(&clone, "Remove");
    clone.git(&["push"]).ok();
    let [push] = stage.sent(["push"]);
    assert_eq!(column(&push["commits"], "id"), json!([first, after]));
    has(
        &push,
        json!({
            "ref": "refs/heads/main", "before": before, "after": after, "created": false, "deleted": false, "forced": false,
            "compare": format!("https://github.com/acme/app/compare/{before:.12}...{after:.12}"),
            "commits/0/message": "Add\n\nWith a body", "commits/0/added": ["new.txt"], "commits/0/modified": ["README.md"],
            "commits/0/author/username": "hubot", "head_commit/removed": ["old.txt"], "head_commit/distinct": true,
            "pusher/name": "hubot", "sender/login": "hubot", "repository/owner/name": "acme",
        }),
    );
    assert!(push["repository"]["pushed_at"].is_u64());

    clone.git(&["push", "origin", "HEAD:stable"]).ok();
    stage.sent_one("push", json!({"commits/0/distinct": false, "base_ref": "refs/heads/main"}));
    clone.git(&["push", "--force", "origin", "HEAD~:main"]).ok();
    stage.sent_one(
        "push",
        json!({"forced": true, "after": first, "commits": [], "head_commit/id": first}),
    );
    clone.git(&["push", "origin", ":main"]).fails("rejected");
    stage.sent([]);
}

#[test]
fn a_branch_is_made_and_deleted() {
    let (stage, clone) = start();
    let sha = commit(&clone, "Start");
    clone.git(&["push", "origin", "HEAD:refs/heads/fix/a"]).ok();
    let [push, create] = stage.sent(["push", "create"]);
    has(&push, json!({"ref": "refs/heads/fix/a", "created": true, "before": NO_COMMIT}));
    assert_eq!(column(&push["commits"], "id"), json!([sha]));
    has(&create, json!({"ref": "fix/a", "ref_type": "branch", "master_branch": "main"}));

    clone.git(&["push", "origin", ":fix/a"]).ok();
    let [push, delete] = stage.sent(["push", "delete"]);
    has(&push, json!({"deleted": true, "before": sha, "after": NO_COMMIT, "head_commit": null}));
    has(&delete, json!({"ref": "fix/a", "ref_type": "branch"}));
}

#[test]
fn tags_are_announced_unless_over_three_come_at_once() {
    let (stage, clone) = start();
    clone.git(&["tag", "-am", "First", "v1"]).ok();
    clone.git(&["push", "--tags"]).ok();
    let [push, create] = stage.sent(["push", "create"]);
    let tag = clone.git(&["rev-parse", "v1"]).ok();
    has(
        &push,
        json!({"ref": "refs/tags/v1", "after": tag, "head_commit/id": stage.tip("main"), "commits": []}),
    );
    has(&create, json!({"ref": "v1", "ref_type": "tag"}));

    for (names, webhooks) in [(&["a", "b", "c"][..], 6), (&["d", "e", "f", "g"], 0)] {
        for name in names {
            clone.git(&["tag", name]).ok();
        }
        clone.git(&["push", "--tags"]).ok();
        assert_eq!(stage.received().len(), webhooks);
    }
}

#[test]
fn git_sends_what_its_rest_twin_does() {
    let (stage, clone) = start();
    let (hubot, tips) = (stage.user("hubot"), [stage.tip("main"), stage.tip("next")]);
    let heard =
        || -> [Value; 5] { stage.sent(["push", "create", "push", "push", "delete"]).map(timeless) };
    for source in [&tips[0], &tips[1], ""] {
        clone.git(&["push", "origin", &format!("{source}:refs/heads/twin")]).ok();
    }
    let by_git = heard();
    hubot
        .post(&format!("{APP}/git/refs"), json!({"ref": "refs/heads/twin", "sha": tips[0]}))
        .is(201);
    hubot.patch(&format!("{APP}/git/refs/heads/twin"), json!({"sha": tips[1]})).ok();
    hubot.delete(&format!("{APP}/git/refs/heads/twin")).is(204);
    assert_eq!(heard(), by_git);
}

#[test]
fn a_users_repository_has_no_organization() {
    let stage = Stage::hearing(&["push"]);
    let file = json!({"message": "Add a", "content": "eAo="});
    stage.user("cody").put("/repos/octocat/own/contents/a", file).is(201);
    let [push] = stage.sent(["push"]);
    has(&push, json!({"pusher": {"name": "cody[bot]", "email": null}, "head_commit/added": ["a"]}));
    assert_eq!(push.get("organization"), None);
}
