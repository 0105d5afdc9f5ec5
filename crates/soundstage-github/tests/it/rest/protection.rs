use serde_json::{Value, json};

use crate::support::{GitHub, column, covers};

covers! {
    protection_is_replaced_whole: [
        "repos/get-branch-protection",
        "repos/update-branch-protection",
        "repos/delete-branch-protection",
    ],
    switches_go_on_and_off: [
        "repos/get-admin-branch-protection",
        "repos/set-admin-branch-protection",
        "repos/delete-admin-branch-protection",
        "repos/get-commit-signature-protection",
        "repos/create-commit-signature-protection",
        "repos/delete-commit-signature-protection",
    ],
    reviews_are_patched: [
        "repos/get-pull-request-review-protection",
        "repos/update-pull-request-review-protection",
        "repos/delete-pull-request-review-protection",
    ],
    required_checks_are_edited: [
        "repos/get-status-checks-protection",
        "repos/update-status-check-protection",
        "repos/remove-status-check-protection",
        "repos/get-all-status-check-contexts",
        "repos/add-status-check-contexts",
        "repos/set-status-check-contexts",
        "repos/remove-status-check-contexts",
    ],
    only_listed_pushers_push: [
        "repos/get-access-restrictions",
        "repos/delete-access-restrictions",
        "repos/get-apps-with-access-to-protected-branch",
        "repos/add-app-access-restrictions",
        "repos/set-app-access-restrictions",
        "repos/remove-app-access-restrictions",
        "repos/get-teams-with-access-to-protected-branch",
        "repos/add-team-access-restrictions",
        "repos/set-team-access-restrictions",
        "repos/remove-team-access-restrictions",
        "repos/get-users-with-access-to-protected-branch",
        "repos/add-user-access-restrictions",
        "repos/set-user-access-restrictions",
        "repos/remove-user-access-restrictions",
    ],
}

const MAIN: &str = "/repos/acme/app/branches/main/protection";

fn protection_is_replaced_whole() {
    let github = GitHub::guarded(json!({"release/*": {"checks": ["ci"]}}));
    let names =
        |query| column(&github.get(&format!("/repos/acme/app/branches?{query}")).ok(), "name");
    github.get(MAIN).fails(404, "Branch not protected");
    github.get("/repos/acme/app/branches/nowhere/protection").fails(404, "Branch not found");
    github.put(MAIN, json!({"enforce_admins": true})).fails(422, "wasn't supplied");
    let seven = json!({"required_pull_request_reviews": {"required_approving_review_count": 7}});
    github.protect(seven).fails(422, "less than or equal to 6");

    github.protect(json!({"lock_branch": true})).ok();
    github.protect(json!({"allow_deletions": true})).ok();
    let seen = github.get(MAIN).ok();
    assert_eq!(
        [&seen["lock_branch"]["enabled"], &seen["allow_deletions"]["enabled"]],
        [false, true]
    );
    assert_eq!(names("protected=true"), json!(["main", "release/1"]));
    github.user("hubot").get(MAIN).is(404);
    github.user("hubot").delete(MAIN).is(404);
    github.delete(MAIN).is(204);
    assert_eq!(names("protected=false"), json!(["feature", "main"]));

    let release = github.user("mallory").get("/repos/acme/app/branches/release/1").ok();
    assert_eq!(release["protection"]["required_status_checks"]["contexts"], json!(["ci"]));
    let release = github.get(release["protection_url"].as_str().unwrap()).ok();
    assert_eq!(release["required_status_checks"]["strict"], false);
}

fn switches_go_on_and_off() {
    let github = GitHub::guarded(json!({"main": {}}));
    for path in ["enforce_admins", "required_signatures"].map(|part| format!("{MAIN}/{part}")) {
        assert_eq!(github.post(&path, json!({})).ok()["enabled"], true);
        github.delete(&path).is(204);
        assert_eq!(github.get(&path).ok()["enabled"], false);
    }
    github.post(&format!("{MAIN}/required_signatures"), json!({})).ok();
    github.merge_as("hubot", "squash").fails(405, "Commits must have verified signatures.");
}

