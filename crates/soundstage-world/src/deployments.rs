//! Requests to deploy a commit, and the reports of those who carry them out.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::environments::check_environment_name;
use crate::{
    AccountId, Actor, DeploymentId, DeploymentStatusId, Error, EventKind, FieldCode, Need,
    Permission, RepoId, Result, Role, Sha, StatusState, World, names,
};

const READ: Need = Need::read(Permission::Deployments);
const WRITE: Need = Need::write(Role::Write, Permission::Deployments);

/// A request to deploy a commit.
#[derive(Debug, Clone)]
pub struct Deployment {
    /// Its id.
    pub id: DeploymentId,
    /// Its repository.
    pub repo: RepoId,
    /// The commit that the request's ref named.
    pub sha: Sha,
    /// What was asked for.
    pub request: DeploymentRequest,
    /// The environment that its latest status named, or else the one asked for.
    pub environment: String,
    /// Who asked.
    pub creator: AccountId,
    /// Its statuses, oldest first.
    pub statuses: Vec<DeploymentStatusId>,
    /// When it was made.
    pub created_at: Timestamp,
    /// When it last got a status.
    pub updated_at: Timestamp,
}

/// What to deploy, and where.
#[derive(Debug, Clone)]
pub struct DeploymentRequest {
    /// A branch, a tag or a SHA.
    pub revision: String,
    /// What the deployer should do.
    pub task: String,
    /// The environment's name. One that does not exist is made.
    pub environment: String,
    /// A line about it.
    pub description: Option<String>,
    /// JSON text for the deployer, which GitHub only passes on.
    pub payload: String,
    /// Whether the environment will cease to exist.
    pub transient: bool,
    /// Whether users reach the environment; none to go by its name.
    pub production: Option<bool>,
    /// Whether a branch that is behind gets the default branch merged in, in place of a deployment.
    pub auto_merge: bool,
    /// The checks that must have passed; none for all that the commit has.
    pub required_contexts: Option<Vec<String>>,
}

impl DeploymentRequest {
    /// GitHub's defaults for deploying this ref.
    pub fn of(revision: impl Into<String>) -> Self {
        Self {
            revision: revision.into(),
            task: "deploy".into(),
            environment: "production".into(),
            description: None,
            payload: "{}".into(),
            transient: false,
            production: None,
            auto_merge: true,
            required_contexts: None,
        }
    }

    /// Whether users reach the environment.
    pub fn is_production(&self) -> bool {
        self.production.unwrap_or(self.environment == "production")
    }
}

/// What came of a request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Deployed {
    /// The deployment was made.
    Created(DeploymentId),
    /// The default branch was merged in, as this message says, and the caller must ask again.
    AutoMerged(String),
}

/// A report on a deployment.
#[derive(Debug, Clone)]
pub struct DeploymentStatus {
    /// Its id.
    pub id: DeploymentStatusId,
    /// Its deployment.
    pub deployment: DeploymentId,
    /// What it says.
    pub report: DeploymentReport,
    /// Who sent it.
    pub creator: AccountId,
    /// When.
    pub created_at: Timestamp,
}

/// What a [`DeploymentStatus`] says. Text that was not given is empty.
#[derive(Debug, Clone)]
pub struct DeploymentReport {
    /// How the deployment stands.
    pub state: DeploymentState,
    /// A line about it.
    pub description: String,
    /// The deployment's environment from here on.
    pub environment: String,
    /// Where the deployed thing is.
    pub environment_url: String,
    /// Where the deployer's output is.
    pub log_url: String,
}

/// How a deployment stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeploymentState {
    /// The deployer broke.
    Error,
    /// It failed.
    Failure,
    /// It was replaced or taken down.
    Inactive,
    /// It is under way.
    InProgress,
    /// It waits its turn.
    Queued,
    /// It has not started.
    Pending,
    /// It is live.
    Success,
}

impl World {
    /// A repository's deployments, newest first.
    pub fn deployments(&self, actor: &Actor, repo: RepoId) -> Result<Vec<&Deployment>> {
        self.authorize(actor, repo, READ)?;
        Ok(self.deployments_in(repo).collect())
    }

    /// The deployment with this id.
    pub fn deployment_by_id(&self, actor: &Actor, id: DeploymentId) -> Result<&Deployment> {
        let deployment = self.find(id)?;
        self.authorize(actor, deployment.repo, READ).map(|_| deployment)
    }

    /// The status with this id.
    pub fn deployment_status_by_id(
        &self,
        actor: &Actor,
        id: DeploymentStatusId,
    ) -> Result<&DeploymentStatus> {
        let status = self.find(id)?;
        self.deployment_by_id(actor, status.deployment).map(|_| status)
    }

    /// What a deployment's latest status says, if it has one.
    pub fn deployment_state(&self, deployment: &Deployment) -> Option<DeploymentState> {
        deployment.statuses.last().map(|status| self[*status].report.state)
    }

