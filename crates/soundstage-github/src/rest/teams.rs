//! Teams, their members and their repositories.

use serde::Deserialize;
use soundstage_world::{
    AccountId, Need, Permission, Role, Team, TeamId, TeamPrivacy, TeamRole, TeamSettings, World,
};

use super::collaborators::role;
use crate::api::{Answer, ApiError, Call, Media, Reply, Route, route};
use crate::json::object;

pub(super) const ROUTES: &[Route] = &[
    route("teams/list", list),
    route("teams/create", create),
    route("teams/get-by-name", get),
    route("teams/update-in-org", update),
    route("teams/delete-in-org", delete),
    route("teams/list-child-in-org", list_children),
    route("teams/list-for-authenticated-user", list_own),
    route("teams/list-members-in-org", list_members),
    route("teams/list-pending-invitations-in-org", list_invitations),
    route("teams/get-membership-for-user-in-org", get_membership),
    route("teams/add-or-update-membership-for-user-in-org", set_membership),
    route("teams/remove-membership-for-user-in-org", remove_membership),
    route("teams/list-repos-in-org", list_repos),
    route("teams/check-permissions-for-repo-in-org", check_repo),
    route("teams/add-or-update-repo-permissions-in-org", set_repo),
    route("teams/remove-repo-in-org", remove_repo),
    route("repos/list-teams", list_for_repo),
];

#[derive(PartialEq, Deserialize)]
enum Notifications {
    #[serde(rename = "notifications_enabled")]
    Enabled,
    #[serde(rename = "notifications_disabled")]
    Disabled,
}

/// The team in the path, by slug or by id.
fn team<'a>(world: &'a World, call: &Call) -> Result<&'a Team, ApiError> {
    if call.optional_param("team_id").is_none() {
        return Ok(world.team(call.actor, call.org(world)?, call.param("team_slug"))?);
    }
    let team = world.team_by_id(call.actor, call.id("team_id")?)?;
    if team.org == call.id("org_id")? { Ok(team) } else { Err(ApiError::not_found()) }
}

fn list(world: &mut World, call: &Call) -> Answer {
    let mut teams = world.teams(call.actor, call.org(world)?)?;
    teams.retain(|_| call.query.get("team_type") != Some("enterprise"));
    Ok(call.page(teams).list(|team| call.view(world).team(team.id)))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let (org, name) = (call.org(world)?, call.body.required::<String>("name")?);
    let mut settings = edited(world, call, org, TeamSettings::named(name))?;
    if settings.parent.is_some() && call.body.optional::<TeamPrivacy>("privacy")?.is_none() {
        settings.privacy = TeamPrivacy::Closed;
    }
    let (mut maintainers, mut repos) = (Vec::new(), Vec::new());
    for login in call.body.optional::<Vec<&str>>("maintainers")?.unwrap_or_default() {
        let user = world.account(login).map_err(|_| ApiError::invalid("maintainers", login))?;
        maintainers.push(user.id);
    }
    for full_name in call.body.optional::<Vec<&str>>("repo_names")?.unwrap_or_default() {
        let repo = full_name
            .split_once('/')
            .and_then(|(owner, name)| world.repo(call.actor, owner, name).ok());
        repos.push(repo.ok_or_else(|| ApiError::invalid("repo_names", full_name))?.id);
    }
    let team = world.create_team(call.actor, org, settings, &maintainers, &repos)?;
    Ok(Reply::created(call.view(world).full_team(team)))
}

fn get(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).full_team(team(world, call)?.id)))
}

fn update(world: &mut World, call: &Call) -> Answer {
    let team = team(world, call)?;
    let (id, settings) = (team.id, edited(world, call, team.org, team.settings.clone())?);
    world.update_team(call.actor, id, settings)?;
    Ok(Reply::ok(call.view(world).full_team(id)))
}

fn edited(
    world: &World,
    call: &Call,
    org: AccountId,
    mut settings: TeamSettings,
) -> Result<TeamSettings, ApiError> {
    call.body.set("name", &mut settings.name)?;
    call.body.set("description", &mut settings.description)?;
    call.body.set("privacy", &mut settings.privacy)?;
    if let Some(notifications) = call.body.optional::<Notifications>("notification_setting")? {
        settings.notifies = notifications == Notifications::Enabled;
    }
    if let Some(name) = call.body.optional("permission")? {
        settings.default_role = role(name)?;
    }
    if let Some(parent) = call.body.nullable("parent_team_id")? {
        settings.parent = parent.map(TeamId);
    } else if let Some(parent) = call.body.nullable::<&str>("parent_team_slug")? {
        let find = |slug| {
            let team = world.team(call.actor, org, slug);
            team.map(|team| team.id).map_err(|_| ApiError::invalid("parent_team_slug", slug))
        };
        settings.parent = parent.map(find).transpose()?;
    }
    Ok(settings)
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_team(call.actor, team(world, call)?.id)?;
    Ok(Reply::no_content())
}

