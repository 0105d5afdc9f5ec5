use serde_json::json;

use crate::support::{GitHub, column};

const CHECKS: &str = "gh pr checks 1 -R acme/app";

#[test]
fn checks_are_listed_with_an_exit_code() {
    let github = GitHub::guarded(json!({"main": {"checks": ["test"]}}));
    let gh = github.shell("mallory");
    gh.sh(CHECKS).fails("no checks reported");
    github.report("docs", "pending");
    assert_eq!(gh.sh(CHECKS).code, Some(8));
    gh.sh(&format!("{CHECKS} --required")).fails("no required checks reported");
    github
        .run_check(
            "ci",
            json!({"name": "test", "conclusion": "success", "details_url": "https://ci.test/1"}),
        )
        .is(201);
    github.report("docs", "failure");
    assert_eq!(gh.sh(CHECKS).code, Some(1));
    gh.terminal()
        .sh(&format!("{CHECKS} --required"))
        .says(&["All checks were successful", "https://ci.test/1"]);

    let fields = format!("{CHECKS} --json 2>&1 | grep '^ ' | tr -d ' ' | paste -sd,");
    let all = gh.sh(&format!("{CHECKS} --json $({fields}) --jq 'sort_by(.name)'")).json();
    assert_eq!(column(&all, "bucket"), json!(["fail", "pass"]));
    let rollup = gh.sh("gh pr view 1 -R acme/app --json statusCheckRollup").json();
    assert_eq!(
        column(&rollup["statusCheckRollup"], "__typename"),
        json!(["CheckRun", "StatusContext"])
    );
    github.shell("hubot").terminal().sh("gh pr status -R acme/app").says(&["1/2 checks failing"]);
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn a_watch_ends_with_the_checks() {
    let github = GitHub::guarded(json!({}));
    let gh = github.shell("octocat").with("SHA", &github.tip("feature"));
    // The status changes only after the watch has printed something.
    let watch = |flags, state| {
        let report =
            format!("gh api repos/acme/app/statuses/$SHA -f context=a -f state={state} --silent");
        gh.sh(&format!(
            "set -o pipefail; {CHECKS} --watch -i 1 {flags} | {{ read -r; {report}; cat; }}"
        ))
    };
    github.report("a", "pending");
    watch("", "success").says(&["a\tpass"]);
    github.report("a", "pending");
    github.report("b", "pending");
    let failed = watch("--fail-fast", "failure");
    assert_eq!((failed.code, failed.stdout.contains("a\tfail")), (Some(1), true));
}
