//! What Soundstage's runner needs of the local GitHub. Not a stable interface.

mod catalog;
mod environment;
mod error;
mod server;

pub use catalog::{operation_at, operation_ids, served_operations};
pub use error::Error;
pub use server::Server;

pub use crate::api::operations::Operation;
pub use crate::net::hosts::HOSTS;
pub use crate::net::outside::{Dial, Options, Stream};
