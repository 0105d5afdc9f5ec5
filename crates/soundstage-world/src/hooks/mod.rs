//! Webhooks: who is told of which events, and where.

mod events;
mod hook;

pub(crate) use events::NEVER_SENT;
pub use events::{HookEvent, webhook_names};
pub use hook::*;
