//! Teams and their nesting.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::members::WRITE_MEMBERS;
use crate::{
    AccountId, AccountKind, Actor, Error, FieldCode, OrgEventKind, OrgRole, RepoId, Result, Role,
    TeamId, TeamRole, World, names,
};

/// A group of an organisation's members.
#[derive(Debug, Clone)]
pub struct Team {
    /// Its id.
    pub id: TeamId,
    /// Its organisation.
    pub org: AccountId,
    /// Its name in URLs and mentions.
    pub slug: String,
    /// What a maintainer can change.
    pub settings: TeamSettings,
    /// Its own members. [`World::team_members`] adds those of the teams below it.
    pub members: BTreeMap<AccountId, TeamRole>,
    /// The roles given to it. [`World::team_role`] adds those of the teams above it.
    pub(crate) repos: BTreeMap<RepoId, Role>,
    /// When it was made.
    pub created_at: Timestamp,
    /// When its settings last changed.
    pub updated_at: Timestamp,
}

/// What a team's maintainer can change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TeamSettings {
    /// Its name, from which its slug is made.
    pub name: String,
    /// The line under its name.
    pub description: Option<String>,
    /// Who sees it.
    pub privacy: TeamPrivacy,
    /// Whether a mention of it notifies its members.
    pub notifies: bool,
    /// The role that it gets in a repository when none is named.
    pub default_role: Role,
    /// The team above it, whose roles it inherits.
    pub parent: Option<TeamId>,
}

impl TeamSettings {
    /// GitHub's defaults for a team of this name.
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            description: None,
            privacy: TeamPrivacy::Secret,
            notifies: true,
            default_role: Role::Read,
            parent: None,
        }
    }
}

/// Who sees a team.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TeamPrivacy {
    /// Its members and the organisation's owners.
    Secret,
    /// Every member of the organisation.
    Closed,
}

/// The slug of a team with this name.
pub(crate) fn team_slug(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").to_lowercase()
}

impl World {
    /// An organisation's teams, whoever may see them, oldest first.
    pub fn teams_in(&self, org: AccountId) -> impl Iterator<Item = &Team> {
        self.db.teams.iter().filter(move |team| team.org == org)
    }

    /// The team with this slug, in any case, whoever may see it.
    pub fn team_by_slug(&self, org: AccountId, slug: &str) -> Option<&Team> {
        let slug = slug.to_lowercase();
        self.teams_in(org).find(|team| team.slug == slug)
    }

    /// The teams of an organisation that the actor can see, by slug.
    pub fn teams(&self, actor: &Actor, org: AccountId) -> Result<Vec<&Team>> {
        self.authorize_members(actor, org)?;
        let mut teams: Vec<_> =
            self.teams_in(org).filter(|team| self.team_by_id(actor, team.id).is_ok()).collect();
        teams.sort_by_key(|team| &team.slug);
        Ok(teams)
    }

    /// The team with this slug.
    pub fn team(&self, actor: &Actor, org: AccountId, slug: &str) -> Result<&Team> {
        self.team_by_id(actor, self.team_by_slug(org, slug).ok_or(Error::NotFound)?.id)
    }

    /// The team with this id. Outsiders see none, and a secret one is hidden from other members.
    pub fn team_by_id(&self, actor: &Actor, id: TeamId) -> Result<&Team> {
        let (team, account) = (self.find(id)?, actor.signed_in()?);
        let sees = match self.org_role(actor, team.org) {
            Some(OrgRole::Owner) => true,
            Some(OrgRole::Member) => {
                team.settings.privacy == TeamPrivacy::Closed || team.members.contains_key(&account)
            }
            None => self[account].kind == AccountKind::Bot,
        };
        if !sees {
            return Err(Error::NotFound);
        }
        self.authorize_members(actor, team.org).map(|()| team)
    }

    /// A team and then the teams above it, nearest first.
    pub fn team_lineage(&self, team: TeamId) -> impl Iterator<Item = &Team> {
        std::iter::successors(Some(&self[team]), |team| Some(&self[team.settings.parent?]))
    }

    /// A team and all the teams below it.
    pub fn team_family(&self, head: TeamId) -> impl Iterator<Item = &Team> {
        self.teams_in(self[head].org)
            .filter(move |team| self.team_lineage(team.id).any(|above| above.id == head))
    }

