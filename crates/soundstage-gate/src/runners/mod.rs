//! How per-test results are had from each test runner.

mod ending;
mod go;
mod js;
mod launch;
mod maven;
mod python;
mod runner;
mod rust;
mod scenarios;

pub(crate) use self::runner::{Ended, Invocation, Run, Runner};

/// Prepares any command that may start Python.
pub(crate) const PYTHON: &dyn Runner = &python::Unittest;

/// In the order in which they are tried.
pub(crate) const ALL: &[&dyn Runner] = &[
    &scenarios::Scenarios,
    &rust::Nextest,
    &rust::Cargo,
    &python::Pytest,
    &python::Unittest,
    &go::Go,
    &maven::Maven,
    &js::Vitest,
    &js::Jest,
    &js::Node,
];
