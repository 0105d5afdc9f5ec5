use serde_json::{Value, json};

use crate::support::{GitHub, column, covers};

covers! {
    a_repository_has_rulesets: [
        "repos/create-repo-ruleset",
        "repos/get-repo-ruleset",
        "repos/update-repo-ruleset",
        "repos/delete-repo-ruleset",
        "repos/get-branch-rules",
    ],
    an_organisation_picks_repositories: [
        "repos/create-org-ruleset",
        "repos/get-org-rulesets",
        "repos/get-org-ruleset",
        "repos/update-org-ruleset",
        "repos/delete-org-ruleset",
        "repos/get-repo-rulesets",
    ],
}

const APP: &str = "/repos/acme/app";

fn a_repository_has_rulesets() {
    let github = GitHub::guarded(json!({}));
    let in_force =
        |branch| column(&github.get(&format!("{APP}/rules/branches/{branch}")).ok(), "type");
    let refs = json!({"include": ["~DEFAULT_BRANCH", "refs/heads/release/*"], "exclude": ["refs/heads/*/2"]});
    let ruleset = json!({
        "conditions": {"ref_name": refs},
        "rules": [{"type": "update"}, {"type": "deletion"}],
        "bypass_actors": [{"actor_type": "RepositoryRole", "actor_id": 5}],
    });
    let made = github.add_ruleset(APP, ruleset).is(201);
    let path = format!("{APP}/rulesets/{}", made["id"]);
    assert_eq!(made["current_user_can_bypass"], "always");
    let seen = github.user("hubot").get(&path).ok();
    assert_eq!(
        [&seen["current_user_can_bypass"], &seen["bypass_actors"]],
        [&json!("never"), &Value::Null]
    );
    assert_eq!(in_force("release/9"), json!(["update", "deletion"]));
    assert_eq!([in_force("release/2"), in_force("feature")], [json!([]), json!([])]);
    assert_eq!(github.get(&format!("{APP}/branches/main")).ok()["protected"], true);
    github.commit_as("hubot", "main", "b").fails(409, "Repository rule violations found");
    github.commit_as("octocat", "main", "b").is(201);

    github.user("hubot").put(&path, json!({"enforcement": "disabled"})).is(404);
    let on_trial = github.put(&path, json!({"enforcement": "evaluate"})).ok();
    assert_eq!(on_trial["rules"], made["rules"]);
    github.commit_as("hubot", "main", "c").is(201);
    github.delete(&path).is(204);
    github.get(&path).is(404);
}

fn an_organisation_picks_repositories() {
    let github = GitHub::guarded(json!({}));
    let picking = |glob| json!({"ref_name": {"include": ["~ALL"], "exclude": []}, "repository_name": {"include": [glob], "exclude": []}});
    let names = |path: &str| column(&github.get(path).ok(), "name");
    github.add_ruleset("/orgs/acme", json!({})).fails(422, "must pick repositories");
    let ruleset = json!({"conditions": picking("ap*"), "rules": [{"type": "deletion"}]});
    let id = github.add_ruleset("/orgs/acme", ruleset).is(201)["id"].take();
    let path = format!("/orgs/acme/rulesets/{id}");
    assert_eq!(github.get(&path).ok()["source_type"], "Organization");
    assert_eq!(
        [names("/orgs/acme/rulesets"), names("/repos/acme/app/rulesets")],
        [json!(["Guard"]), json!(["Guard"])]
    );
    for empty in
        ["other/rulesets", "app/rulesets?includes_parents=false", "app/rulesets?targets=tag"]
    {
        assert_eq!(names(&format!("/repos/acme/{empty}")), json!([]));
    }
    github.user("hubot").get("/orgs/acme/rulesets").is(403);
    github.delete(&format!("{APP}/rulesets/{id}")).is(404);
    github
        .delete(&format!("{APP}/git/refs/heads/release/1"))
        .fails(422, "Cannot delete this branch");
    github.put(&path, json!({"conditions": picking("other")})).ok();
    github.delete(&format!("{APP}/git/refs/heads/release/1")).is(204);

    github.put(&path, json!({"conditions": picking("~ALL"), "rules": [{"type": "creation"}]})).ok();
    github.post("/orgs/acme/repos", json!({"name": "new", "auto_init": true})).is(201);
    github.delete(&path).is(204);
}

#[test]
fn a_ruleset_that_could_not_be_enforced_is_refused() {
    let github = GitHub::guarded(json!({}));
    let rule = |kind, parameters| json!({"rules": [{"type": kind, "parameters": parameters}]});
    for (ruleset, status, words) in [
        (rule("merge_queue", json!({})), 501, "merge_queue"),
        (rule("pull_request", json!({"required_reviewers": [{}]})), 501, "required_reviewers"),
        (rule("pull_request", json!({})), 422, "/rules/0"),
        (rule("kindness", json!({})), 422, "/rules/0"),
        (rule("max_file_size", json!({"max_file_size": 1})), 422, "Invalid rule 'max_file_size'"),
        (
            rule("branch_name_pattern", json!({"operator": "regex", "pattern": "("})),
            422,
            "Invalid rule",
        ),
        (
            json!({"conditions": {"ref_name": {"include": ["main"]}}}),
            422,
            "Invalid target patterns",
        ),
        (json!({"bypass_actors": [{"actor_type": "Team", "actor_id": 1}]}), 422, "bypass actor"),
        (json!({"rules": [7]}), 422, "not an object"),
        (json!({"name": " "}), 422, "blank"),
    ] {
        github.add_ruleset(APP, ruleset).fails(status, words);
    }
    assert_eq!(github.get(&format!("{APP}/rulesets")).ok(), json!([]));
}
