//! A case: one row of a scenario's matrix, checked and ready to run.

use std::num::NonZeroU16;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use soundstage_core::duration::Period;
use soundstage_core::position::{Position, Spanned};
use soundstage_core::template::{JsonTemplate, Setting, Template};
use soundstage_core::variables::Variables;

use crate::agent::{Agent, Judge, McpServer, Model};
use crate::step::Step;

/// Variables to set, in order. A later one can use an earlier one.
pub type Assignments = Vec<(String, JsonTemplate)>;

/// Everything that the runner needs to play one case.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Case {
    /// The file and the matrix row: unique within a run, and the same from run to run.
    pub id: String,
    /// The scenario's name, then the matrix row in brackets.
    pub name: String,
    /// The scenario file, as it is shown to the user.
    pub file: PathBuf,
    /// The absolute folder of that file.
    pub folder: PathBuf,
    /// What the scenario is for.
    pub description: Option<String>,
    /// Labels for `--tag`.
    pub tags: Vec<String>,
    /// A label for reports.
    pub level: Option<String>,
    /// The scenario's requirements and the row's.
    pub requires: Requires,
    /// Why it does not apply.
    pub na: Option<String>,
    /// The matrix row.
    pub row: Variables,
    /// The matrix row and `--var`. They win over `env`.
    pub vars: Variables,
    /// The scenario's `env`.
    pub env: Assignments,
    /// Names to let in from the caller.
    pub pass_env: Vec<String>,
    /// Outside hosts that it may reach.
    pub allow: Vec<Spanned<Template>>,
    /// Whether it has a /tmp of its own.
    pub private_tmp: bool,
    /// The `github` block. [`Case::seed`] fills in its variables.
    pub github: Spanned<JsonTemplate>,
    /// The repository to clone as the working folder.
    pub workspace: Option<Spanned<Template>>,
    /// In the order in which they start.
    pub services: Vec<Service>,
    /// The agent, if a step prompts one.
    pub agent: Option<Agent>,
    /// The servers behind the tap.
    pub mcp: Vec<McpServer>,
    /// Scripted models for agents that others start.
    pub models: Vec<Model>,
    /// What decides `judge` checks.
    pub judge: Option<Judge>,
    /// At least one.
    pub steps: Vec<Step>,
    /// Run after the steps, even when one failed.
    pub invariants: Vec<Step>,
    /// Run last, each even if another fails.
    pub teardown: Vec<Step>,
    /// For the set-up and the steps together.
    pub timeout: Option<Setting<Period>>,
    /// How many attempts it gets.
    pub repeat: u32,
    /// How many of them must pass; never more than `repeat`.
    pub min_pass: u32,
}

/// What the machine must have, or the case is skipped.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Requires {
    /// Programs on PATH.
    pub commands: Vec<String>,
    /// Variables that the caller has set.
    pub env: Vec<String>,
    /// Lists of systems, as `std::env::consts::OS` spells them. This system must be in each.
    pub os: Vec<Vec<String>>,
}

/// A program that runs beside the steps.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Service {
    /// Its name.
    pub name: String,
    /// Where it is declared.
    pub at: Position,
    /// Shell text.
    pub run: String,
    /// Its own variables.
    pub env: Assignments,
    /// A fixed port, in place of a free one.
    pub port: Option<Setting<NonZeroU16>>,
    /// How to tell that it has started.
    pub ready: Option<Ready>,
    /// How to tell that it has no work pending.
    pub idle: Option<Idle>,
    /// Without `idle`, how long it must show no sign of work.
    pub quiet: Option<Setting<Period>>,
    /// Shell text that prints its version.
    pub version: Option<String>,
}

/// The sign that a service has started.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Ready {
    /// This `http://` URL answers 2xx.
    Http(Spanned<Template>),
    /// This port accepts a connection.
    Tcp(Setting<NonZeroU16>),
    /// This regular expression matches its output.
    Log(Spanned<Template>),
}

/// The sign that a service has no work pending.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Idle {
    /// This `http://` URL answers 2xx.
    Http(Spanned<Template>),
    /// This shell text succeeds.
    Run(String),
}
