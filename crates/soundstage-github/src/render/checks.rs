//! Commit statuses, check runs and check suites.

use soundstage_world::{Annotation, CheckRun, CheckSuite, CommitStatus, Identity, PullEnd, Result};

use super::View;
use crate::json::{Json, object};
use crate::node_id::node_id;
use crate::urls;

impl View<'_> {
    /// A status as an item of the combined status.
    pub(crate) fn brief_status(self, status: &CommitStatus) -> Json {
        object! {
            "url": format_args!("{}/statuses/{}", self.repo_urls(status.repo).0, status.sha),
            "avatar_url": format_args!("https://avatars.githubusercontent.com/u/{}?v=4", status.creator),
            "id": status.id,
            "node_id": node_id("SC", status.id),
            "state": status.report.state,
            "description": status.report.description,
            "target_url": status.report.target_url,
            "context": status.report.context,
            "created_at": status.created_at,
            "updated_at": status.created_at,
        }
    }

    pub(crate) fn status(self, status: &CommitStatus) -> Json {
        object! { ..self.brief_status(status), "creator": self.user(status.creator) }
    }

    pub(crate) fn check_run(self, run: &CheckRun) -> Json {
        let suite = &self.world[run.suite];
        let (repo_url, repo_page) = self.repo_urls(suite.repo);
        let (url, page) =
            (format!("{repo_url}/check-runs/{}", run.id), format!("{repo_page}/runs/{}", run.id));
        // A job's check has the job's page.
        let page = self.world.any_job(run.id).and(run.details_url.clone()).unwrap_or(page);
        let output = run.output.as_ref();
        object! {
            "id": run.id,
            "name": run.name,
            "node_id": node_id("CR", run.id),
            "head_sha": suite.sha.to_string(),
            "external_id": run.external_id.as_deref().unwrap_or_default(),
            "url": url,
            "html_url": page,
            "details_url": run.details_url.as_ref().unwrap_or(&page),
            "status": run.status,
            "conclusion": run.conclusion,
            "started_at": run.started_at,
            "completed_at": run.completed_at,
            "output": object! {
                "title": output.and_then(|output| output.title.as_ref()),
                "summary": output.map(|output| &output.summary),
                "text": output.and_then(|output| output.text.as_ref()),
                "annotations_count": output.map_or(0, |output| output.annotations.len()),
                "annotations_url": format_args!("{url}/annotations"),
            },
            "check_suite": object! { "id": suite.id },
            "app": self.app(suite.app),
            "pull_requests": self.suite_pulls(suite),
        }
    }

    pub(crate) fn annotation(self, suite: &CheckSuite, annotation: &Annotation) -> Json {
        let (page, path) = (self.repo_urls(suite.repo).1, urls::path(&annotation.path));
        object! { ..Json::of(annotation), "blob_href": format_args!("{page}/blob/{}/{path}", suite.sha) }
    }

    pub(crate) fn check_suite(self, suite: &CheckSuite) -> Result<Json> {
        let url = format!("{}/check-suites/{}", self.repo_urls(suite.repo).0, suite.id);
        let (status, conclusion) = self.world.suite_progress(suite.id);
        Ok(object! {
            "id": suite.id,
            "node_id": node_id("CS", suite.id),
            "head_branch": suite.branch,
            "head_sha": suite.sha.to_string(),
            "status": status,
            "conclusion": conclusion,
            "url": url,
            "before": suite.before.map(|sha| sha.to_string()),
            "after": suite.before.map(|_| suite.sha.to_string()),
            "pull_requests": self.suite_pulls(suite),
            "app": self.app(suite.app),
            "created_at": suite.created_at,
            "updated_at": suite.updated_at,
            "rerequestable": true,
            "runs_rerequestable": true,
            "latest_check_runs_count": self.world.check_runs(suite.id, false).count(),
            "check_runs_url": format_args!("{url}/check-runs"),
            "head_commit": self.suite_commit(suite)?,
            "repository": self.repository(suite.repo),
        })
    }

    pub(super) fn suite_commit(self, suite: &CheckSuite) -> Result<Json> {
        let commit = self.world[suite.repo].git.commit(suite.sha)?;
        let person = |who: &Identity| object! { "name": who.name, "email": who.email };
        Ok(object! {
            "id": commit.sha.to_string(),
            "tree_id": commit.tree.to_string(),
            "message": commit.message,
            "timestamp": commit.committer.date,
            "author": person(&commit.author),
            "committer": person(&commit.committer),
        })
    }

    pub(super) fn suite_pulls(self, suite: &CheckSuite) -> Json {
        let (url, name) = (self.repo_urls(suite.repo).0, &self.world[suite.repo].name);
        let end = |end: &PullEnd| {
            let repo = object! { "id": suite.repo, "url": url, "name": name };
            object! { "ref": end.branch, "sha": end.sha.to_string(), "repo": repo }
        };
        Json::array(self.world.suite_pulls(suite).map(|pull| {
            object! {
                "url": format_args!("{url}/pulls/{}", pull.number),
                "id": pull.id,
                "number": pull.number,
                "head": end(&pull.head),
                "base": end(&pull.base),
            }
        }))
    }
}
