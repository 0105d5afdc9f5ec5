//! Comments on commits.

use soundstage_world::{CommitCommentId, CommitPlace, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("repos/list-commit-comments-for-repo", list_for_repo),
    route("repos/list-comments-for-commit", list),
    route("repos/get-commit-comment", get),
    route("repos/create-commit-comment", create),
    route("repos/update-commit-comment", update),
    route("repos/delete-commit-comment", delete),
];

fn list_for_repo(world: &mut World, call: &Call) -> Answer {
    let comments = world.commit_comments(call.actor, call.repo(world)?)?;
    Ok(call.page(comments).list(|comment| call.view(world).commit_comment(comment)))
}

fn list(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let commit = world[repo].git.require(call.param("commit_sha"))?;
    Ok(call.page(world.comments_on(repo, commit)).list(|it| call.view(world).commit_comment(it)))
}

fn get(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).commit_comment(&world[named(world, call)?])))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let (repo, revision) = (call.repo(world)?, call.param("commit_sha"));
    let place = CommitPlace {
        path: call.body.optional("path")?.filter(|path: &String| !path.is_empty()),
        position: call.body.optional("position")?,
        line: call.body.optional("line")?,
    };
    let body = call.body.required("body")?;
    let comment = world.create_commit_comment(call.actor, repo, revision, place, body)?;
    Ok(Reply::created(call.view(world).commit_comment(&world[comment])))
}

fn update(world: &mut World, call: &Call) -> Answer {
    world.update_commit_comment(call.actor, named(world, call)?, call.body.required("body")?)?;
    get(world, call)
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_commit_comment(call.actor, named(world, call)?)?;
    Ok(Reply::no_content())
}

fn named(world: &World, call: &Call) -> Result<CommitCommentId, ApiError> {
    Ok(world.commit_comment(call.actor, call.repo(world)?, call.id("comment_id")?)?.id)
}
