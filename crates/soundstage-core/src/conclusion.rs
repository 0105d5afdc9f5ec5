//! What a case's trials add up to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::event::Status;

/// How a case ended, all its trials taken together.
#[derive(Debug, Clone)]
pub struct Conclusion {
    /// How it ended.
    pub status: Status,
    /// Why, unless it passed.
    pub reason: Option<String>,
    /// How long all its trials took.
    pub duration_ms: u64,
    /// How many attempts had to pass.
    pub min_pass: u32,
    /// With `--control`.
    pub control: Option<Control>,
    /// With `--sweep`, in the order of the trials' numbers.
    pub sweep: Option<Vec<Disturbed>>,
}

impl Conclusion {
    /// Of a case with one attempt or none.
    pub fn new(status: Status, reason: Option<String>) -> Self {
        Self { status, reason, duration_ms: 0, min_pass: 1, control: None, sweep: None }
    }
}

/// What came of playing a case with an idle agent and idle services.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Control {
    /// `pass` if a check of an effect failed, as it should; `fail` if none did; `na` or `skip` if there was no control run.
    pub status: Status,
    /// What was found, in words.
    pub reason: Option<String>,
    /// The checks after the first stimulus that failed, as they should.
    pub failing: Vec<Check>,
    /// The checks after the first stimulus that passed all the same.
    pub still_passing: Vec<Check>,
}

impl Control {
    /// One that has no checks to list.
    pub fn new(status: Status, reason: impl Into<String>) -> Self {
        Self { status, reason: Some(reason.into()), failing: Vec::new(), still_passing: Vec::new() }
    }
}

/// A step that checks something.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    /// Its name, after its section and phases.
    pub name: String,
    /// Its line in the scenario.
    pub line: usize,
}

/// What came of one disturbance.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Disturbed {
    /// As `--disturb` takes it.
    pub disturbance: String,
    /// In words.
    pub description: String,
    /// What the invariants made of it.
    pub verdict: Verdict,
    /// Why, unless it was survived.
    pub reason: Option<String>,
    /// The command that plays it again.
    pub replay: String,
}

/// How a case stood up to a disturbance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It fired, and every invariant held.
    Survived,
    /// An invariant failed.
    Broke,
    /// Its call or delivery never came.
    NotFired,
    /// We could not find out.
    Error,
}
