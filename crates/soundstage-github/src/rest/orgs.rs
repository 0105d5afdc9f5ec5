//! Organisations.

use soundstage_world::World;

use crate::api::{Answer, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[route("orgs/get", get)];

fn get(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).full_organization(world.organization(call.param("org"))?.id)))
}
