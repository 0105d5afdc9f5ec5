//! What Soundstage's runner needs of the local GitHub. Not a stable interface.

mod actions;
mod apps;
mod background;
mod catalog;
mod ending;
mod environment;
mod error;
mod faults;
mod guest;
mod server;
mod snapshot;
mod sweep;
mod timeline;
mod webhooks;
mod world_file;

pub use background::{Background, Listeners};
pub use catalog::{operation_at, operation_ids, served_operations};
pub(crate) use environment::identity;
pub use error::Error;
pub use server::Server;
pub use world_file::read_world;

pub use crate::actions::JobHost;
pub use crate::api::operations::Operation;
pub use crate::audit::Calls;
pub use crate::faults::{Outage, Seen};
pub use crate::net::hosts::HOSTS;
pub use crate::net::outside::{Dial, Options, Stream};
