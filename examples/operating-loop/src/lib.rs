//! A GitHub App that turns an assigned issue into a draft pull request.
//!
//! A webhook becomes a job in the store before it is answered. A worker takes the job, has an agent runtime push a
//! branch, opens the pull request, and reports through a check run and one status comment.

mod agent;
mod bot;
mod config;
pub mod contract;
mod error;
mod github;
mod job;
mod server;
mod status;
mod store;
mod task;
mod webhook;
mod work;

pub use bot::Bot;
pub use config::Config;
pub use error::{Error, Result};
pub use github::{Call, Credential, Reply, Sending, Transport, connect};
pub use server::serve;
