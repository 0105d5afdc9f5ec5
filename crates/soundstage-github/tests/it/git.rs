//! Git's transport, driven by the real git.

use serde_json::{Value, json};
use soundstage_core::audit::Via;

use crate::support::{GitHub, Ran, Shell};

/// `acme/app` is private, with issue 1 and pull request 2 from `feature`. `acme/open` is public.
fn start() -> GitHub {
    GitHub::start(json!({"users": ["octocat", "mallory", "stranger"], "repos": {
        "acme/app": {
            "private": true,
            "collaborators": {"mallory": "read"},
            "branches": {"feature": {"files": {"a.txt": "a\n"}}},
            "issues": [{"title": "Crash"}],
            "pulls": [{"title": "Add a", "head": "feature"}],
        },
        "acme/open": {},
    }}))
}

/// Runs a script in which `$APP` is the URL of `acme/app`, and `add NAME` commits a new file.
fn bash(shell: &Shell, script: &str) -> Ran {
    let prelude = r#"APP=https://github.com/acme/app.git; add() { echo "$1" > "$1"; git add "$1"; git commit -qm "$1"; }"#;
    shell.run("bash", &["-euc", &format!("{prelude}\n{script}")])
}

/// The operation, actor and status of each of git's calls.
fn calls(github: &GitHub) -> Value {
    let entries = github.server.audit(0).filter(|entry| entry.via == Via::Git);
    entries.map(|entry| json!([entry.operation, entry.actor, entry.status])).collect()
}

#[test]
fn a_push_moves_its_pull_request_and_is_recorded_once() {
    let github = start();
    let clone = github.shell("octocat").checkout("acme/app");
    let before = clone.git(&["rev-parse", "origin/feature"]).ok();
    let after =
        bash(&clone, "git switch -q feature; add b; git push -q -o ignored; git rev-parse HEAD")
            .ok();
    assert_eq!(
        calls(&github),
        json!([["git/fetch", "octocat", 200], ["git/push", "octocat", 200]])
    );
    let refs = json!([{"ref": "refs/heads/feature", "before": before, "after": after}]);
    assert_eq!(github.server.audit(1).next().unwrap().body["refs"], refs);
    assert_eq!(github.get("/repos/acme/app/pulls/2").ok()["head"]["sha"], after);
    assert_eq!(
        bash(&clone, "git fetch -q origin pull/2/merge; git rev-parse FETCH_HEAD^2").ok(),
        after
    );

    bash(&clone, "git commit -q --allow-empty -m 'Fixes #1'; git push origin HEAD:main").ok();
    assert_eq!(github.get("/repos/acme/app/pulls/2").ok()["merged"], true);
    assert_eq!(github.get("/repos/acme/app/issues/1").ok()["state"], "closed");
}

#[test]
fn access_is_refused_in_githubs_words() {
    let github = start();
    bash(&github.shell("stranger"), "git clone $APP").fails("remote: Repository not found.");
    let reader = github.shell("mallory").checkout("acme/app");
    bash(&reader, "add b; git push").fails("remote: Permission to acme/app.git denied to mallory.");
    bash(&reader, "GH_TOKEN=nonsense git fetch").fails("Invalid username or token");
    bash(&reader, "GH_TOKEN= git fetch").fails("could not read Username");
    bash(&reader, "GH_TOKEN= git ls-remote https://github.com/ACME/open").ok();
    bash(&reader, "GH_TOKEN= git push https://github.com/acme/open HEAD:x")
        .fails("could not read Username");
    let expected = json!([
        ["git/fetch", "stranger", 404],
        ["git/fetch", "mallory", 200],
        ["git/push", "mallory", 403],
        ["git/fetch", null, 401],
        ["git/fetch", null, 200],
    ]);
    assert_eq!(calls(&github), expected);
}

#[test]
fn branches_and_tags_are_created_forced_and_deleted() {
    let github = start();
    let clone = github.shell("octocat").checkout("acme/app");
    let pushed =
        bash(&clone, "add b; git tag -am One v1; git push origin HEAD:refs/heads/topic v1 2>&1")
            .ok();
    assert!(pushed.contains("remote: Create a pull request for 'topic'"), "{pushed}");
    bash(&clone, "git push -f origin HEAD~1:topic; git push origin :feature").ok();
    bash(&clone, "git push origin :main").fails("refusing to delete the current branch");
    bash(&clone, "git push origin HEAD:refs/heads/topic/x").fails("'refs/heads/topic' exists");
    bash(&clone, "git push --atomic origin main HEAD:refs/pull/2/head")
        .fails("deny updating a hidden ref");
    assert_eq!(github.server.audit(0).last().unwrap().status, 422);

    let listed = bash(&clone, "git ls-remote origin | grep $(git rev-parse HEAD~1) | cut -f2").ok();
    assert_eq!(listed, "HEAD\nrefs/heads/main\nrefs/heads/topic");
    assert_eq!(github.get("/repos/acme/app/git/ref/tags/v1").ok()["object"]["type"], "tag");
    assert_eq!(github.get("/repos/acme/app/pulls/2").ok()["state"], "closed");
}

