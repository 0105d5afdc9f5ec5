//! The GraphQL API, asked directly.

mod client;
mod connections;
mod git;
mod mutations;
mod protocol;
mod reviews;
mod rules;
