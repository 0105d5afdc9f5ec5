//! Invitations to organisations and to repositories.

use serde::Deserialize;
use soundstage_world::{
    AccountId, Invitee, OrgInvitationId, OrgRole, RepoInvitationId, TeamId, World,
};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("orgs/list-pending-invitations", list_pending),
    route("orgs/list-failed-invitations", list_failed),
    route("orgs/create-invitation", invite),
    route("orgs/cancel-invitation", cancel),
    route("orgs/list-invitation-teams", list_teams),
    route("repos/list-invitations", list_sent),
    route("repos/update-invitation", update),
    route("repos/delete-invitation", withdraw),
    route("repos/list-invitations-for-authenticated-user", list_received),
    route("repos/accept-invitation-for-authenticated-user", |world, call| {
        answer(world, call, true)
    }),
    route("repos/decline-invitation-for-authenticated-user", |world, call| {
        answer(world, call, false)
    }),
];

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum InvitedRole {
    Admin,
    DirectMember,
    BillingManager,
    HiringManager,
    Reinstate,
}

impl InvitedRole {
    /// None for the roles that the world lacks.
    fn known(self) -> Option<OrgRole> {
        match self {
            Self::Admin => Some(OrgRole::Owner),
            Self::DirectMember => Some(OrgRole::Member),
            Self::BillingManager | Self::HiringManager | Self::Reinstate => None,
        }
    }
}

fn list_pending(world: &mut World, call: &Call) -> Answer {
    let role: Option<InvitedRole> = call.query.choice_or_all("role")?;
    let from_members = call.query.get("invitation_source") != Some("scim");
    let pending = world.org_invitations(call.actor, call.org(world)?)?.filter(|it| {
        let has_role = role.is_none_or(|role| role.known() == Some(it.role));
        from_members && has_role && world.now() < it.expires_at()
    });
    Ok(call.page(pending).list(|it| call.view(world).org_invitation(it)))
}

fn list_failed(world: &mut World, call: &Call) -> Answer {
    let all = world.org_invitations(call.actor, call.org(world)?)?;
    let lapsed = all.filter(|it| world.now() >= it.expires_at());
    Ok(call.page(lapsed).list(|it| call.view(world).org_invitation(it)))
}

fn invite(world: &mut World, call: &Call) -> Answer {
    let invitee = match (call.body.optional("invitee_id")?, call.body.optional("email")?) {
        (Some(id), None) => Invitee::User(AccountId(id)),
        (None, Some(address)) => Invitee::Email(address),
        _ => return Err(ApiError::new(422, "Give either invitee_id or email.")),
    };
    let role = call.body.optional("role")?.unwrap_or(InvitedRole::DirectMember);
    let role = role.known().ok_or_else(|| ApiError::unimplemented("that `role`"))?;
    let teams: Vec<u64> = call.body.optional("team_ids")?.unwrap_or_default();
    let teams: Vec<_> = teams.into_iter().map(TeamId).collect();
    let id = world.invite_to_org(call.actor, call.org(world)?, invitee, role, &teams)?;
    Ok(Reply::created(call.view(world).org_invitation(&world[id])))
}

fn cancel(world: &mut World, call: &Call) -> Answer {
    world.cancel_org_invitation(call.actor, call.org(world)?, call.id("invitation_id")?)?;
    Ok(Reply::no_content())
}

fn list_teams(world: &mut World, call: &Call) -> Answer {
    let id: OrgInvitationId = call.id("invitation_id")?;
    let invitation = world.org_invitations(call.actor, call.org(world)?)?.find(|it| it.id == id);
    let teams = invitation.ok_or_else(ApiError::not_found)?.teams.keys();
    Ok(call.page(teams).list(|team| call.view(world).team(*team)))
}

fn list_sent(world: &mut World, call: &Call) -> Answer {
    let sent = world.repo_invitations(call.actor, call.repo(world)?)?;
    Ok(call.page(sent).list(|it| call.view(world).repo_invitation(it)))
}

fn update(world: &mut World, call: &Call) -> Answer {
    let id = sent(world, call)?;
    let role = call.body.optional("permissions")?.unwrap_or(world[id].role);
    world.revise_invitation(call.actor, id, Some(role))?;
    Ok(Reply::ok(call.view(world).repo_invitation(&world[id])))
}

fn withdraw(world: &mut World, call: &Call) -> Answer {
    world.revise_invitation(call.actor, sent(world, call)?, None)?;
    Ok(Reply::no_content())
}

/// The invitation in the path, which must be to the repository in the path.
fn sent(world: &World, call: &Call) -> Result<RepoInvitationId, ApiError> {
    let (repo, id) = (call.repo(world)?, call.id::<RepoInvitationId>("invitation_id")?);
    if world.find(id)?.repo == repo { Ok(id) } else { Err(ApiError::not_found()) }
}

fn list_received(world: &mut World, call: &Call) -> Answer {
    let received = world.received_invitations(call.actor)?;
    Ok(call.page(received).list(|it| call.view(world).repo_invitation(it)))
}

fn answer(world: &mut World, call: &Call, accept: bool) -> Answer {
    world.answer_invitation(call.actor, call.id("invitation_id")?, accept)?;
    Ok(Reply::no_content())
}
