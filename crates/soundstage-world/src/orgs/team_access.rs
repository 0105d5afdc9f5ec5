//! Who is in a team, and which repositories it reaches.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::members::WRITE_MEMBERS;
use crate::{
    AccountId, AccountKind, Actor, Error, EventKind, Membership, Need, OrgEventKind, OrgInvitation,
    OrgRole, Repo, RepoId, Result, Role, Team, TeamId, World,
};

/// A member's standing in a team.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TeamRole {
    /// Has the team's roles.
    Member,
    /// Also changes the team and its members.
    Maintainer,
}

impl World {
    /// The members of a team and of the teams below it. The organisation's owners count as maintainers.
    pub fn team_members(&self, team: TeamId) -> BTreeMap<AccountId, TeamRole> {
        let standing = |user: &AccountId| match self[self[team].org].members.get(user) {
            Some(OrgRole::Owner) => TeamRole::Maintainer,
            _ => self[team].members.get(user).copied().unwrap_or(TeamRole::Member),
        };
        let users = self.team_family(team).flat_map(|team| team.members.keys());
        users.map(|user| (*user, standing(user))).collect()
    }

    /// Whether an account is in a team or in one below it.
    pub fn is_in_team(&self, account: AccountId, team: TeamId) -> bool {
        self.team_family(team).any(|team| team.members.contains_key(&account))
    }

    /// A user's place in a team, held or on offer.
    pub fn team_membership(&self, team: TeamId, user: AccountId) -> Option<Membership<TeamRole>> {
        if let Some(&role) = self.team_members(team).get(&user) {
            return Some(Membership { role, pending: false });
        }
        let role = *self.org_invitation_for(self[team].org, user)?.teams.get(&team)?;
        Some(Membership { role, pending: true })
    }

    /// The open invitations that come with a place in a team.
    pub fn team_invitations(&self, team: TeamId) -> impl Iterator<Item = &OrgInvitation> {
        self.open_org_invitations(self[team].org).filter(move |it| it.teams.contains_key(&team))
    }

    /// A team's role in a repository: the highest of its own and those of the teams above it.
    pub fn team_role(&self, team: TeamId, repo: &Repo) -> Option<Role> {
        // A grant does not follow a repository to another owner.
        let lineage = self.team_lineage(team).filter(|team| team.org == repo.owner);
        lineage.filter_map(|team| team.repos.get(&repo.id).copied()).max()
    }

    /// The repositories in which a team has a role, among those that the actor can see.
    pub fn team_repos(&self, actor: &Actor, team: TeamId) -> Vec<(&Repo, Role)> {
        self.repos(actor).filter_map(|repo| Some((repo, self.team_role(team, repo)?))).collect()
    }

    /// The teams that were given a role in a repository, whoever may see them.
    pub fn repo_teams(&self, repo: &Repo) -> Vec<(&Team, Role)> {
        self.teams_in(repo.owner).filter_map(|it| Some((it, *it.repos.get(&repo.id)?))).collect()
    }

    /// Puts a user in a team. An outsider is invited to the organisation, which only an owner may do.
    pub fn set_team_member(
        &mut self,
        actor: &Actor,
        team: TeamId,
        user: AccountId,
        role: TeamRole,
    ) -> Result<()> {
        let org = self.maintained_team(actor, team)?.org;
        if self.find(user)?.kind != AccountKind::User {
            return Err(Error::unprocessable("Cannot add an organization or a bot as a member."));
        }
        if self[org].members.contains_key(&user) {
            return self.join_team(actor, team, user, role);
        }
        self.authorize_org(actor, org, OrgRole::Owner, WRITE_MEMBERS)?;
        let invitation = self.ensure_org_invitation(actor, org, user)?;
        self.db.org_invitations[invitation].teams.insert(team, role);
        Ok(())
    }

    /// Takes a user out of a team, or the team out of their invitation. Members may remove themselves.
    pub fn remove_team_member(&mut self, actor: &Actor, id: TeamId, user: AccountId) -> Result<()> {
        let org = self.team_by_id(actor, id)?.org;
        if actor.account == Some(user) {
            self.authorize_org(actor, org, OrgRole::Member, WRITE_MEMBERS)?;
        } else {
            self.maintained_team(actor, id)?;
        }
        if let Some(invitation) = self.org_invitation_for(org, user).map(|it| it.id) {
            self.db.org_invitations[invitation].teams.remove(&id);
        }
        self.leave_team(actor, id, user)
    }

    /// Gives a team a role in a repository that the actor administers, or with none takes it away,
    /// which the team's maintainers may also do.
    pub fn set_team_role(
        &mut self,
        actor: &Actor,
        team: TeamId,
        repo: RepoId,
        role: Option<Role>,
    ) -> Result<()> {
        let org = self.team_by_id(actor, team)?.org;
        if role.is_none() && self.maintained_team(actor, team).is_ok() {
            self.authorize(actor, repo, Need { role: Role::Read, ..Need::ADMIN })?;
        } else {
            self.check_team_repo(actor, org, repo)?;
        }
        self.grant_to_team(actor, team, repo, role)
    }

    /// The highest role that an account has in a repository through its teams.
    pub(crate) fn role_by_teams(&self, account: AccountId, repo: &Repo) -> Option<Role> {
        let teams = self.teams_in(repo.owner).filter(|team| team.members.contains_key(&account));
        teams.filter_map(|team| self.team_role(team.id, repo)).max()
    }

    pub(super) fn check_team_repo(&self, actor: &Actor, org: AccountId, id: RepoId) -> Result<()> {
        if self.authorize(actor, id, Need::ADMIN)?.owner == org {
            return Ok(());
        }
        let message = "The repository must be owned by the team's organization";
        Err(Error::custom("TeamMember", Some("repository"), message))
    }

    pub(super) fn grant_to_team(
        &mut self,
        actor: &Actor,
        team: TeamId,
        repo: RepoId,
        to: Option<Role>,
    ) -> Result<()> {
        let repos = &mut self.db.teams[team].repos;
        let from = match to {
            Some(role) => repos.insert(repo, role),
            None => repos.remove(&repo),
        };
        if from != to {
            self.emit(actor, repo, EventKind::TeamRoleChanged { team, from, to })?;
        }
        Ok(())
    }

    pub(super) fn join_team(
        &mut self,
        actor: &Actor,
        team: TeamId,
        user: AccountId,
        role: TeamRole,
    ) -> Result<()> {
        match self.db.teams[team].members.insert(user, role) {
            Some(_) => Ok(()),
            None => self.emit_in(actor, self[team].org, OrgEventKind::TeamMemberAdded(team, user)),
        }
    }

    pub(super) fn leave_team(&mut self, actor: &Actor, id: TeamId, user: AccountId) -> Result<()> {
        match self.db.teams[id].members.remove(&user) {
            Some(_) => self.emit_in(actor, self[id].org, OrgEventKind::TeamMemberRemoved(id, user)),
            None => Ok(()),
        }
    }
}
