//! Keys that a map does not take.

use crate::position::Spanned;
use crate::problem::{Problem, suggest};
use crate::text::shorten;

/// Keys that the formats reserve for features which this version lacks, by the map that they belong to.
/// A map that serde reads goes by its type's name.
const RESERVED: &[(&str, &[&str])] = &[("Scenario", &["repeat", "min_pass"])];

/// Whether the key names a feature of this map that this version lacks.
pub fn is_reserved(map: &str, key: &str) -> bool {
    RESERVED.iter().any(|(name, keys)| *name == map && keys.contains(&key))
}

/// The problem of asking for a feature that this version lacks. It has no position yet.
pub fn unsupported(feature: &str) -> Problem {
    Problem::new(format!("{feature} is not supported by this version"))
        .hint("`soundstage schema` prints all that this version supports")
}

/// The problem of a key that is not among the `known` ones of `map`.
pub fn unknown_key(map: &str, key: &Spanned<String>, known: &[&str]) -> Problem {
    let name = &key.value;
    if is_reserved(map, name) {
        return unsupported(&format!("`{name}`")).at(&key.at);
    }
    let hint = match name.split_once(':') {
        Some((start, _)) if known.contains(&start) => format!("put a space after `{start}:`"),
        _ => suggest(name, known.iter().copied()),
    };
    Problem::new(format!("unknown key `{}`", shorten(name, 60))).at(&key.at).hint(hint)
}
