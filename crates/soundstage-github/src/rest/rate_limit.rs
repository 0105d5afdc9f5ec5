//! The caller's allowances.

use soundstage_world::World;

use crate::api::rate::Resource;
use crate::api::{Answer, Call, Reply, Route, route};
use crate::json::object;

pub(super) const ROUTES: &[Route] = &[route("rate-limit/get", get)];

fn get(world: &mut World, call: &Call) -> Answer {
    let allowance = |resource| {
        let usage = call.meter.spend(call.actor.account, resource, 0, world.now());
        object! { "limit": usage.limit, "used": usage.used, "remaining": usage.remaining(), "reset": usage.reset }
    };
    let resources = object! {
        "core": allowance(Resource::Core),
        "search": allowance(Resource::Search),
        "graphql": allowance(Resource::Graphql),
    };
    Ok(Reply::ok(object! { "resources": resources, "rate": allowance(Resource::Core) }))
}
