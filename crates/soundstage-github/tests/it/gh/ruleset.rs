use serde_json::json;

use crate::support::GitHub;

#[test]
fn rulesets_are_listed_viewed_and_checked() {
    let github = GitHub::guarded(json!({}));
    let checks = json!({"required_status_checks": [{"context": "ci"}], "strict_required_status_checks_policy": true});
    let own = json!({
        "rules": [{"type": "required_status_checks", "parameters": checks}],
        "bypass_actors": [{"actor_type": "RepositoryRole", "actor_id": 5}],
    });
    let own = github.add_ruleset("/repos/acme/app", own).is(201)["id"].take();
    let all = json!({"include": ["~ALL"], "exclude": []});
    let wide = json!({"name": "Wide", "rules": [{"type": "deletion"}], "conditions": {"ref_name": all, "repository_name": all}});
    let wide = github.add_ruleset("/orgs/acme", wide).is(201)["id"].take();

    let gh = github.shell("octocat").checkout("acme/app");
    let (own_row, wide_row) = (
        format!("{own}\tGuard\tacme/app (repo)\tactive\t1"),
        format!("{wide}\tWide\tacme (org)\tactive\t1"),
    );
    assert_eq!(gh.sh("gh ruleset list").ok(), format!("{own_row}\n{wide_row}"));
    assert_eq!(gh.sh("gh ruleset list --parents=false").ok(), own_row);
    assert_eq!(gh.sh("gh ruleset list --org acme").ok(), wide_row);
    gh.terminal().sh("gh ruleset list -L 1").says(&["Showing 1 of 2 rulesets"]);
    gh.sh(&format!("gh ruleset view {own}")).says(&[
        "You can bypass: always",
        "RepositoryRole (ID: 5)",
        "~DEFAULT_BRANCH",
    ]);
    gh.terminal().sh(&format!("gh ruleset view {wide} --org acme")).says(&["Wide", "- deletion"]);
    gh.sh("gh ruleset check --default")
        .says(&["2 rules apply to branch main", "required_status_checks"]);
    gh.terminal()
        .sh("gh ruleset check release/9")
        .says(&["1 rules apply", "from organization acme"]);
    assert_eq!(github.server.unimplemented(), [""; 0]);
}
