use serde_json::{Value, json};

use crate::support::{GitHub, column, covers};

covers! {
    a_success_retires_earlier_deployments: [
        "repos/list-deployments", "repos/create-deployment", "repos/get-deployment", "repos/delete-deployment",
        "repos/list-deployment-statuses", "repos/create-deployment-status", "repos/get-deployment-status",
    ],
}

const DEPLOYMENTS: &str = "/repos/acme/app/deployments";

fn start() -> GitHub {
    GitHub::start(json!({
        "users": ["octocat", "mallory"],
        "repos": {"acme/site": {}, "acme/app": {"branches": {"calm": {"files": {"a": "a"}}, "clash": {"files": {"b": "b"}}}}},
    }))
}

/// Deploys `main` with success, and gives the deployment's URL.
fn deploy(github: &GitHub, environment: &str) -> String {
    let new = json!({"ref": "main", "environment": environment, "payload": {"a": 1}});
    let url = github.post(DEPLOYMENTS, new).is(201)["url"].as_str().unwrap().to_owned();
    github
        .post(
            &format!("{url}/statuses"),
            json!({"state": "success", "log_url": "https://example.com/1"}),
        )
        .is(201);
    url
}

fn a_success_retires_earlier_deployments() {
    let github = start();
    let [old, live, old_production, _] =
        ["qa", "qa", "production", "production"].map(|it| deploy(&github, it));
    let statuses = |url: &str| github.get(&format!("{url}/statuses")).ok();
    assert_eq!(column(&statuses(&old), "state"), json!(["inactive", "success"]));
    assert_eq!(column(&statuses(&old_production), "state"), json!(["success"]));
    let status = github.get(statuses(&live)[0]["url"].as_str().unwrap()).ok();
    assert_eq!([&status["environment"], &status["target_url"]], ["qa", "https://example.com/1"]);
    assert_eq!(github.get(&live).ok()["payload"], json!({"a": 1}));
    github.get("/repos/acme/app/environments/qa").ok();

    github.get(&live.replace("/app/", "/site/")).is(404);
    github.user("mallory").post(&format!("{live}/statuses"), json!({"state": "error"})).is(404);
    github.delete(&live).fails(422, "active deployment");
    github.delete(&old).is(204);
    assert_eq!(
        column(&github.get(&format!("{DEPLOYMENTS}?environment=qa")).ok(), "url"),
        json!([live])
    );
}

#[test]
fn required_contexts_must_have_passed() {
    let github = start();
    let sha = github.get("/repos/acme/app/commits/main").ok()["sha"].as_str().unwrap().to_owned();
    for (context, state) in [("build", "success"), ("lint", "pending")] {
        github
            .post(
                &format!("/repos/acme/app/statuses/{sha}"),
                json!({"context": context, "state": state}),
            )
            .is(201);
    }
    let deploy = |contexts: Value| {
        github.post(DEPLOYMENTS, json!({"ref": "main", "required_contexts": contexts}))
    };
    github.post(DEPLOYMENTS, json!({"ref": "main"})).fails(409, "status checks failed");
    github.post(DEPLOYMENTS, json!({"ref": "nope"})).fails(422, "No ref found");
    deploy(json!(["absent"])).is(409);
    deploy(json!(["build"])).is(201);
    deploy(json!([])).is(201);
}

#[test]
fn a_branch_that_is_behind_is_merged_first() {
    let github = start();
    github
        .put("/repos/acme/app/contents/b", json!({"message": "Add b", "content": "Yw=="}))
        .is(201);
    github
        .post(DEPLOYMENTS, json!({"ref": "clash"}))
        .fails(409, "Conflict merging main into clash");
    github.post(DEPLOYMENTS, json!({"ref": "clash", "auto_merge": false})).is(201);
    github.post(DEPLOYMENTS, json!({"ref": "calm"})).fails(202, "Auto-merged main into calm");
    github.get("/repos/acme/app/contents/b?ref=calm").ok();
    github.post(DEPLOYMENTS, json!({"ref": "calm"})).is(201);
}

#[test]
fn graphql_and_rest_share_deployments_and_environments() {
    let github = start();
    let app = github.app("id defaultBranchRef { id }");
    let new = json!({"repositoryId": app["id"], "refId": app["defaultBranchRef"]["id"], "environment": "qa"});
    let id = github.mutate("createDeployment", new, "deployment { id }")["deployment"]["id"].take();
    github.mutate(
        "createDeploymentStatus",
        json!({"deploymentId": id, "state": "SUCCESS"}),
        "clientMutationId",
    );
    assert_eq!(
        column(&github.get(&format!("{DEPLOYMENTS}?ref=main")).ok(), "node_id"),
        json!([id])
    );
    deploy(&github, "qa");
    let seen = github.app("deployments(first: 5) { nodes { state ref { name } } } environments(first: 5) { nodes { id } }");
    assert_eq!(column(&seen["deployments"]["nodes"], "state"), json!(["INACTIVE", "ACTIVE"]));
    github.mutate("deleteDeployment", json!({"id": id}), "clientMutationId");

    let (qa, url) = (&seen["environments"]["nodes"][0]["id"], "/repos/acme/app/environments/qa");
    github.mutate(
        "updateEnvironment",
        json!({"environmentId": qa, "waitTimer": 3}),
        "clientMutationId",
    );
    github.mutate(
        "createEnvironment",
        json!({"repositoryId": app["id"], "name": "QA"}),
        "clientMutationId",
    );
    assert_eq!(github.get(url).ok()["protection_rules"][0]["wait_timer"], 3);
    github.mutate("deleteEnvironment", json!({"id": qa}), "clientMutationId");
    github.get(url).is(404);
}
