//! The jobs of workflow runs, and their logs.

use serde::Deserialize;
use soundstage_world::{Job, Rerun, World};

use super::runs::{attempt, rerun, run};
use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::{Json, object};

pub(super) const ROUTES: &[Route] = &[
    route("actions/list-jobs-for-workflow-run", list),
    route("actions/list-jobs-for-workflow-run-attempt", list),
    route("actions/get-job-for-workflow-run", |world, call| {
        Ok(Reply::ok(call.view(world).job(job(world, call)?)))
    }),
    route("actions/re-run-job-for-workflow-run", |world, call| {
        let &Job { id, run, .. } = job(world, call)?;
        rerun(world, call, run, Rerun::Job(id))
    }),
    route("actions/download-job-logs-for-workflow-run", job_log),
    route("actions/download-step-logs-for-workflow-run-job", step_log),
    route("actions/download-workflow-run-logs", run_logs),
    route("actions/download-workflow-run-attempt-logs", run_logs),
    route("actions/delete-workflow-run-logs", delete_logs),
];

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Filter {
    Latest,
    All,
}

fn list(world: &mut World, call: &Call) -> Answer {
    let run = run(world, call)?;
    let attempts = match attempt(run, call)? {
        None if call.query.choice("filter")? == Some(Filter::All) => &run.attempts[..],
        asked => std::slice::from_ref(asked.unwrap_or(run.latest())),
    };
    let jobs: Vec<_> = attempts.iter().flat_map(|attempt| world.jobs_of(attempt)).collect();
    let page = call.page(&jobs);
    let items = Json::array(page.items.iter().map(|job| call.view(world).job(job)));
    Ok(page.reply(object! { "total_count": jobs.len(), "jobs": items }))
}

fn job_log(world: &mut World, call: &Call) -> Answer {
    let job = world.logged_job(call.actor, job(world, call)?.id)?;
    Ok(Reply::redirect(&call.view(world).links().object(&format!("job-logs/{}", job.id))))
}

/// The path counts steps from 0, where a step's own `number` counts from 1.
fn step_log(world: &mut World, call: &Call) -> Answer {
    let job = world.logged_job(call.actor, job(world, call)?.id)?;
    let (place, logs) = (call.number("step_number")?, world.step_logs(job));
    let found = logs.iter().find(|(step, _)| step.number as u64 - 1 == place);
    let path = format!("job-logs/{}/{}", job.id, found.ok_or_else(ApiError::not_found)?.0.number);
    Ok(Reply::redirect(&call.view(world).links().object(&path)))
}

fn run_logs(world: &mut World, call: &Call) -> Answer {
    let run = run(world, call)?;
    let number = attempt(run, call)?.unwrap_or(run.latest()).number;
    world.logged_attempt(call.actor, run.id, number as u64)?;
    Ok(Reply::redirect(&call.view(world).links().object(&format!("run-logs/{}/{number}", run.id))))
}

fn delete_logs(world: &mut World, call: &Call) -> Answer {
    world.delete_run_logs(call.actor, run(world, call)?.id)?;
    Ok(Reply::no_content())
}

fn job<'a>(world: &'a World, call: &Call) -> Result<&'a Job, ApiError> {
    let (repo, job) = (call.repo(world)?, world.job(call.actor, call.id("job_id")?)?);
    (world[job.run].repo == repo).then_some(job).ok_or_else(ApiError::not_found)
}
