//! Comments on the diffs of pull requests.

use serde::Deserialize;
use soundstage_world::{
    Anchor, Delivery, Direction, Error, Line, NewThread, ReviewComment, ReviewCommentId, Span,
    World,
};

use super::pulls::numbered;
use crate::api::{Answer, ApiError, Call, Input, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("pulls/list-review-comments", list),
    route("pulls/list-review-comments-for-repo", list_for_repo),
    route("pulls/get-review-comment", get),
    route("pulls/create-review-comment", create),
    route("pulls/create-reply-for-review-comment", create_reply),
    route("pulls/update-review-comment", update),
    route("pulls/delete-review-comment", delete),
];

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Subject {
    #[serde(alias = "LINE")]
    Line,
    #[serde(alias = "FILE")]
    File,
}

fn list(world: &mut World, call: &Call) -> Answer {
    listed(world, call, world.review_comments(numbered(world, call)?))
}

fn list_for_repo(world: &mut World, call: &Call) -> Answer {
    listed(world, call, world.repo_review_comments(call.actor, call.repo(world)?)?)
}

fn listed(world: &World, call: &Call, mut comments: Vec<&ReviewComment>) -> Answer {
    let since = call.query.time("since")?;
    comments.retain(|comment| since.is_none_or(|since| comment.updated_at >= since));
    // GitHub ignores `direction` without `sort`.
    if let Some(sort) = call.query.get("sort") {
        let key = |it: &&ReviewComment| ((sort == "updated").then_some(it.updated_at), it.id);
        call.query.sort(&mut comments, Direction::Desc, key);
    }
    Ok(call.page(comments).list(|comment| call.view(world).review_comment(comment)))
}

fn get(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).review_comment(&world[named(world, call)?])))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let pull = numbered(world, call)?.id;
    let comment = match call.body.optional("in_reply_to")? {
        Some(parent) => {
            let invalid = Error::custom(
                "PullRequestReviewComment",
                Some("in_reply_to"),
                "in_reply_to is invalid",
            );
            reply(world, call, ReviewCommentId(parent), invalid)?
        }
        None => {
            let (commit, new) = (call.body.required("commit_id")?, new_thread(call.body)?);
            world.create_review_comment(call.actor, pull, Some(commit), new, Delivery::AtOnce)?
        }
    };
    Ok(Reply::created(call.view(world).review_comment(&world[comment])))
}

fn create_reply(world: &mut World, call: &Call) -> Answer {
    let missing = Error::Missing("Parent comment not found".into());
    let comment = reply(world, call, call.id("comment_id")?, missing)?;
    Ok(Reply::created(call.view(world).review_comment(&world[comment])))
}

/// Replies to a comment, or gives `refusal` if the pull request in the path has no such comment.
fn reply(
    world: &mut World,
    call: &Call,
    parent: ReviewCommentId,
    refusal: Error,
) -> Result<ReviewCommentId, ApiError> {
    let pull = numbered(world, call)?.id;
    let parent = world.review_comment_by_id(call.actor, parent).ok().filter(|it| it.pull == pull);
    let thread = parent.ok_or(refusal)?.thread;
    Ok(world.reply_in_thread(call.actor, thread, call.body.required("body")?, Delivery::AtOnce)?)
}

fn update(world: &mut World, call: &Call) -> Answer {
    world.update_review_comment(call.actor, named(world, call)?, call.body.required("body")?)?;
    get(world, call)
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_review_comment(call.actor, named(world, call)?)?;
    Ok(Reply::no_content())
}

/// The comment that the path names, if it is in the repository that the path names.
fn named(world: &World, call: &Call) -> Result<ReviewCommentId, ApiError> {
    let comment = world.review_comment_by_id(call.actor, call.id("comment_id")?)?;
    let is_here = world[comment.pull].base.repo == call.repo(world)?;
    if is_here { Ok(comment.id) } else { Err(ApiError::not_found()) }
}

/// Reads a comment and where it goes.
pub(super) fn new_thread(input: &Input) -> Result<NewThread, ApiError> {
    let (path, body) = (input.required("path")?, input.required("body")?);
    let side = input.optional("side")?.unwrap_or_default();
    let start_side = input.optional("start_side")?.unwrap_or(side);
    let start = input.optional("start_line")?.map(|number| Line { side: start_side, number });
    let anchor = match (
        input.optional("subject_type")?,
        input.optional("line")?,
        input.optional("position")?,
    ) {
        (Some(Subject::File), ..) => Anchor::File,
        (_, Some(number), _) => Anchor::Lines(Span { start, end: Line { side, number } }),
        (_, None, Some(position)) if start.is_none() => Anchor::Position(position),
        _ => return Err(ApiError::missing("line")),
    };
    Ok(NewThread { path, anchor, body })
}
