//! What an agent's session updates say of a turn.

use std::collections::HashMap;

use agent_client_protocol_schema::v1::{
    self as protocol, ContentBlock, ContentChunk, MessageId, SessionUpdate, ToolCall,
    ToolCallContent, ToolCallId, ToolCallStatus,
};
use serde_json::{Value, json};
use soundstage_core::event::now_ms;
use soundstage_core::model::Usage;

use crate::transcript::{Entry, Transcript};

enum Event {
    Said(String, Option<MessageId>),
    Began(ToolCallId),
    Ended(ToolCallId),
}

#[derive(Default)]
pub(super) struct Account {
    /// Each with the time at which it began.
    events: Vec<(u64, Event)>,
    /// Each as its latest update left it: a call may be announced before its arguments are known.
    calls: HashMap<ToolCallId, ToolCall>,
}

impl Account {
    pub(super) fn note(&mut self, update: SessionUpdate) {
        match update {
            SessionUpdate::AgentMessageChunk(ContentChunk {
                content: ContentBlock::Text(content),
                message_id,
                ..
            }) => match self.events.last_mut() {
                Some((_, Event::Said(text, id))) if *id == message_id => {
                    text.push_str(&content.text)
                }
                _ => self.events.push((now_ms(), Event::Said(content.text, message_id))),
            },
            SessionUpdate::ToolCall(new) => {
                self.change(new.tool_call_id.clone(), |call| *call = new)
            }
            SessionUpdate::ToolCallUpdate(update) => {
                self.change(update.tool_call_id, |call| call.update(update.fields));
            }
            _ => {}
        }
    }

    fn change(&mut self, id: ToolCallId, change: impl FnOnce(&mut ToolCall)) {
        let call = self.calls.entry(id.clone()).or_insert_with(|| {
            self.events.push((now_ms(), Event::Began(id.clone())));
            ToolCall::new(id.clone(), "")
        });
        let had_ended = has_ended(call);
        change(call);
        if has_ended(call) && !had_ended {
            self.events.push((now_ms(), Event::Ended(id)));
        }
    }

    /// What it said last, unless it went on to call a tool.
    pub(super) fn final_message(&self) -> String {
        match self.events.iter().rfind(|(_, event)| !matches!(event, Event::Ended(_))) {
            Some((_, Event::Said(text, _))) => text.clone(),
            _ => String::new(),
        }
    }

    pub(super) fn add_to(&self, transcript: &mut Transcript) {
        for (time_ms, event) in &self.events {
            let entry = match event {
                Event::Said(text, _) if text.is_empty() => continue,
                Event::Said(text, _) => Entry::Message { text: text.clone() },
                Event::Began(id) => {
                    let call = &self.calls[id];
                    Entry::ToolCall {
                        id: id.to_string(),
                        name: call.name.as_ref().unwrap_or(&call.title).clone(),
                        arguments: call.raw_input.clone().unwrap_or_else(|| json!({})),
                    }
                }
                Event::Ended(id) => {
                    Entry::ToolResult { id: id.to_string(), text: result(&self.calls[id]) }
                }
            };
            transcript.push_at(*time_ms, entry);
        }
    }
}

fn has_ended(call: &ToolCall) -> bool {
    matches!(call.status, ToolCallStatus::Completed | ToolCallStatus::Failed)
}

fn result(call: &ToolCall) -> String {
    let texts = call.content.iter().filter_map(|content| match content {
        ToolCallContent::Content(protocol::Content { content: ContentBlock::Text(it), .. }) => {
            Some(it.text.as_str())
        }
        _ => None,
    });
    match (texts.collect::<Vec<_>>().join("\n"), &call.raw_output) {
        (text, Some(Value::String(raw))) if text.is_empty() => raw.clone(),
        (text, Some(raw)) if text.is_empty() => raw.to_string(),
        (text, _) => text,
    }
}

/// Agents differ on whether cached and reasoning tokens are inside their counts. The total tells.
pub(super) fn usage(reported: &protocol::Usage) -> Option<Usage> {
    let counted = reported.input_tokens.saturating_add(reported.output_tokens);
    let beside = reported.total_tokens.saturating_sub(counted);
    let reasoning = reported.thought_tokens.unwrap_or_default().min(beside);
    (counted > 0).then(|| Usage {
        input_tokens: reported.input_tokens + (beside - reasoning),
        output_tokens: reported.output_tokens + reasoning,
        cost_usd: None,
    })
}
