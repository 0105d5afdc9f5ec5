//! The little that the tap needs to know of a JSON-RPC message.

use serde_json::{Value, json};

/// The most bytes in a message, in either direction.
pub(super) const LARGEST: usize = 16 << 20;
/// The latest revision of MCP that opens with `initialize`.
pub(super) const HANDSHAKE_REVISION: &str = "2025-11-25";
/// The first revision in which every request stands alone.
const STATELESS_REVISION: &str = "2026-07-28";
const REVISION_KEY: &str = "io.modelcontextprotocol/protocolVersion";

pub(super) const PARSE_ERROR: i32 = -32700;
pub(super) const INVALID_REQUEST: i32 = -32600;
pub(super) const NO_SUCH_METHOD: i32 = -32601;
pub(super) const INTERNAL_ERROR: i32 = -32603;

pub(super) const INITIALIZE: &str = "initialize";
pub(super) const INITIALIZED: &str = "notifications/initialized";
pub(super) const CANCELLED: &str = "notifications/cancelled";
pub(super) const DISCOVER: &str = "server/discover";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Request,
    Notification,
    Response,
}

/// `None` for JSON that is no message.
pub(super) fn shape(message: &Value) -> Option<Shape> {
    let has = |key| message.get(key).is_some();
    match (message["method"].is_string(), has("id")) {
        (true, true) => Some(Shape::Request),
        (true, false) => Some(Shape::Notification),
        (false, _) => (has("result") || has("error")).then_some(Shape::Response),
    }
}

/// A message, or those of a batch.
pub(super) fn parse(text: &str) -> Result<Vec<Value>, String> {
    let read = serde_json::from_str(text).or_else(|_| serde_json::from_str(&mend_halves(text)));
    let messages = match read.map_err(|error| format!("is not JSON: {error}"))? {
        Value::Array(batch) => batch,
        message => vec![message],
    };
    let valid = !messages.is_empty() && messages.iter().all(|message| shape(message).is_some());
    valid.then_some(messages).ok_or_else(|| "is not JSON-RPC".to_owned())
}

/// JavaScript writes half a surrogate pair when it cuts a string, and no Rust string can hold that.
fn mend_halves(text: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::new(), text);
    while let Some(start) = rest.find('\\') {
        mended.push_str(&rest[..start]);
        rest = &rest[start..];
        let (length, replacement) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (12, None),
            (Some(0xD800..0xE000), _) => (6, Some("\u{FFFD}")),
            _ => (if rest.starts_with("\\\\") { 2 } else { 1 }, None),
        };
        mended.push_str(replacement.unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    mended + rest
}

pub(super) fn too_large() -> String {
    format!("is larger than the tap's limit of {} MiB", LARGEST >> 20)
}

/// The empty string for a response.
pub(super) fn method(message: &Value) -> &str {
    message["method"].as_str().unwrap_or_default()
}

/// The revision that a request of the stateless kind names.
pub(super) fn stateless_revision(message: &Value) -> Option<&str> {
    message["params"]["_meta"][REVISION_KEY].as_str()
}

/// A request of the tap's own. The connection that sends it gives it its real id.
pub(super) fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 0, "method": method, "params": params})
}

/// Makes a request of the tap's own stand alone.
pub(super) fn stateless(mut request: Value) -> Value {
    request["params"]["_meta"] = json!({
        REVISION_KEY: STATELESS_REVISION,
        "io.modelcontextprotocol/clientInfo": own_name(),
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    request
}

pub(super) fn own_name() -> Value {
    json!({"name": "soundstage", "version": env!("CARGO_PKG_VERSION")})
}

pub(super) fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

pub(super) fn answer(id: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

pub(super) fn refusal(id: &Value, code: i32, why: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": why}})
}

/// What a response's `error` says, if it has one.
pub(super) fn error_in(response: &Value) -> Option<String> {
    let error = response.get("error").filter(|error| !error.is_null())?;
    Some(error["message"].as_str().map_or_else(|| error.to_string(), str::to_owned))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_surrogate_pair_does_not_lose_the_message() {
        let read = parse(r#"{"id":1,"result":"\ud83d\ude00 \\ud83d \ud83d\n\udc00"}"#).unwrap();
        assert_eq!(read[0]["result"], "😀 \\ud83d \u{FFFD}\n\u{FFFD}");
    }

    #[test]
    fn other_json_is_no_message() {
        for text in ["[]", "7", r#"{"level":"info"}"#, r#"[{"method":"a"},1]"#] {
            assert_eq!(parse(text).unwrap_err(), "is not JSON-RPC");
        }
    }
}
