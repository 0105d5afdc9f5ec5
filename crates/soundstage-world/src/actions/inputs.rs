//! The inputs of a dispatch, and of a call to a reusable workflow.

use serde_json::{Map, Value};

use super::definition::texts;
use super::expression::text_of;

const MOST: usize = 25;

/// Checks what was given against what is `declared`, fills in the defaults, and gives each value its type.
pub(super) fn resolve(
    declared: &Value,
    given: &Map<String, Value>,
) -> Result<Map<String, Value>, String> {
    if given.len() > MOST {
        let count = given.len();
        return Err(format!(
            "Invalid request.\n\nNo more than {MOST} properties are allowed; {count} were supplied."
        ));
    }
    let unknown: Vec<&String> = given.keys().filter(|name| declared.get(name).is_none()).collect();
    if !unknown.is_empty() {
        return Err(format!("Unexpected inputs provided: {unknown:?}"));
    }
    let mut inputs = Map::new();
    for (name, input) in declared.as_object().into_iter().flatten() {
        let value = given.get(name).unwrap_or(&input["default"]);
        if value.is_array() || value.is_object() {
            return Err(format!("Invalid value for input '{name}'"));
        }
        let (text, kind) = (text_of(value), input["type"].as_str().unwrap_or("string"));
        if text.is_empty() && input["required"] == true && kind != "boolean" {
            return Err(format!("Required input '{name}' not provided"));
        }
        let options = texts(&input["options"]);
        let typed = match (kind, text.as_str()) {
            ("boolean", "true") => Some(true.into()),
            ("boolean", "false" | "") => Some(false.into()),
            ("boolean", _) => None,
            ("number", "") => Some(0.into()),
            ("number", _) => text.parse::<serde_json::Number>().ok().map(Into::into),
            ("choice", "") => options.first().cloned().map(Into::into),
            ("choice", _) if !options.contains(&text) => None,
            _ => Some(text.as_str().into()),
        };
        let refusal = || {
            format!("Provided value '{text}' for input '{name}' not in the list of allowed values")
        };
        inputs.insert(name.clone(), typed.ok_or_else(refusal)?);
    }
    Ok(inputs)
}
