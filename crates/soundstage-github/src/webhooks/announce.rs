//! Decides who is told of each event, and queues their deliveries.

use std::sync::Arc;

use soundstage_world::{
    AccountId, AccountKind, Actor, Event, EventKind, Hook, HookEvent, HookOwner, HookTrial,
    InstallationChange, InstallationEvent, RepoId, Result, World,
};

use super::message::new_guid;
use super::payloads::{Audience, Change, Notice};
use super::{Message, Origin, Outbox, Recipient};
use crate::api::Media;
use crate::json::{Json, object};
use crate::node_id::node_id;
use crate::render::View;

/// The world as a payload shows it.
pub(crate) fn outside_view<'a>(world: &'a World, actor: &'a Actor) -> View<'a> {
    View { world, api: "https://api.github.com", actor, media: Media::Json }
}

/// `events` are all that one operation caused.
pub(super) fn announce(world: &World, events: &[&Event], outbox: &Arc<Outbox>) {
    for event in events.iter().filter(|event| world.find(event.repo).is_ok()) {
        let actor = Actor::of(event.actor);
        let view = outside_view(world, &actor);
        let (change, sender) = (Change { view, event, batch: events }, event.actor);
        if let EventKind::HookTried(hook, trial) = event.kind {
            let (name, payload) = match trial {
                HookTrial::Ping => ("ping", Some(Ok(change.ping(&world[hook])))),
                HookTrial::Push => (HookEvent::Push.name(), change.latest_push()),
            };
            if let Some(payload) = payload {
                let payload = payload.map(|it| enveloped(view, sender, event.repo, name, None, it));
                post(change, outbox, &[&world[hook]], event.repo, name, None, &payload);
            }
        }
        for Notice { event, action, repo, audience, members } in change.notices() {
            let is_addressed = |hook: &&Hook| match audience {
                Audience::All => true,
                Audience::App(app) => hook.owner == HookOwner::App(app),
            };
            let hooks: Vec<_> = world.subscribers(repo, event).filter(is_addressed).collect();
            if !hooks.is_empty() {
                let name = event.name();
                let payload = members().map(|it| enveloped(view, sender, repo, name, action, it));
                post(change, outbox, &hooks, repo, name, action, &payload);
            }
        }
    }
}

/// Every App with a webhook hears of changes to its installation.
pub(super) fn announce_installation(
    world: &World,
    event: &InstallationEvent,
    outbox: &Arc<Outbox>,
) {
    let Ok(hook) = world.app_hook(world[event.installation].app) else { return };
    let actor = Actor::of(event.actor);
    let view = outside_view(world, &actor);
    let action = match event.change {
        InstallationChange::Deleted => "deleted",
        InstallationChange::Suspended => "suspend",
        InstallationChange::Unsuspended => "unsuspend",
    };
    let mut payload =
        object! { "action": action, "installation": view.installation(event.installation) };
    if event.change == InstallationChange::Deleted {
        let repos = world.all_repos().map(|repo| {
            object! {
                "id": repo.id,
                "node_id": node_id("R", repo.id),
                "name": repo.name,
                "full_name": world.full_name(repo.id),
                "private": repo.settings.private,
            }
        });
        payload.insert("repositories", &Json::array(repos));
    }
    let message = Message {
        guid: new_guid(),
        event: "installation".to_owned(),
        action: Some(action.to_owned()),
        repo: None,
        payload: object! { ..payload, "sender": view.user(event.actor) }.into_bytes().into(),
        content_type: hook.settings.config.content_type,
        origin: Origin::Event,
    };
    outbox.queue(Recipient::of(world, hook), Arc::new(message));
}

/// Adds the members that every payload about a repository has.
pub(crate) fn enveloped(
    view: View,
    sender: AccountId,
    repo: RepoId,
    name: &str,
    action: Option<&str>,
    mut payload: Json,
) -> Json {
    let owner = &view.world[view.world[repo].owner];
    payload.insert_some("action", action);
    // A push brings its own form of the repository.
    payload
        .insert_some("repository", (name != HookEvent::Push.name()).then(|| view.repository(repo)));
    let is_org = owner.kind == AccountKind::Organization;
    payload.insert_some("organization", is_org.then(|| view.organization(owner.id)));
    object! { ..payload, "sender": view.user(sender) }
}

fn post(
    change: Change,
    outbox: &Arc<Outbox>,
    hooks: &[&Hook],
    repo: RepoId,
    event: &str,
    action: Option<&str>,
    payload: &Result<Json>,
) {
    let (world, guid) = (change.view.world, new_guid());
    for hook in hooks {
        let recipient = Recipient::of(world, hook);
        let installation = recipient.installation;
        let (payload, origin) = match payload {
            Ok(payload) => {
                let mut payload = payload.clone();
                let named =
                    installation.map(|id| object! { "id": id, "node_id": node_id("II", id) });
                payload.insert_some("installation", named);
                (payload, Origin::Event)
            }
            Err(error) => (Json::object(), Origin::Unrendered(error.to_string())),
        };
        let message = Message {
            guid: guid.clone(),
            event: event.to_owned(),
            action: action.map(str::to_owned),
            repo: Some(repo),
            payload: payload.into_bytes().into(),
            content_type: hook.settings.config.content_type,
            origin,
        };
        outbox.queue(recipient, Arc::new(message));
    }
}
