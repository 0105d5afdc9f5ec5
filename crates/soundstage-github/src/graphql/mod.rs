//! The GraphQL API.

use serde_json::{Value, json};

use crate::api::serve::Facts;
use crate::caller::Caller;
use crate::state::State;

/// Answers an authenticated request, and tells the audit trail of its query or of each of its mutations.
pub(crate) fn answer(_state: &State, _caller: &Caller, request: &Value) -> (Value, Vec<Facts>) {
    let unimplemented = vec!["graphql".to_owned()];
    let facts =
        Facts { operation: None, write: false, status: 501, body: request.clone(), unimplemented };
    (
        json!({"errors": [{"message": "Soundstage's local GitHub does not implement GraphQL"}]}),
        vec![facts],
    )
}
