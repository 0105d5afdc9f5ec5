//! Comments on issues, and in the conversations of pull requests.

use soundstage_world::{Comment, Direction, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("issues/list-comments", list),
    route("issues/list-comments-for-repo", list_for_repo),
    route("issues/get-comment", get),
    route("issues/create-comment", create),
    route("issues/update-comment", update),
    route("issues/delete-comment", delete),
    route("issues/pin-comment", pin),
    route("issues/unpin-comment", unpin),
];

fn list(world: &mut World, call: &Call) -> Answer {
    let issue = world.issue(call.actor, call.repo(world)?, call.number("issue_number")?)?;
    Ok(call
        .page(world.comments(issue).filter(is_recent(call)?))
        .list(|comment| call.view(world).comment(comment)))
}

fn list_for_repo(world: &mut World, call: &Call) -> Answer {
    let mut comments: Vec<_> =
        world.repo_comments(call.actor, call.repo(world)?)?.filter(is_recent(call)?).collect();
    // GitHub ignores `direction` without `sort`.
    match call.query.get("sort") {
        Some("created") => call.query.sort(&mut comments, Direction::Desc, |comment| comment.id),
        Some("updated") => call
            .query
            .sort(&mut comments, Direction::Desc, |comment| (comment.updated_at, comment.id)),
        _ => {}
    }
    Ok(call.page(comments).list(|comment| call.view(world).comment(comment)))
}

fn get(world: &mut World, call: &Call) -> Answer {
    let comment = world.comment(call.actor, call.repo(world)?, call.id("comment_id")?)?;
    Ok(Reply::ok(call.view(world).comment(comment)))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let (repo, number) = (call.repo(world)?, call.number("issue_number")?);
    let comment = world.create_comment(call.actor, repo, number, call.body.required("body")?)?;
    Ok(Reply::created(call.view(world).comment(&world[comment])))
}

fn update(world: &mut World, call: &Call) -> Answer {
    world.update_comment(
        call.actor,
        call.repo(world)?,
        call.id("comment_id")?,
        call.body.required("body")?,
    )?;
    get(world, call)
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_comment(call.actor, call.repo(world)?, call.id("comment_id")?)?;
    Ok(Reply::no_content())
}

fn pin(world: &mut World, call: &Call) -> Answer {
    set_pinned(world, call, true)?;
    get(world, call)
}

fn unpin(world: &mut World, call: &Call) -> Answer {
    set_pinned(world, call, false).map(|()| Reply::no_content())
}

fn set_pinned(world: &mut World, call: &Call, pinned: bool) -> Result<(), ApiError> {
    let id = world.comment(call.actor, call.repo(world)?, call.id("comment_id")?)?.id;
    Ok(world.set_comment_pinned(call.actor, id, pinned)?)
}

fn is_recent(call: &Call) -> Result<impl Fn(&&Comment) -> bool, ApiError> {
    let since = call.query.time("since")?;
    Ok(move |comment: &&Comment| since.is_none_or(|since| comment.updated_at >= since))
}
