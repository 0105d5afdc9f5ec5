//! Who may do what. Every operation asks [`World::authorize`].

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{AccountId, Error, OrgRole, Repo, RepoId, Result, TokenId, World};

/// Who asks for an operation.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Actor {
    /// None for an anonymous caller.
    pub account: Option<AccountId>,
    /// The token that was shown. It may allow less than the account can do.
    pub token: Option<TokenId>,
}

impl Actor {
    /// A caller without a token.
    pub const ANONYMOUS: Self = Self { account: None, token: None };

    /// An account that acts without a token, and so with all its rights.
    pub fn of(account: AccountId) -> Self {
        Self { account: Some(account), token: None }
    }

    /// The account, for an operation that anonymous callers may not use.
    pub fn signed_in(&self) -> Result<AccountId> {
        self.account.ok_or(Error::Unauthenticated)
    }
}

/// What an account may do in a repository. Each role includes those before it.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Clone, open issues and pull requests, and comment.
    Read,
    /// Also label, assign and close.
    Triage,
    /// Also push and merge.
    Write,
    /// Also change most settings.
    Maintain,
    /// Everything.
    Admin,
}

/// An area of a repository that a token can be granted.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Permission {
    /// Workflows, their runs, and the list of environments.
    Actions,
    /// Settings and collaborators.
    Administration,
    /// Check runs and suites.
    Checks,
    /// A repository's Codespaces secrets.
    CodespacesSecrets,
    /// A user's Codespaces secrets.
    CodespacesUserSecrets,
    /// Files, commits, refs and merges.
    Contents,
    /// Discussions and their comments.
    Discussions,
    /// A repository's Dependabot secrets.
    DependabotSecrets,
    /// Deployments and their statuses.
    Deployments,
    /// A user's addresses.
    EmailAddresses,
    /// Environments' secrets and variables.
    Environments,
    /// Whom a user follows.
    Followers,
    /// The account's gists.
    Gists,
    /// A user's SSH authentication keys.
    GitSshKeys,
    /// A user's GPG keys.
    GpgKeys,
    /// An organisation's issue types.
    IssueTypes,
    /// Issues, with their comments and labels.
    Issues,
    /// An organisation's members and teams.
    Members,
    /// The repository's existence and description. Every token may read it.
    Metadata,
    /// An organisation's settings.
    OrganizationAdministration,
    /// An organisation's secrets.
    OrganizationSecrets,
    /// An organisation's variables.
    #[serde(rename = "organization_actions_variables")]
    OrganizationVariables,
    /// A user's profile.
    Profile,
    /// Projects, with their fields and items.
    Projects,
    /// Pull requests, with their comments and labels.
    PullRequests,
    /// A repository's Actions and agents secrets.
    Secrets,
    /// A user's SSH signing keys.
    #[serde(rename = "git_signing_ssh_public_keys")]
    SshSigningKeys,
    /// The account's stars.
    Starring,
    /// A repository's variables.
    #[serde(rename = "actions_variables")]
    Variables,
    /// The account's subscriptions to repositories.
    Watching,
    /// Commit statuses.
    Statuses,
}

impl Permission {
    /// GitHub's name for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Actions => "actions",
            Self::Administration => "administration",
            Self::Checks => "checks",
            Self::CodespacesSecrets => "codespaces_secrets",
            Self::CodespacesUserSecrets => "codespaces_user_secrets",
            Self::Contents => "contents",
            Self::Discussions => "discussions",
            Self::DependabotSecrets => "dependabot_secrets",
            Self::Deployments => "deployments",
            Self::EmailAddresses => "email_addresses",
            Self::Environments => "environments",
            Self::Followers => "followers",
            Self::Gists => "gists",
            Self::GitSshKeys => "git_ssh_keys",
            Self::GpgKeys => "gpg_keys",
            Self::IssueTypes => "issue_types",
            Self::Issues => "issues",
            Self::Members => "members",
            Self::Metadata => "metadata",
            Self::OrganizationAdministration => "organization_administration",
            Self::OrganizationSecrets => "organization_secrets",
            Self::OrganizationVariables => "organization_actions_variables",
            Self::Profile => "profile",
            Self::Projects => "organization_projects",
            Self::PullRequests => "pull_requests",
            Self::Secrets => "secrets",
            Self::SshSigningKeys => "git_signing_ssh_public_keys",
            Self::Starring => "starring",
            Self::Variables => "actions_variables",
            Self::Watching => "watching",
            Self::Statuses => "statuses",
        }
    }
}

