//! The GitHub that a case plays on, local or live, as far as the two are alike.

use std::path::Path;

use bytes::Bytes;
use http::{Method, Response};
use serde_json::Value;
use soundstage_core::audit::Source;
use soundstage_core::failure::Failure;
use soundstage_github::harness::{Error, Server};
use soundstage_scenario::Mode;

use super::stage::cannot;
use crate::live::remote::Remote;

#[derive(Clone)]
pub(super) enum GitHub {
    Local(Server),
    /// It has one user, the caller, whom every login of the world stands for.
    Live(Box<Remote>),
}

impl GitHub {
    pub(super) fn mode(&self) -> Mode {
        match self {
            Self::Local(_) => Mode::Local,
            Self::Live(_) => Mode::Live,
        }
    }

    /// Only the local one keeps a record of calls and webhooks.
    pub(super) fn local(&self) -> Option<&Server> {
        match self {
            Self::Local(server) => Some(server),
            Self::Live(_) => None,
        }
    }

    /// For a step that cannot do without it. Such a step's case is set aside as `na` before it starts.
    pub(super) fn require_local(&self) -> Result<&Server, Failure> {
        self.local().ok_or_else(|| Failure::setup("this step needs the local GitHub"))
    }

    pub(super) fn token(&self, login: &str, source: Source) -> Result<String, Failure> {
        match self {
            Self::Local(server) => server.token(login, source).map_err(cannot("make a token")),
            Self::Live(remote) => Ok(remote.token().to_owned()),
        }
    }

    /// The variables that make gh and git act as a user.
    pub(super) fn user_env(
        &self,
        folder: &Path,
        login: &str,
        source: Source,
    ) -> Result<Vec<(String, String)>, Failure> {
        match self {
            Self::Local(server) => {
                server.user_env(folder, login, source).map_err(cannot("configure git"))
            }
            Self::Live(remote) => Ok(remote.user_env()),
        }
    }

    pub(super) fn set_ambient_source(&self, source: Source) {
        self.local().inspect(|server| server.set_ambient_source(source));
    }

    pub(super) async fn deliveries_answered(&self) {
        if let Self::Local(server) = self {
            server.deliveries_answered().await;
        }
    }

    pub(super) async fn call(
        &self,
        login: &str,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Response<Bytes>, Failure> {
        match self {
            Self::Local(server) => {
                server.call(login, method, path, body).await.map_err(|error| match error {
                    Error::Dropped => {
                        Failure::assertion("expected an answer, but GitHub dropped the connection")
                    }
                    error => cannot("call GitHub")(error),
                })
            }
            Self::Live(remote) => remote.call(method, path, body).await,
        }
    }

    /// The inner error says that the repository or the ref is missing.
    pub(super) async fn read_file(
        &self,
        login: &str,
        repo: &str,
        reference: &str,
        path: &str,
    ) -> Result<Result<Option<Vec<u8>>, String>, Failure> {
        match self {
            Self::Local(server) => Ok(server
                .read_file(login, repo, reference, path)
                .map_err(|error| error.to_string())),
            Self::Live(remote) => remote.read_file(repo, reference, path).await,
        }
    }

    /// Waits until a run has ended, and returns about `most` bytes of what it printed.
    pub(super) async fn finished_log(&self, id: u64, most: u64) -> Result<String, Failure> {
        match self {
            Self::Local(server) => {
                server.run_ended(id).await;
                server.run_log(id, most).map_err(cannot("read the run's log"))
            }
            Self::Live(remote) => remote.finished_log(id, most).await,
        }
    }
}
