//! Check runs.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::output::{check_actions, malformed};
use super::statuses::check_web_address;
use crate::{
    Actor, CheckAction, CheckEvent, CheckOutput, CheckRunId, CheckSuiteId, Error, EventKind,
    FieldCode, RepoId, Result, World,
};

/// GitHub keeps no more runs of one name in a suite.
const MAX_PER_NAME: usize = 1000;

/// One test of a commit by an App.
#[derive(Debug, Clone)]
pub struct CheckRun {
    /// Its id.
    pub id: CheckRunId,
    /// Its suite, which says the repository, the commit and the App.
    pub suite: CheckSuiteId,
    /// Its name. A later run of the same name in the suite takes its place.
    pub name: String,
    /// How far it has come.
    pub status: CheckStatus,
    /// How it ended; none unless it is completed.
    pub conclusion: Option<Conclusion>,
    /// Where to read more.
    pub details_url: Option<String>,
    /// The App's own name for it.
    pub external_id: Option<String>,
    /// When it began.
    pub started_at: Timestamp,
    /// When it ended.
    pub completed_at: Option<Timestamp>,
    /// Its report.
    pub output: Option<CheckOutput>,
    /// Its buttons.
    pub actions: Vec<CheckAction>,
}

/// How far a check run or suite has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    /// It has not begun.
    Queued,
    /// It is running.
    InProgress,
    /// It has a conclusion.
    Completed,
}

/// How a check ended, from best to worst. A suite takes the worst of its runs'.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    /// It was not run.
    Skipped,
    /// It has no verdict.
    Neutral,
    /// It passed.
    Success,
    /// It did not pass.
    Failure,
    /// It took too long.
    TimedOut,
    /// It was stopped.
    Cancelled,
    /// Somebody must do something.
    ActionRequired,
}

/// What to write to a check run. What is none stays as it is.
#[derive(Debug, Clone, Default)]
pub struct CheckRunFields {
    /// Its name, which a new run needs.
    pub name: Option<String>,
    /// How far it has come.
    pub status: Option<CheckStatus>,
    /// How it ended, which completes it.
    pub conclusion: Option<Conclusion>,
    /// Where to read more.
    pub details_url: Option<String>,
    /// The App's own name for it.
    pub external_id: Option<String>,
    /// When it began.
    pub started_at: Option<Timestamp>,
    /// When it ended.
    pub completed_at: Option<Timestamp>,
    /// Its report.
    pub output: Option<CheckOutput>,
    /// Its buttons.
    pub actions: Option<Vec<CheckAction>>,
}

impl CheckRunFields {
    fn check(&self, run: Option<&CheckRun>) -> Result<()> {
        if self.name.as_ref().map_or(run.is_none(), |name| name.trim().is_empty()) {
            return Err(Error::field("CheckRun", "name", FieldCode::MissingField));
        }
        let ends = self.status == Some(CheckStatus::Completed) || self.completed_at.is_some();
        if ends && self.conclusion.or(run.and_then(|run| run.conclusion)).is_none() {
            return Err(malformed("\"conclusion\" wasn't supplied."));
        }
        if run.is_none() && self.output.as_ref().is_some_and(|output| output.title.is_none()) {
            return Err(malformed("\"title\" wasn't supplied."));
        }
        check_web_address("CheckRun", "details_url", self.details_url.as_deref())?;
        check_actions(self.actions.as_deref().unwrap_or_default())?;
        self.output.iter().try_for_each(CheckOutput::check)
    }
}

impl CheckRun {
    fn write(&mut self, fields: CheckRunFields, now: Timestamp) {
        if let Some(name) = fields.name {
            self.name = name;
        }
        self.details_url = fields.details_url.or(self.details_url.take());
        self.external_id = fields.external_id.or(self.external_id.take());
        let whole = |at: Timestamp| Timestamp::from_second(at.as_second()).unwrap_or(at);
        self.started_at = fields.started_at.map(whole).unwrap_or(self.started_at);
        let concluded = fields.conclusion.map(|_| CheckStatus::Completed);
        self.status = concluded.or(fields.status).unwrap_or(self.status);
        let is_over = self.status == CheckStatus::Completed;
        self.conclusion = fields.conclusion.or(self.conclusion).filter(|_| is_over);
        self.completed_at =
            is_over.then(|| fields.completed_at.map(whole).or(self.completed_at).unwrap_or(now));
        if let Some(output) = fields.output {
            self.output.get_or_insert_default().absorb(output);
        }
        if let Some(actions) = fields.actions {
            self.actions = actions;
        }
    }
}

