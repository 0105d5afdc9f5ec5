//! The side of a run that stays outside the isolation.

mod attempts;
mod case_run;
mod control;
mod evidence;
pub(crate) mod isolation;
mod keys;
mod machine;
mod masked_json;
mod masking;
pub(crate) mod options;
pub(crate) mod requires;
pub(crate) mod schedule;
mod sweep;
mod trial;
mod worker_process;

pub(crate) use keys::passed_variables;
