//! Users.

use soundstage_world::{AccountId, World};

use crate::api::{Answer, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("users/get-authenticated", get_authenticated),
    route("users/get-by-username", get_by_username),
    route("users/get-by-id", get_by_id),
    route("users/list", list),
];

fn get_authenticated(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).own_profile(world.acting_user(call.actor)?)))
}

fn get_by_username(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).profile(world.account(call.param("username"))?.id)))
}

fn get_by_id(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).profile(world.find(call.id::<AccountId>("account_id")?)?.id)))
}

fn list(world: &mut World, call: &Call) -> Answer {
    Ok(call
        .page_since(world.accounts(), |account| account.id.0)
        .list(|account| call.view(world).user(account.id)))
}
