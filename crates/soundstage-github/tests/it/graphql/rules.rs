use serde_json::{Value, json};

use crate::support::{GitHub, column};

#[test]
fn checks_are_written_and_rolled_up() {
    let github = GitHub::guarded(json!({"main": {"checks": ["test"]}}));
    let (ci, repo, sha) = (github.user("ci"), github.app("id")["id"].take(), github.tip("feature"));
    let note = json!({"path": "a.txt", "annotationLevel": "FAILURE", "message": "No", "location": {"startLine": 1, "endLine": 1}});
    let output = json!({"title": "T", "summary": "S", "annotations": [note]});
    let input = json!({"repositoryId": repo, "headSha": sha, "name": "test", "output": output});
    assert_eq!(github.refused("createCheckRun", input.clone())["type"], "FORBIDDEN");
    let run = ci.mutate("createCheckRun", input, "checkRun { id }")["checkRun"]["id"].take();
    let input = json!({"repositoryId": repo, "checkRunId": run, "conclusion": "TIMED_OUT"});
    ci.mutate("updateCheckRun", input, "clientMutationId");
    ci.post(&format!("/repos/acme/app/statuses/{sha}"), json!({"state": "success"})).is(201);

    let commit = github.app(
        r#"object(expression: "feature") { ... on Commit {
            status { state contexts { creator { __typename login } } }
            checkSuites(first: 5, filterBy: {checkName: "test"}) { nodes { conclusion app { slug } branch { name }
                checkRuns(first: 5, filterBy: {status: COMPLETED}) { nodes { annotations(first: 5) { nodes { message } } } } } }
            statusCheckRollup { state contexts(first: 5) { checkRunCountsByState { state count } statusContextCount
                nodes { ... on RequirableByPullRequest { isRequired(pullRequestNumber: 1) } } } } } }"#,
    );
    let (commit, contexts) =
        (&commit["object"], &commit["object"]["statusCheckRollup"]["contexts"]);
    assert_eq!(
        [&commit["status"]["state"], &commit["statusCheckRollup"]["state"]],
        ["SUCCESS", "FAILURE"]
    );
    assert_eq!(
        commit["status"]["contexts"][0]["creator"],
        json!({"__typename": "Bot", "login": "ci"})
    );
    assert_eq!(contexts["checkRunCountsByState"], json!([{"state": "TIMED_OUT", "count": 1}]));
    assert_eq!(column(&contexts["nodes"], "isRequired"), json!([true, false]));
    let message = "checkRuns/nodes/0/annotations/nodes/0/message";
    assert_eq!(column(&commit["checkSuites"]["nodes"], message), json!(["No"]));

    let input = json!({"repositoryId": repo, "headSha": sha});
    let suite =
        ci.mutate("createCheckSuite", input, "checkSuite { id }")["checkSuite"]["id"].take();
    let input = json!({"repositoryId": repo, "checkSuiteId": suite});
    let again = ci.mutate("rerequestCheckSuite", input, "checkSuite { status }");
    assert_eq!(again["checkSuite"]["status"], "QUEUED");
}

#[test]
fn a_protection_rule_guards_the_branches_that_match() {
    let github = GitHub::guarded(json!({}));
    let alice = github.get("/users/alice").ok()["node_id"].take();
    let input = json!({
        "repositoryId": github.app("id")["id"],
        "pattern": "release/*",
        "restrictsPushes": true,
        "pushActorIds": [alice],
        "blocksCreations": true,
    });
    let selection = "branchProtectionRule { id matchingRefs(first: 5) { nodes { name } }
        pushAllowances(first: 5) { nodes { actor { ... on User { login } } } } }";
    let rule = github.mutate("createBranchProtectionRule", input.clone(), selection)["branchProtectionRule"].take();
    assert_eq!(column(&rule["matchingRefs"]["nodes"], "name"), json!(["release/1"]));
    assert_eq!(column(&rule["pushAllowances"]["nodes"], "actor/login"), json!(["alice"]));
    let twice = github.refused("createBranchProtectionRule", input);
    assert_eq!(twice["message"], "Name already protected: release/*");
    let branch = json!({"ref": "refs/heads/release/2", "sha": github.tip("main")});
    github
        .user("hubot")
        .post("/repos/acme/app/git/refs", branch.clone())
        .fails(422, "not authorized");
    github.user("alice").post("/repos/acme/app/git/refs", branch).is(201);

    let input = json!({"branchProtectionRuleId": rule["id"], "requiresStatusChecks": true, "requiredStatusCheckContexts": ["ci"]});
    github.mutate("updateBranchProtectionRule", input, "clientMutationId");
    let seen = github.user("hubot").app(
        r#"branchProtectionRules(first: 5) { totalCount }
        ref(qualifiedName: "release/1") { branchProtectionRule { id } refUpdateRule { viewerCanPush requiredStatusCheckContexts } }"#,
    );
    assert_eq!(
        [&seen["branchProtectionRules"]["totalCount"], &seen["ref"]["branchProtectionRule"]],
        [&json!(0), &Value::Null]
    );
    assert_eq!(
        seen["ref"]["refUpdateRule"],
        json!({"viewerCanPush": false, "requiredStatusCheckContexts": ["ci"]})
    );
    github.mutate(
        "deleteBranchProtectionRule",
        json!({"branchProtectionRuleId": rule["id"]}),
        "clientMutationId",
    );
    github.commit_as("hubot", "release/1", "b").is(201);
}

#[test]
fn a_ruleset_is_read() {
    let github = GitHub::guarded(json!({}));
    let ruleset = json!({"rules": [{"type": "deletion"}], "bypass_actors": [{"actor_type": "RepositoryRole", "actor_id": 5}]});
    let made = github.add_ruleset("/repos/acme/app", ruleset).is(201);
    let seen = github.app(&format!(
        "defaultBranchRef {{ rules(first: 5) {{ nodes {{ type }} }} }}
        ruleset(databaseId: {}) {{ id conditions {{ refName {{ include }} }} bypassActors(first: 5) {{ nodes {{ repositoryRoleName }} }} }}",
        made["id"]
    ));
    assert_eq!(seen["defaultBranchRef"]["rules"]["nodes"], json!([{"type": "DELETION"}]));
    assert_eq!(seen["ruleset"]["id"], made["node_id"]);
    assert_eq!(seen["ruleset"]["conditions"]["refName"]["include"], json!(["~DEFAULT_BRANCH"]));
    assert_eq!(seen["ruleset"]["bypassActors"]["nodes"], json!([{"repositoryRoleName": "admin"}]));
}

#[test]
fn auto_merge_is_only_for_a_pull_request_that_waits() {
    let github = GitHub::guarded(json!({}));
    let input = json!({"pullRequestId": github.get("/repos/acme/app/pulls/1").ok()["node_id"]});
    github.patch("/repos/acme/app", json!({"allow_auto_merge": true})).ok();
    let refusal = github.refused("enablePullRequestAutoMerge", input.clone());
    assert_eq!(refusal["message"], "Pull request Pull request is in clean status");
    assert_eq!(github.refused("disablePullRequestAutoMerge", input)["type"], "UNPROCESSABLE");
}
