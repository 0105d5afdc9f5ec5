//! The caches of workflows.

use serde::Deserialize;
use soundstage_world::{CacheId, Direction, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::{Json, object};

pub(super) const ROUTES: &[Route] = &[
    route("actions/get-actions-cache-list", list),
    route("actions/get-actions-cache-usage", usage),
    route("actions/delete-actions-cache-by-id", delete),
    route("actions/delete-actions-cache-by-key", delete_by_key),
];

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Sort {
    CreatedAt,
    LastAccessedAt,
    SizeInBytes,
}

fn list(world: &mut World, call: &Call) -> Answer {
    let mut all = world.caches(call.actor, call.repo(world)?, call.query.get("ref"))?;
    all.retain(|it| it.key.starts_with(call.query.get("key").unwrap_or_default()));
    let sort = call.query.choice_or("sort", Sort::LastAccessedAt);
    call.query.sort(&mut all, Direction::Desc, |it| match sort {
        Sort::CreatedAt => (Some(it.created_at), 0, it.id),
        Sort::LastAccessedAt => (Some(it.accessed_at), 0, it.id),
        Sort::SizeInBytes => (None, it.size, it.id),
    });
    let page = call.page(&all);
    let items = Json::array(page.items.iter().map(|it| call.view(world).cache(it.id)));
    Ok(page.reply(object! { "total_count": all.len(), "actions_caches": items }))
}

fn usage(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let all = world.caches(call.actor, repo, None)?;
    Ok(Reply::ok(object! {
        "full_name": world.full_name(repo),
        "active_caches_size_in_bytes": all.iter().map(|it| it.size).sum::<usize>(),
        "active_caches_count": all.len(),
    }))
}

fn delete(world: &mut World, call: &Call) -> Answer {
    let id: CacheId = call.id("cache_id")?;
    world.delete_caches(call.actor, call.repo(world)?, None, |it| it.id == id)?;
    Ok(Reply::no_content())
}

fn delete_by_key(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let key = call.query.get("key").ok_or_else(|| ApiError::missing("key"))?;
    let ids = world.delete_caches(call.actor, repo, call.query.get("ref"), |it| it.key == key)?;
    let items = Json::array(ids.iter().map(|id| call.view(world).cache(*id)));
    Ok(Reply::ok(object! { "total_count": ids.len(), "actions_caches": items }))
}
