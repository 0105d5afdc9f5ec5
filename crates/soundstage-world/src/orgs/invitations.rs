//! Invitations to an organisation, which are its pending memberships.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::members::{READ_MEMBERS, WRITE_MEMBERS};
use crate::{
    AccountId, AccountKind, Actor, Error, FieldCode, OrgEventKind, OrgInvitationId, OrgRole,
    Result, TeamId, TeamRole, World,
};

/// How long an invitation to an organisation or a repository can be accepted.
pub(crate) const INVITATION_LIFETIME: SignedDuration = SignedDuration::from_hours(7 * 24);

const RESOURCE: &str = "OrganizationInvitation";

/// An offer of membership. It grants nothing until it is accepted.
#[derive(Debug, Clone)]
pub struct OrgInvitation {
    /// Its id.
    pub id: OrgInvitationId,
    /// The organisation.
    pub org: AccountId,
    /// Who is invited.
    pub invitee: Invitee,
    /// Who sent it.
    pub inviter: AccountId,
    /// The standing on offer.
    pub role: OrgRole,
    /// The teams that come with it.
    pub teams: BTreeMap<TeamId, TeamRole>,
    /// When it was sent.
    pub created_at: Timestamp,
}

impl OrgInvitation {
    /// When it lapses.
    pub fn expires_at(&self) -> Timestamp {
        self.created_at.checked_add(INVITATION_LIFETIME).unwrap_or(Timestamp::MAX)
    }
}

/// Whom an invitation is for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Invitee {
    /// A user.
    User(AccountId),
    /// An address that belongs to no user.
    Email(String),
}

/// A user's place in an organisation or a team, held or on offer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Membership<R> {
    /// The standing.
    pub role: R,
    /// Whether it waits for the user to accept an invitation.
    pub pending: bool,
}

impl World {
    /// A user's membership, whoever may see it.
    pub fn membership(&self, org: AccountId, user: AccountId) -> Option<Membership<OrgRole>> {
        match self[org].members.get(&user) {
            Some(&role) => Some(Membership { role, pending: false }),
            None => self
                .org_invitation_for(org, user)
                .map(|invitation| Membership { role: invitation.role, pending: true }),
        }
    }

    /// An organisation's invitations, lapsed ones too, for an owner.
    pub fn org_invitations(
        &self,
        actor: &Actor,
        org: AccountId,
    ) -> Result<impl Iterator<Item = &OrgInvitation>> {
        self.authorize_org(actor, org, OrgRole::Owner, READ_MEMBERS)?;
        Ok(self.db.org_invitations.iter().filter(move |invitation| invitation.org == org))
    }

    /// Changes a member's standing, or the one on offer to them; anybody else is invited.
    pub fn offer_membership(
        &mut self,
        actor: &Actor,
        org: AccountId,
        user: AccountId,
        role: OrgRole,
    ) -> Result<()> {
        self.authorize_org(actor, org, OrgRole::Owner, WRITE_MEMBERS)?;
        if self[org].members.contains_key(&user) {
            return self.set_member(actor, org, user, role);
        }
        let invitation = self.ensure_org_invitation(actor, org, user)?;
        self.db.org_invitations[invitation].role = role;
        Ok(())
    }

    /// Invites somebody who is neither a member nor invited.
    pub fn invite_to_org(
        &mut self,
        actor: &Actor,
        org: AccountId,
        invitee: Invitee,
        role: OrgRole,
        teams: &[TeamId],
    ) -> Result<OrgInvitationId> {
        self.authorize_org(actor, org, OrgRole::Owner, WRITE_MEMBERS)?;
        let invitee = self.check_invitee(org, invitee)?;
        if teams.iter().any(|team| !self.find(*team).is_ok_and(|team| team.org == org)) {
            return Err(Error::field(RESOURCE, "team_ids", FieldCode::Invalid));
        }
        let (inviter, created_at) = (actor.signed_in()?, self.now());
        let teams = teams.iter().map(|team| (*team, TeamRole::Member)).collect();
        let id = self.db.org_invitations.insert(|id| OrgInvitation {
            id,
            org,
            invitee,
            inviter,
            role,
            teams,
            created_at,
        });
        self.emit_in(actor, org, OrgEventKind::MemberInvited(id)).map(|()| id)
    }

    /// Withdraws an invitation.
    pub fn cancel_org_invitation(
        &mut self,
        actor: &Actor,
        org: AccountId,
        id: OrgInvitationId,
    ) -> Result<()> {
        self.authorize_org(actor, org, OrgRole::Owner, WRITE_MEMBERS)?;
        if self.find(id)?.org != org {
            return Err(Error::NotFound);
        }
        self.db.org_invitations.delete(id);
        Ok(())
    }

    /// Accepts the actor's invitation, with its teams. A member has nothing to accept.
    pub fn accept_membership(&mut self, actor: &Actor, org: AccountId) -> Result<()> {
        let user = actor.signed_in()?;
        self.authorize_token(actor, WRITE_MEMBERS.0, WRITE_MEMBERS.1)?;
        if self.find(org)?.members.contains_key(&user) {
            return Ok(());
        }
        let invitation = self.org_invitation_for(org, user).ok_or(Error::NotFound)?.clone();
        self.admit(actor, org, user, invitation.role)?;
        for (team, role) in invitation.teams {
            self.join_team(actor, team, user, role)?;
        }
        Ok(())
    }

    /// The invitation that a user can still accept.
    pub fn org_invitation_for(&self, org: AccountId, user: AccountId) -> Option<&OrgInvitation> {
        self.open_org_invitations(org).find(|it| it.invitee == Invitee::User(user))
    }

    pub(super) fn open_org_invitations(
        &self,
        org: AccountId,
    ) -> impl Iterator<Item = &OrgInvitation> {
        let now = self.now();
        self.db.org_invitations.iter().filter(move |it| it.org == org && now < it.expires_at())
    }

    pub(super) fn ensure_org_invitation(
        &mut self,
        actor: &Actor,
        org: AccountId,
        user: AccountId,
    ) -> Result<OrgInvitationId> {
        match self.org_invitation_for(org, user) {
            Some(invitation) => Ok(invitation.id),
            None => self.invite_to_org(actor, org, Invitee::User(user), OrgRole::Member, &[]),
        }
    }

    fn check_invitee(&self, org: AccountId, invitee: Invitee) -> Result<Invitee> {
        let invitee = match invitee {
            Invitee::Email(address) => {
                crate::profiles::check_email(RESOURCE, "email", &address)?;
                let user = self.account_by_email(&address);
                user.map_or(Invitee::Email(address), |user| Invitee::User(user.id))
            }
            user @ Invitee::User(_) => user,
        };
        let refuse = |message| Err(Error::custom(RESOURCE, Some("data"), message));
        if let Invitee::User(user) = invitee {
            if self.find(user)?.kind != AccountKind::User {
                return refuse("Invitee must be a user");
            }
            if self[org].members.contains_key(&user) {
                return refuse("Invitee is already a part of this organization");
            }
        }
        if self.open_org_invitations(org).any(|it| it.invitee == invitee) {
            return refuse("Invitee has already been invited");
        }
        Ok(invitee)
    }
}
