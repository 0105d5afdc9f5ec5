//! OpenAI's Responses API.

use serde_json::{Value, json};

use super::json::{
    arguments, frame, id, items, now, present, required, schema, string, text, usage,
};
use super::route::{Form, Hearing, Output};
use crate::model::exchange::{Answer, OfferedTool, Request, ToolCall, ToolResult};

pub(super) fn request(body: &Value) -> Result<Request, String> {
    let input = if body["input"].is_string() { &[] } else { required(body, "input")? };
    let mut request = Request {
        shape: present(&body["text"]["format"]["schema"]),
        messages: input.len(),
        ..Request::default()
    };
    add_tools(&mut request.tools, &body["tools"], None);
    for item in input {
        // Tools can also arrive within the conversation, as when a search has found them.
        add_tools(&mut request.tools, &item["tools"], None);
        let kind = item["type"].as_str().unwrap_or_default();
        if kind.ends_with("_output") {
            let (id, text) = (string(&item["call_id"]), text(&item["output"]));
            request.results.push(ToolResult { id, text, fresh: true, ..ToolResult::default() });
        } else if kind.ends_with("_call") || item["role"] == "assistant" {
            request.model_spoke();
        }
    }
    Ok(request)
}

fn add_tools(tools: &mut Vec<OfferedTool>, list: &Value, namespace: Option<&str>) {
    for tool in items(list) {
        let (name, schema) = match tool["type"].as_str() {
            Some("function") => (string(&tool["name"]), schema(&tool["parameters"])),
            Some("custom") => (string(&tool["name"]), Value::Null),
            Some(SEARCH) if tool["execution"] == "client" => {
                (SEARCH.to_owned(), schema(&tool["parameters"]))
            }
            Some("namespace") => {
                add_tools(tools, &tool["tools"], tool["name"].as_str());
                continue;
            }
            _ => continue,
        };
        tools.push(OfferedTool { name, namespace: namespace.map(str::to_owned), schema });
    }
}

/// The tool by which a model has the agent offer more tools. Its calls are of a type of their own.
const SEARCH: &str = "tool_search";

pub(super) fn word(request: &Request, answer: &Answer, form: Form) -> Output {
    let message = json!({
        "type": "message", "id": id("msg_"), "status": "completed", "role": "assistant",
        "content": [{"type": "output_text", "text": answer.text, "annotations": []}],
    });
    let calls = answer.calls.iter().map(|(id, call)| call_item(request, id, call));
    let speaks = !answer.text.is_empty() || answer.calls.is_empty();
    let output: Vec<Value> = speaks.then_some(message).into_iter().chain(calls).collect();
    let used = answer.usage_for(request);
    let usage = json!({
        "input_tokens": used.input_tokens, "input_tokens_details": {"cached_tokens": 0},
        "output_tokens": used.output_tokens, "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": used.input_tokens.saturating_add(used.output_tokens),
    });
    let response = json!({
        "id": id("resp_"), "object": "response", "created_at": now(), "status": "completed",
        "model": request.model, "error": null, "output": output, "usage": usage,
    });
    if form == Form::Whole {
        return Output::Json(response);
    }
    let begun = with(&response, json!({"status": "in_progress", "output": [], "usage": null}));
    let mut events = vec![json!({"type": "response.created", "response": begun})];
    events.extend(output.iter().enumerate().flat_map(|(index, item)| item_events(index, item)));
    events.push(json!({"type": "response.completed", "response": response}));
    let numbered = events.iter().zip(0..).map(|(it, n)| with(it, json!({"sequence_number": n})));
    Output::Events(frame(numbered))
}

fn call_item(request: &Request, call_id: &str, call: &ToolCall) -> Value {
    let (name, text) = (&call.name, call.arguments_text());
    let mut item = if name == SEARCH {
        json!({"type": "tool_search_call", "execution": "client", "arguments": call.arguments})
    } else if request.offers(call).is_some_and(|tool| tool.schema.is_null()) {
        json!({"type": "custom_tool_call", "name": name, "input": text})
    } else {
        json!({"type": "function_call", "name": name, "arguments": text})
    };
    if let Some(namespace) = &call.namespace {
        item["namespace"] = json!(namespace);
    }
    with(&item, json!({"id": id("fc_"), "call_id": call_id, "status": "completed"}))
}

fn item_events(index: usize, item: &Value) -> Vec<Value> {
    let event = |kind: &str, more: Value| {
        let kind = format!("response.{kind}");
        with(&json!({"type": kind, "item_id": item["id"], "output_index": index}), more)
    };
    let in_pieces = |kind: &str, key: &str| {
        let events = vec![
            event(&format!("{kind}.delta"), json!({"delta": item[key]})),
            event(&format!("{kind}.done"), json!({key: item[key]})),
        ];
        (json!({key: ""}), events)
    };
    let (emptied, middle) = match item["type"].as_str() {
        Some("message") => {
            let part = &item["content"][0];
            let events = [
                event("content_part.added", json!({"part": with(part, json!({"text": ""}))})),
                event("output_text.delta", json!({"delta": part["text"]})),
                event("output_text.done", json!({"text": part["text"]})),
                event("content_part.done", json!({"part": part})),
            ];
            (json!({"content": []}), events.map(|it| with(&it, json!({"content_index": 0}))).into())
        }
        Some("function_call") => in_pieces("function_call_arguments", "arguments"),
        Some("custom_tool_call") => in_pieces("custom_tool_call_input", "input"),
        _ => (json!({}), Vec::new()),
    };
    let begun = with(&with(item, emptied), json!({"status": "in_progress"}));
    let mut events = vec![event("output_item.added", json!({"item": begun}))];
    events.extend(middle);
    events.push(event("output_item.done", json!({"item": item})));
    events
}

fn with(base: &Value, more: Value) -> Value {
    let mut joined = base.clone();
    if let (Some(joined), Value::Object(more)) = (joined.as_object_mut(), more) {
        joined.extend(more);
    }
    joined
}

pub(super) fn hear(hearing: &mut Hearing, part: &Value) {
    let response = match part["type"].as_str() {
        Some("response.output_item.done") => return hear_item(&mut hearing.answer, &part["item"]),
        Some("response.completed" | "response.incomplete") => &part["response"],
        None if part["output"].is_array() => part,
        _ => return,
    };
    // The last event repeats the items, though not with every provider.
    if !items(&response["output"]).is_empty() {
        hearing.answer = Answer::default();
        items(&response["output"]).iter().for_each(|item| hear_item(&mut hearing.answer, item));
    }
    hearing.answer.usage = usage(&response["usage"], &["input_tokens"], &["output_tokens"]);
    (hearing.whole, hearing.over) = (true, true);
}

fn hear_item(answer: &mut Answer, item: &Value) {
    let (name, arguments) = match item["type"].as_str() {
        Some("message") => {
            if !answer.text.is_empty() {
                answer.text.push('\n');
            }
            let parts = items(&item["content"]).iter();
            answer
                .text
                .extend(parts.map(|part| string(part.get("refusal").unwrap_or(&part["text"]))));
            return;
        }
        Some("function_call") => (string(&item["name"]), arguments(&string(&item["arguments"]))),
        Some("custom_tool_call") => (string(&item["name"]), item["input"].clone()),
        Some("tool_search_call") if item["execution"] == "client" => {
            (SEARCH.to_owned(), item["arguments"].clone())
        }
        _ => return,
    };
    let namespace = item["namespace"].as_str().map(str::to_owned);
    answer.calls.push((string(&item["call_id"]), ToolCall { name, namespace, arguments }));
}
