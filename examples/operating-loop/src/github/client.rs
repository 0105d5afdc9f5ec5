//! Calls that survive bad weather: new tokens, retries, pages, and writes whose answer was lost.

use std::time::Duration;

use http::Method;
use serde_json::Value;

use super::tokens::{Scope, Tokens};
use super::transport::{Call, Credential, Reply, Transport};
use crate::error::{Error, Result};
use crate::job::Job;
use crate::store::Claim;

const TRIES: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// The primary rate limit ends within the hour.
const LONGEST_PAUSE: Duration = Duration::from_secs(60 * 60);

pub(crate) struct GitHub {
    transport: Box<dyn Transport>,
    tokens: Tokens,
}

/// GitHub as one job sees it. Paths start from the job's repository.
pub(crate) struct Repo<'a> {
    github: &'a GitHub,
    pub(super) job: &'a Job,
    resumed: bool,
}

impl GitHub {
    pub(crate) fn new(transport: impl Transport) -> Self {
        Self { transport: Box::new(transport), tokens: Tokens::default() }
    }

    pub(crate) fn repo<'a>(&'a self, claim: &'a Claim) -> Repo<'a> {
        Repo { github: self, job: &claim.job, resumed: claim.resumed }
    }
}

impl Repo<'_> {
    /// Tries something a few times, with a new token after a 401. `attempt` is told whether an earlier one may have landed.
    pub(crate) async fn with_token<T, F>(
        &self,
        scope: Scope,
        attempt: impl Fn(String, bool) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let GitHub { transport, tokens } = self.github;
        let mut tries = 0;
        loop {
            tries += 1;
            let error = match tokens.get(transport.as_ref(), self.job, scope).await {
                Ok(token) => match attempt(token.clone(), self.resumed || tries > 1).await {
                    Ok(value) => return Ok(value),
                    Err(error @ Error::Unauthorized(_)) => {
                        tokens.forget(&token).await;
                        error
                    }
                    Err(error) => error,
                },
                Err(error) => error,
            };
            let pause = match &error {
                _ if tries == TRIES => return Err(error),
                Error::Unauthorized(_) => Duration::ZERO,
                Error::Transient { wait, .. } => {
                    wait.unwrap_or_default().clamp(FIRST_PAUSE * 3u32.pow(tries - 1), LONGEST_PAUSE)
                }
                Error::Refused { .. } | Error::Other(_) => return Err(error),
            };
            eprintln!("trying again in {pause:?}: {error}");
            tokio::time::sleep(pause).await;
        }
    }

    pub(super) async fn get(&self, scope: Scope, path: &str) -> Result<Reply> {
        self.with_token(scope, |token, _| self.send(token, Method::GET, path, None)).await
    }

    /// An update sets the same values however often it lands, so it is simply sent again.
    pub(super) async fn update(&self, scope: Scope, path: &str, body: &Value) -> Result<()> {
        self.with_token(scope, |token, _| self.send(token, Method::PATCH, path, Some(body)))
            .await
            .map(drop)
    }

    /// Makes something at most once: if an earlier try may have landed, `find` looks for it first.
    pub(super) async fn create<F>(
        &self,
        scope: Scope,
        path: &str,
        body: &Value,
        find: impl Fn() -> F,
    ) -> Result<Value>
    where
        F: Future<Output = Result<Option<Value>>>,
    {
        let find = &find;
        let attempt = |token, may_have_landed| async move {
            if may_have_landed && let Some(found) = find().await? {
                return Ok(found);
            }
            Ok(self.send(token, Method::POST, path, Some(body)).await?.body)
        };
        self.with_token(scope, attempt).await
    }

    /// The first wanted item on any page. `list` points at the array within a page, and is empty for a bare one.
    pub(super) async fn find(
        &self,
        scope: Scope,
        path: &str,
        list: &str,
        is_wanted: impl Fn(&Value) -> bool,
    ) -> Result<Option<Value>> {
        let joint = if path.contains('?') { '&' } else { '?' };
        for page in 1.. {
            let reply = self.get(scope, &format!("{path}{joint}per_page=100&page={page}")).await?;
            let items = reply.body.pointer(list).and_then(Value::as_array);
            let items = items.ok_or_else(|| Error::Other(format!("{path} is not a list")))?;
            if let Some(item) = items.iter().find(|item| is_wanted(item)) {
                return Ok(Some(item.clone()));
            }
            if !reply.has_next {
                break;
            }
        }
        Ok(None)
    }

    async fn send(
        &self,
        token: String,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Reply> {
        let path = format!("/repos/{}/{path}", self.job.repository.full_name);
        self.github
            .transport
            .call(Call { credential: Credential::Token(token), method, path, body: body.cloned() })
            .await
    }
}
