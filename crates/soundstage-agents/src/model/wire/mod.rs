//! The four APIs by which agents talk to models, a file each.

mod chat;
mod gemini;
mod json;
mod messages;
mod responses;
mod route;

pub(super) use route::{Hearing, Output, Purpose, Route, Wire};
