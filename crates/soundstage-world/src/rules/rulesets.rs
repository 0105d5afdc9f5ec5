//! Rulesets, of a repository or of an organisation.

use std::collections::HashSet;
use std::mem::discriminant;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    AccountId, AccountKind, Actor, AppId, BypassMode, Conditions, Error, EventKind, Grantee, Level,
    Need, OrgEventKind, OrgRole, Permission, RepoId, Result, Role, Rule, RulesEvent, RulesetId,
    TeamId, World,
};

const MAX_RULESETS: usize = 75;

/// A named list of rules.
#[derive(Debug, Clone)]
pub struct Ruleset {
    /// Its id.
    pub id: RulesetId,
    /// Whose it is.
    pub owner: RulesetOwner,
    /// What it says.
    pub settings: RulesetSettings,
    /// When it was made.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
}

/// Where a ruleset is defined.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RulesetOwner {
    /// In one repository.
    Repo(RepoId),
    /// In an organisation, for the repositories that its conditions pick.
    Org(AccountId),
}

/// What a ruleset says.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RulesetSettings {
    /// Its name.
    pub name: String,
    /// What kind of thing it guards.
    pub target: RulesetTarget,
    /// Whether it binds.
    pub enforcement: Enforcement,
    /// Whom it does not bind. Admins are bound unless they are listed.
    pub bypass_actors: Vec<BypassActor>,
    /// What it applies to.
    pub conditions: Conditions,
    /// Its rules.
    pub rules: Vec<Rule>,
}

/// What a ruleset guards.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RulesetTarget {
    /// Branches.
    #[default]
    Branch,
    /// Tags.
    Tag,
    /// The files in every push.
    Push,
}

impl RulesetTarget {
    pub(super) fn prefix(self) -> &'static str {
        match self {
            Self::Branch => "refs/heads/",
            Self::Tag => "refs/tags/",
            Self::Push => "refs/",
        }
    }
}

/// Whether a ruleset binds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Enforcement {
    /// It does.
    Active,
    /// It is on trial, and refuses nothing.
    Evaluate,
    /// It is switched off.
    #[default]
    Disabled,
}

/// Somebody whom a ruleset does not bind.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct BypassActor {
    /// Which App, team, user or role.
    pub actor_id: Option<u64>,
    /// What the id is of.
    pub actor_type: BypassKind,
    /// How far they are let off.
    #[serde(default)]
    pub bypass_mode: BypassMode,
}

/// The kinds of [`BypassActor`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum BypassKind {
    /// An App.
    Integration,
    /// The organisation's owners.
    OrganizationAdmin,
    /// Those who have at least a role: 4 is write, 2 maintain and 5 admin.
    RepositoryRole,
    /// A team's members.
    Team,
    /// Deploy keys, which need SSH and so never push here.
    DeployKey,
    /// A person.
    User,
}

impl BypassActor {
    /// The role that it names.
    pub fn role(self) -> Option<Role> {
        match self.actor_id.filter(|_| self.actor_type == BypassKind::RepositoryRole)? {
            2 => Some(Role::Maintain),
            4 => Some(Role::Write),
            5 => Some(Role::Admin),
            _ => None,
        }
    }

    /// The App, team or user that it names.
    pub fn grantee(self) -> Option<Grantee> {
        match self.actor_type {
            BypassKind::Integration => self.actor_id.map(|id| Grantee::App(AppId(id))),
            BypassKind::Team => self.actor_id.map(|id| Grantee::Team(TeamId(id))),
            BypassKind::User => self.actor_id.map(|id| Grantee::User(AccountId(id))),
            _ => None,
        }
    }
}

impl World {
    /// The rulesets of a repository or an organisation, oldest first. With `parents`, a repository's include those
    /// of its organisation that apply to it.
    pub fn rulesets(
        &self,
        actor: &Actor,
        owner: RulesetOwner,
        parents: bool,
    ) -> Result<Vec<&Ruleset>> {
        match owner {
            RulesetOwner::Repo(repo) => {
                self.repo_by_id(actor, repo)?;
                Ok(self.rulesets_over(repo).filter(|it| parents || it.owner == owner).collect())
            }
            RulesetOwner::Org(_) => {
                self.authorize_rulesets(actor, owner).map(|()| self.rulesets_of(owner).collect())
            }
        }
    }

