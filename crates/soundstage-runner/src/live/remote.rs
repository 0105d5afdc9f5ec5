//! The real GitHub, as a case's worker sees it.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use http::Method;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_core::failure::Failure;
use soundstage_core::variables::Variables;
use soundstage_world::{RepoSeed, Seed};
use tokio_util::sync::CancellationToken;

use super::access::Access;
use super::client::{self, Answer, Client, Repeat, json, refusal, segments, text};
use super::git::{self, Git, Identity};
use super::seed::Seeder;
use super::{fit, notes, runs};

/// What the parent tells a worker, once the repository is locked and at its baseline.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub(super) access: Access,
    pub(super) identity: Identity,
    pub(super) default_branch: String,
    /// On GitHub's clock, and later than all that earlier cases left.
    pub(super) started_at: String,
    /// The newest run by then.
    pub(super) last_run: u64,
}

impl Ticket {
    /// The given variables that differ from the local GitHub's.
    pub(crate) fn variables(&self) -> Variables {
        let access = &self.access;
        let given = [
            ("REPO", access.repo.clone()),
            ("STARTED_AT", self.started_at.clone()),
            ("GITHUB_API_URL", access.api.clone()),
            ("GITHUB_GRAPHQL_URL", access.graphql()),
        ];
        given.into_iter().collect()
    }
}

#[derive(Clone)]
pub(crate) struct Remote {
    client: Client,
    ticket: Ticket,
    seed: RepoSeed,
    signed_in: Vec<(String, String)>,
}

impl Remote {
    /// `workspace` is the repository's name in the world. Git's settings are written into `folder`.
    pub(crate) fn new(
        ticket: &Ticket,
        seed: &Seed,
        workspace: &str,
        folder: &Path,
        say: fn(&str),
    ) -> Result<Self, Failure> {
        let repo = fit::mapped(seed, workspace).or_else(|| fit::mapped(seed, &ticket.access.repo));
        Ok(Self {
            client: Client::new(ticket.access.clone(), say).map_err(Failure::setup)?,
            seed: repo
                .cloned()
                .ok_or_else(|| Failure::setup(format!("the world lacks {workspace}")))?,
            signed_in: git::sign_in(&ticket.access, &ticket.identity, folder)
                .map_err(|error| Failure::setup(format!("cannot configure git: {error}")))?,
            ticket: ticket.clone(),
        })
    }

    pub(crate) fn repo(&self) -> &str {
        &self.ticket.access.repo
    }

    pub(crate) fn token(&self) -> &str {
        &self.ticket.access.token.0
    }

    pub(crate) fn client_env(&self) -> Vec<(String, String)> {
        git::routing(&self.ticket.access)
    }

    pub(crate) fn user_env(&self) -> Vec<(String, String)> {
        self.signed_in.clone()
    }

    /// Seeds the repository by way of the new folder `scratch`, and clones it as `workspace`.
    pub(crate) async fn seed(
        &self,
        env: Vec<(OsString, OsString)>,
        scratch: &Path,
        workspace: &Path,
    ) -> Result<(), Failure> {
        let (this, folder, workspace) = (self.clone(), scratch.to_owned(), workspace.to_owned());
        self.work(move |client| {
            let Ticket { access, identity, default_branch, .. } = &this.ticket;
            let (git, url) =
                (Git { env: &env, folder: &folder }, format!("{}/{}.git", access.web, access.repo));
            let seeder = Seeder { client, repo: &this.seed, identity, default_branch };
            fs::create_dir(&folder)
                .map_err(|error| error.to_string())
                .and_then(|()| seeder.plant(&git, &url))
                .and_then(|()| {
                    git.transfer(client, &["clone", "--quiet", &url, &workspace.to_string_lossy()])
                })
                .map_err(|error| format!("cannot seed {}: {error}", access.repo))
        })
        .await
    }

    /// A step's call. An outage of GitHub's says nothing about the subject, so it is an error.
    pub(crate) async fn call(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Answer, Failure> {
        let (path, body) = (path.to_owned(), body.cloned());
        self.work(move |client| {
            let answer = client.send(&method, &path, body.as_ref(), Repeat::Never)?;
            if answer.status().is_server_error() {
                Err(refusal(&method, &path, &answer))
            } else {
                Ok(answer)
            }
        })
        .await
    }

    /// The inner error says that the repository or the ref is missing.
    pub(crate) async fn read_file(
        &self,
        repo: &str,
        reference: &str,
        file: &str,
    ) -> Result<Result<Option<Vec<u8>>, String>, Failure> {
        let (repo, reference, file) = (segments(repo), segments(reference), file.to_owned());
        self.work(move |client| {
            let path = format!("/repos/{repo}/commits/{reference}?per_page=1");
            let answer = client.get(&path)?;
            if matches!(answer.status().as_u16(), 404 | 422) {
                return Ok(Err(client::message(&answer)));
            }
            let commit = json(&Method::GET, &path, &answer)?;
            notes::read_file(client, &repo, text(&commit, "/sha")?, &file).map(Ok)
        })
        .await
    }

    pub(crate) async fn finished_log(&self, id: u64, most: u64) -> Result<String, Failure> {
        self.work(move |client| {
            runs::await_end(client, id).and_then(|()| runs::log(client, id, most))
        })
        .await
    }

    pub(crate) async fn settle(&self) -> Result<(), Failure> {
        let last = self.ticket.last_run;
        self.work(move |client| runs::settle(client, last)).await
    }

    /// Dropping the future, as a timeout does, keeps the work from making another call.
    async fn work<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Client) -> client::Result<T> + Send + 'static,
    ) -> Result<T, Failure> {
        let dropped = CancellationToken::new();
        let _guard = dropped.clone().drop_guard();
        let client = self.client.until(move || dropped.is_cancelled());
        let done = tokio::task::spawn_blocking(move || work(&client)).await;
        done.unwrap_or_else(|error| Err(error.to_string())).map_err(Failure::setup)
    }
}
