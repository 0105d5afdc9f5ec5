//! How the language turns one type into another.

use std::cmp::Ordering;

use serde_json::{Number, Value};

pub(in crate::actions) fn is_truthy(value: &Value) -> bool {
    match value {
        Value::String(text) => !text.is_empty(),
        Value::Array(_) | Value::Object(_) => true,
        _ => number_of(value) != 0.0,
    }
}

pub(in crate::actions) fn text_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(_) => "Array".to_owned(),
        Value::Object(_) => "Object".to_owned(),
        _ => value.to_string(),
    }
}

pub(super) fn number_of(value: &Value) -> f64 {
    match value {
        Value::Null => 0.0,
        Value::Bool(truth) => f64::from(*truth),
        Value::Number(number) => number.as_f64().unwrap_or(f64::NAN),
        Value::String(text) => parse_number(text.trim()),
        _ => f64::NAN,
    }
}

pub(super) fn parse_number(text: &str) -> f64 {
    match text.strip_prefix("0x") {
        Some(hex) => u32::from_str_radix(hex, 16).map_or(f64::NAN, f64::from),
        None if text.is_empty() => 0.0,
        None => text.parse().unwrap_or(f64::NAN),
    }
}

/// A whole number is shown with no point.
pub(super) fn number(number: f64) -> Option<Value> {
    let whole = number as i64;
    if whole as f64 == number {
        Some(whole.into())
    } else {
        Number::from_f64(number).map(Into::into)
    }
}

/// Texts compare in any case, and all else as numbers.
pub(super) fn compare(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::String(left), Value::String(right)) => {
            Some(left.to_uppercase().cmp(&right.to_uppercase()))
        }
        _ => number_of(left).partial_cmp(&number_of(right)),
    }
}

/// A member by its name in any case, or an item by its place.
pub(super) fn member<'a>(value: &'a Value, key: &Value) -> Option<&'a Value> {
    match value {
        Value::Object(members) => {
            let name = text_of(key);
            members.iter().find(|(known, _)| known.eq_ignore_ascii_case(&name)).map(|(_, it)| it)
        }
        Value::Array(items) => {
            Some(number_of(key)).filter(|place| *place >= 0.0).and_then(|it| items.get(it as usize))
        }
        _ => None,
    }
}
