//! Branch protection rules, the older of GitHub's two ways to protect a branch.

use std::collections::BTreeSet;

use super::conditions::fnmatch;
use crate::{
    AccountId, AccountKind, Actor, AppId, ChecksRule, Error, EventKind, Level, Need, Permission,
    ProtectionId, Pull, Repo, RepoId, Result, ReviewRule, Role, Rule, RulesEvent, TeamId, World,
};

const MAX_APPROVALS: usize = 6;
const CHANGE: Need = Need::ADMIN;
const READ: Need = Need { level: Level::Read, ..CHANGE };

/// The protection of the branches that match a pattern.
#[derive(Debug, Clone)]
pub struct Protection {
    /// Its id.
    pub id: ProtectionId,
    /// Its repository.
    pub repo: RepoId,
    /// A branch's name, or a glob.
    pub pattern: String,
    /// What it demands.
    pub settings: ProtectionSettings,
    /// Who made it.
    pub creator: AccountId,
}

/// What branch protection demands. By default it only forbids force pushes and deletion.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ProtectionSettings {
    /// The checks that must pass.
    pub checks: Option<ChecksRule>,
    /// That changes come by pull request, and with which reviews.
    pub reviews: Option<ReviewRule>,
    /// Who needs no pull request.
    pub review_bypassers: Grantees,
    /// Who besides admins may dismiss reviews; anybody who can push if none.
    pub dismissers: Option<Grantees>,
    /// Who besides admins and maintainers may push and merge; anybody who can push if none.
    pub pushers: Option<Grantees>,
    /// Who may force a push even if others may not.
    pub force_pushers: Grantees,
    /// Whether admins are bound too.
    pub enforce_admins: bool,
    /// Whether merge commits are refused.
    pub linear_history: bool,
    /// Whether commits must be verified.
    pub signatures: bool,
    /// Whether a push may drop commits.
    pub allow_force_pushes: bool,
    /// Whether the branch may be deleted.
    pub allow_deletions: bool,
    /// Whether only `pushers` may create a matching branch.
    pub block_creations: bool,
    /// Whether a pull request's threads must be resolved.
    pub conversation_resolution: bool,
    /// Whether the branch is read-only.
    pub lock_branch: bool,
    /// Whether a locked branch of a fork may still be synced.
    pub allow_fork_syncing: bool,
}

/// Those to whom branch protection allows something.
pub type Grantees = BTreeSet<Grantee>;

/// One of [`Grantees`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grantee {
    /// A person.
    User(AccountId),
    /// A team's members.
    Team(TeamId),
    /// An App.
    App(AppId),
}

impl ProtectionSettings {
    pub(super) fn rules(&self) -> impl Iterator<Item = Rule> {
        let checks = self.checks.clone().map(|checks| {
            Rule::RequiredStatusChecks(ChecksRule { do_not_enforce_on_create: true, ..checks })
        });
        let lock = Rule::Update { update_allows_fetch_and_merge: self.allow_fork_syncing };
        [
            self.lock_branch.then_some(lock),
            self.pushers
                .as_ref()
                .map(|_| Rule::RestrictedPushes { creations: self.block_creations }),
            (!self.allow_force_pushes).then_some(Rule::NonFastForward),
            (!self.allow_deletions || self.lock_branch).then_some(Rule::Deletion),
            self.linear_history.then_some(Rule::RequiredLinearHistory),
            self.signatures.then_some(Rule::RequiredSignatures),
            self.reviews.clone().map(Rule::PullRequest),
            self.conversation_resolution.then_some(Rule::ConversationResolution),
            checks,
        ]
        .into_iter()
        .flatten()
    }

    fn grantees(&self) -> impl Iterator<Item = Grantee> {
        let lists = self.pushers.iter().chain(&self.dismissers);
        lists.chain([&self.review_bypassers, &self.force_pushers]).flatten().copied()
    }

