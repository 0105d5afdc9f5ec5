//! The control API: what a test may do to the local GitHub, and the program under test may not.

mod handlers;
mod request;
mod serve;
mod server;

pub(crate) use serve::{PREFIX, serve};
pub(crate) use server::{Control, QUIET, SETTLE_TIMEOUT};