    /// Creates a team that the actor and `maintainers` maintain, with its default role in `repos`.
    pub fn create_team(
        &mut self,
        actor: &Actor,
        org: AccountId,
        settings: TeamSettings,
        maintainers: &[AccountId],
        repos: &[RepoId],
    ) -> Result<TeamId> {
        self.authorize_org(actor, org, OrgRole::Member, WRITE_MEMBERS)?;
        let slug = self.check_team(actor, org, None, &settings)?;
        if maintainers.iter().any(|user| !self[org].members.contains_key(user)) {
            return Err(Error::field("Team", "maintainers", FieldCode::Invalid));
        }
        for repo in repos {
            self.check_team_repo(actor, org, *repo)?;
        }
        let (now, role) = (self.now(), settings.default_role);
        let team = self.db.teams.insert(|id| Team {
            id,
            org,
            slug,
            settings,
            members: BTreeMap::new(),
            repos: BTreeMap::new(),
            created_at: now,
            updated_at: now,
        });
        self.emit_in(actor, org, OrgEventKind::TeamCreated(team))?;
        // A seeded team holds only those whom the seed lists.
        let creator =
            actor.account.filter(|it| !self.seeding && self[org].members.contains_key(it));
        for user in creator.iter().chain(maintainers) {
            self.join_team(actor, team, *user, TeamRole::Maintainer)?;
        }
        for repo in repos {
            self.grant_to_team(actor, team, *repo, Some(role))?;
        }
        Ok(team)
    }

    /// Replaces a team's settings. Start from a clone of its present ones.
    pub fn update_team(&mut self, actor: &Actor, id: TeamId, settings: TeamSettings) -> Result<()> {
        let team = self.maintained_team(actor, id)?;
        if settings == team.settings {
            return Ok(());
        }
        let (org, now) = (team.org, self.now());
        let slug = self.check_team(actor, org, Some(id), &settings)?;
        let team = &mut self.db.teams[id];
        (team.slug, team.updated_at) = (slug, now);
        let before = std::mem::replace(&mut team.settings, settings);
        self.emit_in(actor, org, OrgEventKind::TeamEdited(id, before))
    }

    /// Deletes a team and the teams below it, all of which the actor must maintain.
    pub fn delete_team(&mut self, actor: &Actor, id: TeamId) -> Result<()> {
        let org = self.maintained_team(actor, id)?.org;
        let family = self.team_family(id).map(|team| Ok(self.maintained_team(actor, team.id)?.id));
        let family = family.collect::<Result<Vec<_>>>()?;
        let invitations: Vec<_> = self.db.org_invitations.iter().map(|it| it.id).collect();
        for invitation in invitations {
            self.db.org_invitations[invitation].teams.retain(|team, _| !family.contains(team));
        }
        for team in family {
            self.db.teams.delete(team);
            self.emit_in(actor, org, OrgEventKind::TeamDeleted(team))?;
        }
        Ok(())
    }

    /// The team, if the actor maintains it or owns its organisation.
    pub fn maintained_team(&self, actor: &Actor, id: TeamId) -> Result<&Team> {
        let team = self.team_by_id(actor, id)?;
        let maintains = team.members.get(&actor.signed_in()?) == Some(&TeamRole::Maintainer);
        let least = if maintains { OrgRole::Member } else { OrgRole::Owner };
        self.authorize_org(actor, team.org, least, WRITE_MEMBERS).map(|()| team)
    }

    /// Gives the slug of acceptable settings.
    fn check_team(
        &self,
        actor: &Actor,
        org: AccountId,
        id: Option<TeamId>,
        settings: &TeamSettings,
    ) -> Result<String> {
        let refuse = |field, message| Err(Error::custom("Team", Some(field), message));
        let slug = team_slug(&settings.name);
        names::check_length("Team", "name", &settings.name, 255)?;
        if slug.is_empty() {
            return Err(Error::field("Team", "name", FieldCode::MissingField));
        }
        if self.team_by_slug(org, &slug).is_some_and(|other| Some(other.id) != id) {
            return refuse("name", "Name must be unique for this org");
        }
        let is_parent = id.is_some_and(|id| self.team_family(id).count() > 1);
        if settings.privacy == TeamPrivacy::Secret && (is_parent || settings.parent.is_some()) {
            return refuse("privacy", "Visibility can't be secret for a parent or child team");
        }
        let moved = id.is_none_or(|id| self[id].settings.parent != settings.parent);
        let Some(parent) = settings.parent.filter(|_| moved) else { return Ok(slug) };
        if !self.team_by_id(actor, parent).is_ok_and(|parent| parent.org == org) {
            return Err(Error::field("Team", "parent_team_id", FieldCode::Invalid));
        }
        // A child inherits its parent's roles, so only the parent's maintainers may adopt one.
        if self.maintained_team(actor, parent)?.settings.privacy == TeamPrivacy::Secret {
            return refuse("parent_team_id", "Parent team can't be a secret team");
        }
        if self.team_lineage(parent).any(|above| Some(above.id) == id) {
            return refuse("parent_team_id", "Parent team can't be this team or one below it");
        }
        Ok(slug)
    }
}
