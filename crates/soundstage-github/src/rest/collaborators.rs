//! The people who have a role in a repository.

use soundstage_world::{Need, Repo, Role, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("repos/list-collaborators", list),
    route("repos/check-collaborator", check),
    route("repos/add-collaborator", add),
    route("repos/remove-collaborator", remove),
    route("repos/get-collaborator-permission-level", permission),
];

fn list(world: &mut World, call: &Call) -> Answer {
    let repo = repo_for_pusher(world, call)?;
    let least = call.query.get("permission").map(role).transpose()?;
    let chosen = world.collaborators(repo).into_iter().filter(|(account, role)| {
        let affiliated = match call.query.get("affiliation") {
            Some("direct") => world.is_direct_collaborator(repo, account.id),
            Some("outside") => world.is_outside_collaborator(repo, account.id),
            _ => true,
        };
        affiliated && Some(*role) >= least
    });
    Ok(call
        .page(chosen)
        .list(|(account, role)| call.view(world).collaborator(account.id, Some(role))))
}

fn check(world: &mut World, call: &Call) -> Answer {
    let repo = repo_for_pusher(world, call)?;
    Reply::whether(world.granted_role(world.account(call.param("username"))?.id, repo).is_some())
}

fn add(world: &mut World, call: &Call) -> Answer {
    let role = call
        .body
        .optional("permission")?
        .or(call.query.get("permission"))
        .map_or(Ok(Role::Write), role)?;
    Ok(
        match world.add_collaborator(call.actor, call.repo(world)?, call.username(world)?, role)? {
            Some(invitation) => {
                Reply::created(call.view(world).repo_invitation(&world[invitation]))
            }
            None => Reply::no_content(),
        },
    )
}

fn remove(world: &mut World, call: &Call) -> Answer {
    world.set_collaborator(call.actor, call.repo(world)?, call.username(world)?, None)?;
    Ok(Reply::no_content())
}

fn permission(world: &mut World, call: &Call) -> Answer {
    let (repo, login) = (repo_for_pusher(world, call)?, call.param("username"));
    let account =
        world.account(login).map_err(|_| ApiError::new(404, format!("{login} is not a user")))?.id;
    let role = world.role(&soundstage_world::Actor::of(account), repo);
    Ok(Reply::ok(call.view(world).collaborator_permission(account, role)))
}

fn repo_for_pusher<'a>(world: &'a World, call: &Call) -> Result<&'a Repo, ApiError> {
    let repo = call.repo(world)?;
    call.actor.signed_in()?;
    let refusal = |_| ApiError::new(403, "Must have push access to view repository collaborators.");
    world.authorize(call.actor, repo, Need::list_collaborators()).map_err(refusal)
}

/// REST has two names for some roles.
pub(super) fn role(name: &str) -> Result<Role, ApiError> {
    match name {
        "pull" | "read" => Ok(Role::Read),
        "triage" => Ok(Role::Triage),
        "push" | "write" => Ok(Role::Write),
        "maintain" => Ok(Role::Maintain),
        "admin" => Ok(Role::Admin),
        _ => Err(ApiError::invalid("permission", name)),
    }
}
