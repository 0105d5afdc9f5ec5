//! The lock on the world, whose release announces what changed and starts the workflows that wait for it.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use soundstage_world::{EventId, InstallationEventId, World};

use super::Outbox;
use super::announce::{announce, announce_installation};
use crate::actions::{Runners, start_due};

/// Every door changes the world through this, so none can forget the webhooks.
pub(crate) struct SharedWorld {
    watched: Mutex<Watched>,
    outbox: Arc<Outbox>,
    runners: Arc<Runners>,
}

struct Watched {
    world: World,
    announced: Announced,
    resets: u64,
}

/// The latest entry of each log that has been announced.
#[derive(Default)]
struct Announced {
    event: Option<EventId>,
    installation: Option<InstallationEventId>,
}

/// Queues the webhooks for whatever its holder did, before the next holder can act.
pub(crate) struct WorldGuard<'a> {
    watched: MutexGuard<'a, Watched>,
    outbox: &'a Arc<Outbox>,
    runners: &'a Runners,
}

impl SharedWorld {
    pub(crate) fn new(world: World, outbox: Arc<Outbox>, runners: Arc<Runners>) -> SharedWorld {
        SharedWorld {
            watched: Mutex::new(Watched { world, announced: Announced::default(), resets: 0 }),
            outbox,
            runners,
        }
    }

    pub(crate) fn lock(&self) -> WorldGuard<'_> {
        WorldGuard { watched: self.watched.lock(), outbox: &self.outbox, runners: &self.runners }
    }
}

impl WorldGuard<'_> {
    /// Resets the world, whose ids then start again, and calls off the deliveries and jobs that still wait.
    pub(crate) fn reset(&mut self) -> soundstage_world::Result<()> {
        self.watched.world.reset()?;
        self.watched.announced = Announced::default();
        self.watched.resets += 1;
        self.outbox.reset();
        self.runners.forget_troubles();
        self.runners.look_at(&self.watched.world);
        Ok(())
    }

    pub(crate) fn resets(&self) -> u64 {
        self.watched.resets
    }
}

impl Deref for WorldGuard<'_> {
    type Target = World;

    fn deref(&self) -> &World {
        &self.watched.world
    }
}

impl DerefMut for WorldGuard<'_> {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.watched.world
    }
}

impl Drop for WorldGuard<'_> {
    fn drop(&mut self) {
        // A second panic would abort the process. The next holder announces these events.
        if std::thread::panicking() {
            return;
        }
        let Watched { world, announced, .. } = &mut *self.watched;
        for event in world.installation_events_after(announced.installation) {
            announced.installation = Some(event.id);
            announce_installation(world, event, self.outbox);
        }
        // Starting a run is an event too.
        while let Some(latest) = world.latest_event().filter(|it| Some(*it) != announced.event) {
            let earlier = announced.event.replace(latest);
            if world.has_hooks() {
                let events: Vec<_> = world.events_after(earlier).filter(|it| !it.seeded).collect();
                announce(world, &events, self.outbox);
            }
            if let Err(error) = start_due(world, earlier) {
                self.runners.note_trouble(format!("a workflow could not be started: {error}"));
            }
            self.runners.look_at(world);
        }
    }
}
