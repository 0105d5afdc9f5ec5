//! Statuses and check runs seen as one list, as the merge box and required checks see them.

use crate::{AppId, CheckRun, CommitStatus, Conclusion, RepoId, Sha, StatusState, World};

/// The latest word of one context or check on a commit.
#[derive(Debug, Clone, Copy)]
pub enum Check<'a> {
    /// A check run.
    Run(&'a CheckRun),
    /// A commit status.
    Status(&'a CommitStatus),
}

impl<'a> Check<'a> {
    /// The run's name, or the status's context.
    pub fn name(self) -> &'a str {
        match self {
            Self::Run(run) => &run.name,
            Self::Status(status) => &status.report.context,
        }
    }

    /// Its verdict. A neutral or skipped run counts as a success.
    pub fn state(self) -> StatusState {
        match self {
            Self::Status(status) => status.report.state,
            Self::Run(run) => match run.conclusion {
                None => StatusState::Pending,
                Some(conclusion) if conclusion <= Conclusion::Success => StatusState::Success,
                Some(_) => StatusState::Failure,
            },
        }
    }

    /// The App that reported it.
    pub fn app(self, world: &World) -> Option<AppId> {
        match self {
            Self::Run(run) => Some(world[run.suite].app),
            Self::Status(status) => world.app_of(status.creator).map(|app| app.id),
        }
    }
}

impl World {
    /// A commit's latest check runs and then its latest statuses, each oldest first.
    pub fn checks(&self, repo: RepoId, sha: Sha) -> Vec<Check<'_>> {
        let suites = self.check_suites(repo, sha);
        let mut runs: Vec<_> = suites.flat_map(|suite| self.check_runs(suite.id, false)).collect();
        runs.sort_by_key(|run| run.id);
        let statuses = self.latest_statuses(repo, sha).into_iter().map(Check::Status);
        runs.into_iter().map(Check::Run).chain(statuses).collect()
    }
}
