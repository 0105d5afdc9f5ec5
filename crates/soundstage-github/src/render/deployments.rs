//! Deployments and their statuses.

use serde_json::Value;
use soundstage_world::{AccountId, DeploymentId, DeploymentStatusId};

use super::View;
use crate::json::{Json, object};
use crate::node_id::node_id;

impl View<'_> {
    pub(crate) fn deployment(self, id: DeploymentId) -> Json {
        let it = &self.world[id];
        let (repo_url, _) = self.repo_urls(it.repo);
        let text = &it.request.payload;
        let payload = serde_json::from_str(text)
            .ok()
            .filter(|json: &Value| json.is_object() || json.is_string());
        object! {
            ..self.made_by(it.creator),
            "url": format_args!("{repo_url}/deployments/{id}"),
            "id": id,
            "node_id": node_id("DE", id),
            "sha": it.sha.to_string(),
            "ref": it.request.revision,
            "task": it.request.task,
            "payload": payload.unwrap_or_else(|| text.as_str().into()),
            "original_environment": it.request.environment,
            "environment": it.environment,
            "description": it.request.description,
            "created_at": it.created_at,
            "updated_at": it.updated_at,
            "statuses_url": format_args!("{repo_url}/deployments/{id}/statuses"),
            "repository_url": repo_url,
            "transient_environment": it.request.transient,
            "production_environment": it.request.is_production(),
        }
    }

    pub(crate) fn deployment_status(self, id: DeploymentStatusId) -> Json {
        let it = &self.world[id];
        let (repo_url, _) = self.repo_urls(self.world[it.deployment].repo);
        let deployment_url = format!("{repo_url}/deployments/{}", it.deployment);
        object! {
            ..self.made_by(it.creator),
            "url": format_args!("{deployment_url}/statuses/{id}"),
            "id": id,
            "node_id": node_id("DES", id),
            "state": it.report.state,
            "description": it.report.description,
            "environment": it.report.environment,
            "target_url": it.report.log_url,
            "log_url": it.report.log_url,
            "environment_url": it.report.environment_url,
            "created_at": it.created_at,
            "updated_at": it.created_at,
            "deployment_url": deployment_url,
            "repository_url": repo_url,
        }
    }

    fn made_by(self, creator: AccountId) -> Json {
        object! { "creator": self.user(creator), "performed_via_github_app": self.app_behind(creator) }
    }
}
