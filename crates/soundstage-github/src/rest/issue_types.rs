//! An organisation's issue types.

use soundstage_world::{AccountId, IssueTypeFields, IssueTypeId, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("orgs/list-issue-types", list),
    route("repos/list-issue-types", list_for_repo),
    route("orgs/create-issue-type", create),
    route("orgs/update-issue-type", update),
    route("orgs/delete-issue-type", delete),
];

fn list(world: &mut World, call: &Call) -> Answer {
    Ok(call.page(world.issue_types(org(world, call)?)).list(|it| call.view(world).issue_type(it)))
}

fn list_for_repo(world: &mut World, call: &Call) -> Answer {
    let types = world.issue_types(world[call.repo(world)?].owner).filter(|it| it.fields.is_enabled);
    Ok(call.page(types).list(|it| call.view(world).issue_type(it)))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let id = world.create_issue_type(call.actor, org(world, call)?, fields(call)?)?;
    Ok(Reply::ok(call.view(world).issue_type(&world[id])))
}

fn update(world: &mut World, call: &Call) -> Answer {
    let id = in_path(world, call)?;
    world.update_issue_type(call.actor, id, fields(call)?)?;
    Ok(Reply::ok(call.view(world).issue_type(&world[id])))
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_issue_type(call.actor, in_path(world, call)?)?;
    Ok(Reply::no_content())
}

fn org(world: &World, call: &Call) -> Result<AccountId, ApiError> {
    Ok(world.organization(call.param("org"))?.id)
}

fn in_path(world: &World, call: &Call) -> Result<IssueTypeId, ApiError> {
    let id: IssueTypeId = call.id("issue_type_id")?;
    if world.find(id)?.org == org(world, call)? { Ok(id) } else { Err(ApiError::not_found()) }
}

fn fields(call: &Call) -> Result<IssueTypeFields, ApiError> {
    Ok(IssueTypeFields {
        name: call.body.required("name")?,
        is_enabled: call.body.required("is_enabled")?,
        description: call.body.optional("description")?,
        color: call.body.optional("color")?.unwrap_or_default(),
    })
}
