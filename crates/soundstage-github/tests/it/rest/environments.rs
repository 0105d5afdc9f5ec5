use serde_json::json;

use crate::support::{GitHub, column, covers};

covers! {
    environments_keep_their_rules: [
        "repos/get-all-environments", "repos/get-environment", "repos/create-or-update-environment",
        "repos/delete-an-environment",
    ],
    patterns_need_a_custom_policy: [
        "repos/list-deployment-branch-policies", "repos/create-deployment-branch-policy",
        "repos/get-deployment-branch-policy", "repos/update-deployment-branch-policy",
        "repos/delete-deployment-branch-policy",
    ],
}

const LIVE: &str = "/repos/acme/app/environments/eu%2Flive";

fn start() -> GitHub {
    GitHub::start(json!({
        "users": ["octocat", "hubot", "mallory"],
        "repos": {"acme/app": {"collaborators": {"hubot": "write"}}},
    }))
}

fn environments_keep_their_rules() {
    let github = start();
    let reviewer = |login: &str| json!([{"type": "User", "id": github.get(&format!("/users/{login}")).ok()["id"]}]);
    github.user("hubot").put(LIVE, json!({})).is(403);
    github.put(LIVE, json!({"reviewers": reviewer("mallory")})).fails(422, "read access");
    github.put(LIVE, json!({"reviewers": [{"type": "Team", "id": 1}]})).fails(422, "read access");
    github.put(LIVE, json!({"wait_timer": 43201})).fails(422, "wait timer");
    github.get(LIVE).is(404);

    github.put(LIVE, json!({"wait_timer": 5})).ok();
    let live = github.put(LIVE, json!({"reviewers": reviewer("hubot")})).ok();
    assert_eq!(
        column(&live["protection_rules"], "type"),
        json!(["wait_timer", "required_reviewers"])
    );
    assert_eq!(github.anonymous().get(live["url"].as_str().unwrap()).ok(), live);
    let all = github.get("/repos/acme/app/environments").ok();
    assert_eq!(column(&all["environments"], "name"), json!(["eu/live"]));

    github.post(&format!("{LIVE}/variables"), json!({"name": "A", "value": "a"})).is(201);
    github.delete(LIVE).is(204);
    github.put(LIVE, json!({})).ok();
    github.get(&format!("{LIVE}/variables/A")).is(404);
}

fn patterns_need_a_custom_policy() {
    let github = start();
    let policy = |protected, custom| {
        let policy = json!({"protected_branches": protected, "custom_branch_policies": custom});
        github.put(LIVE, json!({"deployment_branch_policy": policy}))
    };
    let (list, new) =
        (format!("{LIVE}/deployment-branch-policies"), json!({"name": "v*", "type": "tag"}));
    policy(true, true).is(422);
    policy(true, false).ok();
    github.post(&list, new.clone()).is(404);

    policy(false, true).ok();
    let url = format!("{list}/{}", github.post(&list, new.clone()).ok()["id"]);
    github.post(&list, new).is(303);
    github.put(&url, json!({"name": "v1.*"})).ok();
    assert_eq!(github.get(&url).ok()["type"], "tag");
    assert_eq!(column(&github.get(&list).ok()["branch_policies"], "name"), json!(["v1.*"]));
    github.user("hubot").delete(&url).is(403);
    github.delete(&url).is(204);
    github.get(&url).is(404);
}
