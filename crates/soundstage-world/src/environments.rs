//! The places that a repository is deployed to, and their protection rules.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    AccountId, Actor, DeployPatternId, EnvironmentId, Error, FieldCode, Need, Permission, Repo,
    RepoId, Result, TeamId, World, names,
};

const MAX_REVIEWERS: usize = 6;
const MAX_WAIT_MINUTES: u64 = 30 * 24 * 60;

/// A place that a repository is deployed to.
#[derive(Debug, Clone)]
pub struct Environment {
    /// Its id.
    pub id: EnvironmentId,
    /// Its repository.
    pub repo: RepoId,
    /// Its name, which is matched in any case.
    pub name: String,
    /// What a job must pass before it runs here.
    pub rules: EnvironmentRules,
    /// When it was made.
    pub created_at: Timestamp,
    /// When its rules last changed.
    pub updated_at: Timestamp,
}

/// What a job must pass before it runs in an environment.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct EnvironmentRules {
    /// How long it waits.
    pub wait_minutes: u64,
    /// Those of whom one must approve it.
    pub approvers: Vec<Approver>,
    /// Whether the one who started it may not approve it.
    pub prevent_self_review: bool,
    /// The refs that it may run on; none for any.
    pub refs: Option<DeployableRefs>,
}

/// Somebody who approves an environment's jobs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Approver {
    /// A user.
    User(AccountId),
    /// Any member of a team.
    Team(TeamId),
}

/// The refs that may be deployed to an environment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DeployableRefs {
    /// Protected branches.
    Protected,
    /// Those that match one of its [`DeployPattern`]s.
    Patterns,
}

/// What GitHub calls a deployment branch policy.
#[derive(Debug, Clone)]
pub struct DeployPattern {
    /// Its id.
    pub id: DeployPatternId,
    /// Its environment.
    pub environment: EnvironmentId,
    /// The pattern that names must match.
    pub name: String,
    /// What it matches.
    pub target: PatternTarget,
}

/// What a [`DeployPattern`] matches.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PatternTarget {
    /// Branches.
    #[default]
    Branch,
    /// Tags.
    Tag,
}

pub(crate) fn check_environment_name(name: &str) -> Result<()> {
    if name.trim().is_empty() || name.contains(char::is_control) {
        return Err(Error::field("Environment", "name", FieldCode::Invalid));
    }
    names::check_length("Environment", "name", name, 255)
}

impl World {
    /// A repository's environments, oldest first.
    pub fn environments(&self, actor: &Actor, repo: RepoId) -> Result<Vec<&Environment>> {
        self.authorize(actor, repo, Need::read(Permission::Actions))?;
        Ok(self.db.environments.iter().filter(|it| it.repo == repo).collect())
    }

    /// The environment with this id.
    pub fn environment_by_id(&self, actor: &Actor, id: EnvironmentId) -> Result<&Environment> {
        let environment = self.find(id)?;
        self.authorize(actor, environment.repo, Need::read(Permission::Actions))?;
        Ok(environment)
    }

    /// The environment with this name, in any case, whoever may see it.
    pub fn environment_named(&self, repo: RepoId, name: &str) -> Result<&Environment> {
        let name = name.to_lowercase();
        let mut all = self.db.environments.iter();
        all.find(|it| it.repo == repo && it.name.to_lowercase() == name).ok_or(Error::NotFound)
    }

    /// Creates an environment, or replaces the rules of the one with this name.
    pub fn set_environment(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        name: &str,
        rules: EnvironmentRules,
    ) -> Result<EnvironmentId> {
        self.check_environment_rules(self.authorize(actor, repo, Need::ADMIN)?, &rules)?;
        let (id, now) = (self.ensure_environment(repo, name)?, self.now());
        if rules.refs != Some(DeployableRefs::Patterns) {
            let stale: Vec<_> = self.patterns_of(id).map(|pattern| pattern.id).collect();
            stale.into_iter().for_each(|pattern| self.db.deploy_patterns.delete(pattern));
        }
        let environment = &mut self.db.environments[id];
        (environment.rules, environment.updated_at) = (rules, now);
        Ok(id)
    }

    /// Deletes an environment with its secrets and variables.
    pub fn delete_environment(&mut self, actor: &Actor, id: EnvironmentId) -> Result<()> {
        self.authorize(actor, self.find(id)?.repo, Need::ADMIN)?;
        self.db.environments.delete(id);
        self.vaults.retain(|vault, _| vault.holder != crate::VaultHolder::Environment(id));
        Ok(())
    }

