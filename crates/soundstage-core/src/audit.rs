//! The record of one call to the local GitHub.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One call. It never holds a token's value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AuditEntry {
    /// Counts from 1, in the order in which the calls were answered.
    pub seq: u64,
    /// When it was answered, in Unix milliseconds on the real clock. Only the timeline shows it.
    #[serde(skip)]
    pub time_ms: u64,
    /// The caller's login; none without a valid token.
    pub actor: Option<String>,
    /// Which part of the case made the call.
    pub source: Source,
    /// The token that was sent, if it was valid.
    pub token: Option<TokenFacts>,
    /// The door that the call came through.
    pub via: Via,
    /// GitHub's OpenAPI operation id, or `git/push`, `git/fetch` and the like; none for a route that GitHub lacks.
    pub operation: Option<String>,
    /// The HTTP method.
    pub method: String,
    /// The path, without the query.
    pub path: String,
    /// The query string.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    /// Whether the call asked for a change, granted or not.
    pub write: bool,
    /// The HTTP status, or its REST equivalent where GraphQL or git reports a refusal inside a 200.
    pub status: u16,
    /// What was sent.
    pub body: Value,
    /// The operations and GraphQL fields that the call needed, which GitHub has and the local GitHub lacks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unimplemented: Vec<String>,
    /// The token that the call made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub minted: Option<TokenFacts>,
    /// How a fault disturbed the call. `status` is what the caller got, and 0 for a dropped connection.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    /// What went wrong, where the local GitHub itself broke and answered 500.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}

/// The part of a case that holds a token.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// A `run` or `api` step, or the command under `exec`.
    Step,
    /// The agent, or a command that it ran.
    Agent,
    /// A service.
    Service,
    /// A workflow's job.
    Workflow,
}

/// How a call reached the local GitHub.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    /// The REST API.
    Rest,
    /// The GraphQL API.
    Graphql,
    /// Git's HTTP transport.
    Git,
    /// A page or a download.
    Web,
}

/// What may be said about a token.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TokenFacts {
    /// Tells one token from another within a case.
    pub id: u64,
    /// Who holds it.
    pub kind: TokenKind,
    /// `read` or `write` by permission; empty for a user's token, which can do whatever the user can.
    pub permissions: BTreeMap<String, String>,
}

/// Who holds a token.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TokenKind {
    /// A person.
    User,
    /// An App, by JWT.
    App,
    /// An App's installation.
    Installation,
    /// A workflow's job.
    Workflow,
}

/// What one installation token was granted, and how much of that it needed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TokenUse {
    /// The id that the audit trail shows.
    pub id: u64,
    /// The App's bot.
    pub actor: String,
    /// Whether the App minted it. The other kind is what a step with `as` gets.
    pub minted: bool,
    /// The repositories that it was limited to; none if it was good for all.
    pub repositories: Option<Vec<String>>,
    /// `read` or `write`, by permission.
    pub granted: BTreeMap<String, String>,
    /// The highest level of each permission that a call relied on.
    pub used: BTreeMap<String, String>,
    /// The permissions that a call needed and the token lacked.
    pub denied: BTreeMap<String, String>,
}
