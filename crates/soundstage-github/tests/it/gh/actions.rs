use serde_json::json;

use crate::support::{ACTIONS, GitHub, Shell, column};

/// Asks a command for every field that it has.
fn all_fields(gh: &Shell, command: &str) -> serde_json::Value {
    let fields = format!("{command} --json 2>&1 | grep '^ ' | tr -d ' ' | paste -sd,");
    gh.sh(&format!("{command} --json $({fields})")).json()
}

#[test]
fn workflows_runs_and_caches() {
    let github = GitHub::with_workflow("ci.yml");
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    gh.sh("gh workflow disable CI").ok();
    assert_eq!(
        column(&all_fields(&gh, "gh workflow list --all"), "state"),
        json!(["disabled_manually"])
    );
    gh.sh("gh workflow run ci.yml").fails("disabled workflow");
    gh.sh("gh workflow enable CI; gh workflow view CI --yaml").says(&["workflow_dispatch:"]);
    gh.sh("gh workflow run CI -f nonsense=1").fails("Unexpected inputs");
    gh.sh(r#"echo '{"word": "json"}' | gh workflow run CI --json --ref next"#).ok();
    gh.sh("gh workflow run CI -f word=gh").ok();

    let runs = all_fields(&gh, "gh run list --workflow CI --status queued --user octocat");
    assert_eq!(column(&runs, "headBranch"), json!(["main", "next"]));
    let id = |index: usize| runs[index]["databaseId"].to_string();
    let gh = gh.with("RUN", &id(0)).with("OTHER", &id(1));
    gh.sh("gh run cancel $OTHER; gh run rerun $OTHER; gh run cancel --force $OTHER").ok();
    gh.sh("gh run cancel $OTHER").fails("completed");
    gh.sh("gh run delete $OTHER; gh run view $OTHER").fails("404");

    github.run_jobs();
    assert_eq!(gh.sh("gh run watch $RUN -i 1 --exit-status").code, Some(1));
    gh.sh("gh run view $RUN -v").says(&["X flaky", "✓ Compile", "attempt 1", "ARTIFACTS\napp"]);
    gh.sh("gh run view $RUN --log").says(&[
        "build: app/core\tCompile\t",
        "Z made gh",
        "Cache saved",
    ]);
    let failed = gh.sh("gh run view $RUN --log-failed").ok();
    assert!(failed.lines().all(|line| line.starts_with("flaky\tTry\t")), "{failed}");
    assert!(failed.contains("exit code 1"), "{failed}");
    assert_eq!(
        gh.sh("gh run download $RUN; gh run download -n app -D d; cat {app,d}/sub/app.txt").ok(),
        "made gh\nmade gh"
    );

    gh.sh("gh run rerun $RUN --failed; gh run watch $RUN -i 1 --exit-status").ok();
    let job = all_fields(&gh, "gh run view $RUN")["jobs"][0]["databaseId"].to_string();
    gh.sh(&format!("gh run rerun --job {job} --debug")).ok();
    assert!(github.finish_runs().contains("Cache hit occurred on the primary key deps-2"));
    gh.sh(&format!("gh run view --job {job} --attempt 2 --log")).says(&["made gh"]);
    assert_eq!(all_fields(&gh, "gh run view $RUN --attempt 1")["conclusion"], "failure");
    gh.terminal().sh("gh workflow view CI").says(&["Total runs 1", "✓"]);

    gh.sh("gh pr create -H feature -t 'Add a' -b ''").ok();
    assert_eq!(gh.sh("gh pr checks 1 --watch -i 1").code, Some(1));
    let checks = all_fields(&gh, "gh pr checks 1");
    assert_eq!(column(&checks, "workflow"), json!(["CI", "CI"]));
    assert_eq!(column(&checks, "event"), json!(["pull_request", "pull_request"]));
    gh.sh("gh run rerun --failed $(gh run list -e pull_request --json databaseId -q '.[0].databaseId')").ok();
    gh.sh("gh pr checks 1 --watch -i 1").says(&["flaky\tpass"]);
    let rollup = gh.sh("gh pr view 1 --json statusCheckRollup").json()["statusCheckRollup"].take();
    assert_eq!(column(&rollup, "workflowName"), json!(["CI", "CI"]));

    let caches = all_fields(&gh, "gh cache list --sort created_at --order asc");
    assert_eq!(column(&caches, "ref"), json!(["refs/heads/main", "refs/pull/1/merge"]));
    gh.sh("gh cache delete deps-2 --ref refs/heads/next").fails("Could not find a cache");
    assert_eq!(
        gh.sh("gh cache delete deps-2; gh cache list --json key -q '.[].key'").ok(),
        "deps-3"
    );
    gh.sh("gh cache delete --all").ok();
    assert_eq!(github.get(&format!("{ACTIONS}/caches")).ok()["total_count"], 0);
    assert_eq!(github.server.unimplemented(), [""; 0]);
}
