//! Any agent that speaks the Agent Client Protocol.

mod account;
mod client;
mod connection;
mod driver;
mod outcome;

pub(super) use driver::DRIVER;
