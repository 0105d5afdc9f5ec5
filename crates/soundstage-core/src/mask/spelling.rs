//! The ways in which programs write a secret down.

use base64::prelude::*;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A shorter run of base64 would turn up by chance.
pub(super) const SHORTEST_BASE64: usize = 4;

/// A pattern for a secret in which any sign may be escaped for JSON, a shell or a URL, since encoders differ on which
/// signs need it. JSON may be four deep, as when a failure quotes JSON that holds JSON.
/// With it comes the most bytes that it can match.
pub(super) fn however_escaped(secret: &str) -> (String, usize) {
    let (mut pattern, mut longest) = (String::new(), 0);
    for character in secret.chars() {
        if character.is_ascii_alphanumeric() {
            pattern.push(character);
            longest += 1;
            continue;
        }
        let plain = character.to_string();
        let in_url: String = plain.bytes().map(|byte| format!("%(?:25)?{byte:02x}")).collect();
        let in_json: String =
            plain.encode_utf16().map(|unit| format!(r"\\{{1,8}}u{unit:04x}")).collect();
        let other = match character {
            ' ' => r"|\+",
            '\n' => r"|\\{1,8}n",
            '\r' => r"|\\{1,8}r",
            '\t' => r"|\\{1,8}t",
            _ => "",
        };
        let literal = regex::escape(&plain);
        pattern +=
            &format!(r"(?:\\{{0,15}}{literal}|(?i-u:(?:%5c){{0,3}}{in_url}|{in_json}){other})");
        longest += 16 * plain.len();
    }
    (pattern, longest)
}

/// The secret itself, and its most usual escaped forms.
pub(super) fn usual(secret: &str) -> [String; 5] {
    let escaped = |text: &str| {
        let json = Value::from(text).to_string();
        json[1..json.len() - 1].to_owned()
    };
    let in_url = utf8_percent_encode(secret, RESERVED).to_string();
    [
        secret.to_owned(),
        escaped(secret),
        escaped(&escaped(secret)),
        in_url.replace("%20", "+"),
        in_url,
    ]
}

/// Within a longer text the secret starts at any of three offsets, and its edges mix with its neighbours.
pub(super) fn in_base64(secret: &str) -> Vec<String> {
    let mut forms = Vec::new();
    for offset in 0..3_usize {
        let encoded = BASE64_STANDARD.encode([&vec![0; offset], secret.as_bytes()].concat());
        let own = encoded.get((offset * 8).div_ceil(6)..(offset + secret.len()) * 8 / 6);
        if let Some(own) = own.filter(|own| own.len() >= SHORTEST_BASE64) {
            forms.extend([own.to_owned(), own.replace('+', "-").replace('/', "_")]);
        }
    }
    forms
}

/// The strings within a secret that is itself JSON, which a program may lay out anew.
pub(super) fn members(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(members).collect(),
        Value::Object(entries) => entries.values().flat_map(members).collect(),
        Value::Null | Value::Bool(_) | Value::Number(_) => Vec::new(),
    }
}
