//! What was said and done in a turn, in one format for every agent.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_core::event::now_ms;
use soundstage_core::failure::Failure;

use crate::diary::Diary;
use crate::files;

/// One thing that was said or done.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Entry {
    /// What the agent was asked.
    Prompt {
        /// All of it.
        text: String,
    },
    /// What the model said.
    Message {
        /// Never empty.
        text: String,
    },
    /// The model's call of one of the agent's tools.
    ToolCall {
        /// What its result refers to it by.
        id: String,
        /// The agent's own name for the tool.
        name: String,
        /// As the model gave them.
        arguments: Value,
    },
    /// What the agent told the model of a call.
    ToolResult {
        /// The call's.
        id: String,
        /// As the agent formatted it.
        text: String,
    },
}

#[derive(Debug, Default)]
pub(crate) struct Transcript {
    entries: Vec<Entry>,
    diary: Diary,
}

impl Transcript {
    pub(crate) fn new(diary: &Diary) -> Self {
        Self { entries: Vec::new(), diary: diary.clone() }
    }

    pub(crate) fn push(&mut self, entry: Entry) {
        self.push_at(now_ms(), entry);
    }

    /// Adds what happened earlier.
    pub(crate) fn push_at(&mut self, time_ms: u64, entry: Entry) {
        self.diary.note(time_ms, &entry);
        self.entries.push(entry);
    }

    pub(crate) fn has_calls(&self) -> bool {
        self.entries.iter().any(|entry| matches!(entry, Entry::ToolCall { .. }))
    }

    pub(crate) fn last(&self) -> Option<&Entry> {
        self.entries.last()
    }

    /// Adds a message, unless it is empty.
    pub(crate) fn say(&mut self, text: &str) {
        if !text.is_empty() {
            self.push(Entry::Message { text: text.to_owned() });
        }
    }

    pub(crate) fn save(&self, evidence: &Path) -> Result<(), Failure> {
        let file = evidence.join("transcript.json");
        let json = serde_json::to_string_pretty(&self.entries)
            .map_err(|error| files::cannot("write", &file, &error.into()))?;
        files::write(&file, json + "\n")
    }
}

impl From<Transcript> for Vec<Entry> {
    fn from(transcript: Transcript) -> Self {
        transcript.entries
    }
}
