//! What the gate is asked to do.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// One comparison of a base and a head.
#[derive(Debug, Clone)]
pub struct Settings {
    /// Where the user stands, in their checkout. Commands run in the same folder of each side.
    pub folder: PathBuf,
    /// The base is the merge base of this revision and the head.
    pub base: String,
    /// None is the working tree, uncommitted work included.
    pub head: Option<String>,
    /// Shell text that runs once on each side, before its tests.
    pub setup: Option<String>,
    /// The test command. When it is empty, the runner is detected.
    pub command: Vec<String>,
    /// The runner's name, for a command that hides it.
    pub runner: Option<String>,
    /// Where the command leaves its report, as a path or a glob from its folder.
    pub report: Option<String>,
    /// How many times each side runs.
    pub repeat: NonZeroUsize,
    /// For each run of the set-up or the tests.
    pub timeout: Duration,
    /// Globs of changed files that are tests or fixtures, whatever their names.
    pub tests: Vec<String>,
    /// Globs of changed files that are not.
    pub not_tests: Vec<String>,
    /// Texts in the ids of tests that may be the proof, although the change left them alone.
    pub reproductions: Vec<String>,
    /// Globs of files that each run leaves and that are worth keeping.
    pub artifacts: Vec<String>,
    /// A repro plan, from the repository's root. It is laid over the base, the command finds it in `PLAN`,
    /// and every test that the command reports is its own.
    pub plan: Option<String>,
    /// What the user lets count.
    pub accept: Accept,
    /// An empty folder for both sides' logs, reports and artifacts.
    pub evidence: PathBuf,
    /// Set from a signal handler: the running command is ended, and the checkouts are removed.
    pub stop: Arc<AtomicBool>,
}

/// What would be inconclusive unless the user vouches for it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Accept {
    /// Tests of the base that are gone or newly skipped on the head.
    pub removed_tests: bool,
    /// A red that is a build error.
    pub build_error: bool,
    /// A red that is an import error.
    pub import_error: bool,
    /// A red that is a symbol which the fix adds.
    pub missing_symbol: bool,
    /// A command that gives only an exit code.
    pub exit_code: bool,
}
