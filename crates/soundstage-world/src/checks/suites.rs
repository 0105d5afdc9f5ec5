//! Check suites: an App's runs on one commit.

use jiff::Timestamp;

use crate::{
    Actor, AppId, CheckRunId, CheckStatus, CheckSuiteId, Conclusion, Error, EventKind, Need,
    Permission, Pull, RepoId, Result, Role, Sha, World,
};

/// An App's check runs on one commit.
#[derive(Debug, Clone)]
pub struct CheckSuite {
    /// Its id.
    pub id: CheckSuiteId,
    /// Its repository.
    pub repo: RepoId,
    /// Whose it is.
    pub app: AppId,
    /// The commit.
    pub sha: Sha,
    /// The branch whose tip the commit was.
    pub branch: Option<String>,
    /// Where that branch was before, if a push made the suite.
    pub before: Option<Sha>,
    /// When it was made.
    pub created_at: Timestamp,
    /// When one of its runs last changed.
    pub updated_at: Timestamp,
    pub(crate) workflow_run: Option<crate::RunId>,
    pub(super) runs: Vec<CheckRunId>,
    /// Whether it was asked for again, and no run has changed since.
    pub(super) requeued: bool,
}

/// What happened to a check.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CheckEvent {
    /// A run was made.
    RunCreated(CheckRunId),
    /// A run got a conclusion.
    RunCompleted(CheckRunId),
    /// A run was asked for again.
    RunRerequested(CheckRunId),
    /// A push made a suite.
    SuiteRequested(CheckSuiteId),
    /// The last of a suite's runs ended.
    SuiteCompleted(CheckSuiteId),
    /// A suite was asked for again.
    SuiteRerequested(CheckSuiteId),
}

impl World {
    /// The check suite with this id.
    pub fn check_suite(&self, actor: &Actor, id: CheckSuiteId) -> Result<&CheckSuite> {
        let suite = self.find(id)?;
        self.authorize(actor, suite.repo, Need::read(Permission::Checks)).map(|_| suite)
    }

    /// A commit's suites, oldest first.
    pub fn check_suites(&self, repo: RepoId, sha: Sha) -> impl Iterator<Item = &CheckSuite> {
        self.db.check_suites.iter().filter(move |suite| suite.repo == repo && suite.sha == sha)
    }

    /// How far a suite has come, and how it ended, by its workflow run or else the latest run of each name.
    pub fn suite_progress(&self, id: CheckSuiteId) -> (CheckStatus, Option<Conclusion>) {
        if let Some(attempt) = self.run_of_suite(id).map(crate::WorkflowRun::latest) {
            let status = match attempt.status {
                crate::RunStatus::Pending | crate::RunStatus::Queued => CheckStatus::Queued,
                crate::RunStatus::InProgress => CheckStatus::InProgress,
                crate::RunStatus::Completed => CheckStatus::Completed,
            };
            return (status, attempt.conclusion);
        }
        let runs = || self.check_runs(id, false);
        if self[id].requeued || runs().all(|run| run.status == CheckStatus::Queued) {
            (CheckStatus::Queued, None)
        } else if runs().all(|run| run.status == CheckStatus::Completed) {
            (CheckStatus::Completed, runs().filter_map(|run| run.conclusion).max())
        } else {
            (CheckStatus::InProgress, None)
        }
    }

    /// The open pull requests whose head is a suite's commit. As on GitHub, those from forks are left out.
    pub fn suite_pulls<'a>(&'a self, suite: &'a CheckSuite) -> impl Iterator<Item = &'a Pull> {
        let pulls = self.open_pulls(suite.repo);
        pulls.filter(|pull| pull.head.repo == suite.repo && pull.head.sha == suite.sha)
    }

    /// The acting App's suite for a commit, given by its full SHA, and whether it had to be made.
    pub fn create_check_suite(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        sha: &str,
    ) -> Result<(CheckSuiteId, bool)> {
        let (app, sha) = (self.checking_app(actor, repo)?, self.exact_commit(repo, sha)?);
        if let Some(suite) = self.check_suites(repo, sha).find(|suite| suite.app == app) {
            return Ok((suite.id, false));
        }
        let branches = self[repo].git.refs("refs/heads/")?;
        let tip = branches.iter().find(|branch| branch.target == sha);
        let branch = tip.and_then(|tip| tip.name.strip_prefix("refs/heads/"));
        Ok((self.insert_suite(repo, app, sha, branch, None), true))
    }

