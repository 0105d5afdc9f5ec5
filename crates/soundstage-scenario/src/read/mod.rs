//! Turns a file's tree into a scenario, and finds the faults that no variable's value can change.
//!
//! A part that is at fault is noted and left out, or left blank, so that the rest is still read.

mod agent;
mod expect;
mod fields;
mod matrix;
mod scenario;
mod script;
mod steps;
mod values;

pub(crate) use self::matrix::{MOST_CASES, row_count};
pub(crate) use matrix::Row;
pub(crate) use scenario::{Conditions, Scenario, scenario};
pub(crate) use values::bad_name;
