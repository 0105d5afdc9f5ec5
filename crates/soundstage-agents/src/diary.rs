//! What agents and served models say and do, with the times, for the timeline.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use soundstage_core::timeline::{Lane, Moment, laid_out};

use crate::mcp::McpCall;
use crate::transcript::Entry;

/// It is written as things happen, so it also holds a turn that was cut off. Clones share it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Diary {
    /// A served model's name.
    model: Option<String>,
    pages: Arc<Mutex<Pages>>,
}

#[derive(Debug, Default)]
struct Pages {
    moments: Vec<Moment>,
    /// The place and the tool of each call that has no result yet, by its id.
    open: HashMap<String, (usize, String)>,
}

impl Diary {
    pub(crate) fn of_model(name: &str) -> Self {
        Self { model: Some(name.to_owned()), pages: Arc::default() }
    }

    pub(crate) fn moments(&self) -> Vec<Moment> {
        self.pages.lock().moments.clone()
    }

    pub(crate) fn note(&self, time_ms: u64, entry: &Entry) {
        let Pages { moments, open } = &mut *self.pages.lock();
        let (track, title, detail) = match entry {
            Entry::Prompt { text } => ("messages", format!("prompt: {}", text.trim()), text),
            Entry::Message { text } => ("messages", text.clone(), text),
            Entry::ToolCall { id, name, arguments } => {
                open.insert(id.clone(), (moments.len(), name.clone()));
                ("tools", format!("{name}: {}", gist(arguments)), &laid_out(arguments))
            }
            Entry::ToolResult { id, text } => {
                let name = open.remove(id).map_or("result".to_owned(), |(place, name)| {
                    moments[place].duration_ms = time_ms.saturating_sub(moments[place].time_ms);
                    name
                });
                let said = if text.trim().is_empty() { "(nothing)" } else { text.trim() };
                ("tools", format!("{name} → {said}"), text)
            }
        };
        let track = self.model.as_ref().map_or(track.to_owned(), |it| format!("{it} · {track}"));
        moments.push(Moment::new(time_ms, Lane::Agent, &track, &title, detail));
    }

    /// For an agent that tells nothing of its own calls.
    pub(crate) fn note_from_tap(&self, tap_started_ms: u64, call: McpCall) {
        let began = tap_started_ms + call.at_ms as u64;
        let (id, name) = (format!("tap_{}", call.seq), format!("{}.{}", call.server, call.tool));
        let text = call.error.clone().unwrap_or_else(|| call.output());
        self.note(began, &Entry::ToolCall { id: id.clone(), name, arguments: call.arguments });
        self.note(began + call.duration_ms as u64, &Entry::ToolResult { id, text });
        if let Some(result) = self.pages.lock().moments.last_mut() {
            result.bad = call.error.is_some();
        }
    }
}

/// A shell tool's command, or else all the arguments.
fn gist(arguments: &Value) -> String {
    let command = [&arguments["command"], &arguments["cmd"], arguments];
    command.iter().find_map(|it| it.as_str()).map_or_else(|| arguments.to_string(), Into::into)
}