#[test]
fn shallow_and_partial_clones_fetch_and_push_in_both_protocols() {
    for version in [0, 2] {
        let script = format!(
            "git config --global protocol.version {version}
            git clone -q --depth 1 -b feature $APP shallow; cd shallow; git rev-list --count HEAD
            add b; git push -q; git fetch -q --unshallow; git rev-list --count HEAD
            git clone -q --filter=blob:none --no-checkout $APP ../partial; cd ../partial
            git rev-list --objects --all --missing=print | grep -c '^?'; git show origin/feature:b"
        );
        let github = start();
        assert_eq!(bash(&github.shell("octocat"), &script).ok(), "1\n3\n3\nb");
    }
}

#[test]
fn large_pushes_and_compressed_fetches_arrive_whole() {
    let github = start();
    let clone = github.shell("octocat").checkout("acme/app");
    let mut random = fastrand::Rng::with_seed(1);
    clone.write("big", std::iter::repeat_with(|| random.u8(..)).take(3 << 20).collect::<Vec<_>>());
    // Git sends a push over 1 MiB in chunks after a probe, and compresses a request for many commits.
    let script =
        "git add big; for n in $(seq 30); do add $n; git branch b$n; done; git push -q --all
        git clone -q -b b30 $APP ../again; cmp big ../again/big";
    bash(&clone, script).ok();
    assert_eq!(calls(&github).as_array().unwrap().len(), 3);
}

#[test]
fn the_first_branch_of_an_empty_repository_becomes_its_default() {
    let github = start();
    github.post("/user/repos", json!({"name": "new"})).is(201);
    bash(
        &github.shell("octocat").checkout("octocat/new"),
        "git switch -qc trunk; add a; git push origin trunk",
    )
    .ok();
    assert_eq!(github.get("/repos/octocat/new").ok()["default_branch"], "trunk");
}

#[test]
fn broken_pushes_change_nothing() {
    let github = start();
    let script = "git init -q other; cd other; add a; add b; git clone -q --depth 1 \"file://$PWD\" ../cut; cd ../cut
        git push $APP HEAD:refs/heads/cut";
    bash(&github.shell("octocat"), script).fails("did not receive expected object");

    let post = |body: String| github.send("POST", "/acme/app.git/git-receive-pack", body);
    for garbage in ["", "zzzz", "0001", "0009hello0000", "ffff"] {
        post(garbage.to_owned()).is(400);
    }
    let command = format!("{} {} refs/heads/cut\0report-status", "0".repeat(40), "1".repeat(40));
    let push = |pack: &str| post(format!("{:04x}{command}0000{pack}", command.len() + 4)).text();
    assert!(push("PACK\0\0\0\x02\0\0\0\0").contains("ng refs/heads/cut missing necessary objects"));
    assert!(push("this is not a pack").contains("unpack index-pack failed"));
    github.get("/repos/acme/app/branches/cut").is(404);
}

#[test]
fn concurrent_pushes_and_merges_lose_no_commit() {
    let names = ["a", "b", "c"];
    let branches: serde_json::Map<_, _> =
        names.iter().map(|name| ((*name).into(), json!({"files": {*name: ""}}))).collect();
    let pulls = names.map(|name| json!({"title": name, "head": name}));
    let github =
        GitHub::start(json!({"repos": {"acme/app": {"branches": branches, "pulls": pulls}}}));
    // Each pusher has the server merge a pull request between reading the refs and sending its commit.
    let script = r#"for n in 1 2 3; do (
          git clone -q $APP $n; cd $n; add push$n; mkdir -p .git/hooks
          printf '#!/bin/sh\nrm "$0"; gh api -X PUT repos/acme/app/pulls/%s/merge\n' $n > .git/hooks/pre-push
          chmod +x .git/hooks/pre-push
          for try in $(seq 20); do git push -q && break; git pull -q --rebase; done
        ) >&2 & done; wait
        git clone -q $APP all; LC_ALL=C ls all"#;
    assert_eq!(
        bash(&github.shell("octocat"), script).ok(),
        "README.md\na\nb\nc\npush1\npush2\npush3"
    );
    assert!(calls(&github).as_array().unwrap().contains(&json!(["git/push", "octocat", 409])));
}
