//! What a webhook asks of the bot.

use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};

/// All that a worker needs, so that it can be stored and taken up after a restart.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    pub(crate) delivery: String,
    pub(crate) installation: u64,
    pub(crate) repository: Repository,
    pub(crate) issue: Issue,
    pub(crate) sender: String,
    pub(crate) request: Request,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Repository {
    pub(crate) name: String,
    pub(crate) full_name: String,
    pub(crate) clone_url: String,
    pub(crate) default_branch: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Issue {
    pub(crate) number: u64,
    pub(crate) title: String,
    pub(crate) body: Option<String>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Request {
    Assigned,
    Retry,
    Status,
    Unknown(String),
}

impl Job {
    /// Marks what this job makes on GitHub, so that a second try can find what the first one made.
    pub(crate) fn key(&self) -> String {
        let hash = digest(&SHA256, self.delivery.as_bytes());
        hash.as_ref()[..4].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}
