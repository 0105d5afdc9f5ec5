//! Starts the runs that are due, each with its event's payload.

use std::sync::Arc;

use serde_json::Value;
use soundstage_core::variables::as_text;
use soundstage_world::{Actor, DueRun, Event, EventId, Result, RunId, Timestamp, World};

use crate::json::{Json, object};
use crate::webhooks::{Change, enveloped, outside_view};

/// `batch` is all that one operation caused, and `since` the event before it.
pub(crate) fn start_due(world: &mut World, since: Option<EventId>) -> Result<()> {
    let batch: Vec<&Event> = world.events_after(since).filter(|it| !it.seeded).collect();
    let mut starts = Vec::new();
    for event in batch.iter().filter(|event| world.find(event.repo).is_ok()) {
        let actor = Actor::of(event.actor);
        let view = outside_view(world, &actor);
        for notice in (Change { view, event, batch: &batch }).notices() {
            let name = notice.event.name();
            let due = world.due_runs(event, notice.repo, name, notice.action)?;
            if !due.is_empty() {
                let members = (notice.members)()?;
                let payload =
                    shared(enveloped(view, event.actor, notice.repo, name, notice.action, members));
                starts.extend(due.into_iter().map(|due| (due, Arc::clone(&payload))));
            }
        }
    }
    starts.into_iter().try_for_each(|(due, payload)| world.start_run(due, payload).map(drop))
}

pub(crate) fn start_dispatched(world: &mut World, due: DueRun) -> Result<RunId> {
    // The payload has every input as text, where the `inputs` context keeps its type.
    let inputs: Value =
        due.cause.inputs.iter().map(|(name, it)| (name.clone(), as_text(it))).collect();
    let members = object! { "inputs": inputs, "ref": due.cause.reference, "workflow": due.path };
    start(world, due, members)
}

/// Starts what the clock has passed since then.
pub(crate) fn start_scheduled(world: &mut World, since: Timestamp) -> Result<()> {
    world.scheduled_runs(since)?.into_iter().try_for_each(|due| {
        let members = object! { "schedule": due.cause.schedule, "workflow": due.path };
        start(world, due, members).map(drop)
    })
}

fn start(world: &mut World, due: DueRun, members: Json) -> Result<RunId> {
    let (sender, actor) = (due.cause.actor, Actor::of(due.cause.actor));
    let payload =
        enveloped(outside_view(world, &actor), sender, due.repo, &due.cause.event, None, members);
    world.start_run(due, shared(payload))
}

fn shared(payload: Json) -> Arc<Value> {
    Arc::new(serde_json::from_slice(&payload.into_bytes()).unwrap_or_default())
}
