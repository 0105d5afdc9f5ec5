//! Workflows, their runs, and the steps of jobs.

use soundstage_world::{CheckRun, CheckRunId, CheckSuiteId, JobStep, RunId, WorkflowId, World};

use super::enums::spell;
use super::interfaces::{self, Page, row_node};
use crate::graphql::engine::{Edge, Field, Output, Rank, Registry, Resolved, ok};
use crate::urls;

const RUN: &[&str] = &["WorkflowRun"];
const WORKFLOW: &[&str] = &["Workflow"];

row_node!(RunId, "WorkflowRun", World::workflow_run);
row_node!(WorkflowId, "Workflow", World::workflow_by_id);

impl Page for RunId {
    fn path(&self, world: &World) -> String {
        format!("{}/actions/runs/{self}", world[*self].repo.path(world))
    }
}

impl Page for WorkflowId {
    fn path(&self, world: &World) -> String {
        let workflow = &world[*self];
        let file = urls::segment(workflow.file_name());
        format!("{}/actions/workflows/{file}", workflow.repo.path(world))
    }
}

pub(super) fn register(r: &mut Registry) {
    r.rows::<CheckRunId>(&["CheckRun"], &[("steps", steps)]);
    r.rows::<CheckSuiteId>(
        &["CheckSuite"],
        &[("workflowRun", |it, f| {
            let run = f.world.run_of_suite(it.id).map(|run| f.world.workflow_run(f.actor, run.id));
            ok(run.transpose()?.map(|run| run.id))
        })],
    );
    r.node::<RunId>(&[("WorkflowRun", "WFR")]);
    interfaces::page::<RunId>(r, RUN);
    r.rows::<RunId>(
        RUN,
        &[
            ("checkSuite", |it, _| ok(it.suite)),
            ("createdAt", |it, _| ok(it.created_at)),
            ("databaseId", |it, _| ok(it.id.0)),
            ("displayTitle", |it, _| ok(&it.title)),
            ("event", |it, _| ok(&it.cause.event)),
            ("runAttempt", |it, _| ok(it.latest().number)),
            ("runNumber", |it, _| ok(it.number)),
            ("updatedAt", |it, _| ok(it.latest().updated_at)),
            ("workflow", |it, _| ok(it.workflow)),
        ],
    );
    r.node::<WorkflowId>(&[("Workflow", "W")]);
    interfaces::page::<WorkflowId>(r, WORKFLOW);
    r.rows::<WorkflowId>(
        WORKFLOW,
        &[
            ("createdAt", |it, _| ok(it.created_at)),
            ("databaseId", |it, _| ok(it.id.0)),
            ("name", |it, _| ok(&it.name)),
            ("runs", |it, f| {
                let runs = f.world.workflow_runs(f.actor, it.repo)?;
                let runs = runs.filter(|run| run.workflow == it.id);
                f.ranked(runs.map(|run| Edge::new(Rank::id(run.id.0), run.id)))
            }),
            ("state", |it, _| ok(spell(it.state))),
            ("updatedAt", |it, _| ok(it.updated_at)),
        ],
    );
}

fn steps(check: &CheckRun, f: &Field) -> Resolved {
    let number = f.arg("number").int();
    let all = f.world.any_job(check.id).into_iter().flat_map(|job| &job.steps);
    let wanted =
        all.filter(|it| number.is_none_or(|number| usize::try_from(number) == Ok(it.number)));
    f.connection(wanted.map(step))
}

fn step(step: &JobStep) -> Output {
    let times = step.started_at.zip(step.completed_at);
    let seconds = times.map(|(start, end)| end.duration_since(start).as_secs().unsigned_abs());
    Output::record([
        ("completedAt", step.completed_at.into()),
        ("conclusion", step.conclusion.map(spell).into()),
        ("externalId", Output::NULL),
        ("name", step.name.as_str().into()),
        ("number", step.number.into()),
        ("secondsToCompletion", seconds.into()),
        ("startedAt", step.started_at.into()),
        ("status", spell(step.status).into()),
    ])
}
