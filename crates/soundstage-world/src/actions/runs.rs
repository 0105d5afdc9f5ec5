//! Workflow runs, and their attempts.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::expression::text_of;
use super::plan::Plan;
use super::state::{Reading, workflow_name};
use crate::{
    AccountId, ActionsEvent, Actor, Cause, CheckSuiteId, Conclusion, DueRun, Error, EventKind,
    JobId, MANAGE_ACTIONS, Need, Permission, RepoId, Result, RunId, WorkflowId, World,
};

/// One run of a workflow. It has no `Debug`, since its plan may hold secrets.
pub struct WorkflowRun {
    /// Its id.
    pub id: RunId,
    /// Its repository.
    pub repo: RepoId,
    /// Its workflow.
    pub workflow: WorkflowId,
    /// Its place among that workflow's runs, from 1.
    pub number: u64,
    /// The workflow's name at its commit.
    pub name: String,
    /// Its `run-name`, or what GitHub shows for its event.
    pub title: String,
    /// Why there is a run, and on what.
    pub cause: Cause,
    /// The event as its webhook would tell it.
    pub payload: Arc<Value>,
    /// Holds a check run for each job.
    pub suite: CheckSuiteId,
    /// When it was made.
    pub created_at: Timestamp,
    /// Oldest first, and never empty.
    pub attempts: Vec<RunAttempt>,
    pub(super) reading: Reading,
    /// Its concurrency group.
    pub(super) group: Option<String>,
    /// The latest attempt's.
    pub(super) plan: Plan,
}

/// The first time that a run is played, or a re-run.
#[derive(Debug, Clone)]
pub struct RunAttempt {
    /// From 1.
    pub number: usize,
    /// Who asked for it.
    pub triggered_by: AccountId,
    /// How far it has come.
    pub status: RunStatus,
    /// How it ended.
    pub conclusion: Option<Conclusion>,
    /// Why it failed outside any job: a broken file, say.
    pub errors: Vec<String>,
    /// Whether somebody asked for debug logs.
    pub debug: bool,
    /// When it was asked for.
    pub started_at: Timestamp,
    /// The same in Unix milliseconds, which moving GitHub's clock leaves alone.
    pub real_start_ms: u64,
    /// When its status last changed.
    pub updated_at: Timestamp,
    /// Oldest first. A job is made when those that it needs have ended.
    pub jobs: Vec<JobId>,
    pub(super) is_cancelled: bool,
    pub(super) lost_logs: bool,
}

/// How far an attempt has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    /// It waits for another run of its concurrency group.
    Pending,
    /// No job has begun.
    Queued,
    /// One has.
    InProgress,
    /// It has a conclusion.
    Completed,
}

impl WorkflowRun {
    /// Its latest attempt.
    pub fn latest(&self) -> &RunAttempt {
        &self.attempts[self.attempts.len() - 1]
    }

    pub(super) fn latest_mut(&mut self) -> &mut RunAttempt {
        let last = self.attempts.len() - 1;
        &mut self.attempts[last]
    }

    /// Whether it runs a fork's code, and so gets no secret and a token that only reads.
    pub(super) fn is_untrusted(&self) -> bool {
        self.cause.head_repo != self.repo && self.cause.event != "pull_request_target"
    }
}

impl RunAttempt {
    pub(super) fn new(number: usize, triggered_by: AccountId, now: Timestamp) -> Self {
        Self {
            number,
            triggered_by,
            status: RunStatus::Pending,
            conclusion: None,
            errors: Vec::new(),
            debug: false,
            started_at: now,
            real_start_ms: soundstage_core::event::now_ms(),
            updated_at: now,
            jobs: Vec::new(),
            is_cancelled: false,
            lost_logs: false,
        }
    }
}

