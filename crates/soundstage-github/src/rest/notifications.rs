//! Notifications and their threads.

use http::StatusCode;
use soundstage_world::{NotificationReason, RepoId, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("activity/list-notifications-for-authenticated-user", list),
    route("activity/list-repo-notifications-for-authenticated-user", list),
    route("activity/mark-notifications-as-read", read_all),
    route("activity/mark-repo-notifications-as-read", read_all),
    route("activity/get-thread", get),
    route("activity/mark-thread-as-read", read),
    route("activity/mark-thread-as-done", finish),
    route("activity/get-thread-subscription-for-authenticated-user", subscription),
    route("activity/set-thread-subscription", subscribe),
    route("activity/delete-thread-subscription", unsubscribe),
];

fn list(world: &mut World, call: &Call) -> Answer {
    let mut threads = world.notifications(call.actor)?;
    let repo = scope(world, call)?;
    let [all, participating] =
        ["all", "participating"].map(|name| call.query.get(name) == Some("true"));
    let (since, before) = (call.query.time("since")?, call.query.time("before")?);
    threads.retain(|thread| {
        (all || thread.unread)
            && !(participating && thread.reason == NotificationReason::Subscribed)
            && repo.is_none_or(|repo| world[thread.issue].repo == repo)
            && since.is_none_or(|since| thread.updated_at >= since)
            && before.is_none_or(|before| thread.updated_at < before)
    });
    let page = if repo.is_some() { call.page(&threads) } else { call.long_page(&threads, 50) };
    Ok(page
        .list(|thread| call.view(world).notification(thread))
        .with_header("x-poll-interval", "60"))
}

fn read_all(world: &mut World, call: &Call) -> Answer {
    if call.body.optional("read")? == Some(false) {
        return Err(ApiError::unimplemented("`read: false`"));
    }
    world.read_notifications(
        call.actor,
        scope(world, call)?,
        call.body.optional("last_read_at")?,
    )?;
    Ok(Reply::no_content().with_status(StatusCode::RESET_CONTENT))
}

fn get(world: &mut World, call: &Call) -> Answer {
    let thread = world.notification(call.actor, call.id("thread_id")?)?;
    Ok(Reply::ok(call.view(world).notification(&thread)))
}

fn read(world: &mut World, call: &Call) -> Answer {
    world.read_notification(call.actor, call.id("thread_id")?, false)?;
    Ok(Reply::no_content().with_status(StatusCode::RESET_CONTENT))
}

fn finish(world: &mut World, call: &Call) -> Answer {
    world.read_notification(call.actor, call.id("thread_id")?, true)?;
    Ok(Reply::no_content())
}

fn subscription(world: &mut World, call: &Call) -> Answer {
    let thread = call.id("thread_id")?;
    let (subscription, reason) = world.thread_subscription(call.actor, thread)?;
    Ok(Reply::ok(call.view(world).thread_subscription(thread, subscription, reason)))
}

fn subscribe(world: &mut World, call: &Call) -> Answer {
    let ignored = call.body.optional("ignored")?.unwrap_or(false);
    world.subscribe_to_thread(call.actor, call.id("thread_id")?, Some(ignored))?;
    subscription(world, call)
}

fn unsubscribe(world: &mut World, call: &Call) -> Answer {
    world.subscribe_to_thread(call.actor, call.id("thread_id")?, None)?;
    Ok(Reply::no_content())
}

fn scope(world: &World, call: &Call) -> Result<Option<RepoId>, ApiError> {
    (!call.path.starts_with("/notifications")).then(|| call.repo(world)).transpose()
}
