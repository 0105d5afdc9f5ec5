//! What the runner tells as it works. The terminal view and every report read these.

use std::fmt;
use std::path::PathBuf;
use std::time::SystemTime;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::audit::TokenUse;
use crate::conclusion::Conclusion;
use crate::failure::{Failure, Kind};
use crate::model::{ModelMode, TurnUsage};
use crate::variables::Variables;

/// The real time in Unix milliseconds, by which the records of a case are put in one order.
pub fn now_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}

/// Something that happened in a run.
#[derive(Debug, Clone)]
pub enum Event {
    /// The first event.
    Started {
        /// Every case, in order. Later events refer to one by its index.
        cases: Vec<CaseLabels>,
        /// The isolation mode.
        isolation: String,
        /// Why that is not the mode that was preferred.
        fallback: Option<String>,
        /// The scratch repository's address, with `--github live`.
        live: Option<String>,
        /// What answers the agents.
        model: ModelMode,
        /// Whether `--no-judge` leaves the verdicts to the other checks.
        no_judge: bool,
        /// With `--shard`, the part of the whole that these cases are.
        shard: Option<Shard>,
        /// The flags that shape the cases, each as one word.
        flags: Vec<String>,
    },
    /// Something happened in one playing of a case.
    Trial(usize, Trial, TrialEvent),
    /// A case's last event. One that is skipped has no other.
    Concluded(usize, Conclusion),
    /// The commit of the checkout that holds the scenarios.
    Commit {
        /// Its id.
        sha: String,
        /// Whether tracked files differ from it.
        dirty: bool,
    },
    /// A program's version became known.
    Version(Version),
    /// A signal asked the run to end.
    Interrupted {
        /// Its name.
        signal: &'static str,
        /// Whether teardown is cut short too.
        at_once: bool,
    },
}

/// One playing of a case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Trial {
    /// As it is written. Counts from 1.
    Attempt(u32),
    /// With an idle agent and idle services.
    Control,
    /// With one of a sweep's disturbances.
    Disturbed {
        /// Counts from 0.
        index: usize,
        /// How many the sweep has.
        of: usize,
    },
}

/// Something that happened in a trial.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum TrialEvent {
    /// It began.
    Started,
    /// It turned to a step, or to a part of the set-up.
    Doing(String),
    /// A step ended.
    Step(Box<StepResult>),
    /// Its last event.
    Ended(Outcome),
}

/// One of several runs that share out the same cases.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// Counts from 1.
    pub index: usize,
    /// How many there are.
    pub of: usize,
    /// The cases of them all.
    pub expected: Vec<CaseLabels>,
}

impl Shard {
    /// The most that there can be.
    pub const MOST: usize = 10_000;
}

/// What a case is called.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CaseLabels {
    /// The file and the matrix row.
    pub id: String,
    /// The scenario's name and the matrix row.
    pub name: String,
    /// The scenario file.
    pub file: PathBuf,
    /// The matrix row and `--var`.
    pub vars: Variables,
    /// The driver, if a step prompts an agent.
    pub agent: Option<String>,
    /// The scenario's level.
    pub level: Option<String>,
    /// The scenario's tags.
    #[serde(default)]
    pub tags: Vec<String>,
}

/// How a case or a step ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// All held.
    Pass,
    /// The subject did the wrong thing.
    Fail,
    /// We could not find out.
    Error,
    /// It was not run here.
    Skip,
    /// It does not apply.
    Na,
}

impl Status {
    /// Whether it is `fail` or `error`.
    pub fn went_wrong(self) -> bool {
        matches!(self, Self::Fail | Self::Error)
    }
}

impl From<Kind> for Status {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Assertion | Kind::Timeout | Kind::NotFound => Self::Fail,
            Kind::Setup => Self::Error,
            Kind::NotApplicable => Self::Na,
        }
    }
}

/// The list that a step belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Section {
    /// `steps`.
    #[default]
    Steps,
    /// `invariants`.
    Invariants,
    /// `teardown`.
    Teardown,
}

