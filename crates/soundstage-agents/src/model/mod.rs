//! The scripted model: a loopback server, the wires that it speaks, and what it says on them.

mod chat;
mod conversation;
mod exchange;
mod server;

pub(crate) use conversation::{Conversation, Progress, Toolbox};
pub(crate) use exchange::ToolCall;
pub(crate) use server::Server;
