//! Webhooks: who is told of which events, and where.

mod events;
mod hook;

pub use events::HookEvent;
pub(crate) use events::NEVER_SENT;
pub use hook::*;
