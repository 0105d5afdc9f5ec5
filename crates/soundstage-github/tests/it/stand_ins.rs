//! Our stand-ins for the artifact and cache actions, in jobs on act.

use serde_json::json;

use crate::support::{ACTIONS, GitHub, column};

#[track_caller]
fn holds(log: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(log.contains(phrase), "{phrase:?} is not in:\n{log}");
    }
}

#[test]
fn artifacts_carry_the_files_that_patterns_name() {
    let github = GitHub::with_workflow("artifacts.yml");
    // Anybody may read a public repository's artifacts.
    github.patch("/repos/acme/app", json!({"private": true})).ok();
    github.run_jobs();
    let run = github.dispatch("artifacts.yml", "main", json!({}));
    holds(
        &github.finish_runs(),
        &[
            "[warning]No files were found with the provided path: none",
            "[error](409) an artifact with this name already exists",
            "[error](400) The artifact name is not valid: a/b",
            "[error]No files were found",
            "does not honour `archive: false`",
            "[error](403) Resource not accessible by integration",
            "Artifact not found for name: nothing",
            "parts: merged/2.log merged/a/1.txt merged/b/3.txt merged/é x/4.txt parts/part-globs/a/1.txt \
             parts/part-globs/b/3.txt parts/part-globs/é x/4.txt parts/part-hidden/.env parts/part-hidden/.git/x.txt \
             parts/part-hidden/1.txt parts/part-hidden/2.log\n",
            "read: a/2.log a/2.log a/2.log\n",
        ],
    );
    let listed = github.get(&format!("{run}/artifacts")).ok();
    assert_eq!(column(&listed["artifacts"], "name"), json!(["one", "part-hidden", "part-globs"]));
}

#[test]
fn a_cache_is_found_from_its_ref_its_pull_requests_and_the_default_branch() {
    let github = GitHub::with_workflow("caches.yml");
    github.run_jobs();
    let run = |branch, key: &str, phrases: &[&str]| {
        github.dispatch("caches.yml", branch, json!({"key": key}));
        holds(&github.finish_runs(), phrases);
    };
    run("next", "deps-a", &["got: ///.", "Cache saved with key: deps-a"]);
    run("main", "deps-a", &["got: ///."]);
    run("main", "deps-b", &["got: deps-a/false/2/main."]);
    run("main", "deps-a", &["got: deps-a/true/2/main.", "Unable to reserve", "fail-on-cache-miss"]);
    run("feature", "deps-c", &["got: deps-b/false/3/main."]);
    run("feature", "a,b", &["a,b cannot contain commas"]);
    github
        .post("/repos/acme/app/pulls", json!({"title": "t", "head": "feature", "base": "next"}))
        .is(201);
    holds(&github.finish_runs(), &["got: deps-a/false/1/next."]);
    let saved = github.get(&format!("{ACTIONS}/caches?key=deps-pull")).ok();
    assert_eq!(column(&saved["actions_caches"], "ref"), json!(["refs/pull/1/merge"]));
}
