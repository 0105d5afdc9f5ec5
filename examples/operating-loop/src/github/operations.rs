//! Everything that the bot asks of the API, and the token that it uses for each.

use serde::Deserialize;
use serde_json::{Value, json};

use super::client::Repo;
use super::tokens::Scope::{Orchestration, Publication};
use crate::error::Result;

impl Repo<'_> {
    pub(crate) async fn may_write(&self, login: &str) -> Result<bool> {
        let reply =
            self.get(Orchestration, &format!("collaborators/{}/permission", escape(login))).await?;
        // This field calls a maintainer `write`, and a triager `read`.
        Ok(matches!(reply.body["permission"].as_str(), Some("admin" | "write")))
    }

    pub(crate) async fn head_of(&self, branch: &str) -> Result<String> {
        let reply = self.get(Publication, &format!("git/ref/heads/{}", escape(branch))).await?;
        Ok(String::deserialize(&reply.body["object"]["sha"])?)
    }

    pub(crate) async fn queue_check(&self, name: &str, sha: &str, key: &str) -> Result<u64> {
        let body = json!({"name": name, "head_sha": sha, "external_id": key, "status": "queued"});
        let list = format!("commits/{sha}/check-runs?filter=all&check_name={}", escape(name));
        let find =
            || self.find(Orchestration, &list, "/check_runs", |run| run["external_id"] == key);
        number(&self.create(Orchestration, "check-runs", &body, find).await?["id"])
    }

    pub(crate) async fn start_check(&self, id: u64) -> Result<()> {
        self.update(Orchestration, &format!("check-runs/{id}"), &json!({"status": "in_progress"}))
            .await
    }

    pub(crate) async fn conclude_check(
        &self,
        id: u64,
        succeeded: bool,
        report: &str,
    ) -> Result<()> {
        let conclusion = if succeeded { "success" } else { "failure" };
        let output = json!({"title": report.lines().next(), "summary": report});
        let body = json!({"status": "completed", "conclusion": conclusion, "output": output});
        self.update(Orchestration, &format!("check-runs/{id}"), &body).await
    }

    pub(crate) async fn find_comment(
        &self,
        issue: u64,
        author: &str,
        marker: &str,
    ) -> Result<Option<u64>> {
        self.marked_comment(issue, author, marker)
            .await?
            .map(|comment| number(&comment["id"]))
            .transpose()
    }

    pub(crate) async fn post_comment(
        &self,
        issue: u64,
        author: &str,
        marker: &str,
        body: &str,
    ) -> Result<u64> {
        let find = || self.marked_comment(issue, author, marker);
        number(
            &self
                .create(
                    Orchestration,
                    &format!("issues/{issue}/comments"),
                    &json!({"body": body}),
                    find,
                )
                .await?["id"],
        )
    }

    pub(crate) async fn edit_comment(&self, id: u64, body: &str) -> Result<()> {
        self.update(Orchestration, &format!("issues/comments/{id}"), &json!({"body": body})).await
    }

    /// Returns its number.
    pub(crate) async fn open_draft(
        &self,
        branch: &str,
        base: &str,
        title: &str,
        body: &str,
    ) -> Result<u64> {
        let body =
            json!({"head": branch, "base": base, "title": title, "body": body, "draft": true});
        let owner = self.job.repository.full_name.split('/').next().unwrap_or_default();
        let list = format!("pulls?state=all&head={owner}:{}", escape(branch));
        let find = || self.find(Publication, &list, "", |pull| pull["head"]["ref"] == branch);
        number(&self.create(Publication, "pulls", &body, find).await?["number"])
    }

    /// Anybody can type the marker, so the author counts too.
    async fn marked_comment(
        &self,
        issue: u64,
        author: &str,
        marker: &str,
    ) -> Result<Option<Value>> {
        let is_ours = |comment: &Value| {
            comment["user"]["login"]
                .as_str()
                .is_some_and(|login| login.eq_ignore_ascii_case(author))
                && comment["body"].as_str().is_some_and(|body| body.starts_with(marker))
        };
        self.find(Orchestration, &format!("issues/{issue}/comments"), "", is_ours).await
    }
}

fn number(value: &Value) -> Result<u64> {
    Ok(u64::deserialize(value)?)
}

/// Percent-encodes a name for a path or a query. A branch keeps its slashes.
fn escape(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._/".contains(&byte);
    name.bytes()
        .map(
            |byte| {
                if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") }
            },
        )
        .collect()
}
