//! `scorecard.json`: how every case went. A key that was added to the format may be missing from a file.

use std::fs::File;
use std::io::{BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_core::audit::TokenUse;
use soundstage_core::conclusion::{Control, Disturbed};
use soundstage_core::event::{CaseLabels, Shard, Status, StepResult};
use soundstage_core::model::{ModelMode, TurnUsage};
use soundstage_core::problem::Problem;

use crate::baseline::Changes;
use crate::rate::Rate;
use crate::usage::Spent;

pub(crate) const FILE: &str = "scorecard.json";
const FORMAT: u64 = 1;

/// The results of a run of Soundstage, or of several that were merged.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Scorecard {
    /// The version of this format. Keys are added within a version; none is removed or changes its meaning.
    #[schemars(extend("const" = FORMAT))]
    format: u64,
    /// How many cases ended in each way.
    summary: Summary,
    /// The signal that ended the run.
    pub(crate) interrupted: Option<String>,
    /// What answered the agents.
    #[serde(default)]
    pub(crate) model: ModelMode,
    /// Whether `judge` checks were left out.
    #[serde(default)]
    pub(crate) no_judge: bool,
    /// The flags that shaped the cases, which `run --failed` uses again.
    #[serde(default)]
    pub(crate) flags: Vec<String>,
    /// With `--shard`.
    pub(crate) shard: Option<Shard>,
    /// The shards that a merge lacked, as `I/N`.
    #[serde(default)]
    pub(crate) missing_shards: Vec<String>,
    /// With `report --baseline`.
    pub(crate) changes: Option<Changes>,
    /// What all the agents used, if any said.
    pub(crate) usage: Option<Spent>,
    /// In the order in which they were found.
    pub(crate) cases: Vec<CaseResult>,
}

/// One row of a scenario's matrix.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct CaseResult {
    #[serde(flatten)]
    pub(crate) labels: CaseLabels,
    /// How it ended, its attempts, control run and sweep taken together.
    pub(crate) status: Status,
    /// Why, unless it passed.
    pub(crate) reason: Option<String>,
    /// The sum of the times of all that was played.
    pub(crate) duration_ms: u64,
    /// Whether an attempt passed and another failed.
    #[serde(default)]
    pub(crate) flaky: bool,
    /// With more than one attempt.
    pub(crate) rate: Option<Rate>,
    /// What its agent used in all that was played, if it said.
    pub(crate) usage: Option<Spent>,
    /// Every attempt. A case that never started has none.
    pub(crate) attempts: Vec<Attempt>,
    /// With `--control`.
    pub(crate) control: Option<ControlRun>,
    /// With `--sweep`, if the case passed undisturbed.
    pub(crate) sweep: Option<Vec<SweepRun>>,
}

/// One playing of a case.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Attempt {
    /// How it ended.
    pub(crate) status: Status,
    /// Why, unless it passed.
    pub(crate) reason: Option<String>,
    /// When it began, in Unix milliseconds.
    #[serde(default)]
    pub(crate) started_ms: u64,
    /// How long it took.
    pub(crate) duration_ms: u64,
    /// The steps that were reached.
    pub(crate) steps: Vec<StepResult>,
    /// What it asked of GitHub that the local one lacks, tolerated or not.
    #[serde(default)]
    pub(crate) unimplemented: Vec<String>,
    /// What each App's tokens were granted, and what they used.
    #[serde(default)]
    pub(crate) tokens: Vec<TokenUse>,
    /// What each of the agent's turns used.
    #[serde(default)]
    pub(crate) usage: Vec<TurnUsage>,
    /// Its evidence, relative to the output folder.
    pub(crate) evidence: Option<PathBuf>,
    /// Where `--keep` left its state.
    pub(crate) kept: Option<PathBuf>,
}

/// The case, played with an idle agent and idle services.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct ControlRun {
    #[serde(flatten)]
    pub(crate) found: Control,
    /// The run itself, whose steps are meant to fail.
    pub(crate) attempt: Option<Attempt>,
}

/// The case, played under one disturbance.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct SweepRun {
    #[serde(flatten)]
    pub(crate) found: Disturbed,
    /// The run itself, unless the sweep was interrupted before it.
    pub(crate) attempt: Option<Attempt>,
}

/// How many cases ended in each way.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    /// Passed.
    pub pass: usize,
    /// Failed.
    pub fail: usize,
    /// Could not be judged.
    pub error: usize,
    /// Were not run here.
    pub skip: usize,
    /// Do not apply.
    pub na: usize,
}

