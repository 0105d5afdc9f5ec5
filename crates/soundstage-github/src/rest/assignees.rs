//! Who can be assigned issues, and who is.

use http::StatusCode;
use soundstage_world::{ListChange, World};

use crate::api::{Answer, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("issues/list-assignees", list),
    route("issues/check-user-can-be-assigned", check),
    route("issues/check-user-can-be-assigned-to-issue", check_for_issue),
    route("issues/add-assignees", add),
    route("issues/remove-assignees", remove),
];

fn list(world: &mut World, call: &Call) -> Answer {
    let repo = &world[call.repo(world)?];
    let mut accounts = world.assignable_accounts(repo);
    accounts.sort_by_key(|account| account.login.to_lowercase());
    Ok(call.page(accounts).list(|account| call.view(world).user(account.id)))
}

fn check(world: &mut World, call: &Call) -> Answer {
    Reply::whether(
        world.is_assignable(
            &world[call.repo(world)?],
            world.user_or_bot(call.param("assignee"))?.id,
        ),
    )
}

fn check_for_issue(world: &mut World, call: &Call) -> Answer {
    world.issue(call.actor, call.repo(world)?, call.number("issue_number")?)?;
    check(world, call)
}

fn add(world: &mut World, call: &Call) -> Answer {
    Ok(change(world, call, ListChange::Add)?.with_status(StatusCode::CREATED))
}

fn remove(world: &mut World, call: &Call) -> Answer {
    change(world, call, ListChange::Remove)
}

fn change(world: &mut World, call: &Call, change: ListChange) -> Answer {
    let (repo, number) = (call.repo(world)?, call.number("issue_number")?);
    let logins = call.body.names("assignees", "login")?.unwrap_or_default();
    let issue = world.change_assignees(call.actor, repo, number, change, &logins)?;
    Ok(Reply::ok(call.view(world).issue(&world[issue])))
}
