//! Deploy keys.

use soundstage_world::{DeployKeyId, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("repos/list-deploy-keys", list),
    route("repos/get-deploy-key", get),
    route("repos/create-deploy-key", create),
    route("repos/delete-deploy-key", delete),
];

fn list(world: &mut World, call: &Call) -> Answer {
    let keys = world.deploy_keys(call.actor, call.repo(world)?)?;
    Ok(call.page(keys).list(|key| call.view(world).deploy_key(key)))
}

fn get(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).deploy_key(&world[named(world, call)?])))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let (repo, title, key) =
        (call.repo(world)?, call.body.optional("title")?, call.body.required("key")?);
    let read_only = call.body.optional("read_only")?.unwrap_or(false);
    let id = world.create_deploy_key(call.actor, repo, title, key, read_only)?;
    Ok(Reply::created(call.view(world).deploy_key(&world[id])))
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_deploy_key(call.actor, named(world, call)?)?;
    Ok(Reply::no_content())
}

fn named(world: &World, call: &Call) -> Result<DeployKeyId, ApiError> {
    let (repo, id) = (call.repo(world)?, call.id("key_id")?);
    (world.deploy_key_by_id(call.actor, id)?.repo == repo)
        .then_some(id)
        .ok_or_else(ApiError::not_found)
}
