//! What the gate found. Every output is a rendering of this.

use serde::Serialize;

use crate::results::Red;

/// The answer. A later variant is worse, and wins when plans are combined.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Verdict {
    /// The change has no repro plan for this system.
    NotApplicable,
    /// A test of the change is truly red on the base and green on the head.
    Proven,
    /// The tests ran on the base, and none was red.
    NotReproduced,
    /// The gate could not find out.
    Inconclusive,
    /// The reproduction is still red on the head, or the change breaks another test.
    NotFixed,
}

/// A verdict, with its grounds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outcome {
    /// The answer.
    pub verdict: Verdict,
    /// Why, in a sentence or two, naming the flag or the step that would mend it.
    pub reason: String,
    /// Every test that either side reported, and every file that failed to load.
    pub tests: Vec<Finding>,
}

/// One test across both sides.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    /// The runner's name for it.
    pub id: String,
    /// The file that defines it, from the repository's root.
    pub file: Option<String>,
    /// All its runs on the base.
    pub base: Seen,
    /// All its runs on the head.
    pub head: Seen,
    /// How it failed on the base.
    pub base_red: Option<Red>,
    /// How it failed on the head.
    pub head_red: Option<Red>,
    /// What it means for the verdict.
    pub role: Role,
}

/// All runs of one test on one side.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Seen {
    /// Green every time.
    Pass,
    /// Red every time.
    Fail,
    /// Not the same every time.
    Flaky,
    /// Skipped every time.
    Skip,
    /// Never reported.
    Missing,
}

/// A test's part in the verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// It is the proof.
    Proves,
    /// The change adds or edits it, and it is red on the head.
    StillRed,
    /// It was green on the base, and is red on the head.
    Broken,
    /// It makes the verdict inconclusive.
    Doubtful,
    /// Worth listing, and it does not count: an old failure, say.
    Listed,
    /// Nothing to tell.
    Quiet,
}

/// A finished comparison: what was compared, and what came of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Comparison {
    /// The merge base's commit.
    pub base: String,
    /// The head's commit. None is the working tree.
    pub head: Option<String>,
    /// The test command, as given or detected.
    pub command: Vec<String>,
    /// The name of the runner or the report format that gave the results.
    pub runner: String,
    /// Every file that the change touches.
    pub files: Vec<ChangedFile>,
    /// How long it took to make and remove the checkouts.
    pub checkout_time: std::time::Duration,
    /// The verdict.
    pub outcome: Outcome,
}

/// A file of the change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ChangedFile {
    /// From the repository's root, with `/`.
    pub path: String,
    /// What the base got of it.
    pub taken: Taken,
    /// Whether the head has anything in it that the base did not get.
    pub holds_fix: bool,
}

/// What the base gets of a changed file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Taken {
    /// All of it: it is a test or a fixture.
    Whole,
    /// Its inline tests.
    Spliced,
    /// Nothing: it is part of the fix.
    No,
}

/// What the gate is doing now.
#[derive(Debug, Clone, Copy)]
pub enum Progress<'a> {
    /// It has sorted the change's files.
    Sorted(&'a [ChangedFile]),
    /// It starts a step, such as "base: run 1 of 2".
    Doing(&'a str),
}