/// The JSON Schema (draft 7) of `scorecard.json`.
pub fn scorecard_schema() -> Value {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<Scorecard>().to_value()
}

impl Default for Scorecard {
    fn default() -> Self {
        Self {
            format: FORMAT,
            summary: Summary::default(),
            interrupted: None,
            model: ModelMode::default(),
            no_judge: false,
            flags: Vec::new(),
            shard: None,
            missing_shards: Vec::new(),
            changes: None,
            usage: None,
            cases: Vec::new(),
        }
    }
}

impl Scorecard {
    /// The one in an output folder.
    pub fn read(folder: &Path) -> Result<Self, Problem> {
        let path = folder.join(FILE);
        let unreadable =
            |why: String| Problem::new(format!("cannot read {}: {why}", path.display()));
        let file = File::open(&path).map_err(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => {
                Problem::new(format!("there is no {FILE} in {}", folder.display()))
                    .hint("name a folder that `soundstage run` wrote its results to")
            }
            _ => unreadable(error.to_string()),
        })?;
        let json: Value = serde_json::from_reader(BufReader::new(file))
            .map_err(|error| unreadable(error.to_string()))?;
        if let Some(format) = json["format"].as_u64().filter(|format| *format != FORMAT) {
            let why = format!("its format is {format}, and only {FORMAT} is known");
            return Err(unreadable(why).hint("use the version of Soundstage that wrote it"));
        }
        serde_json::from_value(json).map_err(|error| unreadable(error.to_string()))
    }

    /// Counts the cases.
    pub fn summary(&self) -> Summary {
        Summary::of(&self.cases)
    }

    /// Whether a merge found every shard, and no run was interrupted.
    pub fn is_whole(&self) -> bool {
        self.missing_shards.is_empty() && self.interrupted.is_none()
    }

    /// The cases that failed or errored.
    pub fn failures(&self) -> impl Iterator<Item = &CaseLabels> {
        self.cases.iter().filter(|case| case.status.went_wrong()).map(|case| &case.labels)
    }

    /// The flags that shaped the cases, each as one word.
    pub fn flags(&self) -> &[String] {
        &self.flags
    }

    /// Works out what follows from the cases.
    pub(crate) fn add_up(&mut self) {
        self.summary = self.summary();
        for case in &mut self.cases {
            case.usage = Spent::of(case.trials());
        }
        self.usage = Spent::of(self.cases.iter().flat_map(CaseResult::trials));
    }
}

impl Summary {
    pub(crate) fn of<'a>(cases: impl IntoIterator<Item = &'a CaseResult>) -> Self {
        let mut summary = Self::default();
        for case in cases {
            *match case.status {
                Status::Pass => &mut summary.pass,
                Status::Fail => &mut summary.fail,
                Status::Error => &mut summary.error,
                Status::Skip => &mut summary.skip,
                Status::Na => &mut summary.na,
            } += 1;
        }
        summary
    }
}

impl CaseResult {
    /// A case of which nothing is known is an error.
    pub(crate) fn unheard_of(labels: CaseLabels, reason: String) -> Self {
        Self {
            labels,
            status: Status::Error,
            reason: Some(reason),
            duration_ms: 0,
            flaky: false,
            rate: None,
            usage: None,
            attempts: Vec::new(),
            control: None,
            sweep: None,
        }
    }

    /// Its attempts, its control run and its sweep's runs.
    pub(crate) fn trials(&self) -> impl Iterator<Item = &Attempt> {
        let control = self.control.iter().flat_map(|run| &run.attempt);
        let sweep = self.sweep.iter().flatten().flat_map(|run| &run.attempt);
        self.attempts.iter().chain(control).chain(sweep)
    }

    pub(crate) fn trials_mut(&mut self) -> impl Iterator<Item = &mut Attempt> {
        let control = self.control.iter_mut().flat_map(|run| &mut run.attempt);
        let sweep = self.sweep.iter_mut().flatten().flat_map(|run| &mut run.attempt);
        self.attempts.iter_mut().chain(control).chain(sweep)
    }
}

/// What tells cases apart across runs: `--agent` changes the agent and leaves the id as it is.
pub(crate) fn identity(labels: &CaseLabels) -> (&str, Option<&str>) {
    (&labels.id, labels.agent.as_deref())
}
