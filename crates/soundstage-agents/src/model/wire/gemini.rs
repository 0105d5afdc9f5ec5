//! The Gemini API.

use serde_json::{Value, json};

use super::json::{frame, id, items, present, required, schema, string, usage};
use super::route::{Form, Hearing, Output};
use crate::model::exchange::{Answer, OfferedTool, Request, ToolCall, ToolResult};

/// The parts of a path such as `/v1beta/models/MODEL:METHOD`.
pub(super) fn model_and_method(path: &str) -> Option<(&str, &str)> {
    let (version, rest) = path.split_once("/models/")?;
    let known = ["", "/v1", "/v1beta", "/v1alpha"].contains(&version);
    rest.rsplit_once(':').filter(|(model, _)| known && !model.contains(['/', '%', '\\']))
}

pub(super) fn request(body: &Value) -> Result<Request, String> {
    let contents = required(body, "contents")?;
    let functions = items(&body["tools"]).iter().flat_map(|it| items(&it["functionDeclarations"]));
    let tools = functions.map(|function| OfferedTool {
        name: string(&function["name"]),
        namespace: None,
        schema: schema(function.get("parametersJsonSchema").unwrap_or(&function["parameters"])),
    });
    let config = &body["generationConfig"];
    let mut request = Request {
        tools: tools.collect(),
        shape: present(config.get("responseJsonSchema").unwrap_or(&config["responseSchema"])),
        messages: contents.len(),
        ..Request::default()
    };
    for content in contents {
        if content["role"] == "model" {
            request.model_spoke();
        }
        let responses = items(&content["parts"]).iter().filter_map(|it| it.get("functionResponse"));
        request.results.extend(responses.map(result));
    }
    Ok(request)
}

/// A response holds an `output` or an `error`, or is the output as a whole.
fn result(function: &Value) -> ToolResult {
    let response = &function["response"];
    let error = response.get("error").filter(|error| !error.is_null());
    let value = error.or(response.get("output")).unwrap_or(response);
    ToolResult {
        id: string(&function["id"]),
        name: Some(string(&function["name"])),
        text: value.as_str().map_or_else(|| value.to_string(), str::to_owned),
        failed: error.is_some(),
        fresh: true,
    }
}

pub(super) fn word(request: &Request, answer: &Answer, form: Form) -> Output {
    let speaks = !answer.text.is_empty() || answer.calls.is_empty();
    let calls = answer.calls.iter().map(
        |(id, call)| json!({"functionCall": {"id": id, "name": call.name, "args": call.arguments}}),
    );
    let parts: Vec<Value> =
        speaks.then(|| json!({"text": answer.text})).into_iter().chain(calls).collect();
    let used = answer.usage_for(request);
    let response = json!({
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP", "index": 0}],
        "usageMetadata": {
            "promptTokenCount": used.input_tokens, "candidatesTokenCount": used.output_tokens,
            "totalTokenCount": used.input_tokens.saturating_add(used.output_tokens),
        },
        "modelVersion": request.model,
        "responseId": id(""),
    });
    match form {
        Form::Whole => Output::Json(response),
        Form::List => Output::Json(json!([response])),
        Form::Events | Form::EventsWithUsage => Output::Events(frame([response])),
    }
}

pub(super) fn hear(hearing: &mut Hearing, part: &Value) {
    let (answer, candidate) = (&mut hearing.answer, &part["candidates"][0]);
    let inputs = ["promptTokenCount", "toolUsePromptTokenCount"];
    let outputs = ["candidatesTokenCount", "thoughtsTokenCount"];
    answer.usage = usage(&part["usageMetadata"], &inputs, &outputs).or(answer.usage);
    for piece in items(&candidate["content"]["parts"]) {
        if let Some(call) = piece.get("functionCall") {
            let arguments = present(&call["args"]).unwrap_or_else(|| json!({}));
            answer
                .calls
                .push((string(&call["id"]), ToolCall::new(string(&call["name"]), arguments)));
        } else if piece["thought"] != true {
            answer.text += &string(&piece["text"]);
        }
    }
    hearing.whole |=
        candidate["finishReason"].is_string() || part["promptFeedback"]["blockReason"].is_string();
}
