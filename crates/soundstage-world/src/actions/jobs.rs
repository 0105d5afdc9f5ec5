//! Jobs, from the queue to their conclusion. A job's name, status and times are those of its check run.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Map, Value};
use soundstage_core::audit::{Source, TokenKind};
use soundstage_core::event::now_ms;

use super::orders::Brief;
use crate::apps::INSTALLATION_PREFIX;
use crate::{
    ActionsEvent, Actor, Annotation, CheckOutput, CheckRunFields, CheckRunId, CheckStatus,
    Conclusion, Consumer, EnvironmentId, EnvironmentRules, Error, RepoId, Result, RunId, RunStatus,
    Token, TokenId, VaultKind, Work, World, random_secret,
};

const USUAL_TIMEOUT: Duration = Duration::from_secs(360 * 60);

/// As on GitHub, a job has the id of its check run.
pub type JobId = CheckRunId;

/// Unix milliseconds, which moving GitHub's clock leaves alone.
#[derive(Debug, Clone, Copy, Default)]
pub struct RealTimes {
    /// When a runner took the job.
    pub began_ms: Option<u64>,
    /// When it was concluded.
    pub ended_ms: Option<u64>,
}

/// One job of one attempt. It has no `Debug`, since it may hold secrets.
#[derive(Clone)]
pub struct Job {
    /// Its id. `world[id]` is its check run.
    pub id: JobId,
    /// Its run.
    pub run: RunId,
    /// When it ran on the real clock.
    pub real_times: RealTimes,
    /// The number of its attempt.
    pub attempt: usize,
    /// When it was queued.
    pub created_at: Timestamp,
    /// As far as its runner has reported them.
    pub steps: Vec<JobStep>,
    /// The job whose log it has: itself, unless a re-run kept an earlier result.
    pub log: JobId,
    /// Its `GITHUB_TOKEN`, once it has begun.
    pub token: Option<TokenId>,
    pub(super) outputs: Map<String, Value>,
    pub(super) brief: Brief,
}

/// One step of a job.
#[derive(Debug, Clone)]
pub struct JobStep {
    /// Its place in the job, from 1.
    pub number: usize,
    /// Its name.
    pub name: String,
    /// How far it has come.
    pub status: CheckStatus,
    /// How it ended.
    pub conclusion: Option<Conclusion>,
    /// When it began.
    pub started_at: Option<Timestamp>,
    /// When it ended.
    pub completed_at: Option<Timestamp>,
}

/// All that a runner is given. It has no `Debug`, since it holds secrets.
pub struct JobOrder {
    /// What to do.
    pub work: Work,
    /// The `github` context, with the `event`.
    pub github: Value,
    /// The value of `GITHUB_TOKEN`, which ends with the job.
    pub token: String,
    /// By upper-case name.
    pub secrets: BTreeMap<String, String>,
    /// Likewise.
    pub variables: BTreeMap<String, String>,
    /// Its `runs-on`.
    pub labels: Vec<String>,
    /// Its `timeout-minutes`.
    pub timeout: Duration,
    /// Whether somebody asked for debug logs.
    pub debug: bool,
}

/// What a runner reports at the end.
#[derive(Debug, Clone)]
pub struct JobResult {
    /// How it ended.
    pub conclusion: Conclusion,
    /// Its `outputs`.
    pub outputs: BTreeMap<String, String>,
    /// What its steps' `::error`, `::warning` and `::notice` commands said.
    pub annotations: Vec<Annotation>,
}

impl Job {
    /// Its `runs-on`.
    pub fn labels(&self) -> &[String] {
        &self.brief.labels
    }
}

impl World {
    /// The job with this id.
    pub fn job(&self, actor: &Actor, id: JobId) -> Result<&Job> {
        let job = self.any_job(id).ok_or(Error::NotFound)?;
        self.workflow_run(actor, job.run).map(|_| job)
    }

    /// The job that a check run stands for. No permission is checked.
    pub fn any_job(&self, id: JobId) -> Option<&Job> {
        self.actions.jobs.get(&id)
    }

    /// The folder that holds a job's log, as `NUMBER.txt` for each step. Its runner makes it.
    pub fn log_folder(&self, job: &Job) -> PathBuf {
        self.folder.join(format!("{}.log", job.log))
    }

    /// A step's log, which exists once its job has ended, unless the step was skipped.
    pub fn step_log(&self, job: &Job, step: &JobStep) -> PathBuf {
        self.log_folder(job).join(format!("{}.txt", step.number))
    }

