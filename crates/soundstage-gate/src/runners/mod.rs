//! How per-test results are had from each test runner.

mod runner;

pub(crate) use self::runner::{Ended, Invocation, Run, Runner};

/// In the order in which they are tried.
pub(crate) const ALL: &[&dyn Runner] = &[];
