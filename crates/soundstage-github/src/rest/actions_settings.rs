//! What a repository lets workflows do.

use serde::Deserialize;
use soundstage_world::{ActionsSettings, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::object;

pub(super) const ROUTES: &[Route] = &[
    route("actions/get-github-actions-permissions-repository", get),
    route("actions/set-github-actions-permissions-repository", set),
    route("actions/get-github-actions-default-workflow-permissions-repository", get_defaults),
    route("actions/set-github-actions-default-workflow-permissions-repository", set_defaults),
];

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Allowed {
    All,
    LocalOnly,
    Selected,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Access {
    Read,
    Write,
}

fn get(world: &mut World, call: &Call) -> Answer {
    let ActionsSettings { enabled, .. } =
        world.read_actions_settings(call.actor, call.repo(world)?)?;
    let mut json = object! { "enabled": enabled, "sha_pinning_required": false };
    json.insert_some("allowed_actions", enabled.then_some("all"));
    Ok(Reply::ok(json))
}

fn set(world: &mut World, call: &Call) -> Answer {
    let (repo, enabled) = (call.repo(world)?, call.body.required("enabled")?);
    call.body.unsupported(&["sha_pinning_required"])?;
    if call.body.optional("allowed_actions")?.is_some_and(|it: Allowed| it != Allowed::All) {
        return Err(ApiError::unimplemented("`allowed_actions`"));
    }
    let settings = ActionsSettings { enabled, ..world.actions_settings(repo) };
    world.set_actions_settings(call.actor, repo, settings)?;
    Ok(Reply::no_content())
}

fn get_defaults(world: &mut World, call: &Call) -> Answer {
    let settings = world.read_actions_settings(call.actor, call.repo(world)?)?;
    Ok(Reply::ok(object! {
        "default_workflow_permissions": if settings.writes_by_default { "write" } else { "read" },
        "can_approve_pull_request_reviews": settings.opens_pulls,
    }))
}

fn set_defaults(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let mut settings = world.actions_settings(repo);
    if let Some(access) = call.body.optional::<Access>("default_workflow_permissions")? {
        settings.writes_by_default = access == Access::Write;
    }
    call.body.set("can_approve_pull_request_reviews", &mut settings.opens_pulls)?;
    world.set_actions_settings(call.actor, repo, settings)?;
    Ok(Reply::no_content())
}