    /// The jobs that are queued or running.
    pub fn unfinished_jobs(&self) -> impl Iterator<Item = &Job> {
        let ids = self.actions.unfinished_runs.iter().flat_map(|run| &self[*run].latest().jobs);
        ids.filter(|id| self[**id].conclusion.is_none()).map(|id| &self.actions.jobs[id])
    }

    /// A queued job that `concurrency` and `max-parallel` let begin.
    pub fn next_job(&self) -> Option<JobId> {
        let is_running = |job: &&Job| self[job.id].status == CheckStatus::InProgress;
        let may_begin = |job: &&Job| {
            let running = self.siblings(job).filter(is_running).count() as u64;
            let leads = |group: &String| {
                self.jobs_in_group(self[job.run].repo, group).first() == Some(&job.id)
            };
            self[job.run].latest().status != RunStatus::Pending
                && job.brief.most_at_once.is_none_or(|most| running < most.max(1))
                && job.brief.group.as_ref().is_none_or(leads)
        };
        self.unfinished_jobs().filter(|job| !is_running(job)).find(may_begin).map(|job| job.id)
    }

    /// Hands a queued job to a runner. The runner ends it with [`World::finish_job`], also after an error here.
    pub fn start_job(&mut self, id: JobId) -> Result<JobOrder> {
        let Job { run, brief, .. } = self.any_job(id).ok_or(Error::NotFound)?.clone();
        let (repo, bot, now) = (self[run].repo, self.run_bot(run), self.now());
        let fields = CheckRunFields {
            status: Some(CheckStatus::InProgress),
            started_at: Some(now),
            ..CheckRunFields::default()
        };
        self.write_check_run(&bot, id, fields)?;
        self.actions.jobs.entry(id).and_modify(|job| job.real_times.began_ms = Some(now_ms()));
        if self[run].latest().status == RunStatus::Queued {
            self.set_run_status(run, RunStatus::InProgress);
            self.announce_run(run, ActionsEvent::RunStarted(run))?;
        }
        self.announce_run(run, ActionsEvent::JobStarted(id))?;

        let environment =
            brief.environment.map(|name| self.ensure_environment(repo, &name)).transpose()?;
        if environment.is_some_and(|id| self[id].rules != EnvironmentRules::default()) {
            return Err(Error::Unimplemented(
                "jobs in an environment with protection rules".into(),
            ));
        }
        let value = random_secret(INSTALLATION_PREFIX)?;
        let token =
            self.new_token(TokenKind::Workflow, value.clone(), bot.signed_in()?, Source::Workflow);
        let token = Token {
            permissions: Some(brief.permissions),
            repositories: Some([repo].into()),
            ..token
        };
        let token = self.add_token(token).id;
        self.actions.jobs.entry(id).and_modify(|job| job.token = Some(token));
        let timeout =
            brief.minutes.and_then(|minutes| Duration::try_from_secs_f64(minutes * 60.0).ok());
        Ok(JobOrder {
            work: brief.work.ok_or(Error::NotFound)?,
            github: self.github_context(&self[run]),
            token: value,
            secrets: brief
                .secrets
                .unwrap_or_else(|| self.job_values(repo, environment, VaultKind::Secrets)),
            variables: self.job_values(repo, environment, VaultKind::Variables),
            labels: brief.labels,
            timeout: timeout.unwrap_or(USUAL_TIMEOUT),
            debug: self[run].latest().debug,
        })
    }

    /// Takes a runner's word on the steps of a job that has not ended.
    pub fn report_steps(&mut self, id: JobId, steps: Vec<JobStep>) {
        if self.find(id).is_ok_and(|check| check.conclusion.is_none()) {
            self.actions.jobs.entry(id).and_modify(|job| job.steps = steps);
        }
    }

    /// Concludes a job, unless it was cancelled meanwhile, and makes the jobs that waited for it.
    pub fn finish_job(&mut self, id: JobId, result: JobResult) -> Result<()> {
        let Some(job) = self.any_job(id).filter(|_| self[id].conclusion.is_none()) else {
            return Ok(());
        };
        let ends_siblings =
            result.conclusion == Conclusion::Failure && job.brief.fails_fast && !job.brief.may_fail;
        let siblings: Vec<_> =
            self.siblings(job).filter(|_| ends_siblings).map(|job| job.id).collect();
        let outputs =
            result.outputs.into_iter().map(|(name, value)| (name, value.into())).collect();
        self.actions.jobs.entry(id).and_modify(|job| job.outputs = outputs);
        self.conclude_job(id, result.conclusion, result.annotations)?;
        siblings.into_iter().try_for_each(|sibling| self.cancel_job(sibling))?;
        self.advance_runs()
    }

