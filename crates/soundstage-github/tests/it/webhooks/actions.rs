use base64::prelude::*;
use serde_json::json;

use super::stage::{APP, Stage, has};

#[test]
fn a_run_and_its_jobs_are_announced_and_start_other_workflows() {
    let events = ["workflow_run", "workflow_job"];
    let stage =
        Stage::with_apps(json!({"ci": {"permissions": {"actions": "read"}, "events": events}}));
    let add = |name: &str, on: &str, run: &str| {
        let text = format!(
            "name: {name}\non: {on}\njobs: {{a: {{runs-on: ubuntu-latest, steps: [{{run: '{run}'}}]}}}}"
        );
        let file = json!({"message": "m", "content": BASE64_STANDARD.encode(text)});
        stage.put(&format!("{APP}/contents/.github/workflows/{name}.yml"), file).is(201);
    };
    add("first", "workflow_dispatch", "false");
    stage.run_jobs();
    stage.dispatch("first.yml", "main", json!({}));
    let [requested, queued, _, _, job, run] = stage.sent([
        "workflow_run.requested",
        "workflow_job.queued",
        "workflow_run.in_progress",
        "workflow_job.in_progress",
        "workflow_job.completed",
        "workflow_run.completed",
    ]);
    has(
        &requested,
        json!({"workflow_run/status": "queued", "workflow/name": "first", "sender/login": "octocat"}),
    );
    has(
        &queued,
        json!({"workflow_job/status": "queued", "workflow_job/labels": ["ubuntu-latest"]}),
    );
    has(&job, json!({"workflow_job/steps/1/conclusion": "failure"}));
    has(&run, json!({"workflow_run/conclusion": "failure"}));

    let on = "{workflow_run: {workflows: [first], types: [completed]}}";
    add("second", on, "echo after a ${{ github.event.workflow_run.conclusion }}");
    stage.dispatch("first.yml", "main", json!({}));
    assert!(stage.finish_runs().contains("after a failure"));
}
