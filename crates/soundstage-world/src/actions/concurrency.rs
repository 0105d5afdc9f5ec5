//! `concurrency`: of a group's runs or jobs one goes ahead, and at most one waits.

use serde_json::Value;

use super::expression::text_of;
use crate::{JobId, RepoId, Result, RunId, World};

/// The group's name, in lower case.
pub(super) fn group_of(concurrency: &Value) -> Option<String> {
    let name = if concurrency.is_object() { &concurrency["group"] } else { concurrency };
    Some(text_of(name).to_lowercase()).filter(|name| !name.is_empty())
}

/// Which of the group's `members`, oldest first, a newcomer cancels.
fn displaced<'a, T>(concurrency: &Value, members: &'a [T]) -> &'a [T] {
    if text_of(&concurrency["cancel-in-progress"]) == "true" {
        members
    } else if concurrency["queue"] == "max" {
        &[]
    } else {
        members.get(1..).unwrap_or_default()
    }
}

impl World {
    pub(super) fn join_run_group(&mut self, id: RunId, concurrency: &Value) -> Result<()> {
        self.db.runs[id].group = group_of(concurrency);
        let mut others = self.runs_in_group(id);
        others.retain(|other| *other != id);
        displaced(concurrency, &others).iter().try_for_each(|other| self.call_off(*other, false))
    }

    pub(super) fn leads_run_group(&self, id: RunId) -> bool {
        self.runs_in_group(id).first().is_none_or(|first| *first == id)
    }

    /// The one that goes ahead comes first, although a re-run may be older.
    fn runs_in_group(&self, id: RunId) -> Vec<RunId> {
        let place = |id: RunId| self[id].group.as_ref().map(|group| (self[id].repo, group));
        let runs = self.actions.unfinished_runs.iter().copied();
        let mut runs: Vec<_> =
            runs.filter(|it| place(id).is_some() && place(*it) == place(id)).collect();
        runs.sort_by_key(|run| self[*run].latest().status == crate::RunStatus::Pending);
        runs
    }

    /// Call it before the newcomer is made.
    pub(super) fn join_job_group(&mut self, repo: RepoId, concurrency: &Value) -> Result<()> {
        let Some(group) = group_of(concurrency) else { return Ok(()) };
        let others = self.jobs_in_group(repo, &group);
        displaced(concurrency, &others).iter().try_for_each(|other| self.cancel_job(*other))
    }

    pub(super) fn jobs_in_group(&self, repo: RepoId, group: &str) -> Vec<JobId> {
        let members = self
            .unfinished_jobs()
            .filter(|job| self[job.run].repo == repo && job.brief.group.as_deref() == Some(group));
        let mut members: Vec<_> = members.map(|job| job.id).collect();
        members.sort_unstable();
        members
    }
}
