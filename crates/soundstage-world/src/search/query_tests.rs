//! The syntax of a query, by example and by property.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::query::{Expr, Malformed, Syntax, Term, parse};
use super::query_spelling::show;
use super::ranges::numbers;

#[test]
fn queries_are_read() {
    for (query, expected) in [
        ("a b OR c AND NOT d", r#"(("a" "b") OR ("c" -"d"))"#),
        (r#"( x y ) -Label:a,"b, \"c""#, r#"(("x" "y") -label:"a","b, \"c")"#),
        (r#"(main() "OR" or) -1"#, r#"(("main()" "OR" "or") "-1")"#),
        ("created:>2020-01-01T10:00:00Z \"a:b", r#"(created:">2020-01-01T10:00:00Z" "a:b")"#),
    ] {
        assert_eq!(show(&parse(query, Syntax::Advanced).unwrap()), expected);
    }
}

#[test]
fn the_dialects_refuse_different_things() {
    for query in ["", "a OR", "AND a", "(a", "a)", "()", "NOT"] {
        assert_eq!(parse(query, Syntax::Advanced), Err(Malformed::Syntax), "{query}");
    }
    assert_eq!(show(&parse("a) (b", Syntax::Classic).unwrap()), r#"("a" "b")"#);
    assert_eq!(parse(&"(".repeat(100_000), Syntax::Advanced), Err(Malformed::TooDeep));
    let long = ["a"; 7].join(" OR ");
    assert_eq!(parse(&long, Syntax::Classic), Err(Malformed::TooManyOperators));
    assert!(parse(&long, Syntax::Advanced).is_ok());
}

fn expr() -> impl Strategy<Value = Expr> {
    let value = || r#"(OR|[a é(),:"\\-]){0,4}"#;
    let term = prop_oneof![
        value().prop_map(|value| Term { name: None, values: vec![value] }),
        ("[a-z][a-z_-]{0,3}", vec(value(), 1..3))
            .prop_map(|(name, values)| Term { name: Some(name), values }),
    ];
    term.prop_map(Expr::Term).prop_recursive(4, 24, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 2..4).prop_map(Expr::All),
            vec(inner.clone(), 2..4).prop_map(Expr::Any),
            inner.prop_map(|inner| Expr::Not(Box::new(inner))),
        ]
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(1000) })]

    #[test]
    fn any_query_can_be_written_and_read_back(expr in expr()) {
        prop_assert_eq!(parse(&show(&expr), Syntax::Advanced), Ok(expr));
    }

    #[test]
    fn any_text_is_refused_or_survives_a_round_trip(
        query in r#"([()"\\:, aé\x{a0}\x00🦀-]| OR | AND |NOT |is:|\.\.){0,12}"#,
    ) {
        for syntax in [Syntax::Classic, Syntax::Advanced] {
            if let Ok(expr) = parse(&query, syntax) {
                prop_assert_eq!(parse(&show(&expr), Syntax::Advanced), Ok(expr));
            }
        }
    }

    #[test]
    fn a_range_holds_what_its_comparison_says(bound in -3..3_i64, other in -3..3_i64, value in -4..4_i64) {
        for (text, holds) in [
            (format!("{bound}"), value == bound),
            (format!(">{bound}"), value > bound),
            (format!(">={bound}"), value >= bound),
            (format!("<{bound}"), value < bound),
            (format!("*..{bound}"), value <= bound),
            (format!("{bound}..{other}"), bound <= value && value <= other),
        ] {
            prop_assert_eq!(numbers(&text).unwrap().contains(&value), holds, "{}", text);
        }
    }
}