impl World {
    /// A repository's runs, newest first.
    pub fn workflow_runs(
        &self,
        actor: &Actor,
        repo: RepoId,
    ) -> Result<impl Iterator<Item = &WorkflowRun> + use<'_>> {
        self.authorize(actor, repo, Need::read(Permission::Actions))?;
        Ok(self.db.runs.iter().rev().filter(move |run| run.repo == repo))
    }

    /// The run with this id.
    pub fn workflow_run(&self, actor: &Actor, id: RunId) -> Result<&WorkflowRun> {
        let run = self.find(id)?;
        self.authorize(actor, run.repo, Need::read(Permission::Actions)).map(|_| run)
    }

    /// Every run of the world, oldest first. No permission is checked.
    pub fn all_runs(&self) -> impl DoubleEndedIterator<Item = &WorkflowRun> {
        self.db.runs.iter()
    }

    /// The run whose jobs are in this check suite.
    pub fn run_of_suite(&self, suite: CheckSuiteId) -> Option<&WorkflowRun> {
        self[suite].workflow_run.map(|run| &self[run])
    }

    /// Makes a run that is due.
    pub fn start_run(&mut self, due: DueRun, payload: Arc<Value>) -> Result<RunId> {
        let DueRun { repo, path, cause, reading, is_held } = due;
        let (app, id, now) = (self.actions_app()?, self.db.runs.next_id(), self.now());
        let workflow = self.register_workflow(repo, &path, &reading, false);
        self.db.workflows[workflow].runs += 1;
        let suite = self.insert_suite(repo, app, cause.head_sha, Some(&cause.head_branch), None);
        self.db.check_suites[suite].workflow_run = Some(id);
        let name = workflow_name(&reading, &path);
        let run = WorkflowRun {
            id,
            repo,
            workflow,
            number: self[workflow].runs,
            title: usual_title(&cause.event, &payload).unwrap_or(&name).to_owned(),
            name,
            payload,
            suite,
            created_at: now,
            attempts: vec![RunAttempt::new(1, cause.actor, now)],
            cause,
            reading,
            group: None,
            plan: Plan::default(),
        };
        self.db.runs.insert(|_| run);
        self.announce_run(id, ActionsEvent::RunRequested(id))?;
        if is_held {
            self.conclude_run(id, Conclusion::ActionRequired)?;
        } else {
            self.begin_attempt(id)?;
        }
        Ok(id)
    }

    /// Ends a run's jobs at once. Unless it is `forced`, a job whose `if` asks for it still runs.
    pub fn cancel_run(&mut self, actor: &Actor, id: RunId, forced: bool) -> Result<()> {
        if self.run_to_change(actor, id)?.latest().status == RunStatus::Completed {
            return Err(Error::Conflict("Cannot cancel a workflow run that is completed.".into()));
        }
        self.call_off(id, forced)?;
        self.advance_runs()
    }

    /// Cancels every run for good, and starts no other. Tells whether there was one.
    pub fn abandon_runs(&mut self) -> Result<bool> {
        self.actions.is_closed = true;
        let runs = self.actions.unfinished_runs.clone();
        runs.iter().try_for_each(|run| self.call_off(*run, true)).map(|()| !runs.is_empty())
    }

    /// Deletes a run that has ended, with its checks and artifacts.
    pub fn delete_run(&mut self, actor: &Actor, id: RunId) -> Result<()> {
        let run = self.run_to_change(actor, id)?;
        if run.latest().status != RunStatus::Completed {
            return Err(Error::Forbidden("Could not delete the workflow run".into()));
        }
        let suite = run.suite;
        self.db.check_suites.delete(suite);
        self.db.runs.delete(id);
        self.drop_artifacts(id)
    }

    pub(super) fn run_to_change(&self, actor: &Actor, id: RunId) -> Result<&WorkflowRun> {
        let run = self.find(id)?;
        self.authorize(actor, run.repo, MANAGE_ACTIONS).map(|_| run)
    }

    /// Reads what the workflow says of the run as a whole, and lets it start when its group allows.
    pub(super) fn begin_attempt(&mut self, id: RunId) -> Result<()> {
        self.actions.unfinished_runs.insert(id);
        let contexts = self.run_contexts(&self[id]).with("inputs", self[id].cause.inputs.clone());
        let read = self[id].reading.clone().and_then(|it| {
            Ok((
                contexts.fill(&it.document["run-name"])?,
                contexts.fill(&it.document["concurrency"])?,
            ))
        });
        match read {
            Ok((title, concurrency)) => {
                if let Some(title) = Some(text_of(&title)).filter(|it| !it.trim().is_empty()) {
                    self.db.runs[id].title = title;
                }
                self.join_run_group(id, &concurrency)?;
            }
            Err(why) => {
                self.db.runs[id].latest_mut().errors.push(why);
                self.conclude_run(id, Conclusion::Failure)?;
            }
        }
        self.advance_runs()
    }

    pub(super) fn call_off(&mut self, id: RunId, forced: bool) -> Result<()> {
        self.db.runs[id].latest_mut().is_cancelled = true;
        for job in self[id].latest().jobs.clone() {
            self.cancel_job(job)?;
        }
        if forced || self[id].latest().status == RunStatus::Pending {
            self.conclude_run(id, Conclusion::Cancelled)?;
        }
        Ok(())
    }

    pub(super) fn set_run_status(&mut self, id: RunId, status: RunStatus) {
        let now = self.now();
        let attempt = self.db.runs[id].latest_mut();
        (attempt.status, attempt.updated_at) = (status, now);
    }

    pub(super) fn conclude_run(&mut self, id: RunId, conclusion: Conclusion) -> Result<()> {
        self.set_run_status(id, RunStatus::Completed);
        self.db.runs[id].latest_mut().conclusion = Some(conclusion);
        self.actions.unfinished_runs.remove(&id);
        let bot = self.run_bot(id);
        self.emit(
            &bot,
            self[id].repo,
            EventKind::Check(crate::CheckEvent::SuiteCompleted(self[id].suite)),
        )?;
        self.announce_run(id, ActionsEvent::RunCompleted(id))
    }

    pub(super) fn announce_run(&mut self, id: RunId, what: ActionsEvent) -> Result<()> {
        let actor = Actor::of(self[id].latest().triggered_by);
        self.emit(&actor, self[id].repo, EventKind::Actions(what)).map(drop)
    }

    pub(super) fn run_bot(&self, id: RunId) -> Actor {
        Actor::of(self[self[self[id].suite].app].bot)
    }
}

fn usual_title<'a>(event: &str, payload: &'a Value) -> Option<&'a str> {
    let told = match event {
        "push" => &payload["head_commit"]["message"],
        "issues" | "issue_comment" => &payload["issue"]["title"],
        "release" => &payload["release"]["name"],
        "repository_dispatch" => &payload["action"],
        _ => &payload["pull_request"]["title"],
    };
    told.as_str()?.lines().next()
}
