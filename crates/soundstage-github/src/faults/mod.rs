//! Misbehaviour on request. Each door asks the `list` whether a call is disturbed, and lets the `disturbance` play out.

mod answers;
mod disturbance;
mod list;
mod sweeper;

pub(crate) use answers::{dropped, is_dropped, message, plain, retry_seconds};
pub(crate) use disturbance::{Disturbance, record, serve};
pub(crate) use list::Faults;
pub(crate) use sweeper::Sweeper;
pub use sweeper::{Outage, Seen};
