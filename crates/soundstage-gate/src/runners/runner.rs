//! What the gate asks of a test runner.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::formats::Origin;
use crate::results::Report;

pub(crate) trait Runner: Sync {
    /// As `--runner` spells it.
    fn name(&self) -> &'static str;

    /// The command for a project that uses this runner, if the one in `folder` does.
    fn detect(&self, folder: &Path) -> Option<Vec<String>>;

    /// Whether `command`, run in `folder`, is this runner, also behind `npx`, `uv run` or `npm test`.
    fn recognises(&self, command: &[String], folder: &Path) -> bool;

    /// A command that describes the project. It runs first, and what it prints is at [`Run::description`].
    fn describe(&self, _run: &Run<'_>, _command: &[String]) -> Option<Invocation> {
        None
    }

    /// Changes the user's command so that it reports each test, and goes on after a failure.
    fn prepare(&self, run: &Run<'_>, command: &[String]) -> io::Result<Invocation>;

    /// Reads what the run left. A missing or partial report is a trouble, never an empty pass.
    fn read(&self, run: &Run<'_>, ended: &Ended) -> Report;
}

/// One run of the test command on one side.
#[derive(Debug)]
pub(crate) struct Run<'a> {
    /// This side's checkout.
    pub(crate) root: &'a Path,
    /// Where the command runs: `root`, or a folder in it.
    pub(crate) folder: &'a Path,
    /// Empty, and for this run alone, so that no report in it can be stale.
    pub(crate) scratch: &'a Path,
    /// The file that holds what the command of [`Runner::describe`] printed, if it could be run.
    pub(crate) description: &'a Path,
    /// For build output. It is this side's alone, and lasts through its runs.
    pub(crate) build: &'a Path,
    /// The user's own checkout. Product code that is loaded from there spoils the run.
    pub(crate) original: &'a Path,
    /// The files that were taken as tests and fixtures, from `root` with `/`.
    pub(crate) test_files: &'a BTreeSet<String>,
    /// The variables that the command gets, before those of the [`Invocation`].
    pub(crate) env: &'a BTreeMap<OsString, OsString>,
}

impl Run<'_> {
    pub(crate) fn origin(&self) -> Origin<'_> {
        Origin { root: self.root, test_files: self.test_files }
    }
}

#[derive(Debug)]
pub(crate) struct Invocation {
    pub(crate) command: Vec<String>,
    pub(crate) env: Vec<(String, OsString)>,
}

/// How a command ended. One that ran out of time is never read.
#[derive(Debug)]
pub(crate) struct Ended {
    /// None if a signal ended it.
    pub(crate) code: Option<i32>,
    pub(crate) stdout: PathBuf,
    pub(crate) stderr: PathBuf,
}