    /// The unfinished legs of a job's matrix.
    fn siblings<'a>(&'a self, job: &'a Job) -> impl Iterator<Item = &'a Job> {
        self.unfinished_jobs().filter(|it| it.run == job.run && it.brief.family == job.brief.family)
    }

    pub(super) fn cancel_job(&mut self, id: JobId) -> Result<()> {
        match self[id].conclusion {
            Some(_) => Ok(()),
            None => self.conclude_job(id, Conclusion::Cancelled, Vec::new()),
        }
    }

    fn conclude_job(
        &mut self,
        id: JobId,
        conclusion: Conclusion,
        annotations: Vec<Annotation>,
    ) -> Result<()> {
        let now = self.now();
        let job = self.actions.jobs.get_mut(&id).ok_or(Error::NotFound)?;
        for step in job.steps.iter_mut().filter(|step| step.conclusion.is_none()) {
            let had_begun = step.status == CheckStatus::InProgress;
            step.conclusion = Some(if had_begun { conclusion } else { Conclusion::Skipped });
            (step.status, step.completed_at) = (CheckStatus::Completed, Some(now));
            step.started_at.get_or_insert(now);
        }
        job.real_times.ended_ms = Some(now_ms());
        let run = job.run;
        if let Some(token) = job.token {
            self.db.tokens[token].revoked = true;
        }
        let output = (!annotations.is_empty())
            .then(|| CheckOutput { annotations, ..CheckOutput::default() });
        let fields =
            CheckRunFields { conclusion: Some(conclusion), output, ..CheckRunFields::default() };
        self.write_check_run(&self.run_bot(run), id, fields)?;
        self.announce_run(run, ActionsEvent::JobCompleted(id))
    }

    /// Adds a job to the latest attempt, queued unless it has its `conclusion` already.
    pub(super) fn add_job(
        &mut self,
        run: RunId,
        name: String,
        brief: Brief,
        conclusion: Option<Conclusion>,
    ) -> Result<JobId> {
        let (id, created_at) = (self.db.check_runs.next_id(), self.now());
        let page = format!(
            "https://github.com/{}/actions/runs/{run}/job/{id}",
            self.full_name(self[run].repo)
        );
        let fields = CheckRunFields {
            name: Some(name),
            details_url: Some(page),
            ..CheckRunFields::default()
        };
        self.add_check_run(&self.run_bot(run), self[run].suite, fields)?;
        let (attempt, steps, outputs) = (self[run].latest().number, Vec::new(), Map::new());
        self.actions.jobs.insert(
            id,
            Job {
                id,
                run,
                real_times: RealTimes::default(),
                attempt,
                created_at,
                steps,
                log: id,
                token: None,
                outputs,
                brief,
            },
        );
        self.db.runs[run].latest_mut().jobs.push(id);
        match conclusion {
            Some(conclusion) => self.conclude_job(id, conclusion, Vec::new())?,
            None => self.announce_run(run, ActionsEvent::JobQueued(id))?,
        }
        Ok(id)
    }

    /// An earlier job in the latest attempt: queued `again`, or else with the result that it had.
    pub(super) fn copy_job(&mut self, earlier: JobId, again: bool) -> Result<JobId> {
        let (job, check) = (self.actions.jobs[&earlier].clone(), self[earlier].clone());
        let id = self.add_job(
            job.run,
            check.name.clone(),
            job.brief.clone(),
            check.conclusion.filter(|_| !again),
        )?;
        if !again {
            let copy = &mut self.db.check_runs[id];
            (copy.started_at, copy.completed_at, copy.output) =
                (check.started_at, check.completed_at, check.output);
            self.actions.jobs.insert(id, Job { id, attempt: self[job.run].latest().number, ..job });
        }
        Ok(id)
    }

    pub(super) fn job_values(
        &self,
        repo: RepoId,
        environment: Option<EnvironmentId>,
        kind: VaultKind,
    ) -> BTreeMap<String, String> {
        let values = self.values_for(repo, environment, Consumer::Actions, kind).into_iter();
        values
            .map(|(name, value)| (name.to_owned(), String::from_utf8_lossy(value).into_owned()))
            .collect()
    }
}
