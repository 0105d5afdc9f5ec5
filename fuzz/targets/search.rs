//! Search queries, and the ranges in their qualifiers.

#![no_main]
#![expect(dead_code, reason = "the search engine uses the rest")]

#[path = "../../crates/soundstage-world/src/search/query.rs"]
mod query;
#[path = "../../crates/soundstage-world/src/search/query_spelling.rs"]
mod query_spelling;
#[path = "../../crates/soundstage-world/src/search/ranges.rs"]
mod ranges;

use query::{Malformed, Syntax, parse};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for syntax in [Syntax::Classic, Syntax::Advanced] {
        let Ok(expr) = parse(text, syntax) else { continue };
        for value in expr.wanted().iter().flat_map(|term| &term.values) {
            ranges::numbers(value);
            ranges::decimals(value);
            ranges::dates(value, jiff::Timestamp::UNIX_EPOCH);
        }
        // Writing it out adds parentheses.
        let again = parse(&query_spelling::show(&expr), Syntax::Advanced);
        assert!(again == Ok(expr) || again == Err(Malformed::TooDeep));
    }
});
