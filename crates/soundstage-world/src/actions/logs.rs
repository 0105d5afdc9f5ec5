//! Who may read and delete the jobs' logs, and which files they are.

use std::fs;
use std::path::PathBuf;

use crate::{
    Actor, Error, Job, JobId, JobStep, Result, RunAttempt, RunId, RunStatus, WorkflowRun, World,
};

impl WorkflowRun {
    /// The attempt with this number.
    pub fn attempt(&self, number: u64) -> Result<&RunAttempt> {
        self.attempts.iter().find(|it| it.number as u64 == number).ok_or(Error::NotFound)
    }
}

impl World {
    /// An attempt's jobs, oldest first.
    pub fn jobs_of<'a>(&'a self, attempt: &'a RunAttempt) -> impl Iterator<Item = &'a Job> {
        attempt.jobs.iter().filter_map(|id| self.any_job(*id))
    }

    /// The steps of a job that have a log, each with its file. None has until the job has ended.
    pub fn step_logs<'a>(&self, job: &'a Job) -> Vec<(&'a JobStep, PathBuf)> {
        let steps = job.steps.iter().filter(|_| self[job.id].conclusion.is_some());
        steps.map(|step| (step, self.step_log(job, step))).filter(|(_, it)| it.exists()).collect()
    }

    /// Checks that a job has a log and that the actor may read it.
    pub fn logged_job(&self, actor: &Actor, id: JobId) -> Result<&Job> {
        let job = self.job(actor, id)?;
        self.check_log_reader(actor, job.run, job.attempt as u64)?;
        if self.step_logs(job).is_empty() { Err(Error::NotFound) } else { Ok(job) }
    }

    /// The same for an attempt, whose logs are served together once it has ended.
    pub fn logged_attempt(&self, actor: &Actor, id: RunId, number: u64) -> Result<&RunAttempt> {
        let attempt = self.check_log_reader(actor, id, number)?;
        let has_logs = attempt.status == RunStatus::Completed && !attempt.jobs.is_empty();
        if has_logs { Ok(attempt) } else { Err(Error::NotFound) }
    }

    /// Deletes the logs of all attempts of a run that has ended.
    pub fn delete_run_logs(&mut self, actor: &Actor, id: RunId) -> Result<()> {
        let run = self.run_to_change(actor, id)?;
        if run.latest().status != RunStatus::Completed {
            return Err(Error::Forbidden("Could not delete the logs of the workflow run".into()));
        }
        let jobs = run.attempts.iter().flat_map(|attempt| self.jobs_of(attempt));
        for folder in jobs.map(|job| self.log_folder(job)).filter(|it| it.exists()) {
            fs::remove_dir_all(folder)?;
        }
        self.db.runs[id].attempts.iter_mut().for_each(|attempt| attempt.lost_logs = true);
        Ok(())
    }

    /// Even a public repository's logs are only for those who have signed in.
    fn check_log_reader(&self, actor: &Actor, id: RunId, number: u64) -> Result<&RunAttempt> {
        let attempt = self.workflow_run(actor, id)?.attempt(number)?;
        if actor.signed_in().is_err() {
            return Err(Error::Forbidden("Must have admin rights to Repository.".into()));
        }
        if attempt.lost_logs { Err(Error::NotFound) } else { Ok(attempt) }
    }
}
