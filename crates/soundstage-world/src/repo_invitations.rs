//! Invitations to collaborate on a repository.

use jiff::{SignedDuration, Timestamp};

use crate::orgs::INVITATION_LIFETIME;
use crate::{
    AccountId, AccountKind, Actor, Error, Level, Need, RepoId, RepoInvitationId, Result, Role,
    World,
};

const MOST_IN_A_DAY: usize = 50;

/// An offer of a role. It grants nothing until it is accepted.
#[derive(Debug, Clone)]
pub struct RepoInvitation {
    /// Its id.
    pub id: RepoInvitationId,
    /// The repository.
    pub repo: RepoId,
    /// Who is invited.
    pub invitee: AccountId,
    /// Who sent it.
    pub inviter: AccountId,
    /// The role on offer.
    pub role: Role,
    /// When it was sent.
    pub created_at: Timestamp,
}

impl RepoInvitation {
    /// Whether it is too old to accept.
    pub fn is_expired(&self, now: Timestamp) -> bool {
        now.duration_since(self.created_at) >= INVITATION_LIFETIME
    }
}

impl World {
    /// Gives a role to a collaborator or a member of the organisation. Anybody else gets an invitation.
    pub fn add_collaborator(
        &mut self,
        actor: &Actor,
        id: RepoId,
        invitee: AccountId,
        role: Role,
    ) -> Result<Option<RepoInvitationId>> {
        let repo = self.authorize(actor, id, Need::ADMIN)?;
        self.check_collaborator(repo, invitee)?;
        let (owner, role) = (&self[repo.owner], self.role_on_offer(id, role));
        let is_member = owner.members.contains_key(&invitee);
        if is_member && Some(role) < owner.policy.base_role {
            let (login, role) = (&self[invitee].login, format!("{role:?}").to_lowercase());
            let message = format!("Cannot assign {login} permission of {role}");
            return Err(Error::custom("Repository", None, message));
        }
        if is_member || repo.collaborators.contains_key(&invitee) {
            return self.set_collaborator(actor, id, invitee, Some(role)).map(|_| None);
        }
        let (inviter, now) = (actor.signed_in()?, self.now());
        let open = self.invitations_to(id).find(|it| it.invitee == invitee && !it.is_expired(now));
        if let Some(open) = open.map(|it| it.id) {
            self.db.repo_invitations[open].role = role;
            return Ok(Some(open));
        }
        let day = SignedDuration::from_hours(24);
        let recent = self.invitations_to(id).filter(|it| now.duration_since(it.created_at) < day);
        if recent.count() >= MOST_IN_A_DAY {
            let message = format!("A repository may send {MOST_IN_A_DAY} invitations in 24 hours");
            return Err(Error::custom("Repository", None, message));
        }
        self.withdraw_invitations(id, invitee);
        let new =
            |new| RepoInvitation { id: new, repo: id, invitee, inviter, role, created_at: now };
        Ok(Some(self.db.repo_invitations.insert(new)))
    }

    /// A repository's invitations, for an administrator.
    pub fn repo_invitations(&self, actor: &Actor, repo: RepoId) -> Result<Vec<&RepoInvitation>> {
        actor.signed_in()?;
        self.authorize(actor, repo, Need { level: Level::Read, ..Need::ADMIN })?;
        self.authorize_token(actor, Need::ADMIN.permission, Level::Read)?;
        Ok(self.invitations_to(repo).collect())
    }

    /// The invitations that the actor can accept.
    pub fn received_invitations(&self, actor: &Actor) -> Result<Vec<&RepoInvitation>> {
        let user = self.own_account(actor, Need::ADMIN.permission, Level::Read)?.id;
        let own = self.db.repo_invitations.iter().filter(|it| it.invitee == user);
        Ok(own.filter(|it| !it.is_expired(self.now()) && self.find(it.repo).is_ok()).collect())
    }

    /// Changes the role on offer, or with none withdraws the invitation.
    pub fn revise_invitation(
        &mut self,
        actor: &Actor,
        id: RepoInvitationId,
        role: Option<Role>,
    ) -> Result<()> {
        let repo = self.authorize(actor, self.find(id)?.repo, Need::ADMIN)?.id;
        match role {
            Some(role) => self.db.repo_invitations[id].role = self.role_on_offer(repo, role),
            None => self.db.repo_invitations.delete(id),
        }
        Ok(())
    }

    /// Accepts or declines one of the actor's invitations.
    pub fn answer_invitation(
        &mut self,
        actor: &Actor,
        id: RepoInvitationId,
        accept: bool,
    ) -> Result<()> {
        self.own_account(actor, Need::ADMIN.permission, Level::Write)?;
        let own = self.received_invitations(actor)?.into_iter().find(|it| it.id == id);
        let &RepoInvitation { repo, invitee, role, .. } = own.ok_or(Error::NotFound)?;
        self.db.repo_invitations.delete(id);
        if accept {
            self.seat_collaborator(actor, repo, invitee, Some(role))?;
        }
        Ok(())
    }

    pub(crate) fn withdraw_invitations(&mut self, repo: RepoId, invitee: AccountId) {
        let theirs = self.invitations_to(repo).filter(|it| it.invitee == invitee);
        for id in theirs.map(|it| it.id).collect::<Vec<_>>() {
            self.db.repo_invitations.delete(id);
        }
    }

    fn invitations_to(&self, repo: RepoId) -> impl Iterator<Item = &RepoInvitation> {
        self.db.repo_invitations.iter().filter(move |invitation| invitation.repo == repo)
    }

    /// A user's repository has one kind of collaborator.
    fn role_on_offer(&self, repo: RepoId, asked: Role) -> Role {
        if self[self[repo].owner].kind == AccountKind::User { Role::Write } else { asked }
    }
}
