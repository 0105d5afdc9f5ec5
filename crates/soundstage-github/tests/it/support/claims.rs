//! Ties each REST operation to a test that really calls it.

use std::cell::RefCell;
use std::collections::BTreeSet;

/// Makes tests of a module's functions, each with the operations that it must call with success.
///
/// `coverage.rs` compares the `COVERED` lists of all modules with the routes, so an operation cannot be served
/// without a declaration, and a declaration cannot pass without a validated call.
macro_rules! covers {
    ($($test:ident: [$($operation:literal),+ $(,)?]),+ $(,)?) => {
        pub(crate) const COVERED: &[&str] = &[$($($operation),+),+];

        mod covers {
            $(
                #[test]
                fn $test() {
                    $crate::support::claims::run(&[$($operation),+], super::$test);
                }
            )+
        }
    };
}
pub(crate) use covers;

thread_local! {
    static CALLED: RefCell<BTreeSet<&'static str>> = const { RefCell::new(BTreeSet::new()) };
}

/// Notes that this thread's test got a successful, valid response from `operation`.
pub(super) fn note(operation: &'static str) {
    CALLED.with_borrow_mut(|called| called.insert(operation));
}

pub(crate) fn run(operations: &[&str], test: fn()) {
    CALLED.take();
    test();
    let called = CALLED.take();
    let missed: Vec<_> =
        operations.iter().filter(|operation| !called.contains(*operation)).collect();
    assert!(missed.is_empty(), "the test claims to cover {missed:?}, but made no successful call");
}
