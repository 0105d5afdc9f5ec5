//! The record of deliveries, and those that a test causes itself.

use std::sync::Arc;

use serde_json::Value;
use soundstage_core::delivery::Delivery;

use super::{Error, Server};
use crate::webhooks::{Message, Recipient};

impl Server {
    /// The deliveries after the one numbered `after_seq` that have been answered or have failed; 0 gives all.
    pub fn deliveries(&self, after_seq: u64) -> Vec<Delivery> {
        self.0.outbox.after(after_seq)
    }

    /// The number of the latest delivery, which may still be queued; 0 before any.
    pub fn last_delivery_seq(&self) -> u64 {
        self.0.outbox.last_seq()
    }

    /// Sends `payload` to an App as it is, after what is already queued, and waits for the outcome.
    ///
    /// Unless `signed`, its signatures are well formed but made with another secret.
    pub async fn deliver(
        &self,
        app: &str,
        event: &str,
        payload: Value,
        signed: bool,
    ) -> Result<Delivery, Error> {
        if event.is_empty() || !event.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::BadEvent(event.escape_debug().to_string()));
        }
        let record = {
            let world = self.0.world.lock();
            let hook = world.app(app).and_then(|app| world.app_hook(app.id));
            let hook = hook.map_err(|_| Error::NoWebhook(app.to_owned()))?;
            let message = Message::hand_written(hook, event, &payload, signed);
            self.0.outbox.queue(Recipient::of(&world, hook), Arc::new(message))
        };
        record.await.map_err(|_| Error::Stopped)
    }

    /// Sends the latest delivery, or the latest of this event, again with the same id and bytes, and waits for the
    /// outcome. Those to a webhook that has been deleted do not count.
    pub async fn redeliver(&self, event: Option<&str>) -> Result<Delivery, Error> {
        let record = {
            let world = self.0.world.lock();
            let attempts =
                self.0.outbox.recent(|it| event.is_none_or(|name| name == it.message.event));
            let latest = attempts.iter().find_map(|it| Some((it, world.find(it.to.hook).ok()?)));
            let (attempt, hook) = latest.ok_or_else(|| {
                Error::NoDelivery(
                    event.map_or("webhook".into(), |name| format!("`{name}` webhook")),
                )
            })?;
            self.0.outbox.queue_again(Recipient::of(&world, hook), attempt)
        };
        record.await.map_err(|_| Error::Stopped)
    }

    /// Waits until no request is in flight, and no delivery is queued or unanswered.
    pub async fn settle(&self) {
        self.0.activity.quiet().await;
    }

    /// Waits until no delivery is queued or unanswered, whatever requests are in flight.
    pub async fn deliveries_answered(&self) {
        self.0.outbox.answered().await;
    }

    /// A number that grows whenever a client's request starts or a delivery is queued.
    pub fn activity(&self) -> u64 {
        self.0.activity.begun()
    }
}
