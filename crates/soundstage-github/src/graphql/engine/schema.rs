//! GitHub's schema, read at most once a process.

use std::sync::LazyLock;

use apollo_compiler::Schema;
use apollo_compiler::validation::Valid;

const SOURCE: &str = include_str!("../../../data/schema.graphql");

/// The whole schema without its descriptions, which are most of its text.
pub(super) static BARE: LazyLock<Valid<Schema>> =
    LazyLock::new(|| read(SOURCE.split(r#"""""#).step_by(2).collect()));

/// The schema with its descriptions, for the introspection that asks for them.
pub(super) static DESCRIBED: LazyLock<Valid<Schema>> = LazyLock::new(|| read(SOURCE.to_owned()));

/// Skips validation, which a test does once for every process.
fn read(source: String) -> Valid<Schema> {
    Valid::assume_valid(Schema::parse(source, "schema.graphql").unwrap_or_else(|read| read.partial))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_schema_is_valid_and_loses_no_type_with_its_descriptions() {
        let valid = Schema::parse_and_validate(SOURCE, "schema.graphql").unwrap();
        assert!(valid.types.keys().all(|name| BARE.types.contains_key(name)));
        assert!(valid.types["Issue"].description().is_some());
        assert!(BARE.types["Issue"].description().is_none());
    }
}
