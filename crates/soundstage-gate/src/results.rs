//! What one run of a test command showed, whichever runner it was.

use serde::Serialize;

/// One run of one side.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Report {
    pub(crate) tests: Vec<TestResult>,
    /// What went wrong outside any one test.
    pub(crate) troubles: Vec<Trouble>,
}

impl Report {
    /// Of a run that left nothing to read.
    pub(crate) fn troubled(red: Red) -> Self {
        Self { tests: Vec::new(), troubles: vec![Trouble { file: None, red }] }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct TestResult {
    /// The same on both sides and in every run, so it holds no absolute path, time or position.
    /// A report may hold an id twice; the verdict deals with that.
    pub(crate) id: String,
    /// The file that defines the test, from the checkout's root with `/`, where that can be known.
    pub(crate) file: Option<String>,
    pub(crate) status: Status,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Status {
    Pass,
    /// Skipped, ignored, to do, or expected to fail.
    Skip,
    /// It passed only when the runner tried it again.
    Flaky(Red),
    Red(Red),
}

/// Something that kept tests from running or from being reported.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Trouble {
    /// The file that did not load or build, as in [`TestResult::file`]. None is the whole run.
    pub(crate) file: Option<String>,
    pub(crate) red: Red,
}

impl Trouble {
    /// One that belongs to no file.
    pub(crate) fn of_run(kind: RedKind, message: impl Into<String>) -> Self {
        Self { file: None, red: Red::new(kind, message) }
    }
}

/// A failure, and what sort it is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Red {
    /// Decides whether it can prove anything.
    pub kind: RedKind,
    /// What the runner said, in a line or a few.
    pub message: String,
    /// The stack trace or the rest of the runner's text.
    pub detail: String,
}

impl Red {
    pub(crate) fn new(kind: RedKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), detail: String::new() }
    }
}

/// Why a test is red.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RedKind {
    /// A check in the test did not hold.
    Assertion,
    /// Product code raised an exception, or panicked.
    Exception,
    /// The code did not compile.
    Build,
    /// A module could not be imported.
    Import,
    /// The test names a function, member or parameter that this side lacks.
    Symbol,
    /// The test's own code raised an error that is no assertion.
    TestError,
    /// A fixture, a hook or `--setup` failed.
    Setup,
    /// It ran out of time.
    Timeout,
    /// The process died, or left no whole report.
    Crash,
}

impl RedKind {
    /// Whether this red shows a bug, with no flag to accept it.
    pub fn is_true_red(self) -> bool {
        matches!(self, Self::Assertion | Self::Exception)
    }
}