impl World {
    /// The check run with this id.
    pub fn check_run(&self, actor: &Actor, id: CheckRunId) -> Result<&CheckRun> {
        let run = self.find(id)?;
        self.check_suite(actor, run.suite).map(|_| run)
    }

    /// A suite's runs, newest first: all of them, or the latest of each name.
    pub fn check_runs(&self, suite: CheckSuiteId, all: bool) -> impl Iterator<Item = &CheckRun> {
        let mut seen = HashSet::new();
        let runs = self[suite].runs.iter().rev().map(|run| &self[*run]);
        runs.filter(move |run| all || seen.insert(run.name.as_str()))
    }

    /// Adds a run to the acting App's suite for a commit, given by its full SHA.
    pub fn create_check_run(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        sha: &str,
        fields: CheckRunFields,
    ) -> Result<CheckRunId> {
        self.checking_app(actor, repo)?;
        fields.check(None)?;
        let (suite, _) = self.create_check_suite(actor, repo, sha)?;
        self.add_check_run(actor, suite, fields)
    }

    pub(crate) fn add_check_run(
        &mut self,
        actor: &Actor,
        suite: CheckSuiteId,
        fields: CheckRunFields,
    ) -> Result<CheckRunId> {
        let (repo, now) = (self[suite].repo, self.now());
        let id = self.db.check_runs.insert(|id| CheckRun {
            id,
            suite,
            name: String::new(),
            status: CheckStatus::Queued,
            conclusion: None,
            details_url: None,
            external_id: None,
            started_at: now,
            completed_at: None,
            output: None,
            actions: Vec::new(),
        });
        self.db.check_suites[suite].runs.push(id);
        self.emit(actor, repo, EventKind::Check(CheckEvent::RunCreated(id)))?;
        self.write_check_run(actor, id, fields)?;
        let is_namesake = |run: &&CheckRun| run.name == self[id].name;
        let surplus =
            self.check_runs(suite, true).filter(is_namesake).nth(MAX_PER_NAME).map(|run| run.id);
        if let Some(oldest) = surplus {
            self.db.check_suites[suite].runs.retain(|run| *run != oldest);
            self.db.check_runs.delete(oldest);
        }
        Ok(id)
    }

    /// Changes a run of the acting App.
    pub fn update_check_run(
        &mut self,
        actor: &Actor,
        id: CheckRunId,
        fields: CheckRunFields,
    ) -> Result<()> {
        let run = self.find(id)?;
        self.authorize_suite(actor, run.suite)?;
        if self.any_job(id).is_some() && (fields.status.is_some() || fields.conclusion.is_some()) {
            return Err(Error::Forbidden("Check run status and conclusions can only be updated internally by GitHub Actions.".into()));
        }
        fields.check(Some(run))?;
        self.write_check_run(actor, id, fields)
    }

    /// Asks the App to run a completed check again. Its suite is queued, and the run stays as it is.
    pub fn rerequest_check_run(&mut self, actor: &Actor, id: CheckRunId) -> Result<()> {
        let run = self.find(id)?;
        self.authorize_suite(actor, run.suite)?;
        if run.status != CheckStatus::Completed {
            return Err(Error::unprocessable("This check run is not rerequestable"));
        }
        self.requeue(actor, run.suite, CheckEvent::RunRerequested(id))
    }

    pub(crate) fn write_check_run(
        &mut self,
        actor: &Actor,
        id: CheckRunId,
        fields: CheckRunFields,
    ) -> Result<()> {
        let (suite, before, now) = (self[id].suite, self[id].conclusion, self.now());
        self.db.check_runs[id].write(fields, now);
        let row = &mut self.db.check_suites[suite];
        let (was_requeued, repo) = (std::mem::take(&mut row.requeued), row.repo);
        row.updated_at = now;
        if self[id].conclusion.is_some() && (self[id].conclusion != before || was_requeued) {
            self.emit(actor, repo, EventKind::Check(CheckEvent::RunCompleted(id)))?;
            if self.suite_progress(suite).0 == CheckStatus::Completed {
                self.emit(actor, repo, EventKind::Check(CheckEvent::SuiteCompleted(suite)))?;
            }
        }
        Ok(())
    }
}
