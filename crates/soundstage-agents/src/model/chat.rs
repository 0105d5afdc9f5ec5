//! OpenAI's chat completions.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::Deserialize;
use serde_json::{Value, json};

use super::exchange::{Answer, Body, Model, Refusal, Request};

/// A script has no tokenizer, so usage is the usual estimate from size.
const BYTES_PER_TOKEN: usize = 4;

#[derive(Deserialize)]
struct Completion {
    model: String,
    messages: Vec<Message>,
    tools: Option<Vec<Value>>,
    stream: Option<bool>,
    #[serde(default)]
    stream_options: Value,
}

#[derive(Deserialize)]
struct Message {
    tool_call_id: Option<String>,
    #[serde(default)]
    content: Value,
}

pub(super) fn respond(body: &[u8], model: &mut Model<'_>) -> Result<Body, Refusal> {
    let completion: Completion = serde_json::from_slice(body)
        .map_err(|error| Refusal(format!("this is not a chat completion request: {error}")))?;
    let answer = model(completion.request())?;
    let mut message = message(&answer);
    let finish = if answer.call.is_some() { "tool_calls" } else { "stop" };
    let [input, output] =
        [body.len(), message.to_string().len()].map(|bytes| bytes.div_ceil(BYTES_PER_TOKEN));
    let usage = json!({"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output});
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let envelope = |object: &str, choices: Value, usage: &Value| {
        json!({
            "id": format!("chatcmpl-{:x}", now.as_nanos()), "object": object, "created": now.as_secs(),
            "model": completion.model, "choices": choices, "usage": usage,
        })
    };
    if completion.stream != Some(true) {
        let choices = json!([{"index": 0, "message": message, "finish_reason": finish}]);
        return Ok(Body::Json(envelope("chat.completion", choices, &usage)));
    }
    if answer.call.is_some() {
        message["tool_calls"][0]["index"] = json!(0);
    }
    let chunk =
        |choices, usage| format!("data: {}\n\n", envelope("chat.completion.chunk", choices, usage));
    let mut events =
        chunk(json!([{"index": 0, "delta": message, "finish_reason": null}]), &Value::Null);
    events += &chunk(json!([{"index": 0, "delta": {}, "finish_reason": finish}]), &Value::Null);
    if completion.stream_options["include_usage"] == true {
        events += &chunk(json!([]), &usage);
    }
    Ok(Body::Events(events + "data: [DONE]\n\n"))
}

impl Completion {
    fn request(&self) -> Request {
        let names =
            self.tools.iter().flatten().filter_map(|tool| tool["function"]["name"].as_str());
        let result =
            |message: &Message| Some((message.tool_call_id.clone()?, text(&message.content)));
        Request {
            tools: names.map(str::to_owned).collect(),
            results: self.messages.iter().filter_map(result).collect(),
            messages: self.messages.len(),
        }
    }
}

/// Content is a string or a list of parts.
fn text(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

fn message(answer: &Answer) -> Value {
    let Some((id, call)) = &answer.call else {
        return json!({"role": "assistant", "content": answer.text});
    };
    let function = json!({"name": call.name, "arguments": call.arguments.to_string()});
    json!({
        "role": "assistant",
        "content": Some(&answer.text).filter(|text| !text.is_empty()),
        "tool_calls": [{"id": id, "type": "function", "function": function}],
    })
}
