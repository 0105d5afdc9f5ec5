//! The world's enums as GraphQL's, whose values are REST's words in capitals.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::graphql::engine::{Error, Field};

/// GraphQL's name for a value.
pub(super) fn spell(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_uppercase()
}

/// The value that GraphQL's name stands for. One that the world lacks is unimplemented.
pub(super) fn read<T: DeserializeOwned>(f: &Field, name: &str) -> Result<T, Error> {
    serde_json::from_value(Value::from(name.to_lowercase())).map_err(|_| f.unsupported(name))
}
