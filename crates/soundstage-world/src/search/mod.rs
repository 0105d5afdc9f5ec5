//! Search. `query` parses, `engine` filters and orders, and each kind of result has a file with its qualifiers.

mod accounts;
mod code;
mod commits;
mod discussions;
mod engine;
mod issues;
mod labels;
mod lag;
mod projects;
mod query;
#[cfg(test)]
mod query_spelling;
#[cfg(test)]
mod query_tests;
pub(crate) mod ranges;
mod repos;
mod reviews;
mod topics;
mod words;

pub use code::FoundFile;
pub use commits::FoundCommit;
pub use engine::{SEARCH_LIMIT, Search};
pub(crate) use lag::SearchLag;
pub use query::Syntax;
pub use topics::FoundTopic;
