//! Deployments and their statuses.

use http::StatusCode;
use serde_json::Value;
use soundstage_world::{Deployed, Deployment, DeploymentReport, DeploymentRequest, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::object;

pub(super) const ROUTES: &[Route] = &[
    route("repos/list-deployments", list),
    route("repos/create-deployment", create),
    route("repos/get-deployment", get),
    route("repos/delete-deployment", delete),
    route("repos/list-deployment-statuses", list_statuses),
    route("repos/create-deployment-status", create_status),
    route("repos/get-deployment-status", get_status),
];

fn list(world: &mut World, call: &Call) -> Answer {
    let wants = |name, value: &str| call.query.get(name).is_none_or(|wanted| wanted == value);
    let chosen = world.deployments(call.actor, call.repo(world)?)?.into_iter().filter(|it| {
        wants("sha", &it.sha.to_string())
            && wants("ref", &it.request.revision)
            && wants("task", &it.request.task)
            && call
                .query
                .get("environment")
                .is_none_or(|name| name.eq_ignore_ascii_case(&it.environment))
    });
    Ok(call.page(chosen).list(|it| call.view(world).deployment(it.id)))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let mut request = DeploymentRequest::of(call.body.required::<&str>("ref")?);
    call.body.set("task", &mut request.task)?;
    call.body.set("environment", &mut request.environment)?;
    call.body.set("description", &mut request.description)?;
    call.body.set("transient_environment", &mut request.transient)?;
    call.body.set("production_environment", &mut request.production)?;
    call.body.set("auto_merge", &mut request.auto_merge)?;
    call.body.set("required_contexts", &mut request.required_contexts)?;
    match call.body.optional("payload")? {
        None => {}
        Some(payload @ (Value::Object(_) | Value::String(_))) => {
            request.payload = payload.to_string()
        }
        Some(other) => return Err(ApiError::invalid("payload", &other.to_string())),
    }
    Ok(match world.create_deployment(call.actor, repo, request)? {
        Deployed::Created(id) => Reply::created(call.view(world).deployment(id)),
        Deployed::AutoMerged(message) => {
            Reply::json(StatusCode::ACCEPTED, object! { "message": message })
        }
    })
}

fn get(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).deployment(deployment(world, call)?.id)))
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_deployment(call.actor, deployment(world, call)?.id)?;
    Ok(Reply::no_content())
}

fn list_statuses(world: &mut World, call: &Call) -> Answer {
    let statuses = deployment(world, call)?.statuses.iter().rev();
    Ok(call.page(statuses).list(|status| call.view(world).deployment_status(*status)))
}

fn create_status(world: &mut World, call: &Call) -> Answer {
    let id = deployment(world, call)?.id;
    let text = |name| call.body.optional::<String>(name).map(Option::unwrap_or_default);
    let report = DeploymentReport {
        state: call.body.required("state")?,
        description: text("description")?,
        environment: text("environment")?,
        environment_url: text("environment_url")?,
        log_url: Some(text("log_url")?)
            .filter(|url| !url.is_empty())
            .unwrap_or(text("target_url")?),
    };
    let auto_inactive = call.body.optional("auto_inactive")?.unwrap_or(true);
    let status = world.create_deployment_status(call.actor, id, report, auto_inactive)?;
    Ok(Reply::created(call.view(world).deployment_status(status)))
}

fn get_status(world: &mut World, call: &Call) -> Answer {
    let id = call.id("status_id")?;
    if !deployment(world, call)?.statuses.contains(&id) {
        return Err(ApiError::not_found());
    }
    Ok(Reply::ok(call.view(world).deployment_status(id)))
}

fn deployment<'a>(world: &'a World, call: &Call) -> Result<&'a Deployment, ApiError> {
    let repo = call.repo(world)?;
    let deployment = world.deployment_by_id(call.actor, call.id("deployment_id")?)?;
    if deployment.repo == repo { Ok(deployment) } else { Err(ApiError::not_found()) }
}
