//! Tests of the scenario reader.

#![cfg(test)]

mod bad_input;
mod cases;
mod files;
mod schema;
mod support;
mod world;
