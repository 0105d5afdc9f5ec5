//! Reviews of pull requests.

use soundstage_world::{NewReview, ReviewId, World};

use super::pulls::numbered;
use super::review_comments::new_thread;
use crate::api::{Answer, ApiError, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("pulls/list-reviews", list),
    route("pulls/get-review", get),
    route("pulls/create-review", create),
    route("pulls/update-review", update),
    route("pulls/submit-review", submit),
    route("pulls/dismiss-review", dismiss),
    route("pulls/delete-pending-review", delete),
    route("pulls/list-comments-for-review", list_comments),
];

fn list(world: &mut World, call: &Call) -> Answer {
    let reviews = world.reviews(call.actor, numbered(world, call)?);
    Ok(call.page(reviews).list(|review| call.view(world).review(review)))
}

fn get(world: &mut World, call: &Call) -> Answer {
    Ok(shown(world, call, named(world, call)?))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let pull = numbered(world, call)?.id;
    let new = NewReview {
        commit: call.body.optional("commit_id")?,
        body: call.body.optional("body")?.unwrap_or_default(),
        verdict: call.body.optional("event")?,
        threads: call.body.items("comments")?.iter().map(new_thread).collect::<Result<_, _>>()?,
    };
    let review = world.create_review(call.actor, pull, new)?;
    Ok(shown(world, call, review))
}

fn update(world: &mut World, call: &Call) -> Answer {
    world.update_review(call.actor, named(world, call)?, call.body.required("body")?)?;
    get(world, call)
}

fn submit(world: &mut World, call: &Call) -> Answer {
    let review = named(world, call)?;
    world.submit_review(
        call.actor,
        review,
        call.body.required("event")?,
        call.body.optional("body")?,
    )?;
    get(world, call)
}

fn dismiss(world: &mut World, call: &Call) -> Answer {
    let review = named(world, call)?;
    if let Some(event) = call.body.optional::<&str>("event")?.filter(|event| *event != "DISMISS") {
        return Err(ApiError::invalid("event", event));
    }
    world.dismiss_review(call.actor, review, call.body.required("message")?)?;
    get(world, call)
}

fn delete(world: &mut World, call: &Call) -> Answer {
    let review = named(world, call)?;
    world.delete_review(call.actor, review)?;
    Ok(shown(world, call, review))
}

fn list_comments(world: &mut World, call: &Call) -> Answer {
    let comments = &world[named(world, call)?].comments;
    Ok(call.page(comments).list(|comment| call.view(world).review_comment(&world[*comment])))
}

/// The review that the path names, if it is of the pull request that the path names.
fn named(world: &World, call: &Call) -> Result<ReviewId, ApiError> {
    let review = world.review_by_id(call.actor, call.id("review_id")?)?;
    if review.pull == numbered(world, call)?.id {
        Ok(review.id)
    } else {
        Err(ApiError::not_found())
    }
}

fn shown(world: &World, call: &Call, review: ReviewId) -> Reply {
    Reply::ok(call.view(world).review(&world[review]))
}
