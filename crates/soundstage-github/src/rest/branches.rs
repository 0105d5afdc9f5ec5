//! Branches.

use soundstage_world::World;

use crate::api::{Answer, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] =
    &[route("repos/list-branches", list), route("repos/get-branch", get)];

const HEADS: &str = "refs/heads/";

fn list(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let mut branches = world.git(call.actor, repo)?.refs(HEADS)?;
    if let Some(wanted) = call.query.get("protected").and_then(|text| text.parse::<bool>().ok()) {
        branches.retain(|branch| world.is_protected(repo, &branch.name[HEADS.len()..]) == wanted);
    }
    Ok(call
        .page(branches)
        .list(|branch| call.view(world).branch(repo, &branch.name[HEADS.len()..], branch.target)))
}

fn get(world: &mut World, call: &Call) -> Answer {
    let (repo, name) = (call.repo(world)?, call.param("branch"));
    let name = name.strip_prefix(HEADS).unwrap_or(name);
    let tip = world.git(call.actor, repo)?.require_branch(name)?;
    Ok(Reply::ok(call.view(world).full_branch(repo, name, tip)?))
}