/// How a step went.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct StepResult {
    /// Its `name`, or a label made from what it does.
    pub name: String,
    /// How it ended.
    pub status: Status,
    /// What sort of thing went wrong.
    pub kind: Option<Kind>,
    /// Where, what was expected and what was seen; or why it was skipped.
    pub message: Option<String>,
    /// The list that it belongs to.
    #[serde(default)]
    pub section: Section,
    /// The phases around it, outermost first, each with its row.
    #[serde(default)]
    pub phases: Vec<String>,
    /// Its line in the scenario.
    #[serde(default)]
    pub line: usize,
    /// When it began, in Unix milliseconds.
    #[serde(default)]
    pub started_ms: u64,
    /// How long it took.
    #[serde(default)]
    pub duration_ms: u64,
    /// The parts of `message`, if it failed or errored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<StepFailure>,
    /// What `show` picked from its output.
    pub shown: Option<String>,
    /// What the judge made of each `judge` criterion.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub judged: Vec<Judgement>,
    /// Its folder within the attempt's evidence.
    pub evidence: Option<String>,
}

/// What a step expected, beside what it saw.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct StepFailure {
    /// The scenario or guide that it is about.
    pub file: Option<PathBuf>,
    /// The line there.
    pub line: Option<usize>,
    /// What was expected, or what went wrong.
    pub expected: String,
    /// What was seen instead.
    pub seen: Option<String>,
    /// That line and its neighbours.
    pub source: Vec<SourceLine>,
}

impl From<&Failure> for StepFailure {
    fn from(failure: &Failure) -> Self {
        Self {
            file: failure.at.as_ref().map(|at| at.file.to_path_buf()),
            line: failure.at.as_ref().map(|at| at.line),
            expected: failure.message.clone(),
            seen: failure.seen.as_deref().map(str::to_owned),
            source: Vec::new(),
        }
    }
}

/// A line of a file.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SourceLine {
    /// Counts from 1.
    pub line: usize,
    /// What it holds.
    pub text: String,
}

/// What became of one `judge` criterion.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Judgement {
    /// What was asked.
    pub criterion: String,
    /// `pass`, `fail`, or `skip` if no judge was asked.
    pub status: Status,
    /// The judge's reasoning, or why there is none.
    pub reasoning: String,
}

/// The step's name, after its section and phases.
impl fmt::Display for StepResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.section {
            Section::Steps => {}
            Section::Invariants => f.write_str("invariant > ")?,
            Section::Teardown => f.write_str("teardown > ")?,
        }
        self.phases.iter().try_for_each(|phase| write!(f, "{phase} > "))?;
        f.write_str(&self.name)
    }
}

/// How a trial went.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outcome {
    /// How it ended.
    pub status: Status,
    /// Why, unless it passed.
    pub reason: Option<String>,
    /// How long it took.
    pub duration_ms: u64,
    /// What it asked of GitHub that the local one lacks, tolerated or not.
    pub unimplemented: Vec<String>,
    /// What each App's tokens were granted, and what they used.
    pub tokens: Vec<TokenUse>,
    /// What each of the agent's turns used.
    pub usage: Vec<TurnUsage>,
    /// Its evidence, relative to the output folder.
    pub evidence: Option<PathBuf>,
    /// Where its state was kept.
    pub kept: Option<PathBuf>,
}

impl Outcome {
    /// An outcome with nothing else known about it.
    pub fn new(status: Status, reason: Option<String>) -> Self {
        Self {
            status,
            reason,
            duration_ms: 0,
            unimplemented: Vec::new(),
            tokens: Vec::new(),
            usage: Vec::new(),
            evidence: None,
            kept: None,
        }
    }
}

impl From<Result<(), Failure>> for Outcome {
    fn from(result: Result<(), Failure>) -> Self {
        match result {
            Ok(()) => Self::new(Status::Pass, None),
            Err(failure) => Self::new(failure.kind.into(), Some(failure.to_string())),
        }
    }
}

/// A program's version.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Version {
    /// What the program is to the run.
    pub role: Role,
    /// Its name.
    pub name: String,
    /// What it says of itself; none if it is missing or will not say.
    pub version: Option<String>,
}

/// What a program is to a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// Something that steps use, such as git.
    Tool,
    /// An agent.
    Agent,
    /// A service.
    Service,
    /// An MCP server.
    Mcp,
}