    pub(crate) fn check(&self, pattern: &str) -> Result<()> {
        if pattern.trim().is_empty() || pattern.len() > 1024 {
            return Err(invalid("Name must have from 1 to 1024 characters"));
        }
        let approvals = self.reviews.as_ref().map_or(0, |it| it.required_approving_review_count);
        if approvals > MAX_APPROVALS {
            let limit = format!("must be less than or equal to {MAX_APPROVALS}");
            return Err(invalid(format!("Required approving review count {limit}")));
        }
        let mut seen = BTreeSet::new();
        let mut checks = self.checks.iter().flat_map(|rule| &rule.checks);
        if !checks.all(|it| !it.context.is_empty() && seen.insert((&it.context, it.integration_id)))
        {
            return Err(invalid("Context must be given, and unique per branch protection"));
        }
        Ok(())
    }
}

impl World {
    /// The rule that protects a branch: the one that names it, or else the oldest that matches. No permission is checked.
    pub fn protection_of(&self, repo: RepoId, branch: &str) -> Option<&Protection> {
        let matching = || self.protections_in(repo).find(|it| fnmatch(&it.pattern, branch));
        self.protection_named(repo, branch).or_else(matching)
    }

    /// A repository's rules, oldest first, for an admin.
    pub fn protections(&self, actor: &Actor, repo: RepoId) -> Result<Vec<&Protection>> {
        self.authorize_protection(actor, repo, READ).map(|_| self.protections_in(repo).collect())
    }

    /// The rule with this id, for an admin.
    pub fn protection_by_id(&self, actor: &Actor, id: ProtectionId) -> Result<&Protection> {
        let protection = self.find(id)?;
        self.authorize_protection(actor, protection.repo, READ).map(|_| protection)
    }

    /// The rule that protects a branch which exists, for an admin.
    pub fn branch_protection(
        &self,
        actor: &Actor,
        repo: RepoId,
        branch: &str,
    ) -> Result<&Protection> {
        self.authorize_protection(actor, repo, READ)?.git.require_branch(branch)?;
        self.protection_of(repo, branch).ok_or_else(not_protected)
    }

    /// Makes or replaces the rule that names a branch which exists.
    pub fn protect_branch(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        branch: &str,
        settings: ProtectionSettings,
    ) -> Result<ProtectionId> {
        self.authorize_protection(actor, repo, CHANGE)?.git.require_branch(branch)?;
        match self.protection_named(repo, branch).map(|protection| protection.id) {
            Some(id) => self.update_protection(actor, id, branch, settings).map(|()| id),
            None => self.create_protection(actor, repo, branch, settings),
        }
    }

    /// Deletes the rule that names a branch.
    pub fn unprotect_branch(&mut self, actor: &Actor, repo: RepoId, branch: &str) -> Result<()> {
        self.branch_protection(actor, repo, branch)?;
        let id = self.protection_named(repo, branch).ok_or_else(not_protected)?.id;
        self.delete_protection(actor, id)
    }

    /// Protects the branches that match a pattern, present and future.
    pub fn create_protection(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        pattern: &str,
        settings: ProtectionSettings,
    ) -> Result<ProtectionId> {
        self.check_protection(actor, repo, None, pattern, &settings)?;
        let (creator, pattern) = (actor.signed_in()?, pattern.to_owned());
        let id =
            self.db.protections.insert(|id| Protection { id, repo, pattern, settings, creator });
        self.emit(actor, repo, EventKind::Rules(RulesEvent::ProtectionCreated(id))).map(|_| id)
    }

    /// Replaces a rule's pattern and settings.
    pub fn update_protection(
        &mut self,
        actor: &Actor,
        id: ProtectionId,
        pattern: &str,
        settings: ProtectionSettings,
    ) -> Result<()> {
        let repo = self.find(id)?.repo;
        self.check_protection(actor, repo, Some(id), pattern, &settings)?;
        let protection = &mut self.db.protections[id];
        if protection.pattern == pattern && protection.settings == settings {
            return Ok(());
        }
        (protection.pattern, protection.settings) = (pattern.into(), settings);
        self.emit(actor, repo, EventKind::Rules(RulesEvent::ProtectionEdited(id))).map(drop)
    }

    /// Deletes a rule.
    pub fn delete_protection(&mut self, actor: &Actor, id: ProtectionId) -> Result<()> {
        let repo = self.authorize_protection(actor, self.find(id)?.repo, CHANGE)?.id;
        self.db.protections.delete(id);
        self.emit(actor, repo, EventKind::Rules(RulesEvent::ProtectionDeleted(id))).map(drop)
    }

