//! The webhooks of repositories and Apps, and their deliveries.

use std::sync::Arc;

use http::StatusCode;
use serde::Deserialize;
use soundstage_world::{
    Hook, HookConfig, HookOwner, HookSettings, HookTrial, Level, RepoId, World,
};

use crate::api::{Answer, ApiError, Call, Input, Reply, Route, route};
use crate::json::Json;
use crate::webhooks::{Attempt, Recipient};

pub(super) const ROUTES: &[Route] = &[
    route("repos/list-webhooks", list),
    route("repos/create-webhook", create),
    route("repos/get-webhook", get),
    route("repos/update-webhook", update),
    route("repos/delete-webhook", delete),
    route("repos/ping-webhook", |world, call| try_out(world, call, HookTrial::Ping)),
    route("repos/test-push-webhook", |world, call| try_out(world, call, HookTrial::Push)),
    route("repos/get-webhook-config-for-repo", get_config),
    route("repos/update-webhook-config-for-repo", update_config),
    route("repos/list-webhook-deliveries", list_deliveries),
    route("repos/get-webhook-delivery", get_delivery),
    route("repos/redeliver-webhook-delivery", redeliver),
    route("apps/get-webhook-config-for-app", get_config),
    route("apps/update-webhook-config-for-app", update_config),
    route("apps/list-webhook-deliveries", list_deliveries),
    route("apps/get-webhook-delivery", get_delivery),
    route("apps/redeliver-webhook-delivery", redeliver),
];

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Status {
    Success,
    Failure,
}

fn list(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let hooks = world.repo_hooks(call.actor, repo, Level::Read)?;
    Ok(call.page(hooks).list(|hook| render(world, call, repo, hook)))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    if let Some(name) = call.body.optional::<&str>("name")?.filter(|name| *name != "web") {
        return Err(ApiError::invalid("name", name));
    }
    let settings = HookSettings {
        config: nested_config(call)?.unwrap_or_default(),
        events: call.body.optional("events")?.unwrap_or_else(|| vec!["push".to_owned()]),
        active: call.body.optional("active")?.unwrap_or(true),
    };
    let id = world.create_hook(call.actor, repo, settings)?;
    Ok(Reply::created(render(world, call, repo, &world[id])))
}

fn get(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(render(world, call, call.repo(world)?, named(world, call, Level::Read)?)))
}

/// A `config` replaces the whole of the old one, its secret included.
fn update(world: &mut World, call: &Call) -> Answer {
    let Hook { id, mut settings, .. } = named(world, call, Level::Write)?.clone();
    let names = |member| call.body.optional::<Vec<String>>(member).map(Option::unwrap_or_default);
    settings.config = nested_config(call)?.unwrap_or(settings.config);
    call.body.set("active", &mut settings.active)?;
    call.body.set("events", &mut settings.events)?;
    settings.events.extend(names("add_events")?);
    let removed = names("remove_events")?;
    settings.events.retain(|name| !removed.contains(name));
    world.update_hook(call.actor, call.repo(world)?, id, settings)?;
    get(world, call)
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_hook(call.actor, call.repo(world)?, call.id("hook_id")?)?;
    Ok(Reply::no_content())
}

fn try_out(world: &mut World, call: &Call, trial: HookTrial) -> Answer {
    world.try_hook(call.actor, call.repo(world)?, call.id("hook_id")?, trial)?;
    Ok(Reply::no_content())
}

fn get_config(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).hook_config(named(world, call, Level::Read)?)))
}

fn update_config(world: &mut World, call: &Call) -> Answer {
    let Hook { id, owner, mut settings, .. } = named(world, call, Level::Write)?.clone();
    settings.config = configured(settings.config, call.body)?;
    match owner {
        HookOwner::App(_) => world.configure_app_hook(call.actor, settings.config)?,
        HookOwner::Repo(repo) => world.update_hook(call.actor, repo, id, settings)?,
    }
    get_config(world, call)
}

