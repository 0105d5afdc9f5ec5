//! Picking among a repository's runs.

use serde::Deserialize;

use crate::search::ranges;
use crate::{
    Actor, CheckSuiteId, Conclusion, Error, RepoId, Result, RunStatus, WorkflowId, WorkflowRun,
    World,
};

/// What a run must have to be listed. What is none does not matter.
#[derive(Debug, Default)]
pub struct RunFilter<'a> {
    /// Its workflow.
    pub workflow: Option<WorkflowId>,
    /// The login of who caused it.
    pub actor: Option<&'a str>,
    /// Its branch or tag.
    pub branch: Option<&'a str>,
    /// Its event.
    pub event: Option<&'a str>,
    /// Its latest attempt's status or conclusion.
    pub status: Option<&'a str>,
    /// When it was made, as a search writes a range of dates.
    pub created: Option<&'a str>,
    /// Its check suite.
    pub suite: Option<CheckSuiteId>,
    /// Its commit's full SHA.
    pub head_sha: Option<&'a str>,
}

impl World {
    /// The runs that pass a filter, newest first.
    pub fn filter_runs(
        &self,
        actor: &Actor,
        repo: RepoId,
        filter: &RunFilter,
    ) -> Result<Vec<&WorkflowRun>> {
        let runs = self.workflow_runs(actor, repo)?;
        let read = |text| {
            let why = || {
                Error::Unprocessable(format!("\"{text}\" is not a recognized date/time format."))
            };
            ranges::dates(text, self.now()).ok_or_else(why)
        };
        let created = filter.created.map(read).transpose()?;
        let word = serde_json::Value::from(filter.status);
        let (status, conclusion) =
            (RunStatus::deserialize(&word).ok(), Conclusion::deserialize(&word).ok());
        let passes = |run: &&WorkflowRun| {
            let (cause, latest) = (&run.cause, run.latest());
            filter.workflow.is_none_or(|it| it == run.workflow)
                && filter.actor.is_none_or(|it| it.eq_ignore_ascii_case(&self[cause.actor].login))
                && filter.branch.is_none_or(|it| it == cause.head_branch)
                && filter.event.is_none_or(|it| it == cause.event)
                && filter.suite.is_none_or(|it| it == run.suite)
                && filter.head_sha.is_none_or(|it| it == cause.head_sha.to_string())
                && created.as_ref().is_none_or(|it| it.contains(&run.created_at.as_second()))
                && (filter.status.is_none()
                    || status == Some(latest.status)
                    || (conclusion.is_some() && conclusion == latest.conclusion))
        };
        Ok(runs.filter(passes).collect())
    }
}
