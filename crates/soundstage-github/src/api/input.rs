//! A request's JSON body, read member by member, with GitHub's words for what is wrong with it.

use bytes::Bytes;
use serde::Deserialize;
use serde_json::Value;
use soundstage_world::{Sha, parse_sha};

use super::ApiError;

#[derive(Debug, Default)]
pub(crate) struct Input {
    /// Null when the request had no body, or one that is not meant as JSON.
    pub(crate) json: Value,
    /// A body that is not meant as JSON. The audit trail does not see it.
    pub(crate) bytes: Bytes,
}

impl Input {
    /// Where an operation takes JSON, GitHub reads it whatever the `Content-Type` says.
    pub(crate) fn new(bytes: Bytes, is_json: bool) -> Result<Input, ApiError> {
        if !is_json || bytes.trim_ascii().is_empty() {
            return Ok(Input { bytes, ..Input::default() });
        }
        let json = serde_json::from_slice(&bytes)
            .map_err(|_| ApiError::new(400, "Problems parsing JSON"))?;
        Ok(Input { json, ..Input::default() })
    }

    pub(crate) fn required<'a, T: Deserialize<'a>>(&'a self, name: &str) -> Result<T, ApiError> {
        read(name, self.member(name)?.ok_or_else(|| ApiError::missing(name))?)
    }

    /// None when the member is absent or null.
    pub(crate) fn optional<'a, T: Deserialize<'a>>(
        &'a self,
        name: &str,
    ) -> Result<Option<T>, ApiError> {
        Ok(self.nullable(name)?.flatten())
    }

    /// None when the member is absent, and `Some(None)` when it is null, which asks to clear it.
    pub(crate) fn nullable<'a, T: Deserialize<'a>>(
        &'a self,
        name: &str,
    ) -> Result<Option<Option<T>>, ApiError> {
        self.member(name)?.map(|value| read(name, value)).transpose()
    }

    /// Overwrites `target` when the member is given.
    pub(crate) fn set<'a, T: Deserialize<'a>>(
        &'a self,
        name: &str,
        target: &mut T,
    ) -> Result<(), ApiError> {
        if let Some(value) = self.member(name)? {
            *target = read(name, value)?;
        }
        Ok(())
    }

    /// Text that null clears: none when the member is absent, and empty when it is null.
    pub(crate) fn clearable(&self, name: &str) -> Result<Option<String>, ApiError> {
        Ok(self.nullable(name)?.map(Option::unwrap_or_default))
    }

    /// A member that is a full SHA.
    pub(crate) fn sha(&self, name: &str) -> Result<Sha, ApiError> {
        parse_sha(self.required(name)?).ok_or_else(|| ApiError::not_a_sha(name))
    }

    /// Text for which GitHub also takes a number.
    pub(crate) fn text_or_number(&self, name: &str) -> Result<Option<String>, ApiError> {
        match self.member(name)? {
            Some(Value::Number(number)) => Ok(Some(number.to_string())),
            _ => self.optional(name),
        }
    }

    /// The objects of a list, each to be read as a body is. None when the member is absent or null.
    pub(crate) fn items(&self, name: &str) -> Result<Vec<Input>, ApiError> {
        let items: Vec<Value> = self.optional(name)?.unwrap_or_default();
        Ok(items.into_iter().map(|json| Input { json, ..Input::default() }).collect())
    }

    /// A list of names, each given as text or as an object that has it under `key`. Null is the empty list.
    pub(crate) fn names(&self, name: &str, key: &str) -> Result<Option<Vec<String>>, ApiError> {
        let Some(items) = self.nullable::<Vec<Value>>(name)? else { return Ok(None) };
        names(&items.unwrap_or_default(), name, key).map(Some)
    }

    /// Like [`Input::names`], where the list is required and may also be the whole body.
    pub(crate) fn listed_names(&self, name: &str, key: &str) -> Result<Vec<String>, ApiError> {
        match &self.json {
            Value::Array(items) => names(items, name, key),
            _ => names(&self.required::<Vec<Value>>(name)?, name, key),
        }
    }

    /// Answers 501 when the body asks for something, by one of these members, that the local GitHub does not do.
    pub(crate) fn unsupported(&self, names: &[&str]) -> Result<(), ApiError> {
        for name in names {
            let asks = match self.member(name)? {
                None | Some(Value::Null | Value::Bool(false)) => false,
                Some(Value::String(text)) => !text.is_empty(),
                Some(Value::Array(items)) => !items.is_empty(),
                Some(_) => true,
            };
            if asks {
                return Err(ApiError::unimplemented(format!("`{name}`")));
            }
        }
        Ok(())
    }

    fn member(&self, name: &str) -> Result<Option<&Value>, ApiError> {
        match &self.json {
            Value::Object(members) => Ok(members.get(name)),
            Value::Null => Ok(None),
            other => Err(ApiError::malformed(&format!(
                "For 'links/0/schema', {} is not an object.",
                shown(other)
            ))),
        }
    }
}

fn names(items: &[Value], name: &str, key: &str) -> Result<Vec<String>, ApiError> {
    if items.iter().any(|item| item["suggest"] == true) {
        return Err(ApiError::unimplemented("`suggest`"));
    }
    items.iter().map(|item| read(name, item.get(key).unwrap_or(item))).collect()
}

fn read<'a, T: Deserialize<'a>>(name: &str, value: &'a Value) -> Result<T, ApiError> {
    T::deserialize(value)
        .map_err(|error| ApiError::malformed(&reword(name, value, &error.to_string())))
}

/// Turns serde's complaint into that of GitHub's schema validator.
fn reword(name: &str, value: &Value, complaint: &str) -> String {
    if let Some(field) = complaint.strip_prefix("missing field ") {
        return format!("{} wasn't supplied.", field.replace('`', "\""));
    }
    let expected = complaint.rsplit_once("expected ").map_or("valid", |(_, expected)| expected);
    if complaint.starts_with("unknown variant") {
        let members: Vec<_> = expected.split('`').skip(1).step_by(2).collect();
        return format!(
            "{} is not a member of {members:?}.",
            value.as_str().map_or_else(|| shown(value), Into::into)
        );
    }
    let kind = match expected {
        "a borrowed string" | "string or map" => "a string",
        "a sequence" => "an array",
        "a map" => "an object",
        "u8" | "u16" | "u32" | "u64" | "usize" | "i32" | "i64" => "an integer",
        _ if expected.starts_with("struct ") => "an object",
        _ => expected,
    };
    format!("For 'properties/{name}', {} is not {kind}.", shown(value))
}

/// GitHub quotes values as Ruby does.
fn shown(value: &Value) -> String {
    if value.is_null() { "nil".to_owned() } else { value.to_string() }
}