    /// An environment's patterns. It has a list of them only under [`DeployableRefs::Patterns`].
    pub fn deploy_patterns(&self, actor: &Actor, id: EnvironmentId) -> Result<Vec<&DeployPattern>> {
        if self.environment_by_id(actor, id)?.rules.refs != Some(DeployableRefs::Patterns) {
            return Err(Error::NotFound);
        }
        Ok(self.patterns_of(id).collect())
    }

    /// Adds a pattern unless the environment has it. Gives it, and whether it is new.
    pub fn add_deploy_pattern(
        &mut self,
        actor: &Actor,
        environment: EnvironmentId,
        name: String,
        target: PatternTarget,
    ) -> Result<(DeployPatternId, bool)> {
        if let Some(twin) = self.pattern_like(actor, environment, &name, target)? {
            return Ok((twin, false));
        }
        let pattern = |id| DeployPattern { id, environment, name, target };
        Ok((self.db.deploy_patterns.insert(pattern), true))
    }

    /// Changes a pattern's text.
    pub fn update_deploy_pattern(
        &mut self,
        actor: &Actor,
        id: DeployPatternId,
        name: String,
    ) -> Result<()> {
        let &DeployPattern { environment, target, .. } = self.find(id)?;
        if self.pattern_like(actor, environment, &name, target)?.is_some_and(|twin| twin != id) {
            return Err(Error::field("DeploymentBranchPolicy", "name", FieldCode::AlreadyExists));
        }
        self.db.deploy_patterns[id].name = name;
        Ok(())
    }

    /// Deletes a pattern.
    pub fn delete_deploy_pattern(&mut self, actor: &Actor, id: DeployPatternId) -> Result<()> {
        self.authorize(actor, self.find(self.find(id)?.environment)?.repo, Need::ADMIN)?;
        self.db.deploy_patterns.delete(id);
        Ok(())
    }

    /// The environment with this name, which is made, without rules, if there is none.
    pub(crate) fn ensure_environment(&mut self, repo: RepoId, name: &str) -> Result<EnvironmentId> {
        check_environment_name(name)?;
        if let Ok(environment) = self.environment_named(repo, name) {
            return Ok(environment.id);
        }
        let now = self.now();
        Ok(self.db.environments.insert(|id| Environment {
            id,
            repo,
            name: name.into(),
            rules: EnvironmentRules::default(),
            created_at: now,
            updated_at: now,
        }))
    }

    fn patterns_of(&self, environment: EnvironmentId) -> impl Iterator<Item = &DeployPattern> {
        self.db.deploy_patterns.iter().filter(move |pattern| pattern.environment == environment)
    }

    /// Checks that the actor may write this pattern, and finds one like it.
    fn pattern_like(
        &self,
        actor: &Actor,
        environment: EnvironmentId,
        name: &str,
        target: PatternTarget,
    ) -> Result<Option<DeployPatternId>> {
        let Environment { repo, rules, .. } = self.find(environment)?;
        self.authorize(actor, *repo, Need::ADMIN)?;
        if rules.refs != Some(DeployableRefs::Patterns) {
            return Err(Error::NotFound);
        }
        if name.trim().is_empty() {
            return Err(Error::field("DeploymentBranchPolicy", "name", FieldCode::MissingField));
        }
        let mut patterns = self.patterns_of(environment);
        Ok(patterns.find(|it| it.name == name && it.target == target).map(|it| it.id))
    }

    fn check_environment_rules(&self, repo: &Repo, rules: &EnvironmentRules) -> Result<()> {
        let has_access = |approver: &Approver| match *approver {
            Approver::User(user) => self.granted_role(user, repo).is_some(),
            Approver::Team(team) => self.find(team).is_ok() && self.team_role(team, repo).is_some(),
        };
        let complaint = if rules.wait_minutes > MAX_WAIT_MINUTES {
            format!("The wait timer must be from 0 to {MAX_WAIT_MINUTES} minutes.")
        } else if rules.approvers.len() > MAX_REVIEWERS {
            format!("An environment can have up to {MAX_REVIEWERS} required reviewers.")
        } else if !rules.approvers.iter().all(has_access) {
            "Required reviewers must have at least read access to the repository.".into()
        } else {
            return Ok(());
        };
        Err(Error::Unprocessable(complaint))
    }
}
