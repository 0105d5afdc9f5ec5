//! Three kinds of installation token, each for one repository and one part of the work.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use http::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::transport::{Call, Credential, Transport};
use crate::error::Result;
use crate::job::Job;

/// A token lasts an hour. One that is handed to the runtime should outlast its longest run.
const KEPT_FOR: Duration = Duration::from_secs(25 * 60);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Scope {
    /// Check runs and the status comment.
    Orchestration,
    /// The runtime's clone and push. The agent reads text that anybody wrote, so this token can do nothing else.
    AgentGit,
    /// The pull request. In a private repository, seeing its branches takes `contents`.
    Publication,
}

impl Scope {
    fn permissions(self) -> Value {
        match self {
            Self::Orchestration => json!({"checks": "write", "issues": "write"}),
            Self::AgentGit => json!({"contents": "write"}),
            Self::Publication => json!({"contents": "read", "pull_requests": "write"}),
        }
    }
}

/// The lock is held while minting, so that workers who need the same token get the same one.
#[derive(Default)]
pub(super) struct Tokens(Mutex<HashMap<(String, Scope), Minted>>);

#[derive(Deserialize)]
struct Minted {
    token: String,
    #[serde(skip, default = "Instant::now")]
    at: Instant,
}

impl Tokens {
    pub(super) async fn get(
        &self,
        transport: &dyn Transport,
        job: &Job,
        scope: Scope,
    ) -> Result<String> {
        let mut cache = self.0.lock().await;
        cache.retain(|_, minted| minted.at.elapsed() < KEPT_FOR);
        let key = (job.repository.full_name.clone(), scope);
        if let Some(minted) = cache.get(&key) {
            return Ok(minted.token.clone());
        }
        let call = Call {
            credential: Credential::App,
            method: Method::POST,
            path: format!("/app/installations/{}/access_tokens", job.installation),
            body: Some(
                json!({"repositories": [job.repository.name], "permissions": scope.permissions()}),
            ),
        };
        let minted: Minted = serde_json::from_value(transport.call(call).await?.body)?;
        Ok(cache.entry(key).or_insert(minted).token.clone())
    }

    /// For a token that has expired or been revoked before its time.
    pub(super) async fn forget(&self, token: &str) {
        self.0.lock().await.retain(|_, minted| minted.token != token);
    }
}
