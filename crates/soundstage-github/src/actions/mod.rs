//! Runs workflows. `trigger` starts the runs that events ask for, `runners` takes their jobs from the world, and
//! `job` plays each one: on `act`, or as the seed's `stand_in` command.

mod act;
mod act_events;
mod act_workflow;
mod job;
mod library;
mod log;
mod runners;
mod stand_in;
pub(crate) mod storage;
mod trigger;

pub use runners::JobHost;
pub(crate) use runners::{Runners, take_jobs};
pub(crate) use trigger::{start_dispatched, start_due, start_scheduled};
