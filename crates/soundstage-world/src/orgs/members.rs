//! An organisation's members and outside collaborators.

use std::collections::BTreeSet;

use crate::{
    AccountId, AccountKind, Actor, Error, EventKind, Level, OrgEventKind, OrgRole, Permission,
    RepoId, Result, Role, TeamId, World,
};

pub(super) const READ_MEMBERS: (Permission, Level) = (Permission::Members, Level::Read);
pub(super) const WRITE_MEMBERS: (Permission, Level) = (Permission::Members, Level::Write);

impl World {
    /// Checks that the actor may know who is in an organisation, beyond its public members.
    pub fn authorize_members(&self, actor: &Actor, org: AccountId) -> Result<()> {
        self.authorize_org(actor, org, OrgRole::Member, READ_MEMBERS)
    }

    /// The members that the actor can see: all for an insider, the public ones for anybody else.
    pub fn visible_members(&self, actor: &Actor, org: AccountId) -> Vec<(AccountId, OrgRole)> {
        let insider = self.authorize_members(actor, org).is_ok();
        let members = self[org].members.iter().map(|(user, role)| (*user, *role));
        members.filter(|(user, _)| insider || self[org].public_members.contains(user)).collect()
    }

    /// Makes a user a member at once, with no invitation, or changes their standing.
    pub fn set_member(
        &mut self,
        actor: &Actor,
        org: AccountId,
        user: AccountId,
        role: OrgRole,
    ) -> Result<()> {
        self.authorize_org(actor, org, OrgRole::Owner, WRITE_MEMBERS)?;
        if self.find(user)?.kind != AccountKind::User {
            return Err(Error::NotFound);
        }
        if role != OrgRole::Owner {
            self.keep_an_owner(org, user, "demote")?;
        }
        self.admit(actor, org, user, role)
    }

    /// Takes a member out of an organisation, its teams and its repositories. Members may remove themselves.
    pub fn remove_member(&mut self, actor: &Actor, org: AccountId, user: AccountId) -> Result<()> {
        let least = if actor.account == Some(user) { OrgRole::Member } else { OrgRole::Owner };
        self.authorize_org(actor, org, least, WRITE_MEMBERS)?;
        self.expel(actor, org, user)?;
        self.drop_from_repos(actor, org, user)
    }

    /// Shows or hides the actor's own membership.
    pub fn publicize_membership(
        &mut self,
        actor: &Actor,
        org: AccountId,
        user: AccountId,
        public: bool,
    ) -> Result<()> {
        self.authorize_org(actor, org, OrgRole::Member, WRITE_MEMBERS)?;
        if actor.account != Some(user) || !self[org].members.contains_key(&user) {
            let message = "You can only publicize or conceal your own membership.";
            return Err(Error::Forbidden(message.into()));
        }
        let shown = &mut self.db.accounts[org].public_members;
        if public {
            shown.insert(user);
        } else {
            shown.remove(&user);
        }
        Ok(())
    }

    /// Those who collaborate on an organisation's repositories and are not its members.
    pub fn outside_collaborators(
        &self,
        actor: &Actor,
        org: AccountId,
    ) -> Result<BTreeSet<AccountId>> {
        self.authorize_org(actor, org, OrgRole::Owner, READ_MEMBERS)?;
        let repos = self.all_repos().filter(|repo| repo.owner == org);
        let collaborators = repos.flat_map(|repo| repo.collaborators.keys().copied());
        Ok(collaborators.filter(|user| !self[org].members.contains_key(user)).collect())
    }

    /// Makes a member an outside collaborator, who keeps the roles that they had directly or by a team.
    pub fn convert_to_outside_collaborator(
        &mut self,
        actor: &Actor,
        org: AccountId,
        user: AccountId,
    ) -> Result<()> {
        self.authorize_org(actor, org, OrgRole::Owner, WRITE_MEMBERS)?;
        if !self[org].members.contains_key(&user) {
            let (user, org) = (&self.find(user)?.login, &self[org].login);
            let message = format!("{user} is not a member of the {org} organization.");
            return Err(Error::Forbidden(message));
        }
        let repos = self.all_repos().filter(|repo| repo.owner == org);
        let kept: Vec<(RepoId, Role)> =
            repos.filter_map(|repo| Some((repo.id, self.role_by_teams(user, repo)?))).collect();
        self.expel(actor, org, user)?;
        for (repo, role) in kept {
            let held = self.db.repos[repo].collaborators.entry(user).or_insert(role);
            *held = role.max(*held);
        }
        Ok(())
    }

    /// Takes an outside collaborator out of all of an organisation's repositories.
    pub fn remove_outside_collaborator(
        &mut self,
        actor: &Actor,
        org: AccountId,
        user: AccountId,
    ) -> Result<()> {
        self.authorize_org(actor, org, OrgRole::Owner, WRITE_MEMBERS)?;
        if self[org].members.contains_key(&user) {
            return Err(Error::unprocessable(
                "You cannot specify an organization member to remove as an outside collaborator.",
            ));
        }
        self.drop_from_repos(actor, org, user)
    }

    pub(super) fn admit(
        &mut self,
        actor: &Actor,
        org: AccountId,
        user: AccountId,
        role: OrgRole,
    ) -> Result<()> {
        if let Some(invitation) = self.org_invitation_for(org, user).map(|it| it.id) {
            self.db.org_invitations.delete(invitation);
        }
        match self.db.accounts[org].members.insert(user, role) {
            Some(_) => Ok(()),
            None => self.emit_in(actor, org, OrgEventKind::MemberAdded(user)),
        }
    }

    fn expel(&mut self, actor: &Actor, org: AccountId, user: AccountId) -> Result<()> {
        self.keep_an_owner(org, user, "remove")?;
        self.db.accounts[org].members.remove(&user).ok_or(Error::NotFound)?;
        self.db.accounts[org].public_members.remove(&user);
        let teams: Vec<TeamId> = self.teams_in(org).map(|team| team.id).collect();
        for team in teams {
            self.leave_team(actor, team, user)?;
        }
        self.emit_in(actor, org, OrgEventKind::MemberRemoved(user))
    }

    fn drop_from_repos(&mut self, actor: &Actor, org: AccountId, account: AccountId) -> Result<()> {
        let repos: Vec<RepoId> =
            self.all_repos().filter(|repo| repo.owner == org).map(|repo| repo.id).collect();
        for repo in repos {
            let from = self.db.repos[repo].collaborators.remove(&account);
            if from.is_some() {
                self.emit(actor, repo, EventKind::CollaboratorChanged { account, from, to: None })?;
            }
        }
        Ok(())
    }

    fn keep_an_owner(&self, org: AccountId, leaving: AccountId, verb: &str) -> Result<()> {
        let mut owners = self[org].members.iter().filter(|(_, role)| **role == OrgRole::Owner);
        if owners.all(|(owner, _)| *owner == leaving) {
            let message = format!("You can't {verb} the last owner of the organization.");
            return Err(Error::Forbidden(message));
        }
        Ok(())
    }
}
