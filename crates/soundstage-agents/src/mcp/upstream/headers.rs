//! The headers in which a stateless request repeats parts of its body. A server checks them.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::header::HeaderName;
use http::{HeaderMap, HeaderValue};
use parking_lot::Mutex;
use serde_json::Value;

use crate::mcp::message;

/// The input schemas of a server's tools, which say what arguments are repeated.
#[derive(Debug, Default)]
pub(super) struct Mirrored {
    schemas: Mutex<HashMap<String, Value>>,
}

impl Mirrored {
    pub(super) fn learn(&self, listing: &Value) {
        for tool in listing["result"]["tools"].as_array().into_iter().flatten() {
            let name = tool["name"].as_str().unwrap_or_default();
            self.schemas.lock().insert(name.to_owned(), tool["inputSchema"].clone());
        }
    }

    pub(super) fn add(&self, request: &Value, headers: &mut HeaderMap) {
        let (method, params) = (message::method(request), &request["params"]);
        put(headers, "mcp-method", &request["method"]);
        let subject = match method.split_once('/') {
            Some(("tools", "call") | ("prompts", "get")) => &params["name"],
            Some(("resources", _)) => &params["uri"],
            Some(("tasks", _)) => &params["taskId"],
            _ => return,
        };
        put(headers, "mcp-name", subject);
        let schemas = self.schemas.lock();
        let schema = subject.as_str().and_then(|tool| schemas.get(tool));
        if let Some(schema) = schema.filter(|_| method == "tools/call") {
            add_arguments(schema, &params["arguments"], headers);
        }
    }
}

fn add_arguments(schema: &Value, arguments: &Value, headers: &mut HeaderMap) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        if let Some(header) = property["x-mcp-header"].as_str() {
            put(headers, &format!("mcp-param-{header}"), &arguments[name]);
        }
        add_arguments(property, &arguments[name], headers);
    }
}

fn put(headers: &mut HeaderMap, name: &str, value: &Value) {
    let mut text = match value {
        Value::String(text) => text.clone(),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        _ => return,
    };
    let plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && text.trim() == text;
    if !plain || text.starts_with("=?base64?") {
        text = format!("=?base64?{}?=", BASE64_STANDARD.encode(text));
    }
    headers.extend(HeaderName::try_from(name).ok().zip(HeaderValue::try_from(text).ok()));
}