    /// Whether protection lets the actor dismiss reviews of pull requests into a branch.
    pub fn may_dismiss_on(&self, actor: &Actor, repo: RepoId, branch: &str) -> bool {
        let listed =
            self.protection_of(repo, branch).and_then(|it| it.settings.dismissers.as_ref());
        listed.is_none_or(|listed| self.is_among(actor, listed) || self.is_admin(actor, repo))
    }

    pub(crate) fn check_dismisser(&self, actor: &Actor, pull: &Pull) -> Result<()> {
        let refusal =
            || Error::Forbidden("You are not allowed to dismiss reviews on this branch.".into());
        self.may_dismiss_on(actor, pull.base.repo, &pull.base.branch)
            .then_some(())
            .ok_or_else(refusal)
    }

    /// Whether a grantee still exists. A team that was deleted stays in the lists, and counts for nothing.
    pub fn is_present(&self, grantee: Grantee) -> bool {
        !matches!(grantee, Grantee::Team(team) if self.find(team).is_err())
    }

    pub(super) fn is_among(&self, actor: &Actor, grantees: &Grantees) -> bool {
        grantees.iter().any(|grantee| self.is_grantee(actor, *grantee))
    }

    pub(super) fn is_grantee(&self, actor: &Actor, grantee: Grantee) -> bool {
        actor.account.is_some_and(|account| match grantee {
            Grantee::User(user) => user == account,
            Grantee::Team(team) => self.is_present(grantee) && self.is_in_team(account, team),
            Grantee::App(app) => self.app_of(account).is_some_and(|it| it.id == app),
        })
    }

    /// An admin, or an App that may administer.
    pub(super) fn is_admin(&self, actor: &Actor, repo: RepoId) -> bool {
        match self.acting_app(actor) {
            Some(app) => app.may_write(Permission::Administration),
            None => self.role(actor, &self[repo]) == Some(Role::Admin),
        }
    }

    fn protections_in(&self, repo: RepoId) -> impl Iterator<Item = &Protection> {
        self.db.protections.iter().filter(move |protection| protection.repo == repo)
    }

    fn protection_named(&self, repo: RepoId, pattern: &str) -> Option<&Protection> {
        self.protections_in(repo).find(|protection| protection.pattern == pattern)
    }

    /// GitHub hides these settings from people who are not admins.
    pub(super) fn authorize_protection(
        &self,
        actor: &Actor,
        repo: RepoId,
        need: Need,
    ) -> Result<&Repo> {
        actor.signed_in()?;
        self.authorize(actor, repo, need).map_err(|refusal| match refusal {
            Error::Denied(_) => Error::NotFound,
            other => other,
        })
    }

    fn check_protection(
        &self,
        actor: &Actor,
        repo: RepoId,
        id: Option<ProtectionId>,
        pattern: &str,
        settings: &ProtectionSettings,
    ) -> Result<()> {
        let owner = self.authorize_protection(actor, repo, CHANGE)?.owner;
        if self.protection_named(repo, pattern).is_some_and(|other| Some(other.id) != id) {
            return Err(invalid(format!("Name already protected: {pattern}")));
        }
        let restricts = settings.pushers.is_some() || settings.dismissers.is_some();
        if self[owner].kind != AccountKind::Organization
            && (restricts || settings.grantees().next().is_some())
        {
            return Err(invalid(
                "Only organization repositories can have users and team restrictions",
            ));
        }
        let had =
            |grantee| id.is_some_and(|id| self[id].settings.grantees().any(|it| it == grantee));
        if !settings.grantees().all(|grantee| had(grantee) || self.can_push(grantee, &self[repo])) {
            return Err(invalid("Only users, teams and apps with write access can be listed"));
        }
        settings.check(pattern)
    }

    fn can_push(&self, grantee: Grantee, repo: &Repo) -> bool {
        match grantee {
            Grantee::User(user) => self.granted_role(user, repo) >= Some(Role::Write),
            Grantee::Team(team) => self.team_role(team, repo) >= Some(Role::Write),
            Grantee::App(app) => self[app].may_write(Permission::Contents),
        }
    }
}

fn not_protected() -> Error {
    Error::Missing("Branch not protected".into())
}

fn invalid(message: impl Into<String>) -> Error {
    Error::custom("ProtectedBranch", None, message)
}