    /// The ruleset with this id, for an actor who can list it somewhere.
    pub fn ruleset_by_id(&self, actor: &Actor, id: RulesetId) -> Result<&Ruleset> {
        let ruleset = self.find(id)?;
        let is_seen = self.authorize_rulesets(actor, ruleset.owner).is_ok()
            || self.repos(actor).any(|repo| self.rulesets_over(repo.id).any(|it| it.id == id));
        is_seen.then_some(ruleset).ok_or(Error::NotFound)
    }

    /// Checks that the actor may change an owner's rulesets, and see who bypasses them.
    pub fn authorize_rulesets(&self, actor: &Actor, owner: RulesetOwner) -> Result<()> {
        match owner {
            RulesetOwner::Repo(repo) => {
                self.authorize_protection(actor, repo, Need::ADMIN).map(drop)
            }
            RulesetOwner::Org(org) => {
                let permission = (Permission::OrganizationAdministration, Level::Write);
                self.authorize_org(actor, org, OrgRole::Owner, permission)
            }
        }
    }

    /// Creates a ruleset.
    pub fn create_ruleset(
        &mut self,
        actor: &Actor,
        owner: RulesetOwner,
        settings: RulesetSettings,
    ) -> Result<RulesetId> {
        self.check_ruleset(actor, owner, None, &settings)?;
        let now = self.now();
        let row = |id| Ruleset { id, owner, settings, created_at: now, updated_at: now };
        let id = self.db.rulesets.insert(row);
        self.announce_ruleset(actor, owner, RulesEvent::RulesetCreated(id)).map(|()| id)
    }

    /// Replaces what a ruleset says.
    pub fn update_ruleset(
        &mut self,
        actor: &Actor,
        id: RulesetId,
        settings: RulesetSettings,
    ) -> Result<()> {
        let owner = self.find(id)?.owner;
        self.check_ruleset(actor, owner, Some(id), &settings)?;
        self.db.rulesets[id].updated_at = self.now();
        self.db.rulesets[id].settings = settings;
        self.announce_ruleset(actor, owner, RulesEvent::RulesetEdited(id))
    }

    /// Deletes a ruleset.
    pub fn delete_ruleset(&mut self, actor: &Actor, id: RulesetId) -> Result<()> {
        let owner = self.find(id)?.owner;
        self.authorize_rulesets(actor, owner)?;
        self.db.rulesets.delete(id);
        self.announce_ruleset(actor, owner, RulesEvent::RulesetDeleted(id))
    }

    /// How far the actor is let off a ruleset in a repository; none if it binds them.
    pub fn ruleset_bypass(
        &self,
        actor: &Actor,
        ruleset: &Ruleset,
        repo: RepoId,
    ) -> Option<BypassMode> {
        let repo = &self[repo];
        let is_actor = |listed: &&BypassActor| match (listed.grantee(), listed.role()) {
            (Some(grantee), _) => self.is_grantee(actor, grantee),
            (_, Some(role)) => {
                actor.account.and_then(|it| self.granted_role(it, repo)) >= Some(role)
            }
            _ => {
                listed.actor_type == BypassKind::OrganizationAdmin
                    && self.org_role(actor, repo.owner) == Some(OrgRole::Owner)
            }
        };
        ruleset.settings.bypass_actors.iter().filter(is_actor).map(|it| it.bypass_mode).max()
    }

    /// A repository's own rulesets, and those of its organisation that pick it.
    pub(super) fn rulesets_over(&self, id: RepoId) -> impl Iterator<Item = &Ruleset> {
        let repo = &self[id];
        self.db.rulesets.iter().filter(move |ruleset| match ruleset.owner {
            RulesetOwner::Repo(owner) => owner == id,
            RulesetOwner::Org(org) => {
                org == repo.owner && ruleset.settings.conditions.pick_repo(repo)
            }
        })
    }

    fn rulesets_of(&self, owner: RulesetOwner) -> impl Iterator<Item = &Ruleset> {
        self.db.rulesets.iter().filter(move |ruleset| ruleset.owner == owner)
    }

    fn announce_ruleset(
        &mut self,
        actor: &Actor,
        owner: RulesetOwner,
        what: RulesEvent,
    ) -> Result<()> {
        match owner {
            RulesetOwner::Repo(repo) => self.emit(actor, repo, EventKind::Rules(what)).map(drop),
            RulesetOwner::Org(org) => self.emit_in(actor, org, OrgEventKind::Rules(what)),
        }
    }

