//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::json::{frame, id, items, present, required, string, text, usage};
use super::route::{Form, Hearing, Output};
use crate::model::exchange::{Answer, OfferedTool, Request, ToolCall, ToolResult};

/// Tokens from the cache are counted apart from the rest.
const INPUTS: [&str; 3] =
    ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];

pub(super) fn request(body: &Value) -> Result<Request, String> {
    let messages = required(body, "messages")?;
    // A tool without a schema is one that the provider runs.
    let tool = |tool: &Value| {
        let schema = present(&tool["input_schema"])?;
        Some(OfferedTool { name: string(&tool["name"]), namespace: None, schema })
    };
    let mut request = Request {
        tools: items(&body["tools"]).iter().filter_map(tool).collect(),
        shape: present(&body["output_config"]["format"]["schema"]),
        messages: messages.len(),
        ..Request::default()
    };
    for message in messages {
        if message["role"] == "assistant" {
            request.model_spoke();
        }
        let blocks = items(&message["content"]).iter().filter(|it| it["type"] == "tool_result");
        request.results.extend(blocks.map(|block| ToolResult {
            id: string(&block["tool_use_id"]),
            name: None,
            text: text(&block["content"]),
            failed: block["is_error"] == true,
            fresh: true,
        }));
    }
    Ok(request)
}

pub(super) fn word(request: &Request, answer: &Answer, form: Form) -> Output {
    let said = (!answer.text.is_empty()).then(|| json!({"type": "text", "text": answer.text}));
    let calls = answer.calls.iter().map(
        |(id, call)| json!({"type": "tool_use", "id": id, "name": call.name, "input": call.arguments}),
    );
    let blocks: Vec<Value> = said.into_iter().chain(calls).collect();
    let stop = if answer.calls.is_empty() { "end_turn" } else { "tool_use" };
    let used = answer.usage_for(request);
    let message = |content: &[Value], stop: Option<&str>, output: u64| {
        json!({
            "id": id("msg_"), "type": "message", "role": "assistant", "model": request.model,
            "content": content, "stop_reason": stop, "stop_sequence": null,
            "usage": {"input_tokens": used.input_tokens, "output_tokens": output},
        })
    };
    if form == Form::Whole {
        return Output::Json(message(&blocks, Some(stop), used.output_tokens));
    }
    let mut events = vec![json!({"type": "message_start", "message": message(&[], None, 0)})];
    for (index, mut block) in blocks.into_iter().enumerate() {
        let delta = if block["type"] == "text" {
            json!({"type": "text_delta", "text": std::mem::replace(&mut block["text"], json!(""))})
        } else {
            let input = std::mem::replace(&mut block["input"], json!({}));
            json!({"type": "input_json_delta", "partial_json": input.to_string()})
        };
        events.extend([
            json!({"type": "content_block_start", "index": index, "content_block": block}),
            json!({"type": "content_block_delta", "index": index, "delta": delta}),
            json!({"type": "content_block_stop", "index": index}),
        ]);
    }
    events.push(json!({
        "type": "message_delta", "delta": {"stop_reason": stop, "stop_sequence": null},
        "usage": {"output_tokens": used.output_tokens},
    }));
    events.push(json!({"type": "message_stop"}));
    Output::Events(frame(events))
}

pub(super) fn hear(hearing: &mut Hearing, part: &Value) {
    let index = part["index"].as_u64().unwrap_or_default();
    let counted = |counts: &Value| usage(counts, &INPUTS, &["output_tokens"]);
    match part["type"].as_str().unwrap_or_default() {
        "message" => {
            items(&part["content"]).iter().for_each(|block| hear_block(hearing, 0, block));
            hearing.answer.usage = counted(&part["usage"]);
            hearing.whole = true;
        }
        "message_start" => hearing.answer.usage = counted(&part["message"]["usage"]),
        "content_block_start" => hear_block(hearing, index, &part["content_block"]),
        "content_block_delta" => {
            hearing.answer.text += &string(&part["delta"]["text"]);
            if let Some((_, text)) = hearing.pieces.iter_mut().find(|(other, _)| *other == index) {
                *text += &string(&part["delta"]["partial_json"]);
            }
        }
        // Its counts are totals so far, and it need not repeat those of the input.
        "message_delta" => {
            let later = counted(&part["usage"]);
            hearing.answer.usage = hearing.answer.usage.or(later).map(|mut used| {
                used.input_tokens = used.input_tokens.max(later.map_or(0, |it| it.input_tokens));
                used.output_tokens =
                    part["usage"]["output_tokens"].as_u64().unwrap_or(used.output_tokens);
                used
            });
        }
        "message_stop" => (hearing.whole, hearing.over) = (true, true),
        _ => {}
    }
}

fn hear_block(hearing: &mut Hearing, index: u64, block: &Value) {
    if block["type"] == "text" {
        hearing.answer.text += &string(&block["text"]);
    } else if block["type"] == "tool_use" {
        let call = ToolCall::new(string(&block["name"]), block["input"].clone());
        hearing.answer.calls.push((string(&block["id"]), call));
        hearing.pieces.push((index, String::new()));
    }
}
