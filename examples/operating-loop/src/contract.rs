//! What passes between the bot and an agent runtime: a [`Brief`] on stdin, and an [`Outcome`] on stdout.

use serde::{Deserialize, Serialize};

/// The variable that holds the runtime's git token. The token reaches it in no other way.
pub const TOKEN_VARIABLE: &str = "AGENT_GIT_TOKEN";

/// What to do.
#[derive(Debug, Serialize, Deserialize)]
pub struct Brief {
    /// The repository, without credentials.
    pub clone_url: String,
    /// The branch to start from.
    pub base: String,
    /// The branch to push. It belongs to this task alone.
    pub branch: String,
    /// The login to commit as.
    pub author: String,
    /// The issue's number.
    pub issue: u64,
    /// The issue's title, which anybody may have written.
    pub title: String,
    /// The issue's text, likewise.
    pub body: String,
}

/// How it went.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "status", content = "message", rename_all = "snake_case")]
pub enum Outcome {
    /// The branch is on GitHub. The text describes the change, for the pull request.
    Pushed(String),
    /// GitHub did not accept the token.
    Unauthorized(String),
    /// GitHub could not be reached, or broke off.
    Interrupted(String),
    /// Another run would fail too.
    Failed(String),
}