    fn check_ruleset(
        &self,
        actor: &Actor,
        owner: RulesetOwner,
        id: Option<RulesetId>,
        settings: &RulesetSettings,
    ) -> Result<()> {
        self.authorize_rulesets(actor, owner)?;
        let RulesetSettings { name, target, conditions, rules, bypass_actors, .. } = settings;
        let others = || self.rulesets_of(owner).filter(|other| Some(other.id) != id);
        demand(!name.trim().is_empty(), "Name can't be blank")?;
        demand(others().all(|other| other.settings.name != *name), "Name must be unique")?;
        demand(others().count() < MAX_RULESETS, "The ruleset limit has been reached")?;
        let pickers = usize::from(conditions.repository_name.is_some())
            + usize::from(conditions.repository_id.is_some());
        let account = match owner {
            RulesetOwner::Org(org) => {
                demand(pickers == 1, "Conditions must pick repositories by name or by id")?;
                org
            }
            RulesetOwner::Repo(repo) => {
                demand(
                    pickers == 0,
                    "Conditions of a repository's ruleset cannot pick repositories",
                )?;
                let is_allowed = *target != RulesetTarget::Push || self[repo].settings.private;
                demand(is_allowed, "Source public repos cannot have push rules")?;
                self[repo].owner
            }
        };
        let stray = conditions.stray_patterns(target.prefix());
        demand(stray.is_empty(), &format!("Invalid target patterns: '{}'", stray.join("', '")))?;
        let mut kinds = HashSet::new();
        for rule in rules {
            let is_valid = kinds.insert(discriminant(rule)) && suits(rule, *target);
            let kind = serde_json::json!(rule)["type"].as_str().unwrap_or_default().to_owned();
            demand(is_valid, &format!("Invalid rule '{kind}'"))?;
        }
        let are_valid = bypass_actors.iter().all(|it| self.may_bypass(*it, account, *target));
        demand(are_valid, "Invalid bypass actor")
    }

    fn may_bypass(&self, listed: BypassActor, owner: AccountId, target: RulesetTarget) -> bool {
        let exists = match (listed.grantee(), listed.actor_type) {
            (Some(Grantee::App(app)), _) => self.find(app).is_ok(),
            (Some(Grantee::Team(team)), _) => self.find(team).is_ok_and(|team| team.org == owner),
            (Some(Grantee::User(user)), _) => {
                self.find(user).is_ok_and(|it| it.kind == AccountKind::User)
            }
            (None, BypassKind::OrganizationAdmin) => self[owner].kind == AccountKind::Organization,
            (None, BypassKind::DeployKey) => listed.bypass_mode != BypassMode::PullRequest,
            (None, _) => listed.role().is_some(),
        };
        exists && (listed.bypass_mode != BypassMode::PullRequest || target == RulesetTarget::Branch)
    }
}

/// Whether a rule's parameters are in range, and it is one for this target.
fn suits(rule: &Rule, target: RulesetTarget) -> bool {
    use RulesetTarget::{Branch, Push, Tag};
    match rule {
        Rule::FilePathRestriction { .. } | Rule::FileExtensionRestriction { .. } => target == Push,
        Rule::MaxFilePathLength { max_file_path_length: length } => {
            target == Push && (1..=32_767).contains(length)
        }
        Rule::MaxFileSize { max_file_size: size } => target == Push && (1..=100).contains(size),
        _ if target == Push => false,
        Rule::PullRequest(reviews) => {
            target == Branch
                && reviews.required_approving_review_count <= 10
                && !reviews.allowed_merge_methods.is_empty()
        }
        Rule::RequiredStatusChecks(rule) => rule.checks.iter().all(|it| !it.context.is_empty()),
        Rule::BranchNamePattern(pattern) => target == Branch && pattern.is_valid(),
        Rule::TagNamePattern(pattern) => target == Tag && pattern.is_valid(),
        Rule::CommitMessagePattern(pattern)
        | Rule::CommitAuthorEmailPattern(pattern)
        | Rule::CommitterEmailPattern(pattern) => pattern.is_valid(),
        _ => true,
    }
}

fn demand(holds: bool, complaint: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::custom("RepositoryRuleset", None, complaint)) }
}
