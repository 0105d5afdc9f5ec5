//! What was said and done in a turn, in one format for every agent.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;
use soundstage_core::failure::Failure;

use crate::files;

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Entry {
    Prompt { text: String },
    Message { text: String },
    ToolCall { id: String, name: String, arguments: Value },
    ToolResult { id: String, text: String },
}

#[derive(Debug, Default)]
pub(crate) struct Transcript(Vec<Entry>);

impl Transcript {
    pub(crate) fn push(&mut self, entry: Entry) {
        self.0.push(entry);
    }

    /// Adds a message, unless it is empty.
    pub(crate) fn say(&mut self, text: &str) {
        if !text.is_empty() {
            self.push(Entry::Message { text: text.to_owned() });
        }
    }

    pub(crate) fn save(&self, evidence: &Path) -> Result<(), Failure> {
        let file = evidence.join("transcript.json");
        let json = serde_json::to_string_pretty(&self.0)
            .map_err(|error| files::cannot("write", &file, &error.into()))?;
        files::write(&file, json + "\n")
    }
}
