use serde_json::{Value, json};

use crate::support::{GitHub, column};

fn start() -> GitHub {
    GitHub::start(json!({
        "users": ["octocat", "mallory"],
        "repos": {
            "acme/app": {
                "labels": ["bug"], "issues": [{"title": "Crash"}],
                "branches": {"feature": {"files": {"a.txt": "a\n"}}},
            },
            "acme/other": {"labels": ["bug"]},
        },
    }))
}

fn last_call(github: &GitHub) -> Value {
    let entry = github.server.audit(0).last().unwrap();
    json!([entry.operation, entry.write, entry.status])
}

#[test]
fn a_mutation_is_audited_as_its_rest_twin() {
    let github = start();
    let input = json!({
        "repositoryId": github.app("id")["id"], "title": "T", "body": "B",
        "headRefName": "feature", "baseRefName": "main", "clientMutationId": "mine",
    });
    assert!(!github.server.audit(0).last().unwrap().write);
    let payload = github.mutate(
        "createPullRequest",
        input.clone(),
        "clientMutationId pullRequest { number }",
    );
    assert_eq!(payload, json!({"clientMutationId": "mine", "pullRequest": {"number": 2}}));
    assert_eq!(last_call(&github), json!(["pulls/create", true, 201]));
    let body = github.server.audit(0).last().unwrap().body;
    assert_eq!(
        [&body["title"], &body["body"], &body["head"], &body["base"]],
        ["T", "B", "feature", "main"]
    );

    assert_eq!(github.refused("createPullRequest", input)["type"], "UNPROCESSABLE");
    assert_eq!(last_call(&github), json!(["pulls/create", true, 422]));
}

#[test]
fn each_mutation_of_a_request_runs_in_order_and_has_its_own_entry() {
    let github = start();
    let issue = json!({"id": github.app("issue(number: 1) { id }")["issue"]["id"]});
    let seen = github.server.audit(0).len();
    let response = github.user("mallory").graphql(
        r#"mutation($id: ID!) {
            closeIssue(input: {issueId: $id}) { issue { state } }
            addComment(input: {subjectId: $id, body: "Hi"}) { commentEdge { node { body } } } }"#,
        issue,
    );
    let data = json!({"closeIssue": null, "addComment": {"commentEdge": {"node": {"body": "Hi"}}}});
    assert_eq!(
        (&response["data"], column(&response["errors"], "type")),
        (&data, json!(["FORBIDDEN"]))
    );
    let entries = json!(github.server.audit(0).collect::<Vec<_>>()[seen..]);
    assert_eq!(column(&entries, "operation"), json!(["issues/update", "issues/create-comment"]));
    assert_eq!(column(&entries, "status"), json!([403, 201]));
}

#[test]
fn an_input_that_would_be_ignored_stops_the_change() {
    let github = start();
    let agent = json!({"customInstructions": "Fix it"});
    let input =
        json!({"repositoryId": github.app("id")["id"], "title": "T", "agentAssignment": agent});
    assert_eq!(github.refused("createIssue", input)["type"], "NOT_IMPLEMENTED");
    assert_eq!(github.server.unimplemented(), ["Mutation.createIssue(input.agentAssignment)"]);
    github.get("/repos/acme/app/issues/2").is(404);

    github.refused("abortQueuedMigrations", json!({"ownerId": "x"}));
    assert_eq!(last_call(&github), json!([null, true, 501]));
}

#[test]
fn an_id_must_name_the_right_kind_of_thing_in_the_right_repository() {
    let github = start();
    let app = github.app("id issue(number: 1) { id }");
    assert_eq!(github.refused("closeIssue", json!({"issueId": app["id"]}))["type"], "NOT_FOUND");
    assert_eq!(
        github.refused("closePullRequest", json!({"pullRequestId": app["issue"]["id"]}))["type"],
        "NOT_FOUND"
    );
    let foreign = github.get("/repos/acme/other/labels/bug").ok()["node_id"].take();
    let input = json!({"labelableId": app["issue"]["id"], "labelIds": [foreign]});
    assert_eq!(github.refused("addLabelsToLabelable", input)["type"], "NOT_FOUND");
}

#[test]
fn labels_and_assignees() {
    let github = start();
    let app = github.app("id issue(number: 1) { id }");
    let (id, me) = (&app["issue"]["id"], github.get("/user").ok()["node_id"].take());
    let names = |key, name| column(&github.get("/repos/acme/app/issues/1").ok()[key], name);

    let input = json!({"repositoryId": app["id"], "name": "new", "color": "00ff00"});
    let label = github.mutate("createLabel", input, "label { id }")["label"]["id"].take();
    github.mutate("updateIssue", json!({"id": id, "labelIds": [label]}), "issue { id }");
    github.mutate("updateLabel", json!({"id": label, "name": "newer"}), "label { id }");
    assert_eq!(names("labels", "name"), json!(["newer"]));
    github.mutate("clearLabelsFromLabelable", json!({"labelableId": id}), "clientMutationId");
    assert_eq!(names("labels", "name"), json!([]));
    github.mutate("deleteLabel", json!({"id": label}), "clientMutationId");
    github.get("/repos/acme/app/labels/newer").is(404);

    let input = json!({"assignableId": id, "assigneeIds": [me]});
    github.mutate("addAssigneesToAssignable", input.clone(), "clientMutationId");
    assert_eq!(names("assignees", "login"), json!(["octocat"]));
    github.mutate("removeAssigneesFromAssignable", input, "clientMutationId");
    assert_eq!(names("assignees", "login"), json!([]));
}
