//! GitHub, in three layers: one call, the tokens and retries around it, and the operations that the bot needs.

mod client;
mod operations;
mod tokens;
mod transport;

pub(crate) use client::{GitHub, Repo};
pub(crate) use tokens::Scope;
pub use transport::{Call, Credential, Reply, Sending, Transport, connect};
