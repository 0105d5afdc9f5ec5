//! Git refs.

use soundstage_world::{Ref, RepoId, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::Json;

pub(super) const ROUTES: &[Route] = &[
    route("git/get-ref", get),
    route("git/list-matching-refs", list_matching),
    route("git/create-ref", create),
    route("git/update-ref", update),
    route("git/delete-ref", delete),
];

/// Also serves `git/refs/PREFIX`, which lists the matches when none is exact.
fn get(world: &mut World, call: &Call) -> Answer {
    let prefix = call.optional_param("prefix");
    let name = full_name(prefix.unwrap_or_else(|| call.param("ref")));
    let (repo, matches) = matching(world, call, &name)?;
    match matches.iter().find(|found| found.name == name) {
        Some(exact) => Ok(Reply::ok(call.view(world).git_ref(repo, exact))),
        None if prefix.is_none() || matches.is_empty() => Err(ApiError::not_found()),
        None => Ok(call.page(matches).list(|found| call.view(world).git_ref(repo, &found))),
    }
}

fn list_matching(world: &mut World, call: &Call) -> Answer {
    let (repo, matches) = matching(world, call, &full_name(call.param("ref")))?;
    Ok(Reply::ok(Json::array(matches.iter().map(|found| call.view(world).git_ref(repo, found)))))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let new = Ref { name: call.body.required("ref")?, target: call.body.sha("sha")? };
    world.create_ref(call.actor, repo, &new.name, new.target)?;
    Ok(Reply::created(call.view(world).git_ref(repo, &new)))
}

fn update(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let moved = Ref { name: full_name(call.param("ref")), target: call.body.sha("sha")? };
    world.update_ref(
        call.actor,
        repo,
        &moved.name,
        moved.target,
        call.body.optional("force")?.unwrap_or(false),
    )?;
    Ok(Reply::ok(call.view(world).git_ref(repo, &moved)))
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_ref(call.actor, call.repo(world)?, &full_name(call.param("ref")))?;
    Ok(Reply::no_content())
}

fn full_name(in_path: &str) -> String {
    format!("refs/{in_path}")
}

fn matching(world: &World, call: &Call, prefix: &str) -> Result<(RepoId, Vec<Ref>), ApiError> {
    let repo = call.repo(world)?;
    let git = world.git(call.actor, repo)?;
    git.require_commits()?;
    world.refresh_merge_refs(repo)?;
    Ok((repo, git.refs(prefix)?))
}
