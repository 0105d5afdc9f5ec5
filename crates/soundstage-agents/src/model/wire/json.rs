//! What the wires' JSON has in common.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};
use soundstage_core::model::Usage;

pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A list that a request must have.
pub(super) fn required<'a>(body: &'a Value, key: &str) -> Result<&'a [Value], String> {
    body[key].as_array().map(Vec::as_slice).ok_or_else(|| format!("`{key}` must be a list"))
}

pub(super) fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub(super) fn present(value: &Value) -> Option<Value> {
    (!value.is_null()).then(|| value.clone())
}

/// Content is a string or a list of parts.
pub(super) fn text(content: &Value) -> String {
    match content {
        Value::Array(parts) => {
            parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
        }
        other => string(other),
    }
}

/// A function's schema. One that takes nothing may leave it out.
pub(super) fn schema(value: &Value) -> Value {
    present(value).unwrap_or_else(|| json!({"type": "object"}))
}

/// Arguments that came as text. A model can write broken JSON, which is kept as it is.
pub(super) fn arguments(text: &str) -> Value {
    if text.trim().is_empty() {
        return json!({});
    }
    serde_json::from_str(text).ok().filter(Value::is_object).unwrap_or_else(|| text.into())
}

/// The sums of a provider's counts, if it gave the first of the `inputs`.
pub(super) fn usage(counts: &Value, inputs: &[&str], outputs: &[&str]) -> Option<Usage> {
    let sum = |keys: &[&str]| {
        keys.iter().filter_map(|key| counts[key].as_u64()).fold(0, u64::saturating_add)
    };
    counts[inputs.first()?].as_u64()?;
    Some(Usage { input_tokens: sum(inputs), output_tokens: sum(outputs), cost_usd: None })
}

pub(super) fn id(prefix: &str) -> String {
    format!("{prefix}{:016x}", fastrand::u64(..))
}

pub(super) fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

/// Server-sent events, each named by its `type` if it has one.
pub(super) fn frame(events: impl IntoIterator<Item = Value>) -> String {
    let framed = events.into_iter().map(|event| match event["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    });
    framed.collect()
}
