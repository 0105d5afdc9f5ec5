//! The activity feeds.

use soundstage_world::{AccountId, Actor, Feed, World};

use crate::api::{Answer, ApiError, Call, Route, route};
use crate::render::View;

pub(super) const ROUTES: &[Route] = &[
    route("activity/list-public-events", |world, call| {
        feed(world, call, &Actor::ANONYMOUS, Feed::All)
    }),
    route("activity/list-repo-events", |world, call| {
        feed(world, call, call.actor, Feed::Repo(call.repo(world)?))
    }),
    route("activity/list-public-events-for-repo-network", |world, call| {
        feed(world, call, &Actor::ANONYMOUS, Feed::Network(call.repo(world)?))
    }),
    route("activity/list-public-org-events", |world, call| {
        feed(world, call, &Actor::ANONYMOUS, org(world, call)?)
    }),
    route("activity/list-org-events-for-authenticated-user", dashboard),
    route("activity/list-events-for-authenticated-user", |world, call| {
        of_user(world, call, Feed::By)
    }),
    route("activity/list-public-events-for-user", |world, call| of_user(world, call, Feed::By)),
    route("activity/list-received-events-for-user", |world, call| of_user(world, call, Feed::For)),
    route("activity/list-received-public-events-for-user", |world, call| {
        of_user(world, call, Feed::For)
    }),
];

/// A feed holds no more events than this, and none older than this many seconds.
const LIMIT: usize = 300;
const MAX_AGE: i64 = 30 * 86_400;

fn org(world: &World, call: &Call) -> Result<Feed, ApiError> {
    Ok(Feed::Org(world.organization(call.param("org"))?.id))
}

fn dashboard(world: &mut World, call: &Call) -> Answer {
    if world.account(call.param("username"))?.id != call.actor.signed_in()? {
        return Err(ApiError::not_found());
    }
    feed(world, call, call.actor, org(world, call)?)
}

/// Only the user sees the private events of their own feeds.
fn of_user(world: &World, call: &Call, which: fn(AccountId) -> Feed) -> Answer {
    let user = world.account(call.param("username"))?.id;
    let own =
        call.actor.account == Some(user) && !call.path.trim_end_matches('/').ends_with("/public");
    feed(world, call, if own { call.actor } else { &Actor::ANONYMOUS }, which(user))
}

fn feed(world: &World, call: &Call, actor: &Actor, feed: Feed) -> Answer {
    let (view, oldest) = (View { actor, ..call.view(world) }, world.now().as_second() - MAX_AGE);
    let recent = world.activity(actor, feed).take_while(|event| event.at.as_second() >= oldest);
    let page = call.page(recent.filter_map(|event| view.activity(event)).take(LIMIT));
    Ok(page.list(|event| event).with_header("x-poll-interval", "60"))
}
