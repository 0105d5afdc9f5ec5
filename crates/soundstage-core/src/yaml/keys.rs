//! Keys that a map does not take.

use crate::position::Spanned;
use crate::problem::{Problem, suggest};
use crate::text::shorten;

/// The problem of a key that is not among the `known` ones.
pub fn unknown_key(key: &Spanned<String>, known: &[&str]) -> Problem {
    let name = &key.value;
    let hint = match name.split_once(':') {
        Some((start, _)) if known.contains(&start) => format!("put a space after `{start}:`"),
        _ => suggest(name, known.iter().copied()),
    };
    Problem::new(format!("unknown key `{}`", shorten(name, 60))).at(&key.at).hint(hint)
}
