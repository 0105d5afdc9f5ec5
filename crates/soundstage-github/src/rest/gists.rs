//! Gists, with their history, forks, stars and comments.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use soundstage_world::{Gist, GistCommentId, GistFileEdit, GistId, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::Json;

pub(super) const ROUTES: &[Route] = &[
    route("gists/list", list),
    route("gists/list-public", |world, call| listing(world, call, world.gists(None))),
    route("gists/list-starred", list_starred),
    route("gists/list-for-user", list_for_user),
    route("gists/get", get),
    route("gists/get-revision", get),
    route("gists/create", create),
    route("gists/update", update),
    route("gists/delete", delete),
    route("gists/list-commits", list_commits),
    route("gists/list-forks", list_forks),
    route("gists/fork", fork),
    route("gists/check-is-starred", is_starred),
    route("gists/star", |world, call| star(world, call, true)),
    route("gists/unstar", |world, call| star(world, call, false)),
    route("gists/list-comments", list_comments),
    route("gists/get-comment", get_comment),
    route("gists/create-comment", create_comment),
    route("gists/update-comment", update_comment),
    route("gists/delete-comment", delete_comment),
];

/// The caller's own, or for an anonymous caller the public ones.
fn list(world: &mut World, call: &Call) -> Answer {
    let viewer = call.actor.account;
    listing(
        world,
        call,
        world.gists(viewer).filter(|it| viewer.is_none_or(|user| it.owner == user)),
    )
}

fn list_starred(world: &mut World, call: &Call) -> Answer {
    listing(world, call, world.starred_gists(call.actor.signed_in()?))
}

fn list_for_user(world: &mut World, call: &Call) -> Answer {
    let owner = world.account(call.param("username"))?.id;
    listing(world, call, world.gists(call.actor.account).filter(|gist| gist.owner == owner))
}

fn list_forks(world: &mut World, call: &Call) -> Answer {
    listing(world, call, world.gist_forks(named(world, call)?))
}

fn listing<'a>(world: &World, call: &Call, gists: impl Iterator<Item = &'a Gist>) -> Answer {
    let since = call.query.time("since")?;
    call.page(gists.filter(|gist| since.is_none_or(|since| gist.updated_at >= since)))
        .try_list(|gist| call.view(world).gist(gist))
}

fn get(world: &mut World, call: &Call) -> Answer {
    full(world, call, named(world, call)?).map(Reply::ok)
}

fn create(world: &mut World, call: &Call) -> Answer {
    #[derive(Deserialize)]
    struct File {
        content: String,
    }
    call.actor.signed_in()?;
    let files = call.body.required::<BTreeMap<String, File>>("files")?;
    let files = files.into_iter().map(|(name, file)| (name, file.content)).collect();
    let public = match call.body.optional::<Value>("public")? {
        Some(text) if text == "true" || text == "false" => text == "true",
        _ => call.body.optional("public")?.unwrap_or(false),
    };
    let description = call.body.optional("description")?.unwrap_or_default();
    let gist = world.create_gist(call.actor, description, public, &files)?;
    full(world, call, gist).map(Reply::created)
}

fn update(world: &mut World, call: &Call) -> Answer {
    let gist = named(world, call)?;
    let edits = call.body.optional::<BTreeMap<String, Option<GistFileEdit>>>("files")?;
    let edits = edits.into_iter().flatten().map(|(name, edit)| (name, edit.unwrap_or_default()));
    world.update_gist(call.actor, gist, call.body.optional("description")?, &edits.collect())?;
    get(world, call)
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_gist(call.actor, named(world, call)?)?;
    Ok(Reply::no_content())
}

fn list_commits(world: &mut World, call: &Call) -> Answer {
    let gist = &world[named(world, call)?];
    call.page(gist.history(gist.revision(None)?)?)
        .try_list(|sha| call.view(world).gist_commit(gist, sha))
}

fn fork(world: &mut World, call: &Call) -> Answer {
    let fork = world.fork_gist(call.actor, named(world, call)?)?;
    Ok(Reply::created(call.view(world).gist(&world[fork])?))
}

fn is_starred(world: &mut World, call: &Call) -> Answer {
    Reply::whether(world[named(world, call)?].stars.contains_key(&call.actor.signed_in()?))
}

fn star(world: &mut World, call: &Call, starred: bool) -> Answer {
    world.star_gist(call.actor, named(world, call)?, starred)?;
    Ok(Reply::no_content())
}

fn list_comments(world: &mut World, call: &Call) -> Answer {
    let comments = &world[named(world, call)?].comments;
    Ok(call.page(comments).list(|comment| call.view(world).gist_comment(&world[*comment])))
}

fn get_comment(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).gist_comment(&world[named_comment(world, call)?])))
}

fn create_comment(world: &mut World, call: &Call) -> Answer {
    let (gist, body) = (named(world, call)?, call.body.required("body")?);
    let comment = world.create_gist_comment(call.actor, gist, body)?;
    Ok(Reply::created(call.view(world).gist_comment(&world[comment])))
}

fn update_comment(world: &mut World, call: &Call) -> Answer {
    world.update_gist_comment(
        call.actor,
        named_comment(world, call)?,
        call.body.required("body")?,
    )?;
    get_comment(world, call)
}

fn delete_comment(world: &mut World, call: &Call) -> Answer {
    world.delete_gist_comment(call.actor, named_comment(world, call)?)?;
    Ok(Reply::no_content())
}

fn full(world: &World, call: &Call, gist: GistId) -> Result<Json, ApiError> {
    let commit = world[gist].revision(call.optional_param("sha"))?;
    Ok(call.view(world).full_gist(&world[gist], commit)?)
}

fn named(world: &World, call: &Call) -> Result<GistId, ApiError> {
    Ok(world.gist(call.param("gist_id"))?.id)
}

fn named_comment(world: &World, call: &Call) -> Result<GistCommentId, ApiError> {
    Ok(world.gist_comment(named(world, call)?, call.id("comment_id")?)?.id)
}
