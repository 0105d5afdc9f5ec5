//! The side of a run that stays outside the isolation.

mod attempt;
mod evidence;
pub(crate) mod isolation;
mod keys;
mod machine;
mod masked_json;
pub(crate) mod requires;
pub(crate) mod schedule;
mod worker_process;

pub(crate) use attempt::passed_variables;
