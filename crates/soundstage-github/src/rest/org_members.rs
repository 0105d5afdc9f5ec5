//! An organisation's members, memberships and outside collaborators.

use http::StatusCode;
use serde::Deserialize;
use soundstage_world::{AccountId, OrgRole, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::Json;
use crate::urls::segment;

pub(super) const ROUTES: &[Route] = &[
    route("orgs/list-members", list),
    route("orgs/check-membership-for-user", check),
    route("orgs/remove-member", remove),
    route("orgs/get-membership-for-user", get_membership),
    route("orgs/set-membership-for-user", set_membership),
    route("orgs/remove-membership-for-user", remove_membership),
    route("orgs/list-memberships-for-authenticated-user", list_own),
    route("orgs/get-membership-for-authenticated-user", get_own),
    route("orgs/update-membership-for-authenticated-user", accept),
    route("orgs/list-public-members", list_public),
    route("orgs/check-public-membership-for-user", check_public),
    route("orgs/set-public-membership-for-authenticated-user", |w, call| publicize(w, call, true)),
    route("orgs/remove-public-membership-for-authenticated-user", |w, call| {
        publicize(w, call, false)
    }),
    route("orgs/list-outside-collaborators", list_outside),
    route("orgs/convert-member-to-outside-collaborator", convert),
    route("orgs/remove-outside-collaborator", remove_outside),
];

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Active,
    Pending,
}

fn list(world: &mut World, call: &Call) -> Answer {
    refuse_two_factor_filter(call)?;
    let wanted: Option<OrgRole> = call.query.choice_or_all("role")?;
    let members = world.visible_members(call.actor, call.org(world)?).into_iter();
    let chosen = members.filter(|(_, role)| wanted.is_none_or(|wanted| wanted == *role));
    Ok(call.page(chosen).list(|(user, _)| call.view(world).user(user)))
}

/// An outsider is sent to ask about the public members.
fn check(world: &mut World, call: &Call) -> Answer {
    let org = &world[call.org(world)?];
    if world.authorize_members(call.actor, org.id).is_ok() {
        return Reply::whether(org.members.contains_key(&call.username(world)?));
    }
    let login = segment(call.param("username"));
    let location = format!("{}/orgs/{}/public_members/{login}", call.base, org.login);
    Ok(Reply::no_content().with_status(StatusCode::FOUND).with_header("location", &location))
}

fn remove(world: &mut World, call: &Call) -> Answer {
    world.remove_member(call.actor, call.org(world)?, call.username(world)?)?;
    Ok(Reply::no_content())
}

fn get_membership(world: &mut World, call: &Call) -> Answer {
    world.authorize_members(call.actor, call.org(world)?)?;
    membership(world, call, call.username(world)?)
}

fn set_membership(world: &mut World, call: &Call) -> Answer {
    let (user, role) = (call.username(world)?, call.body.optional("role")?);
    world.offer_membership(call.actor, call.org(world)?, user, role.unwrap_or(OrgRole::Member))?;
    membership(world, call, user)
}

fn remove_membership(world: &mut World, call: &Call) -> Answer {
    let org = call.org(world)?;
    let Some(invitation) = world.org_invitation_for(org, call.username(world)?) else {
        return remove(world, call);
    };
    world.cancel_org_invitation(call.actor, org, invitation.id)?;
    Ok(Reply::no_content())
}

fn list_own(world: &mut World, call: &Call) -> Answer {
    let (user, state) = (call.actor.signed_in()?, call.query.choice::<State>("state")?);
    let all = world.accounts().filter_map(|org| Some((org.id, world.membership(org.id, user)?)));
    let chosen =
        all.filter(|(_, it)| state.is_none_or(|state| it.pending == (state == State::Pending)));
    Ok(call.page(chosen).list(|(org, it)| call.view(world).org_membership(org, user, it)))
}

fn get_own(world: &mut World, call: &Call) -> Answer {
    membership(world, call, call.actor.signed_in()?)
}

fn accept(world: &mut World, call: &Call) -> Answer {
    if call.body.required::<State>("state")? != State::Active {
        return Err(ApiError::invalid("state", "pending"));
    }
    world.accept_membership(call.actor, call.org(world)?)?;
    get_own(world, call)
}

fn membership(world: &World, call: &Call, user: AccountId) -> Answer {
    let org = call.org(world)?;
    let membership = world.membership(org, user).ok_or_else(ApiError::not_found)?;
    Ok(Reply::ok(call.view(world).org_membership(org, user, membership)))
}

fn list_public(world: &mut World, call: &Call) -> Answer {
    let members = &world[call.org(world)?].public_members;
    Ok(call.page(members).list(|user| call.view(world).user(*user)))
}

fn check_public(world: &mut World, call: &Call) -> Answer {
    Reply::whether(world[call.org(world)?].public_members.contains(&call.username(world)?))
}

fn publicize(world: &mut World, call: &Call, public: bool) -> Answer {
    world.publicize_membership(call.actor, call.org(world)?, call.username(world)?, public)?;
    Ok(Reply::no_content())
}

fn list_outside(world: &mut World, call: &Call) -> Answer {
    refuse_two_factor_filter(call)?;
    let users = world.outside_collaborators(call.actor, call.org(world)?)?;
    Ok(call.page(users).list(|user| call.view(world).user(user)))
}

fn convert(world: &mut World, call: &Call) -> Answer {
    let is_queued = call.body.optional("async")? == Some(true);
    world.convert_to_outside_collaborator(call.actor, call.org(world)?, call.username(world)?)?;
    Ok(if is_queued {
        Reply::json(StatusCode::ACCEPTED, Json::object())
    } else {
        Reply::no_content()
    })
}

fn remove_outside(world: &mut World, call: &Call) -> Answer {
    world.remove_outside_collaborator(call.actor, call.org(world)?, call.username(world)?)?;
    Ok(Reply::no_content())
}

/// Users have no second factor to filter by.
fn refuse_two_factor_filter(call: &Call) -> Result<(), ApiError> {
    match call.query.get("filter") {
        None | Some("all") => Ok(()),
        Some("2fa_disabled" | "2fa_insecure") => Err(ApiError::unimplemented("`filter`")),
        Some(other) => Err(ApiError::invalid("filter", other)),
    }
}
