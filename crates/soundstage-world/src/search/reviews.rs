//! The qualifiers about a pull request's reviews.

use super::engine::{Asked, Qualifier, test};
use crate::{Issue, Pull, ReviewDecision, ReviewState, Reviewer, TeamId, World};

pub(super) fn qualifier(asked: Asked<'_>) -> Qualifier<'_, Issue> {
    let (world, who, team) = (asked.world, asked.account(), team(asked));
    let requested = move |pull: &Pull, reviewer| world.review_request_for(pull, reviewer).is_some();
    match asked.name {
        "review" => decision(asked),
        "reviewed-by" => of_pull(world, move |pull| {
            let mut reviews = pull.reviews.iter().map(|id| &world[*id]);
            reviews.any(|review| Some(review.author) == who && !review.is_pending())
        }),
        "review-requested" => of_pull(world, move |pull| {
            let mut requests = world.review_requests(pull).into_iter();
            who.is_some_and(|who| requests.any(|it| world.speaks_for(who, it.reviewer)))
        }),
        "user-review-requested" => {
            of_pull(world, move |pull| who.is_some_and(|who| requested(pull, Reviewer::User(who))))
        }
        "team-review-requested" => {
            of_pull(world, move |pull| team.is_some_and(|it| requested(pull, Reviewer::Team(it))))
        }
        _ => Ok(None),
    }
}

fn decision(asked: Asked<'_>) -> Qualifier<'_, Issue> {
    let world = asked.world;
    let wanted = match asked.value.replace('-', "_").as_str() {
        "none" => None,
        "approved" => Some(ReviewState::Approved),
        "changes_requested" => Some(ReviewState::ChangesRequested),
        "required" => {
            return of_pull(world, |pull| {
                world.review_decision(pull) == Ok(Some(ReviewDecision::ReviewRequired))
            });
        }
        _ => return Err(asked.invalid()),
    };
    of_pull(world, move |pull| {
        let reviews = world.standing_reviews(pull);
        let given = |state: &ReviewState| reviews.iter().any(|review| review.state == *state);
        [ReviewState::ChangesRequested, ReviewState::Approved].into_iter().find(given) == wanted
    })
}

/// A test that no issue proper passes.
pub(super) fn of_pull<'a>(
    world: &'a World,
    holds: impl Fn(&Pull) -> bool + 'a,
) -> Qualifier<'a, Issue> {
    test(move |issue: &Issue| issue.pull.is_some_and(|id| holds(&world[id])))
}

/// The team that `ORG/SLUG` names, if the actor sees it.
pub(super) fn team(Asked { world, actor, value, .. }: Asked) -> Option<TeamId> {
    let (org, slug) = value.trim_start_matches('@').split_once('/')?;
    Some(world.team(actor, world.organization(org).ok()?.id, slug).ok()?.id)
}
