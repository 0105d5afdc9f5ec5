//! OpenAI's chat completions.

use serde_json::{Value, json};

use super::json::{frame, id, items, now, present, required, schema, string, text, usage};
use super::route::{Form, Hearing, Output};
use crate::model::exchange::{Answer, OfferedTool, Request, ToolCall, ToolResult};

pub(super) fn request(body: &Value) -> Result<Request, String> {
    let messages = required(body, "messages")?;
    let mut request = Request {
        tools: items(&body["tools"]).iter().filter_map(tool).collect(),
        shape: present(&body["response_format"]["json_schema"]["schema"]),
        messages: messages.len(),
        ..Request::default()
    };
    for message in messages {
        if message["role"] == "assistant" {
            request.model_spoke();
        } else if let Some(id) = message["tool_call_id"].as_str() {
            let (id, text) = (id.to_owned(), text(&message["content"]));
            request.results.push(ToolResult { id, text, fresh: true, ..ToolResult::default() });
        }
    }
    Ok(request)
}

fn tool(tool: &Value) -> Option<OfferedTool> {
    let (name, schema) = match tool.get("custom") {
        Some(custom) => (&custom["name"], Value::Null),
        None => (&tool["function"]["name"], schema(&tool["function"]["parameters"])),
    };
    Some(OfferedTool { name: name.as_str()?.to_owned(), namespace: None, schema })
}

pub(super) fn word(request: &Request, answer: &Answer, form: Form) -> Output {
    let mut message = json!({"role": "assistant", "content": answer.text});
    if !answer.calls.is_empty() {
        message["content"] = json!(Some(&answer.text).filter(|text| !text.is_empty()));
        let calls = answer.calls.iter().enumerate().map(|(index, (id, call))| {
            let (name, text) = (&call.name, call.arguments_text());
            let mut worded = if request.offers(call).is_some_and(|tool| tool.schema.is_null()) {
                json!({"id": id, "type": "custom", "custom": {"name": name, "input": text}})
            } else {
                json!({"id": id, "type": "function", "function": {"name": name, "arguments": text}})
            };
            if form != Form::Whole {
                worded["index"] = json!(index);
            }
            worded
        });
        message["tool_calls"] = calls.collect();
    }
    let finish = if answer.calls.is_empty() { "stop" } else { "tool_calls" };
    let used = answer.usage_for(request);
    let usage = json!({
        "prompt_tokens": used.input_tokens, "completion_tokens": used.output_tokens,
        "total_tokens": used.input_tokens.saturating_add(used.output_tokens),
    });
    let (id, created) = (id("chatcmpl-"), now());
    let envelope = |object: &str, choices: Value, usage: Value| {
        json!({
            "id": id, "object": object, "created": created, "model": request.model,
            "choices": choices, "usage": usage,
        })
    };
    if form == Form::Whole {
        let choices = json!([{"index": 0, "message": message, "finish_reason": finish}]);
        return Output::Json(envelope("chat.completion", choices, usage));
    }
    let chunk = |choices, usage| envelope("chat.completion.chunk", choices, usage);
    let mut events = vec![
        chunk(json!([{"index": 0, "delta": message, "finish_reason": null}]), Value::Null),
        chunk(json!([{"index": 0, "delta": {}, "finish_reason": finish}]), Value::Null),
    ];
    if form == Form::EventsWithUsage {
        events.push(chunk(json!([]), usage));
    }
    Output::Events(frame(events) + "data: [DONE]\n\n")
}

pub(super) fn hear(hearing: &mut Hearing, part: &Value) {
    let counted = usage(&part["usage"], &["prompt_tokens"], &["completion_tokens"]);
    hearing.answer.usage = counted.or(hearing.answer.usage);
    // Copilot's service gives the text and the calls as separate choices.
    for choice in items(&part["choices"]) {
        let message = choice.get("delta").unwrap_or(&choice["message"]);
        hearing.whole |= choice["finish_reason"].is_string() || choice["message"].is_object();
        hearing.answer.text += &(text(&message["content"]) + &string(&message["refusal"]));
        for piece in items(&message["tool_calls"]) {
            hear_call(hearing, piece);
        }
    }
}

/// A call's first piece has its id. Some providers give every call the same index, or none.
fn hear_call(hearing: &mut Hearing, piece: &Value) {
    let (id, index) = (string(&piece["id"]), piece["index"].as_u64().unwrap_or_default());
    let calls = &mut hearing.answer.calls;
    let known = if id.is_empty() {
        hearing.pieces.iter().rposition(|(other, _)| *other == index)
    } else {
        calls.iter().rposition(|(other, _)| *other == id)
    };
    let place = known.unwrap_or_else(|| {
        calls.push((id, ToolCall::new("", json!({}))));
        hearing.pieces.push((index, String::new()));
        calls.len() - 1
    });
    let (call, function) = (&mut calls[place].1, piece.get("custom").unwrap_or(&piece["function"]));
    if call.name.is_empty() {
        call.name = string(&function["name"]);
    }
    match function["input"].as_str() {
        Some(input) => call.arguments = (string(&call.arguments) + input).into(),
        None => hearing.pieces[place].1 += &string(&function["arguments"]),
    }
}
