//! The world, tested through its operations.

#![expect(clippy::unwrap_used, reason = "a helper that cannot do its job should fail the test")]

mod access;
mod accounts;
mod issues;
mod pulls;
mod refs;
mod seed;
mod support;
