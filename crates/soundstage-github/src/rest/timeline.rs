//! Issue events and timelines.

use soundstage_world::{Happening, TimelineItem, World};

use super::issues::in_path;
use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::{Json, object};
use crate::render::{View, entry_name, is_issue_event};

pub(super) const ROUTES: &[Route] = &[
    route("issues/list-events", list),
    route("issues/list-events-for-repo", list_for_repo),
    route("issues/get-event", get),
    route("issues/list-events-for-timeline", timeline),
];

fn list(world: &mut World, call: &Call) -> Answer {
    let events = world.timeline(call.actor, in_path(world, call)?)?.into_iter().filter_map(
        |item| match item {
            TimelineItem::Event(it) => Some(it).filter(is_issue_event),
            TimelineItem::Commit(..) => None,
        },
    );
    Ok(call.page(events).list(|it| call.view(world).issue_event(it)))
}

fn list_for_repo(world: &mut World, call: &Call) -> Answer {
    let events = world.repo_happenings(call.actor, call.repo(world)?)?.filter(is_issue_event);
    Ok(call.page(events).list(|it| with_issue(call.view(world), it)))
}

fn get(world: &mut World, call: &Call) -> Answer {
    let (repo, it) = (call.repo(world)?, world.happening(call.actor, call.id("event_id")?)?);
    if it.issue.repo != repo || !is_issue_event(&it) {
        return Err(ApiError::not_found());
    }
    Ok(Reply::ok(with_issue(call.view(world), it)))
}

fn timeline(world: &mut World, call: &Call) -> Answer {
    let (issue, excluded) = (in_path(world, call)?, call.query.list("exclude"));
    let mut items = world.timeline(call.actor, issue)?;
    items.retain(|item| entry_name(item).is_some_and(|name| !excluded.contains(&name)));
    call.page(items).try_list(|item| call.view(world).timeline_entry(issue, item))
}

fn with_issue(view: View, it: Happening) -> Json {
    object! { ..view.issue_event(it), "issue": view.issue(it.issue) }
}
