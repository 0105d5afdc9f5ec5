//! Joins the engine, the resources and the server.

use std::sync::LazyLock;

use serde_json::Value;

use super::engine::{self, Context, Error, Registry};
use super::resources::{self, Query};
use crate::api::serve::Facts;
use crate::caller::Caller;
use crate::state::State;

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut registry = Registry::default();
    resources::ALL.iter().for_each(|register| register(&mut registry));
    registry
});

/// The response to a request's JSON body, and what the audit trail learns of the query or of each mutation.
///
/// With a `refusal`, which is REST's status and message, every root field fails and nothing changes.
pub(crate) fn answer(
    state: &State,
    caller: &Caller,
    request: &Value,
    refusal: Option<(u16, &str)>,
) -> (Value, Vec<Facts>) {
    let context = Context {
        registry: &REGISTRY,
        root: Query.into(),
        world: &state.world,
        actor: &caller.actor,
        meter: &state.meter,
        refusal: refusal.map(|(status, message)| Error::of_status(status, message)),
    };
    engine::execute(&context, request)
}

/// The ids, `graphql/NAME`, under which the mutations that have no REST twin are audited.
pub(crate) fn operations() -> impl Iterator<Item = &'static str> {
    REGISTRY.operations.iter().copied().filter(|id| id.starts_with("graphql/"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_field_is_in_the_schema_and_has_one_resolver() {
        assert_eq!(super::REGISTRY.mistakes(), [""; 0]);
    }
}
