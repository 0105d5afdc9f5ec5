//! A repository's workflows.

use soundstage_world::{WorkflowId, WorkflowState, World};

use crate::actions::start_dispatched;
use crate::api::{Answer, ApiError, Call, Reply, Route, VERSIONS, route};
use crate::json::{Json, object};

pub(super) const ROUTES: &[Route] = &[
    route("actions/list-repo-workflows", list),
    route("actions/get-workflow", get),
    route("actions/enable-workflow", |world, call| set_state(world, call, WorkflowState::Active)),
    route("actions/disable-workflow", |world, call| {
        set_state(world, call, WorkflowState::DisabledManually)
    }),
    route("actions/create-workflow-dispatch", dispatch),
];

fn list(world: &mut World, call: &Call) -> Answer {
    let all = world.workflows(call.actor, call.repo(world)?)?;
    let page = call.page(&all);
    let items = Json::array(page.items.iter().map(|id| call.view(world).workflow(&world[**id])));
    Ok(page.reply(object! { "total_count": all.len(), "workflows": items }))
}

fn get(world: &mut World, call: &Call) -> Answer {
    let id = workflow(world, call)?;
    Ok(Reply::ok(call.view(world).workflow(&world[id])))
}

fn set_state(world: &mut World, call: &Call, state: WorkflowState) -> Answer {
    let id = workflow(world, call)?;
    world.set_workflow_state(call.actor, id, state)?;
    Ok(Reply::no_content())
}

fn dispatch(world: &mut World, call: &Call) -> Answer {
    let id = workflow(world, call)?;
    let (name, inputs) = (call.body.required("ref")?, call.body.optional("inputs")?);
    let wants_details = call.header("x-github-api-version") == Some(VERSIONS[1])
        || call.body.optional("return_run_details")? == Some(true);
    let due = world.dispatch_workflow(call.actor, id, name, &inputs.unwrap_or_default())?;
    let run = start_dispatched(world, due)?;
    if !wants_details {
        return Ok(Reply::no_content());
    }
    let (url, page) = call.view(world).run_urls(&world[run]);
    Ok(Reply::ok(object! { "workflow_run_id": run, "run_url": url, "html_url": page }))
}

pub(super) fn workflow(world: &mut World, call: &Call) -> Result<WorkflowId, ApiError> {
    Ok(world.workflow(call.actor, call.repo(world)?, call.param("workflow_id"))?)
}
