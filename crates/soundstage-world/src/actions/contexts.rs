//! What a workflow's expressions are told about its run.

use serde_json::{Value, json};

use super::expression::Contexts;
use crate::short_name;
use crate::{VaultKind, WorkflowRun, World};

impl World {
    /// `github` and `vars`.
    pub(super) fn run_contexts(&self, run: &WorkflowRun) -> Contexts {
        let variables = self.job_values(run.repo, None, VaultKind::Variables);
        Contexts::default().with("github", self.github_context(run)).with("vars", json!(variables))
    }

    /// As much of `github` as is known outside a runner.
    pub(super) fn github_context(&self, run: &WorkflowRun) -> Value {
        let (cause, full_name, owner) =
            (&run.cause, self.full_name(run.repo), &self[self[run.repo].owner]);
        let is_about_pull = matches!(cause.event.as_str(), "pull_request" | "pull_request_target");
        let pull = cause.pull.filter(|_| is_about_pull).map(|pull| &self[pull]);
        let branch = cause.reference.strip_prefix("refs/heads/");
        json!({
            "actor": self[cause.actor].login,
            "actor_id": cause.actor.to_string(),
            "api_url": "https://api.github.com",
            "base_ref": pull.map_or("", |pull| &pull.base.branch),
            "event": *run.payload,
            "event_name": cause.event,
            "graphql_url": "https://api.github.com/graphql",
            "head_ref": pull.map_or("", |pull| &pull.head.branch),
            "ref": cause.reference,
            "ref_name": short_name(&cause.reference),
            "ref_protected": branch.is_some_and(|branch| self.is_protected(run.repo, branch)),
            "ref_type": if cause.reference.starts_with("refs/tags/") { "tag" } else { "branch" },
            "repository": full_name,
            "repository_id": run.repo.to_string(),
            "repository_owner": owner.login,
            "repository_owner_id": owner.id.to_string(),
            "retention_days": "90",
            "run_attempt": run.latest().number.to_string(),
            "run_id": run.id.to_string(),
            "run_number": run.number.to_string(),
            "server_url": "https://github.com",
            "sha": cause.sha.to_string(),
            "triggering_actor": self[run.latest().triggered_by].login,
            "workflow": run.name,
            "workflow_ref": format!("{full_name}/{}@{}", self[run.workflow].path, cause.reference),
            "workflow_sha": cause.sha.to_string(),
        })
    }
}