    /// Asks the App to run a suite again.
    pub fn rerequest_check_suite(&mut self, actor: &Actor, id: CheckSuiteId) -> Result<()> {
        self.authorize_suite(actor, id)?;
        self.requeue(actor, id, CheckEvent::SuiteRerequested(id))
    }

    /// For each App that writes checks, whether a push to this repository makes it a suite.
    pub fn suite_preferences(&self, repo: RepoId) -> Vec<(AppId, bool)> {
        self.apps()
            .filter(|app| app.may_write(Permission::Checks))
            .map(|app| (app.id, !self.manual_suites.contains(&(repo, app.id))))
            .collect()
    }

    /// Says for some Apps whether a push makes them a suite.
    pub fn set_suite_preferences(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        preferences: &[(AppId, bool)],
    ) -> Result<()> {
        self.authorize(actor, repo, Need::write(Role::Admin, Permission::Checks))?;
        if preferences.iter().any(|(app, _)| self.find(*app).is_err()) {
            return Err(Error::field("CheckSuitePreference", "app_id", crate::FieldCode::Invalid));
        }
        for &(app, automatic) in preferences {
            if automatic {
                self.manual_suites.remove(&(repo, app));
            } else {
                self.manual_suites.insert((repo, app));
            }
        }
        Ok(())
    }

    /// Makes the suites for a commit that has become a branch's tip.
    pub(crate) fn request_suites(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        branch: &str,
        before: Option<Sha>,
        sha: Sha,
    ) -> Result<()> {
        for (app, automatic) in self.suite_preferences(repo) {
            if automatic && !self.check_suites(repo, sha).any(|suite| suite.app == app) {
                let before = Some(before.unwrap_or(Sha::ZERO_SHA1));
                let id = self.insert_suite(repo, app, sha, Some(branch), before);
                self.emit(actor, repo, EventKind::Check(CheckEvent::SuiteRequested(id)))?;
            }
        }
        Ok(())
    }

    /// The acting App, if it may write checks.
    pub(super) fn checking_app(&self, actor: &Actor, repo: RepoId) -> Result<AppId> {
        actor.signed_in()?;
        self.repo_by_id(actor, repo)?;
        let only_apps = || Error::Forbidden("You must authenticate via a GitHub App.".into());
        let app = self.acting_app(actor).ok_or_else(only_apps)?;
        self.authorize(actor, repo, Need::write(Role::Write, Permission::Checks)).map(|_| app.id)
    }

    /// Only the App that made a suite may change it and its runs.
    pub(super) fn authorize_suite(&self, actor: &Actor, id: CheckSuiteId) -> Result<()> {
        let suite = self.find(id)?;
        match self.checking_app(actor, suite.repo)? {
            app if app == suite.app => Ok(()),
            app => Err(Error::Forbidden(format!(
                "Invalid app_id `{app}` - check run can only be modified by the GitHub App that created it."
            ))),
        }
    }

    pub(super) fn requeue(
        &mut self,
        actor: &Actor,
        id: CheckSuiteId,
        why: CheckEvent,
    ) -> Result<()> {
        self.db.check_suites[id].requeued = true;
        self.db.check_suites[id].updated_at = self.now();
        self.emit(actor, self[id].repo, EventKind::Check(why)).map(drop)
    }

    pub(crate) fn insert_suite(
        &mut self,
        repo: RepoId,
        app: AppId,
        sha: Sha,
        branch: Option<&str>,
        before: Option<Sha>,
    ) -> CheckSuiteId {
        let now = self.now();
        self.db.check_suites.insert(|id| CheckSuite {
            id,
            repo,
            app,
            sha,
            branch: branch.map(Into::into),
            before,
            created_at: now,
            updated_at: now,
            workflow_run: None,
            runs: Vec::new(),
            requeued: false,
        })
    }
}
