//! A small MCP server with rooms, participants, messages and a memory for each room.

mod document;
mod memory;
mod rooms;
mod server;
mod tools;

pub use memory::{DiskMemory, Facts, Memory};
pub use server::run;
