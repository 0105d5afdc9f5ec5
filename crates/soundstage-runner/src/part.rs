//! The ways to play a case, and what each tells the parent besides its outcome.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use soundstage_core::conclusion::Control;
use soundstage_core::position::Position;
use soundstage_core::sweep::{Disturbance, Sighting};
use soundstage_core::variables::Variables;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Part {
    /// As it is written.
    Plain,
    /// The same, taking notes for the trials that follow.
    Noted { for_sweep: bool },
    /// With understudies that do nothing.
    Control(Notes),
    /// With one disturbance, after which only the invariants decide.
    Disturbed(Disturbance, Notes),
}

/// How an attempt that passed went. It is not masked, and never leaves the runner.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Notes {
    /// Its `UNIQUE`.
    pub(crate) unique: String,
    /// How long its services and its agent took to start.
    pub(crate) set_up_ms: u64,
    /// In the order in which they ran.
    pub(crate) steps: Vec<StepNote>,
    /// The services that are under test, as opposed to those that serve the agent's tools or the judge.
    pub(crate) subjects: Vec<String>,
    /// By event, the first 2xx that a webhook was answered with.
    pub(crate) acknowledgements: BTreeMap<String, u16>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct StepNote {
    pub(crate) at: Position,
    pub(crate) duration_ms: u64,
    pub(crate) captured: Variables,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Finding {
    Notes(Notes, Vec<Sighting>),
    Control(Control),
    /// Whether the disturbance did.
    Fired(bool),
}
