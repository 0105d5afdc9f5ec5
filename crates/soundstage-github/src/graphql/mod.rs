//! The GraphQL API. `engine` executes documents against GitHub's schema; `resources` answers their fields.

mod engine;
mod resources;
mod serve;

pub(crate) use serve::{answer, operations};
