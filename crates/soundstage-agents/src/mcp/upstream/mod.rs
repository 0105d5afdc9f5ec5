//! The tap as a client: its side of the talk with a real server.

mod audience;
mod connection;
mod fault;
mod headers;
mod legacy;
mod line;
mod program;
mod remote;
mod streamable;
mod switchboard;

pub(super) use audience::{Client, Route};
pub(super) use fault::Fault;
pub(super) use line::Line;
pub(super) use program::{Program, Running};
pub(super) use remote::{Events, Remote, SESSION, text_of};
