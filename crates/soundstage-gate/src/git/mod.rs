//! Reading the user's repository, and making checkouts of it, with the `git` program.

mod checkout;
mod command;
mod listing;
mod repository;
mod revisions;

pub(crate) use self::command::LOCAL_VARIABLES;
pub(crate) use self::repository::{Difference, Entry, Oid, Repository};
pub(crate) use self::revisions::Span;