fn list_children(world: &mut World, call: &Call) -> Answer {
    let parent = team(world, call)?.id;
    let children = world.team_family(parent).filter(|it| it.settings.parent == Some(parent));
    Ok(call.page(children).list(|team| call.view(world).team(team.id)))
}

fn list_own(world: &mut World, call: &Call) -> Answer {
    let user = call.actor.signed_in()?;
    let teams = world.organizations_of(user).flat_map(|org| world.teams_in(org.id));
    let own = teams
        .filter(|it| world.is_in_team(user, it.id) && world.team_by_id(call.actor, it.id).is_ok());
    Ok(call.page(own).list(|team| call.view(world).full_team(team.id)))
}

fn list_members(world: &mut World, call: &Call) -> Answer {
    let (team, wanted) = (team(world, call)?, call.query.choice_or_all::<TeamRole>("role")?);
    let members = world.team_members(team.id).into_iter();
    let chosen = members.filter(|(_, role)| wanted.is_none_or(|wanted| wanted == *role));
    Ok(call.page(chosen).list(|(user, role)| {
        let inherited = !team.members.contains_key(&user);
        object! { ..call.view(world).user(user), "role": role, "inherited": inherited }
    }))
}

fn list_invitations(world: &mut World, call: &Call) -> Answer {
    let invitations = world.team_invitations(team(world, call)?.id);
    Ok(call.page(invitations).list(|it| call.view(world).org_invitation(it)))
}

fn get_membership(world: &mut World, call: &Call) -> Answer {
    let (team, user) = (team(world, call)?.id, call.username(world)?);
    let membership = world.team_membership(team, user).ok_or_else(ApiError::not_found)?;
    Ok(Reply::ok(call.view(world).team_membership(team, user, membership)))
}

fn set_membership(world: &mut World, call: &Call) -> Answer {
    let role = call.body.optional("role")?.unwrap_or(TeamRole::Member);
    world.set_team_member(call.actor, team(world, call)?.id, call.username(world)?, role)?;
    get_membership(world, call)
}

fn remove_membership(world: &mut World, call: &Call) -> Answer {
    world.remove_team_member(call.actor, team(world, call)?.id, call.username(world)?)?;
    Ok(Reply::no_content())
}

fn list_repos(world: &mut World, call: &Call) -> Answer {
    let repos = world.team_repos(call.actor, team(world, call)?.id);
    Ok(call.page(repos).list(|(repo, role)| call.view(world).team_repository(repo.id, role)))
}

fn check_repo(world: &mut World, call: &Call) -> Answer {
    let (team, repo) = (team(world, call)?.id, call.repo(world)?);
    let role = world.team_role(team, &world[repo]).ok_or_else(ApiError::not_found)?;
    Ok(match call.media {
        Media::Repository => Reply::ok(call.view(world).team_repository(repo, role)),
        _ => Reply::no_content(),
    })
}

fn set_repo(world: &mut World, call: &Call) -> Answer {
    let team = team(world, call)?;
    let role = call.body.optional("permission")?.map_or(Ok(team.settings.default_role), role)?;
    world.set_team_role(call.actor, team.id, call.repo(world)?, Some(role))?;
    Ok(Reply::no_content())
}

fn remove_repo(world: &mut World, call: &Call) -> Answer {
    world.set_team_role(call.actor, team(world, call)?.id, call.repo(world)?, None)?;
    Ok(Reply::no_content())
}

fn list_for_repo(world: &mut World, call: &Call) -> Answer {
    call.actor.signed_in()?;
    let need = Need { role: Role::Write, ..Need::read(Permission::Administration) };
    let mut teams = world.repo_teams(world.authorize(call.actor, call.repo(world)?, need)?);
    teams.retain(|(team, _)| world.team_by_id(call.actor, team.id).is_ok());
    Ok(call.page(teams).list(|(team, role)| call.view(world).repo_team(team.id, role)))
}
