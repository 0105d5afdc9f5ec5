//! An agent's model: a loopback server, the wires that it speaks, and where its answers come from.

mod caps;
mod conversation;
mod exchange;
mod handle;
mod listener;
mod provider;
mod relay;
mod served;
mod server;
mod sitting;
mod wire;

pub use caps::Caps;
pub(crate) use conversation::{Progress, Toolbox};
pub(crate) use exchange::{Answer, OfferedTool, Refusal, Request, ToolCall, ToolResult};
pub use handle::ModelSource;
pub(crate) use handle::{KEY, Model};
pub(crate) use listener::Exchange;
pub(crate) use provider::SETTINGS;
pub use provider::{Provider, Service};
pub use served::{ServedModel, ServedScript};
