//! The record of one webhook, sent once.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One attempt to deliver a webhook, and its answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    /// Counts from 1, in the order in which they were queued. A redelivery has a number of its own.
    pub seq: u64,
    /// `X-GitHub-Delivery`, which a redelivery keeps.
    pub id: String,
    /// `X-GitHub-Event`.
    pub event: String,
    /// The payload's `action`.
    pub action: Option<String>,
    /// The answer's HTTP status; none if there was no answer.
    pub status: Option<u16>,
    /// Why there was no answer.
    pub error: Option<String>,
    /// The App that it went to; none for a repository's webhook.
    pub app: Option<String>,
    /// Where it went.
    pub url: String,
    /// Whether it was sent before.
    pub redelivery: bool,
    /// Whether a test wrote it, rather than something happening on GitHub.
    pub hand_written: bool,
    /// When it was sent, in Unix milliseconds on the real clock. Only the timeline shows it.
    #[serde(skip)]
    pub time_ms: u64,
    /// How long the answer took.
    pub duration_ms: u64,
    /// The request's headers, by lower-case name.
    pub headers: BTreeMap<String, String>,
    /// The start of the answer's body.
    pub response: String,
    /// What was sent.
    pub payload: Value,
}
