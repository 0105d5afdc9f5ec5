//! `cargo test` and nextest, on stable Rust.

mod cargo;
mod command;
mod diagnostics;
mod libtest;
mod nextest;
mod sources;
mod workspace;

pub(super) use self::cargo::Cargo;
pub(super) use self::nextest::Nextest;