/// How much of a [`Permission`] is granted or needed.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// Only look.
    Read,
    /// Also change.
    Write,
}

impl Level {
    /// GitHub's name for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
        }
    }
}

/// What an operation demands: a role of the account, and a permission of its token.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Need {
    /// The least role.
    pub role: Role,
    /// The area that is touched.
    pub permission: Permission,
    /// Whether it is changed.
    pub level: Level,
}

impl Need {
    /// Pushing, and whatever else moves a ref.
    pub const PUSH: Self = Self::write(Role::Write, Permission::Contents);

    /// Changing settings.
    pub const ADMIN: Self = Self::write(Role::Admin, Permission::Administration);

    /// Reading an area, which whoever sees the repository may do.
    pub const fn read(permission: Permission) -> Self {
        Self { role: Role::Read, permission, level: Level::Read }
    }

    /// Changing an area, as an account with at least `role`.
    pub const fn write(role: Role, permission: Permission) -> Self {
        Self { role, permission, level: Level::Write }
    }
}

impl World {
    /// Gives the repository if `actor` meets `need` in it. One that the actor cannot see is not found.
    pub fn authorize(&self, actor: &Actor, repo: RepoId, need: Need) -> Result<&Repo> {
        let repo = self.find(repo)?;
        if self.seeding {
            return Ok(repo);
        }
        if need.level == Level::Write {
            actor.signed_in()?;
        }
        let role = self.role(actor, repo).ok_or(Error::NotFound)?;
        let public = need.level == Level::Read
            && (!repo.settings.private || need.permission == Permission::Metadata);
        if !public {
            self.authorize_token(actor, need.permission, need.level)?;
        }
        if need.role > Role::Read && self.acting_app(actor).is_some() {
            // An App has no role to fall short of: its permissions alone decide.
            self.authorize_token(actor, need.permission, need.level)?;
        } else if role < need.role {
            return Err(Error::Denied(need.role));
        }
        if repo.settings.archived
            && need.level == Level::Write
            && need.permission != Permission::Administration
        {
            return Err(Error::Forbidden("Repository was archived so is read-only.".into()));
        }
        Ok(repo)
    }

    /// Whether [`World::authorize`] would agree.
    pub fn can(&self, actor: &Actor, repo: RepoId, need: Need) -> bool {
        self.authorize(actor, repo, need).is_ok()
    }

    /// The token's half of [`World::authorize`], for an operation outside any repository.
    pub(crate) fn authorize_token(
        &self,
        actor: &Actor,
        permission: Permission,
        level: Level,
    ) -> Result<()> {
        match actor.token.and_then(|token| self[token].permissions.as_ref()) {
            Some(granted) if granted.get(&permission).is_none_or(|granted| *granted < level) => {
                self.acting_user(actor)?;
                Err(Error::Forbidden("Resource not accessible by personal access token".into()))
            }
            _ => Ok(()),
        }
    }

    /// The actor's role in a repository; none if it is hidden from them. Everybody reads a public one.
    pub fn role(&self, actor: &Actor, repo: &Repo) -> Option<Role> {
        if self.acting_app(actor).is_some() {
            return Some(Role::Write);
        }
        let granted = actor.account.and_then(|account| self.granted_role(account, repo));
        granted.or((!repo.settings.private).then_some(Role::Read))
    }

    /// The role that an account holds as the owner, a member of the owning organisation or its teams, or a collaborator.
    pub fn granted_role(&self, account: AccountId, repo: &Repo) -> Option<Role> {
        if repo.owner == account {
            return Some(Role::Admin);
        }
        let owner = &self[repo.owner];
        let as_member = owner.members.get(&account).and_then(|role| match role {
            OrgRole::Owner => Some(Role::Admin),
            OrgRole::Member => owner.policy.base_role.max(self.role_by_teams(account, repo)),
        });
        as_member.max(repo.collaborators.get(&account).copied())
    }
}
