//! One attempt at an issue.

use serde::{Deserialize, Serialize};

/// Saved after each stage, so that a restart skips what is done. The task API shows it as it is.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Task {
    pub(crate) repository: String,
    pub(crate) issue: u64,
    pub(crate) attempt: u32,
    pub(crate) requested_by: String,
    pub(crate) branch: String,
    pub(crate) check_run: Option<u64>,
    /// The runtime's account of its change, once the branch is pushed.
    pub(crate) summary: Option<String>,
    #[serde(flatten)]
    pub(crate) state: State,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub(crate) enum State {
    Running,
    Done { pull_request: u64 },
    Failed { error: String },
}