fn reviews_are_patched() {
    let github = GitHub::guarded(json!({"main": {"approvals": 2}}));
    let path = format!("{MAIN}/required_pull_request_reviews");
    let lists = json!({
        "dismissal_restrictions": {"users": ["alice"]},
        "bypass_pull_request_allowances": {"apps": ["ci"]},
    });
    github.patch(&path, lists).ok();
    let seen = github.get(&path).ok();
    assert_eq!(seen["required_approving_review_count"], 2);
    assert_eq!(column(&seen["dismissal_restrictions"]["users"], "login"), json!(["alice"]));
    github.commit_as("ci", "main", "b").is(201);
    github
        .commit_as("hubot", "main", "c")
        .fails(409, "Changes must be made through a pull request.");

    let review = github.review_as("octocat", "REQUEST_CHANGES")["id"].take();
    let dismissal = format!("/repos/acme/app/pulls/1/reviews/{review}/dismissals");
    github.user("hubot").put(&dismissal, json!({"message": "No"})).is(403);
    github.user("alice").put(&dismissal, json!({"message": "No"})).ok();
    github.delete(&path).is(204);
    github.commit_as("hubot", "main", "c").is(201);
}

fn required_checks_are_edited() {
    let github = GitHub::guarded(json!({"main": {"checks": ["a"]}}));
    let path = format!("{MAIN}/required_status_checks");
    let contexts = format!("{path}/contexts");
    assert_eq!(github.post(&contexts, json!(["b", "a"])).ok(), json!(["a", "b"]));
    assert_eq!(github.put(&contexts, json!({"contexts": ["b", "c"]})).ok(), json!(["b", "c"]));
    github.send("DELETE", &contexts, r#"["b"]"#).ok();
    assert_eq!(github.get(&contexts).ok(), json!(["c"]));

    let app = github.run_check("ci", json!({"name": "test"})).is(201)["app"]["id"].take();
    let checks = json!([{"context": "test"}, {"context": "any", "app_id": -1}]);
    github.patch(&path, json!({"strict": true, "checks": checks})).ok();
    assert_eq!(column(&github.get(&path).ok()["checks"], "app_id"), json!([app, null]));
    github.delete(&path).is(204);
    github.get(&path).fails(404, "Required status checks not enabled");
}

fn only_listed_pushers_push() {
    let github = GitHub::guarded(json!({}));
    github.post("/orgs/acme/teams", json!({"name": "core"})).is(201);
    github.put("/orgs/acme/teams/core/repos/acme/app", json!({"permission": "push"})).is(204);
    github.put("/orgs/acme/teams/core/memberships/alice", json!({})).ok();
    github.user("alice").patch("/user/memberships/orgs/acme", json!({"state": "active"})).ok();
    github.protect(json!({"restrictions": {"users": [], "teams": []}})).ok();
    for (list, name, key, pusher) in [
        ("users", "hubot", "login", "hubot"),
        ("teams", "core", "slug", "alice"),
        ("apps", "ci", "slug", "ci"),
    ] {
        let (path, body) = (format!("{MAIN}/restrictions/{list}"), json!({list: [name]}));
        github.commit_as(pusher, "main", list).fails(409, "not authorized to push to this branch");
        assert_eq!(column(&github.post(&path, body.clone()).ok(), key), json!([name]));
        github.commit_as(pusher, "main", list).is(201);
        assert_eq!(github.send("DELETE", &path, body.to_string()).ok(), json!([]));
        github.put(&path, body).ok();
        assert_eq!(column(&github.get(&path).ok(), key), json!([name]));
        github.post(&path, json!(["nobody"])).is(422);
    }
    github
        .post(&format!("{MAIN}/restrictions/users"), json!(["mallory"]))
        .fails(422, "write access");
    let path = format!("{MAIN}/restrictions");
    assert_eq!(column(&github.get(&path).ok()["users"], "login"), json!(["hubot"]));
    github.delete(&path).is(204);
    assert_eq!(github.get(MAIN).ok()["restrictions"], Value::Null);
}
