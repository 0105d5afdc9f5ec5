//! Reactions. Each kind of subject has three routes and a function that finds it in the path.

use http::StatusCode;
use soundstage_world::{Emoji, Reactable, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("reactions/list-for-issue", |world, call| list(world, call, issue)),
    route("reactions/create-for-issue", |world, call| create(world, call, issue)),
    route("reactions/delete-for-issue", |world, call| delete(world, call, issue)),
    route("reactions/list-for-issue-comment", |world, call| list(world, call, comment)),
    route("reactions/create-for-issue-comment", |world, call| create(world, call, comment)),
    route("reactions/delete-for-issue-comment", |world, call| delete(world, call, comment)),
    route("reactions/list-for-commit-comment", |world, call| list(world, call, commit_comment)),
    route("reactions/create-for-commit-comment", |world, call| create(world, call, commit_comment)),
    route("reactions/delete-for-commit-comment", |world, call| delete(world, call, commit_comment)),
    route("reactions/list-for-release", |world, call| list(world, call, release)),
    route("reactions/create-for-release", |world, call| create(world, call, release)),
    route("reactions/delete-for-release", |world, call| delete(world, call, release)),
    route("reactions/list-for-pull-request-review-comment", |world, call| {
        list(world, call, review_comment)
    }),
    route("reactions/create-for-pull-request-review-comment", |world, call| {
        create(world, call, review_comment)
    }),
    route("reactions/delete-for-pull-request-comment", |world, call| {
        delete(world, call, review_comment)
    }),
];

type Subject = Result<Reactable, ApiError>;
type Locate = fn(&World, &Call) -> Subject;

fn issue(world: &World, call: &Call) -> Subject {
    Ok(Reactable::Issue(
        world.issue(call.actor, call.repo(world)?, call.number("issue_number")?)?.id,
    ))
}

fn comment(_: &World, call: &Call) -> Subject {
    call.id("comment_id").map(Reactable::Comment)
}

fn commit_comment(_: &World, call: &Call) -> Subject {
    call.id("comment_id").map(Reactable::CommitComment)
}

fn release(_: &World, call: &Call) -> Subject {
    call.id("release_id").map(Reactable::Release)
}

fn review_comment(_: &World, call: &Call) -> Subject {
    call.id("comment_id").map(Reactable::ReviewComment)
}

fn subject(world: &World, call: &Call, locate: Locate) -> Subject {
    let (repo, subject) = (call.repo(world)?, locate(world, call)?);
    if world.reactable_repo(call.actor, subject)? == repo {
        Ok(subject)
    } else {
        Err(ApiError::not_found())
    }
}

fn list(world: &World, call: &Call, locate: Locate) -> Answer {
    let reactions = world.reactions(subject(world, call, locate)?);
    let emoji: Option<Emoji> = call.query.choice("content")?;
    let reactions = reactions.filter(|it| emoji.is_none_or(|emoji| it.emoji == emoji));
    Ok(call.page(reactions).list(|reaction| call.view(world).reaction(reaction)))
}

fn create(world: &mut World, call: &Call, locate: Locate) -> Answer {
    let (subject, emoji) = (subject(world, call, locate)?, call.body.required("content")?);
    let repeated = world.own_reaction(call.actor, subject, emoji).is_some();
    let id = world.react(call.actor, subject, emoji)?;
    let status = if repeated { StatusCode::OK } else { StatusCode::CREATED };
    Ok(Reply::json(status, call.view(world).reaction(&world[id])))
}

fn delete(world: &mut World, call: &Call, locate: Locate) -> Answer {
    world.delete_reaction(call.actor, subject(world, call, locate)?, call.id("reaction_id")?)?;
    Ok(Reply::no_content())
}
