//! Playing a run again, and letting a held one start.

use super::plan::Plan;
use crate::{Actor, Conclusion, Error, JobId, Result, RunAttempt, RunId, RunStatus, World};

/// Which jobs a new attempt plays again. Those that need them follow, and the rest keep their results.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rerun {
    /// All.
    All,
    /// Those that failed or were cancelled.
    Failed,
    /// This one.
    Job(JobId),
}

impl World {
    /// Starts another attempt of a run that has ended.
    pub fn rerun(&mut self, actor: &Actor, id: RunId, which: Rerun, debug: bool) -> Result<()> {
        let run = self.run_to_change(actor, id)?;
        let (last, refuse) = (run.latest(), |why: &str| Err(Error::Forbidden(why.into())));
        let is_again = |job: JobId| match which {
            Rerun::All => true,
            Rerun::Failed => self[job].conclusion > Some(Conclusion::Success),
            Rerun::Job(only) => job == only,
        };
        if last.status != RunStatus::Completed {
            return refuse("This workflow is already running");
        }
        if matches!(which, Rerun::Job(job) if !last.jobs.contains(&job)) {
            return refuse("Only jobs from the current attempt can be re-run");
        }
        let again: Vec<JobId> = last.jobs.iter().copied().filter(|job| is_again(*job)).collect();
        if run.reading.is_err() || (which != Rerun::All && again.is_empty()) {
            return refuse("This workflow run cannot be retried");
        }
        let attempt = RunAttempt {
            debug,
            ..RunAttempt::new(last.number + 1, actor.signed_in()?, self.now())
        };
        let (definition, earlier) = (run.reading.clone().ok(), run.plan.clone());
        let run = &mut self.db.runs[id];
        run.attempts.push(attempt);
        run.plan = Plan::default();
        if let Some(definition) = definition.filter(|_| which != Rerun::All) {
            self.db.runs[id].plan = self.replan(&definition, earlier, &again)?;
        }
        self.begin_attempt(id)
    }

    /// Starts a run that waits at `action_required`.
    pub fn approve_run(&mut self, actor: &Actor, id: RunId) -> Result<()> {
        if self.run_to_change(actor, id)?.latest().conclusion != Some(Conclusion::ActionRequired) {
            return Err(Error::Forbidden("This workflow run is not waiting for approval".into()));
        }
        self.rerun(actor, id, Rerun::All, false)
    }
}
