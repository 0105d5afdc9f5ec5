//! Agent drivers and the scripted model server.
//!
//! One player steps through a turn's script. The `builtin` driver acts on it directly; for a real
//! agent, the model server turns it into calls of that agent's own tools.

mod agent;
mod diary;
mod drivers;
mod files;
mod input;
mod judge;
mod mcp;
mod model;
pub mod outside;
mod recording;
mod script;
mod sse;
mod transcript;

pub use agent::{Agent, Reply, Setup, Turn, TurnRecord};
pub use drivers::{AgentProgram, DESKTOP_OPT_IN, Desktop, DriverInfo, agent_programs, drivers};
pub use judge::{Exhibit, Judge, JudgeApi};
pub use mcp::{Caller, Endpoint, McpCall, McpServer, McpSource, Tap, TapSetup};
pub use mcp::{bridge, bridge_stdio};
pub use model::{Caps, ModelSource, Provider, ServedModel, ServedScript, Service};
pub use recording::{check_recording, recording_file};
pub use transcript::Entry;
