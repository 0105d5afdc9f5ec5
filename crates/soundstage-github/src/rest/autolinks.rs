//! Autolinks.

use soundstage_world::{Autolink, AutolinkRule, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::{Json, object};

pub(super) const ROUTES: &[Route] = &[
    route("repos/list-autolinks", list),
    route("repos/get-autolink", get),
    route("repos/create-autolink", create),
    route("repos/delete-autolink", delete),
];

fn list(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(Json::array(
        world.autolinks(call.actor, call.repo(world)?)?.into_iter().map(render),
    )))
}

fn get(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(render(named(world, call)?)))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let rule = AutolinkRule {
        key_prefix: call.body.required("key_prefix")?,
        url_template: call.body.required("url_template")?,
        is_alphanumeric: call.body.optional("is_alphanumeric")?.unwrap_or(true),
    };
    let id = world.create_autolink(call.actor, repo, rule)?;
    Ok(Reply::created(render(&world[id])))
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_autolink(call.actor, named(world, call)?.id)?;
    Ok(Reply::no_content())
}

fn named<'a>(world: &'a World, call: &Call) -> Result<&'a Autolink, ApiError> {
    let (links, id) = (world.autolinks(call.actor, call.repo(world)?)?, call.id("autolink_id")?);
    links.into_iter().find(|link| link.id == id).ok_or_else(ApiError::not_found)
}

fn render(Autolink { id, rule, created_at, .. }: &Autolink) -> Json {
    object! {
        "id": id,
        "key_prefix": rule.key_prefix,
        "url_template": rule.url_template,
        "is_alphanumeric": rule.is_alphanumeric,
        "updated_at": created_at,
    }
}
