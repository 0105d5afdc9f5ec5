//! Git's smart HTTP transport.

mod archive;
mod fetch;
mod gate;
mod packet;
mod program;
mod push;
mod quarantine;
mod report;

pub(crate) use archive::Archive;
pub(crate) use gate::{Route, serve};