/// Pages by cursor, which names the last delivery of the page before.
fn list_deliveries(world: &mut World, call: &Call) -> Answer {
    let history = call.outbox.history(named(world, call, Level::Read)?.id);
    let status: Option<Status> = call.query.choice("status")?;
    let cursor =
        call.query.get("cursor").map_or(Some(u64::MAX), |it| it.strip_prefix("v1_")?.parse().ok());
    let cursor = cursor.ok_or_else(|| ApiError::new(400, "Invalid cursor"))?;
    let ended =
        history.iter().filter(|it| it.seq < cursor).filter_map(|it| Some((it, it.outcome()?)));
    let mut wanted = ended.filter(|(_, outcome)| {
        status.as_ref().is_none_or(|status| (*status == Status::Success) == outcome.is_success())
    });
    let page: Vec<_> = wanted.by_ref().take(call.per_page()).collect();
    let reply =
        Reply::ok(Json::array(page.iter().map(|(attempt, outcome)| attempt.listed(outcome))));
    let Some((last, _)) = wanted.next().and(page.last()) else { return Ok(reply) };
    let filter = call.query.get("status").map(|it| format!("&status={it}")).unwrap_or_default();
    let query = format!("per_page={}&cursor=v1_{}{filter}", call.per_page(), last.seq);
    Ok(reply.with_header("link", &format!("<{}{}?{query}>; rel=\"next\"", call.base, call.path)))
}

fn get_delivery(world: &mut World, call: &Call) -> Answer {
    let attempt = delivery(call, named(world, call, Level::Read)?)?;
    Ok(Reply::ok(attempt.in_full(attempt.outcome().ok_or_else(ApiError::not_found)?)))
}

fn redeliver(world: &mut World, call: &Call) -> Answer {
    let hook = named(world, call, Level::Write)?;
    call.outbox.queue_again(Recipient::of(world, hook), &*delivery(call, hook)?);
    Ok(Reply::json(StatusCode::ACCEPTED, Json::object()))
}

/// The webhook in the path, or else that of the App whose JWT was shown.
fn named<'a>(world: &'a World, call: &Call, level: Level) -> Result<&'a Hook, ApiError> {
    if call.optional_param("hook_id").is_none() {
        return Ok(world.app_hook(world.authenticated_app(call.actor)?.id)?);
    }
    Ok(world.repo_hook(call.actor, call.repo(world)?, call.id("hook_id")?, level)?)
}

fn delivery(call: &Call, hook: &Hook) -> Result<Arc<Attempt>, ApiError> {
    let seq = call.number("delivery_id")?;
    call.outbox
        .history(hook.id)
        .into_iter()
        .find(|it| it.seq == seq)
        .ok_or_else(ApiError::not_found)
}

fn nested_config(call: &Call) -> Result<Option<HookConfig>, ApiError> {
    let members: Option<serde_json::Map<_, _>> = call.body.optional("config")?;
    let input = members.map(|members| Input { json: members.into(), bytes: Default::default() });
    input.map(|input| configured(HookConfig::default(), &input)).transpose()
}

fn configured(mut config: HookConfig, input: &Input) -> Result<HookConfig, ApiError> {
    input.set("url", &mut config.url)?;
    input.set("content_type", &mut config.content_type)?;
    config.secret = input.optional("secret")?.or(config.secret);
    match input.text_or_number("insecure_ssl")?.as_deref() {
        None => {}
        Some(flag @ ("0" | "1")) => config.insecure_ssl = flag == "1",
        Some(other) => return Err(ApiError::invalid("insecure_ssl", other)),
    }
    Ok(config)
}

fn render(world: &World, call: &Call, repo: RepoId, hook: &Hook) -> Json {
    let history = call.outbox.history(hook.id);
    call.view(world).hook(repo, hook, history.first().and_then(|attempt| attempt.outcome()))
}
