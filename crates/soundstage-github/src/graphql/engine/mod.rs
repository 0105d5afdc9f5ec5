//! Executes documents against GitHub's schema. It knows GraphQL and GitHub's dialect of it, but no resource.

mod arguments;
mod coercion;
mod connection;
mod document;
mod error;
mod execution;
mod field;
mod limits;
mod node;
mod output;
mod refusals;
mod registry;
mod request;
mod schema;

pub(super) use arguments::Arg;
pub(super) use connection::{Edge, Rank};
pub(super) use error::{Error, ErrorKind};
pub(super) use field::Field;
pub(super) use limits::Cost;
pub(super) use node::Node;
pub(super) use output::{Object, Output, Resolved, ok, payload};
pub(super) use registry::{Planned, Registry, Row, change};
pub(super) use request::{Context, execute};
