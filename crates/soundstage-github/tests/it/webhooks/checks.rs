use serde_json::json;

use super::stage::{APP, Stage, has};

#[test]
fn a_suite_is_requested_run_and_requested_again() {
    let stage = Stage::with_apps(json!({"ci": {"permissions": {"checks": "write"}}}));
    let (ci, before) = (stage.user("ci"), stage.tip("feature"));
    stage.commit_as("hubot", "feature", "c.txt").is(201);
    let sha = stage.tip("feature");
    let [requested] = stage.sent(["check_suite.requested"]);
    has(
        &requested["check_suite"],
        json!({
            "head_sha": sha, "before": before, "head_branch": "feature", "status": "queued", "app/slug": "ci",
            "pull_requests/0/number": 2, "head_commit/message": "Add c.txt",
        }),
    );
    let suite = &requested["check_suite"]["id"];

    let id = stage.run_check("ci", json!({"name": "test"})).is(201)["id"].take();
    stage.sent_one("check_run.created", json!({"check_run/id": id, "check_run/status": "queued", "check_run/check_suite/id": suite}));
    let run = format!("{APP}/check-runs/{id}");
    ci.patch(&run, json!({"status": "in_progress"})).ok();
    stage.sent([]);
    ci.patch(
        &run,
        json!({"conclusion": "failure", "output": {"title": "Red", "summary": "1 failed"}}),
    )
    .ok();
    let [ran, all_ran] = stage.sent(["check_run.completed", "check_suite.completed"]);
    has(&ran, json!({"check_run/conclusion": "failure", "check_run/output/title": "Red"}));
    has(
        &all_ran,
        json!({"check_suite/conclusion": "failure", "check_suite/latest_check_runs_count": 1}),
    );

    ci.post(&format!("{run}/rerequest"), json!({})).is(201);
    stage.sent_one("check_run.rerequested", json!({"check_run/id": id}));
    ci.post(&format!("{APP}/check-suites/{suite}/rerequest"), json!({})).is(201);
    stage.sent_one(
        "check_suite.rerequested",
        json!({"check_suite/id": suite, "check_suite/status": "queued"}),
    );
}

#[test]
fn a_request_goes_only_to_the_app_that_is_asked() {
    let stage = Stage::with_apps(json!({
        "ci": {"permissions": {"checks": "write"}},
        "deaf": {"permissions": {"checks": "read"}},
        "spy": {"permissions": {"checks": "read"}, "events": ["check_run", "check_suite"]},
    }));
    stage.add_hook(&stage.receiver.url("/repo"), &["check_run", "check_suite"]);
    stage.commit_as("hubot", "feature", "c.txt").is(201);
    assert_eq!(stage.who_heard(), ["/ci check_suite.requested"]);
    let id = stage.run_check("ci", json!({"name": "test", "conclusion": "success"})).is(201)["id"]
        .take();
    let everybody = ["check_run.created", "check_run.completed", "check_suite.completed"]
        .map(|name| ["/ci", "/spy", "/repo"].map(|path| format!("{path} {name}")));
    assert_eq!(stage.who_heard(), everybody.concat());
    stage.user("ci").post(&format!("{APP}/check-runs/{id}/rerequest"), json!({})).is(201);
    assert_eq!(stage.who_heard(), ["/ci check_run.rerequested"]);
}

#[test]
fn a_status_names_the_branches_that_hold_its_commit() {
    let stage = Stage::hearing(&["status"]);
    let (id, sha) = (stage.report("ci", "failure")["id"].take(), stage.tip("feature"));
    let [status] = stage.sent(["status"]);
    has(
        &status,
        json!({"id": id, "context": "ci", "state": "failure", "sha": sha, "commit/sha": sha, "name": "acme/app"}),
    );
    assert_eq!(crate::support::column(&status["branches"], "name"), json!(["feature"]));
}
