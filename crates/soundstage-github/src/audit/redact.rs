//! Keeps tokens and the values of secrets out of an entry.

use serde_json::Value;
use soundstage_core::audit::AuditEntry;

/// GitHub's tokens are one of these and at least [`TOKEN_TAIL`] letters and digits.
const TOKEN_PREFIXES: &[&str] = &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"];
const TOKEN_TAIL: usize = 36;

/// Gives the start and end of the first credential of some shape.
type Finder = fn(&str) -> Option<(usize, usize)>;
const FINDERS: [Finder; 2] = [crate::jwt::find, find_token];

pub(super) fn redact(entry: &mut AuditEntry) {
    mask(&mut entry.path);
    entry.query.iter_mut().for_each(mask);
    mask_within(&mut entry.body);
    if entry.operation.as_deref().is_some_and(sets_a_secret) {
        hide_secret(&mut entry.body);
    }
}

fn sets_a_secret(operation: &str) -> bool {
    operation.contains("/create-or-update-") && operation.contains("-secret")
}

/// A client that forgets to seal a secret sends it plain, under any name, so only known members are kept.
fn hide_secret(body: &mut Value) {
    const HARMLESS: &[&str] = &["key_id", "selected_repository_ids", "visibility"];
    match body {
        Value::Null => {}
        Value::Object(members) => members
            .iter_mut()
            .filter(|(key, _)| !HARMLESS.contains(&key.as_str()))
            .for_each(|(_, value)| *value = "***".into()),
        _ => *body = "***".into(),
    }
}

fn mask_within(value: &mut Value) {
    match value {
        Value::String(text) => mask(text),
        Value::Array(items) => items.iter_mut().for_each(mask_within),
        Value::Object(members) => {
            members.values_mut().for_each(mask_within);
            if members.keys().any(|key| FINDERS.iter().any(|find| find(key).is_some())) {
                for (mut key, value) in std::mem::take(members) {
                    mask(&mut key);
                    members.insert(key, value);
                }
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// A careless program puts its token in a comment or a query, so the header is not the only place to keep out.
fn mask(text: &mut String) {
    FINDERS.into_iter().for_each(|find| mask_each(text, find));
}

fn mask_each(text: &mut String, find: Finder) {
    if find(text).is_none() {
        return;
    }
    let mut masked = String::new();
    let mut rest = text.as_str();
    while let Some((start, end)) = find(rest) {
        masked.extend([&rest[..start], "***"]);
        rest = &rest[end..];
    }
    *text = masked + rest;
}

fn find_token(text: &str) -> Option<(usize, usize)> {
    text.match_indices('_').find_map(|(underscore, _)| {
        let (front, tail) = text.split_at(underscore + 1);
        let prefix = TOKEN_PREFIXES.iter().find(|prefix| front.ends_with(**prefix))?;
        let length = tail.bytes().take_while(u8::is_ascii_alphanumeric).count();
        (length >= TOKEN_TAIL).then_some((front.len() - prefix.len(), front.len() + length))
    })
}
