//! Memberships and invitations.

use soundstage_world::{
    AccountId, Invitee, Membership, OrgInvitation, OrgRole, RepoInvitation, TeamId, TeamRole,
};

use super::View;
use crate::json::{Json, object};
use crate::node_id::node_id;

impl View<'_> {
    pub(crate) fn org_membership(
        self,
        org: AccountId,
        user: AccountId,
        it: Membership<OrgRole>,
    ) -> Json {
        let url = format!("{}/orgs/{}", self.api, self.world[org].login);
        object! {
            "url": format_args!("{url}/memberships/{}", self.world[user].login),
            "state": state(it.pending),
            "role": it.role,
            "direct_membership": true,
            "organization_url": url,
            "organization": self.organization(org),
            "user": self.user(user),
        }
    }

    pub(crate) fn team_membership(
        self,
        team: TeamId,
        user: AccountId,
        it: Membership<TeamRole>,
    ) -> Json {
        object! {
            "url": format_args!("{}/memberships/{}", self.team_url(team), self.world[user].login),
            "state": state(it.pending),
            "role": it.role,
        }
    }

    pub(crate) fn org_invitation(self, it: &OrgInvitation) -> Json {
        let (login, email) = match &it.invitee {
            Invitee::User(user) => (Some(&self.world[*user].login), None),
            Invitee::Email(address) => (None, Some(address)),
        };
        let failed_at = Some(it.expires_at()).filter(|at| *at <= self.world.now());
        let org = &self.world[it.org].login;
        object! {
            "id": it.id,
            "node_id": node_id("OI", it.id),
            "login": login,
            "email": email,
            "role": if it.role == OrgRole::Owner { "admin" } else { "direct_member" },
            "created_at": it.created_at,
            "failed_at": failed_at,
            "failed_reason": failed_at.map(|_| "Invitation expired"),
            "inviter": self.user(it.inviter),
            "team_count": it.teams.len(),
            "invitation_teams_url": format_args!("{}/orgs/{org}/invitations/{}/teams", self.api, it.id),
            "invitation_source": "member",
        }
    }

    pub(crate) fn repo_invitation(self, it: &RepoInvitation) -> Json {
        object! {
            "id": it.id,
            "node_id": node_id("RI", it.id),
            "repository": self.minimal_repository(it.repo),
            "invitee": self.user(it.invitee),
            "inviter": self.user(it.inviter),
            "permissions": it.role,
            "created_at": it.created_at,
            "expired": it.is_expired(self.world.now()),
            "url": format_args!("{}/user/repository_invitations/{}", self.api, it.id),
            "html_url": format_args!("{}/invitations", self.repo_urls(it.repo).1),
        }
    }
}

fn state(pending: bool) -> &'static str {
    if pending { "pending" } else { "active" }
}
