//! Webhooks. `announce` turns the world's events into `payloads`, the `outbox` queues them, and `send` posts them.

mod announce;
mod message;
mod outbox;
mod payloads;
mod send;
mod shared_world;

pub(crate) use announce::{enveloped, outside_view};
pub(crate) use message::{Message, Origin, Recipient};
pub(crate) use outbox::{Attempt, Outbox, Outcome};
pub(crate) use payloads::Change;
pub(crate) use shared_world::SharedWorld;
