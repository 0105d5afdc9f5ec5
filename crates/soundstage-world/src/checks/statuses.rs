//! Commit statuses.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    AccountId, Actor, CommitStatusId, Error, EventKind, Need, Permission, RepoId, Result, Role,
    Sha, World, names,
};

const MAX_PER_CONTEXT: usize = 1000;

/// One report on a commit. It never changes: a later one with the same context takes its place.
#[derive(Debug, Clone)]
pub struct CommitStatus {
    /// Its id.
    pub id: CommitStatusId,
    /// The repository that it was sent to.
    pub repo: RepoId,
    /// The commit.
    pub sha: Sha,
    /// What it says.
    pub report: StatusReport,
    /// Who sent it.
    pub creator: AccountId,
    /// When.
    pub created_at: Timestamp,
}

/// What a status says.
#[derive(Debug, Clone)]
pub struct StatusReport {
    /// The verdict.
    pub state: StatusState,
    /// What tells it from other systems' statuses, in any case.
    pub context: String,
    /// A short explanation.
    pub description: Option<String>,
    /// Where to read more.
    pub target_url: Option<String>,
}

/// A status's verdict, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StatusState {
    /// It passed.
    Success,
    /// It has not ended.
    Pending,
    /// It could not be run.
    Error,
    /// It did not pass.
    Failure,
}

impl StatusState {
    /// The verdict of several together: failure if any went wrong, and pending if there are none.
    pub fn combined(states: impl IntoIterator<Item = Self>) -> Self {
        match states.into_iter().max() {
            Some(Self::Error) => Self::Failure,
            worst => worst.unwrap_or(Self::Pending),
        }
    }
}

impl World {
    /// The status with this id.
    pub fn status_by_id(&self, actor: &Actor, id: CommitStatusId) -> Result<&CommitStatus> {
        let status = self.find(id)?;
        self.authorize(actor, status.repo, Need::read(Permission::Statuses)).map(|_| status)
    }

    /// The commit that a revision names, for an actor who may read its statuses or its checks.
    pub fn reported_commit(
        &self,
        actor: &Actor,
        repo: RepoId,
        permission: Permission,
        revision: &str,
    ) -> Result<Sha> {
        let found = self.authorize(actor, repo, Need::read(permission))?.git.resolve(revision);
        found.ok_or_else(|| match permission {
            Permission::Statuses => Error::Missing("Ref not found".into()),
            _ => no_commit(revision),
        })
    }

    /// Every status of a commit, newest first.
    pub fn statuses(&self, repo: RepoId, sha: Sha) -> impl Iterator<Item = &CommitStatus> {
        self.db.statuses.iter().rev().filter(move |it| it.repo == repo && it.sha == sha)
    }

    /// The latest status of each context, oldest first.
    pub fn latest_statuses(&self, repo: RepoId, sha: Sha) -> Vec<&CommitStatus> {
        let mut seen = HashSet::new();
        let mut latest: Vec<_> = self
            .statuses(repo, sha)
            .filter(|status| seen.insert(status.report.context.to_lowercase()))
            .collect();
        latest.reverse();
        latest
    }

    /// Adds a status to a commit, given by its full SHA.
    pub fn create_status(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        sha: &str,
        mut report: StatusReport,
    ) -> Result<CommitStatusId> {
        self.authorize(actor, repo, Need::write(Role::Write, Permission::Statuses))?;
        let sha = self.exact_commit(repo, sha)?;
        if report.context.trim().is_empty() {
            report.context = "default".into();
        }
        report.target_url.take_if(|url| url.is_empty());
        let description = report.description.as_deref().unwrap_or_default();
        names::check_length("Status", "description", description, 140)?;
        names::check_length("Status", "context", &report.context, 255)?;
        check_web_address("Status", "target_url", report.target_url.as_deref())?;
        let context = report.context.to_lowercase();
        let same =
            self.statuses(repo, sha).filter(|it| it.report.context.to_lowercase() == context);
        if same.count() >= MAX_PER_CONTEXT {
            let message = "This SHA and context has reached the maximum number of statuses.";
            return Err(Error::custom("Status", None, message));
        }
        let (creator, created_at) = (actor.signed_in()?, self.now());
        let id = self.db.statuses.insert(|id| CommitStatus {
            id,
            repo,
            sha,
            report,
            creator,
            created_at,
        });
        self.emit(actor, repo, EventKind::StatusCreated(id)).map(|_| id)
    }

    /// Statuses and checks are written to a SHA, never to a branch's name.
    pub(super) fn exact_commit(&self, repo: RepoId, sha: &str) -> Result<Sha> {
        let found = crate::parse_sha(sha).filter(|sha| self[repo].git.commit(*sha).is_ok());
        found.ok_or_else(|| no_commit(sha))
    }
}

fn no_commit(revision: &str) -> Error {
    Error::unprocessable(format!("No commit found for SHA: {revision}"))
}

pub(super) fn check_web_address(
    resource: &'static str,
    field: &'static str,
    url: Option<&str>,
) -> Result<()> {
    let is_web = |url: &str| url.starts_with("http://") || url.starts_with("https://");
    if url.is_none_or(|url| url.is_empty() || is_web(url)) {
        return Ok(());
    }
    Err(Error::custom(resource, Some(field), format!("{field} must use http(s) scheme")))
}
