//! Workflow runs and their attempts.

use http::StatusCode;
use soundstage_world::{
    CheckSuiteId, Rerun, RunAttempt, RunFilter, RunId, WorkflowId, WorkflowRun, World,
};

use super::workflows::workflow;
use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::{Json, object};

pub(super) const ROUTES: &[Route] = &[
    route("actions/list-workflow-runs-for-repo", |world, call| list(world, call, None)),
    route("actions/list-workflow-runs", |world, call| {
        let id = workflow(world, call)?;
        list(world, call, Some(id))
    }),
    route("actions/get-workflow-run", get),
    route("actions/get-workflow-run-attempt", get),
    route("actions/delete-workflow-run", delete),
    route("actions/approve-workflow-run", approve),
    route("actions/cancel-workflow-run", |world, call| cancel(world, call, false)),
    route("actions/force-cancel-workflow-run", |world, call| cancel(world, call, true)),
    route("actions/re-run-workflow", |world, call| {
        rerun(world, call, run(world, call)?.id, Rerun::All)
    }),
    route("actions/re-run-workflow-failed-jobs", |world, call| {
        rerun(world, call, run(world, call)?.id, Rerun::Failed)
    }),
    route("actions/get-workflow-run-usage", timing),
    route("actions/get-workflow-usage", |world, call| {
        workflow(world, call).map(|_| Reply::ok(object! { "billable": Json::object() }))
    }),
    // A job in a protected environment is refused, so no run ever waits for a review or has had one.
    route("actions/get-pending-deployments-for-run", no_reviews),
    route("actions/get-reviews-for-run", no_reviews),
];

fn list(world: &World, call: &Call, workflow: Option<WorkflowId>) -> Answer {
    let filter = RunFilter {
        workflow,
        actor: call.query.get("actor"),
        branch: call.query.get("branch"),
        event: call.query.get("event"),
        status: call.query.get("status"),
        created: call.query.get("created"),
        suite: call.query.number("check_suite_id").map(CheckSuiteId),
        head_sha: call.query.get("head_sha"),
    };
    let runs = world.filter_runs(call.actor, call.repo(world)?, &filter)?;
    let (page, view) = (call.page(&runs), call.view(world));
    let items = page.items.iter().map(|run| view.workflow_run(run, None, wants_pulls(call)));
    let items = Json::array(items.collect::<Result<Vec<_>, _>>()?);
    Ok(page.reply(object! { "total_count": runs.len(), "workflow_runs": items }))
}

fn get(world: &mut World, call: &Call) -> Answer {
    let run = run(world, call)?;
    Ok(Reply::ok(call.view(world).workflow_run(run, attempt(run, call)?, wants_pulls(call))?))
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_run(call.actor, run(world, call)?.id)?;
    Ok(Reply::no_content())
}

fn approve(world: &mut World, call: &Call) -> Answer {
    world.approve_run(call.actor, run(world, call)?.id)?;
    Ok(Reply::created(Json::object()))
}

fn cancel(world: &mut World, call: &Call, forced: bool) -> Answer {
    world.cancel_run(call.actor, run(world, call)?.id, forced)?;
    Ok(Reply::json(StatusCode::ACCEPTED, Json::object()))
}

pub(super) fn rerun(world: &mut World, call: &Call, run: RunId, which: Rerun) -> Answer {
    call.body.unsupported(&["enable_debugger"])?;
    let debug = call.body.optional("enable_debug_logging")?.unwrap_or(false);
    world.rerun(call.actor, run, which, debug)?;
    Ok(Reply::created(Json::object()))
}

/// Nothing is billed here, as for a self-hosted runner.
fn timing(world: &mut World, call: &Call) -> Answer {
    let (attempt, mut usage) = (run(world, call)?.latest(), object! { "billable": Json::object() });
    let took = attempt.updated_at.duration_since(attempt.started_at).as_millis();
    usage.insert_some("run_duration_ms", attempt.conclusion.map(|_| took));
    Ok(Reply::ok(usage))
}

fn no_reviews(world: &mut World, call: &Call) -> Answer {
    run(world, call).map(|_| Reply::ok(Json::array([])))
}

fn wants_pulls(call: &Call) -> bool {
    call.query.get("exclude_pull_requests") != Some("true")
}

pub(super) fn run<'a>(world: &'a World, call: &Call) -> Result<&'a WorkflowRun, ApiError> {
    let (repo, run) = (call.repo(world)?, world.workflow_run(call.actor, call.id("run_id")?)?);
    (run.repo == repo).then_some(run).ok_or_else(ApiError::not_found)
}

/// The attempt in the path, if its template has one.
pub(super) fn attempt<'a>(
    run: &'a WorkflowRun,
    call: &Call,
) -> Result<Option<&'a RunAttempt>, ApiError> {
    let named = |_| Ok(run.attempt(call.number("attempt_number")?)?);
    call.optional_param("attempt_number").map(named).transpose()
}
