//! Environments and their deployment branch policies.

use http::StatusCode;
use serde::Deserialize;
use soundstage_world::{
    AccountId, Approver, DeployPatternId, DeployableRefs, EnvironmentId, TeamId, World,
};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::{Json, object};

pub(super) const ROUTES: &[Route] = &[
    route("repos/get-all-environments", list),
    route("repos/get-environment", get),
    route("repos/create-or-update-environment", set),
    route("repos/delete-an-environment", delete),
    route("repos/list-deployment-branch-policies", list_patterns),
    route("repos/create-deployment-branch-policy", create_pattern),
    route("repos/get-deployment-branch-policy", get_pattern),
    route("repos/update-deployment-branch-policy", update_pattern),
    route("repos/delete-deployment-branch-policy", delete_pattern),
];

#[derive(Deserialize)]
struct Reviewer {
    r#type: ReviewerType,
    id: u64,
}

#[derive(Deserialize)]
enum ReviewerType {
    User,
    Team,
}

#[derive(Deserialize)]
struct BranchPolicy {
    protected_branches: bool,
    custom_branch_policies: bool,
}

/// The environment in the path.
pub(super) fn environment(world: &World, call: &Call) -> Result<EnvironmentId, ApiError> {
    Ok(world.environment_named(call.repo(world)?, call.param("environment_name"))?.id)
}

fn list(world: &mut World, call: &Call) -> Answer {
    let all = world.environments(call.actor, call.repo(world)?)?;
    let (total, page) = (all.len(), call.page(all));
    let items = page.items.iter().map(|it| call.view(world).environment(it.id));
    Ok(page.reply(object! { "total_count": total, "environments": Json::array(items) }))
}

fn get(world: &mut World, call: &Call) -> Answer {
    let id = world.environment_by_id(call.actor, environment(world, call)?)?.id;
    Ok(Reply::ok(call.view(world).environment(id)))
}

fn set(world: &mut World, call: &Call) -> Answer {
    let (repo, name) = (call.repo(world)?, call.param("environment_name"));
    let mut rules =
        world.environment_named(repo, name).map(|it| it.rules.clone()).unwrap_or_default();
    call.body.set("wait_timer", &mut rules.wait_minutes)?;
    call.body.set("prevent_self_review", &mut rules.prevent_self_review)?;
    if let Some(reviewers) = call.body.nullable::<Vec<Reviewer>>("reviewers")? {
        let approver = |reviewer: Reviewer| match reviewer.r#type {
            ReviewerType::User => Approver::User(AccountId(reviewer.id)),
            ReviewerType::Team => Approver::Team(TeamId(reviewer.id)),
        };
        rules.approvers = reviewers.into_iter().flatten().map(approver).collect();
    }
    if let Some(policy) = call.body.nullable("deployment_branch_policy")? {
        rules.refs = policy.map(deployable_refs).transpose()?;
    }
    let id = world.set_environment(call.actor, repo, name, rules)?;
    Ok(Reply::ok(call.view(world).environment(id)))
}

fn deployable_refs(policy: BranchPolicy) -> Result<DeployableRefs, ApiError> {
    match (policy.protected_branches, policy.custom_branch_policies) {
        (true, false) => Ok(DeployableRefs::Protected),
        (false, true) => Ok(DeployableRefs::Patterns),
        _ => Err(ApiError::new(
            422,
            "\"protected_branches\" and \"custom_branch_policies\" cannot have the same value.",
        )),
    }
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_environment(call.actor, environment(world, call)?)?;
    Ok(Reply::no_content())
}

fn list_patterns(world: &mut World, call: &Call) -> Answer {
    let all = world.deploy_patterns(call.actor, environment(world, call)?)?;
    let (total, page) = (all.len(), call.page(all));
    let items = page.items.iter().map(|it| call.view(world).deploy_pattern(it.id));
    Ok(page.reply(object! { "total_count": total, "branch_policies": Json::array(items) }))
}

fn create_pattern(world: &mut World, call: &Call) -> Answer {
    let (environment, name) = (environment(world, call)?, call.body.required("name")?);
    let target = call.body.optional("type")?.unwrap_or_default();
    let (id, is_new) = world.add_deploy_pattern(call.actor, environment, name, target)?;
    if is_new {
        return Ok(Reply::ok(call.view(world).deploy_pattern(id)));
    }
    let location = format!("{}{}/{id}", call.base, call.path);
    Ok(Reply::no_content().with_status(StatusCode::SEE_OTHER).with_header("location", &location))
}

fn get_pattern(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).deploy_pattern(pattern(world, call)?)))
}

fn update_pattern(world: &mut World, call: &Call) -> Answer {
    world.update_deploy_pattern(call.actor, pattern(world, call)?, call.body.required("name")?)?;
    get_pattern(world, call)
}

fn delete_pattern(world: &mut World, call: &Call) -> Answer {
    world.delete_deploy_pattern(call.actor, pattern(world, call)?)?;
    Ok(Reply::no_content())
}

fn pattern(world: &World, call: &Call) -> Result<DeployPatternId, ApiError> {
    let id = call.id("branch_policy_id")?;
    let patterns = world.deploy_patterns(call.actor, environment(world, call)?)?;
    patterns.iter().map(|it| it.id).find(|it| *it == id).ok_or_else(ApiError::not_found)
}
