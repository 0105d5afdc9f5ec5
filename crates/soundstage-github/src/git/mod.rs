//! Git's smart HTTP transport.

mod fetch;
mod gate;
mod packet;
mod program;
mod push;
mod quarantine;
mod report;

pub(crate) use gate::serve;
