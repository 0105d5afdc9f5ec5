//! Who may do what.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What an account may do in a repository. Each role includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Clone, open issues and pull requests, and comment.
    Read,
    /// Also label, assign and close.
    Triage,
    /// Also push and merge.
    Write,
    /// Also change most settings.
    Maintain,
    /// Everything.
    Admin,
}
