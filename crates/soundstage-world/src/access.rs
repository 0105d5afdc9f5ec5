//! Who may do what. Every operation asks [`World::authorize`].

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{AccountId, Error, Level, OrgRole, Permission, Repo, RepoId, Result, TokenId, World};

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
        let is_app = self.acting_app(actor).is_some();
        let is_open = need.level == Level::Read
            && (!repo.settings.private || need.permission == Permission::Metadata)
            && (need.role == Role::Read || !is_app);
        if !self.reaches(actor, repo.id) {
            if !is_open {
                return Err(self.beyond_token(actor));
            }
        } else if !is_open || self.holds(actor, need.permission, need.level) {
            self.authorize_token(actor, need.permission, need.level)?;
        }
        // An App has no role to fall short of: its permissions alone decide.
        if !is_app && role < need.role {
            return Err(Error::Denied(need.role));
        }
        if need.level == Level::Write && need.permission != Permission::Administration {
            return repo.require_unarchived();
        }
        Ok(repo)
    }

    /// Whether [`World::authorize`] would agree. Asking is no use of the token's permission.
    pub fn can(&self, actor: &Actor, repo: RepoId, need: Need) -> bool {
        self.probe(|| self.authorize(actor, repo, need).is_ok())
    }

    /// `need`, on whichever of `issues` and `pull_requests` the token holds, for what GitHub grants by either.
    pub(crate) fn issues_or_pulls(&self, actor: &Actor, need: Need) -> Need {
        let held = [need.permission, Permission::Issues, Permission::PullRequests]
            .into_iter()
            .find(|permission| self.holds(actor, *permission, need.level));
        Need { permission: held.unwrap_or(need.permission), ..need }
    }

    /// The token's half of [`World::authorize`], for an operation outside any repository.
    pub(crate) fn authorize_token(
        &self,
        actor: &Actor,
        permission: Permission,
        level: Level,
    ) -> Result<()> {
        let is_held = self.holds(actor, permission, level);
        self.note_need(actor, permission, level, is_held);
        if is_held { Ok(()) } else { Err(self.beyond_token(actor)) }
    }

    /// Whether the actor's token, if it is limited at all, has this much of a permission.
    pub(crate) fn holds(&self, actor: &Actor, permission: Permission, level: Level) -> bool {
        let granted = actor.token.and_then(|token| self[token].permissions.as_ref());
        granted.is_none_or(|granted| granted.get(&permission) >= Some(&level))
    }

    /// Whether the actor's token, if it is limited to some repositories, is good for this one.
    pub(crate) fn reaches(&self, actor: &Actor, repo: RepoId) -> bool {
        let chosen = actor.token.and_then(|token| self[token].repositories.as_ref());
        chosen.is_none_or(|chosen| chosen.contains(&repo))
    }

    pub(crate) fn beyond_token(&self, actor: &Actor) -> Error {
        self.acting_user(actor).err().unwrap_or_else(|| {
            Error::Forbidden("Resource not accessible by personal access token".into())
        })
    }

    /// The actor's role in a repository; none if it is hidden from them. Everybody reads a public one.
    pub fn role(&self, actor: &Actor, repo: &Repo) -> Option<Role> {
        if self.acting_app(actor).is_some() && self.reaches(actor, repo.id) {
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