    /// Asks for a deployment.
    pub fn create_deployment(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        request: DeploymentRequest,
    ) -> Result<Deployed> {
        let revision = &request.revision;
        let sha = self.authorize(actor, repo, WRITE)?.git.resolve(revision);
        let sha =
            sha.ok_or_else(|| Error::Unprocessable(format!("No ref found for: {revision}")))?;
        check_environment_name(&request.environment)?;
        if request.auto_merge
            && let Some(message) = self.catch_up_for_deployment(actor, repo, revision)?
        {
            return Ok(Deployed::AutoMerged(message));
        }
        let checks = self.checks(repo, sha);
        let all = || checks.iter().map(|check| check.name().to_owned()).collect();
        let passed = |context: &String| {
            let mut named =
                checks.iter().filter(|check| check.name().eq_ignore_ascii_case(context)).peekable();
            named.peek().is_some() && named.all(|check| check.state() == StatusState::Success)
        };
        if !request.required_contexts.clone().unwrap_or_else(all).iter().all(passed) {
            let message = format!("Conflict: Commit status checks failed for {revision}.");
            return Err(Error::Conflict(message));
        }
        self.ensure_environment(repo, &request.environment)?;
        let (creator, now) = (actor.signed_in()?, self.now());
        let id = self.db.deployments.insert(|id| Deployment {
            id,
            repo,
            sha,
            environment: request.environment.clone(),
            request,
            creator,
            statuses: Vec::new(),
            created_at: now,
            updated_at: now,
        });
        self.emit(actor, repo, EventKind::DeploymentCreated(id))?;
        Ok(Deployed::Created(id))
    }

    /// Deletes a deployment that is not live, or a repository's only one.
    pub fn delete_deployment(&mut self, actor: &Actor, id: DeploymentId) -> Result<()> {
        let deployment = self.find(id)?;
        self.authorize(actor, deployment.repo, WRITE)?;
        let is_active =
            matches!(self.deployment_state(deployment), None | Some(DeploymentState::Success));
        if is_active && self.deployments_in(deployment.repo).count() > 1 {
            let message = "We cannot delete an active deployment unless it is the only deployment.";
            return Err(Error::custom("Deployment", None, message));
        }
        self.db.deployments.delete(id);
        Ok(())
    }

    /// Reports on a deployment. With `auto_inactive`, a success retires the earlier ones in its environment
    /// that are neither transient nor production.
    pub fn create_deployment_status(
        &mut self,
        actor: &Actor,
        id: DeploymentId,
        mut report: DeploymentReport,
        auto_inactive: bool,
    ) -> Result<DeploymentStatusId> {
        let repo = self.authorize(actor, self.find(id)?.repo, WRITE)?.id;
        names::check_length("DeploymentStatus", "description", &report.description, 140)?;
        for (field, url) in
            [("environment_url", &report.environment_url), ("log_url", &report.log_url)]
        {
            if !(url.is_empty() || url.starts_with("http://") || url.starts_with("https://")) {
                return Err(Error::field("DeploymentStatus", field, FieldCode::Invalid));
            }
        }
        if report.environment.is_empty() {
            report.environment.clone_from(&self[id].environment);
        } else {
            self.ensure_environment(repo, &report.environment)?;
        }
        let replaced = self.deployments_in(repo).filter(|it| {
            auto_inactive
                && report.state == DeploymentState::Success
                && it.id < id
                && it.environment.eq_ignore_ascii_case(&report.environment)
                && !(it.request.transient || it.request.is_production())
                && self.deployment_state(it) == Some(DeploymentState::Success)
        });
        let replaced: Vec<_> = replaced.map(|it| (it.id, it.environment.clone())).collect();
        let status = self.add_deployment_status(actor, id, report)?;
        for (earlier, environment) in replaced {
            let report = DeploymentReport {
                state: DeploymentState::Inactive,
                description: String::new(),
                environment,
                environment_url: String::new(),
                log_url: String::new(),
            };
            self.add_deployment_status(actor, earlier, report)?;
        }
        Ok(status)
    }

    fn deployments_in(&self, repo: RepoId) -> impl Iterator<Item = &Deployment> {
        self.db.deployments.iter().rev().filter(move |deployment| deployment.repo == repo)
    }

    /// Merges the default branch into a branch that is behind it, and says so.
    fn catch_up_for_deployment(
        &mut self,
        actor: &Actor,
        id: RepoId,
        revision: &str,
    ) -> Result<Option<String>> {
        let (repo, branch) = (&self[id], revision.strip_prefix("refs/heads/").unwrap_or(revision));
        let ends = repo.git.branch(branch).zip(repo.head());
        if ends.is_none_or(|(tip, head)| repo.git.contains(tip, head)) {
            return Ok(None);
        }
        let default = repo.settings.default_branch.clone();
        let message = format!("Auto-merged {default} into {branch} on deployment.");
        match self.merge_branch(actor, id, branch, &default, Some(&message)) {
            Err(Error::Conflict(_)) => {
                Err(Error::Conflict(format!("Conflict merging {default} into {branch}.")))
            }
            outcome => outcome.map(|_| Some(message)),
        }
    }

    fn add_deployment_status(
        &mut self,
        actor: &Actor,
        deployment: DeploymentId,
        report: DeploymentReport,
    ) -> Result<DeploymentStatusId> {
        let (creator, created_at, state) = (actor.signed_in()?, self.now(), report.state);
        let environment = report.environment.clone();
        let status = |id| DeploymentStatus { id, deployment, report, creator, created_at };
        let id = self.db.deployment_statuses.insert(status);
        let row = &mut self.db.deployments[deployment];
        row.statuses.push(id);
        (row.environment, row.updated_at) = (environment, created_at);
        // GitHub sends no webhook, and starts no workflow, for an inactive status.
        if state != DeploymentState::Inactive {
            self.emit(actor, self[deployment].repo, EventKind::DeploymentStatusCreated(id))?;
        }
        Ok(id)
    }
}
