//! Workflows, their runs and jobs, and what those keep.

use soundstage_world::{Artifact, CacheId, Job, Result, RunAttempt, Workflow, WorkflowRun};

use super::View;
use crate::json::{Json, NULL, object};
use crate::node_id::node_id;
use crate::urls;

impl View<'_> {
    pub(crate) fn workflow(self, workflow: &Workflow) -> Json {
        let (repo_url, page) = self.repo_urls(workflow.repo);
        let branch = urls::path(&self.world[workflow.repo].settings.default_branch);
        object! {
            "id": workflow.id,
            "node_id": node_id("W", workflow.id),
            "name": workflow.name,
            "path": workflow.path,
            "state": workflow.state,
            "created_at": workflow.created_at,
            "updated_at": workflow.updated_at,
            "url": format_args!("{repo_url}/actions/workflows/{}", workflow.id),
            "html_url": format_args!("{page}/blob/{branch}/{}", urls::path(&workflow.path)),
            "badge_url": format_args!("{page}/workflows/{}/badge.svg", urls::path(&workflow.name)),
        }
    }

    /// A run's URL in the API, and that of its page.
    pub(crate) fn run_urls(self, run: &WorkflowRun) -> (String, String) {
        let (url, page) = self.repo_urls(run.repo);
        (format!("{url}/actions/runs/{}", run.id), format!("{page}/actions/runs/{}", run.id))
    }

    /// A run as its latest attempt left it, or as the one that is `asked` for.
    pub(crate) fn workflow_run(
        self,
        run: &WorkflowRun,
        asked: Option<&RunAttempt>,
        with_pulls: bool,
    ) -> Result<Json> {
        let (repo_url, (url, page)) = (self.repo_urls(run.repo).0, self.run_urls(run));
        let (attempt, cause, suite) =
            (asked.unwrap_or(run.latest()), &run.cause, &self.world[run.suite]);
        let attempt_url = |number: usize| format!("{url}/attempts/{number}");
        let parts = asked.map_or(url.clone(), |it| attempt_url(it.number));
        let head_repo = self.world.find(cause.head_repo).ok();
        Ok(object! {
            "id": run.id,
            "name": run.name,
            "node_id": node_id("WFR", run.id),
            "head_branch": cause.head_branch,
            "head_sha": cause.head_sha.to_string(),
            "path": self.world[run.workflow].path,
            "display_title": run.title,
            "run_number": run.number,
            "event": cause.event,
            "status": attempt.status,
            "conclusion": attempt.conclusion,
            "workflow_id": run.workflow,
            "check_suite_id": run.suite,
            "check_suite_node_id": node_id("CS", run.suite),
            "url": url,
            "html_url": page,
            "pull_requests": if with_pulls { self.suite_pulls(suite) } else { Json::array([]) },
            "created_at": if asked.is_some() { attempt.started_at } else { run.created_at },
            "updated_at": attempt.updated_at,
            "actor": self.user(cause.actor),
            "run_attempt": attempt.number,
            "run_started_at": attempt.started_at,
            "triggering_actor": self.user(attempt.triggered_by),
            "jobs_url": format_args!("{parts}/jobs"),
            "logs_url": format_args!("{parts}/logs"),
            "check_suite_url": format_args!("{repo_url}/check-suites/{}", run.suite),
            "artifacts_url": format_args!("{url}/artifacts"),
            "cancel_url": format_args!("{url}/cancel"),
            "rerun_url": format_args!("{url}/rerun"),
            "previous_attempt_url": (attempt.number > 1).then(|| attempt_url(attempt.number - 1)),
            "workflow_url": format_args!("{repo_url}/actions/workflows/{}", run.workflow),
            "head_commit": self.suite_commit(suite)?,
            "repository": self.minimal_repository(run.repo),
            "head_repository": Json::nullable(head_repo.map(|it| self.minimal_repository(it.id))),
        })
    }

    pub(crate) fn artifact(self, artifact: &Artifact) -> Json {
        let run = &self.world[artifact.run];
        let url = format!("{}/actions/artifacts/{}", self.repo_urls(run.repo).0, artifact.id);
        object! {
            "id": artifact.id,
            "node_id": node_id("AR", artifact.id),
            "name": artifact.name,
            "size_in_bytes": artifact.size,
            "url": url,
            "archive_download_url": format_args!("{url}/zip"),
            "expired": self.world.has_expired(artifact),
            "digest": format_args!("sha256:{}", artifact.digest),
            "created_at": artifact.created_at,
            "updated_at": artifact.created_at,
            "expires_at": artifact.expires_at,
            "workflow_run": object! {
                "id": run.id,
                "repository_id": run.repo,
                "head_repository_id": run.cause.head_repo,
                "head_branch": run.cause.head_branch,
                "head_sha": run.cause.head_sha.to_string(),
            },
        }
    }

    pub(crate) fn cache(self, id: CacheId) -> Json {
        let cache = &self.world[id];
        object! {
            "id": id,
            "ref": cache.reference,
            "key": cache.key,
            "version": cache.version,
            "last_accessed_at": cache.accessed_at,
            "created_at": cache.created_at,
            "size_in_bytes": cache.size,
        }
    }

    pub(crate) fn job(self, job: &Job) -> Json {
        let (run, check) = (&self.world[job.run], &self.world[job.id]);
        let (repo_url, (run_url, run_page)) = (self.repo_urls(run.repo).0, self.run_urls(run));
        let steps = job.steps.iter().map(|step| {
            object! {
                "name": step.name,
                "status": step.status,
                "conclusion": step.conclusion,
                "number": step.number,
                "started_at": step.started_at,
                "completed_at": step.completed_at,
            }
        });
        object! {
            "id": job.id,
            "run_id": run.id,
            "workflow_name": run.name,
            "head_branch": run.cause.head_branch,
            "run_url": run_url,
            "run_attempt": job.attempt,
            "node_id": node_id("CR", job.id),
            "head_sha": run.cause.head_sha.to_string(),
            "url": format_args!("{repo_url}/actions/jobs/{}", job.id),
            "html_url": format_args!("{run_page}/job/{}", job.id),
            "status": check.status,
            "conclusion": check.conclusion,
            "created_at": job.created_at,
            "started_at": check.started_at,
            "completed_at": check.completed_at,
            "name": check.name,
            "steps": Json::array(steps),
            "check_run_url": format_args!("{repo_url}/check-runs/{}", job.id),
            "labels": job.labels(),
            "runner_id": NULL,
            "runner_name": NULL,
            "runner_group_id": NULL,
            "runner_group_name": NULL,
        }
    }
}
