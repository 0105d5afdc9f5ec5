//! Organisations and their settings.

use serde::Deserialize;
use soundstage_world::{AccountKind, OrgPolicy, Role, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("orgs/get", get),
    route("orgs/update", update),
    route("orgs/list", list),
    route("orgs/list-for-authenticated-user", list_own),
    route("orgs/list-for-user", list_public),
];

/// The settings that cannot change, with the value that describes the local GitHub.
const FIXED: &[(&str, bool)] = &[
    ("has_organization_projects", true),
    ("has_repository_projects", true),
    ("deploy_keys_enabled_for_repositories", true),
];

/// The features that cannot be switched on.
const UNSUPPORTED: &[&str] = &[
    "advanced_security_enabled_for_new_repositories",
    "dependabot_alerts_enabled_for_new_repositories",
    "dependabot_security_updates_enabled_for_new_repositories",
    "dependency_graph_enabled_for_new_repositories",
    "members_can_create_internal_repositories",
    "members_can_create_pages",
    "members_can_create_private_pages",
    "members_can_create_public_pages",
    "secret_scanning_enabled_for_new_repositories",
    "secret_scanning_push_protection_custom_link",
    "secret_scanning_push_protection_custom_link_enabled",
    "secret_scanning_push_protection_enabled_for_new_repositories",
    "web_commit_signoff_required",
];

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum BaseRole {
    Read,
    Write,
    Admin,
    None,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Creatable {
    All,
    Private,
    None,
}

fn get(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).full_organization(call.org(world)?)))
}

fn update(world: &mut World, call: &Call) -> Answer {
    let org = &world[call.org(world)?];
    call.body.unsupported(UNSUPPORTED)?;
    for (member, fixed) in FIXED {
        if call.body.optional(member)? == Some(!fixed) {
            return Err(ApiError::unimplemented(format!("`{member}`")));
        }
    }
    if call.body.optional::<bool>("members_can_fork_private_repositories")?.is_some() {
        return Err(ApiError::unimplemented("`members_can_fork_private_repositories`"));
    }
    let profile = super::profiles::edited(call, &org.profile, "description")?;
    world.update_organization(call.actor, org.id, profile, policy(call, org.policy.clone())?)?;
    get(world, call)
}

fn policy(call: &Call, mut policy: OrgPolicy) -> Result<OrgPolicy, ApiError> {
    call.body.set("billing_email", &mut policy.billing_email)?;
    policy.base_role = match call.body.optional("default_repository_permission")? {
        Some(BaseRole::Read) => Some(Role::Read),
        Some(BaseRole::Write) => Some(Role::Write),
        Some(BaseRole::Admin) => Some(Role::Admin),
        Some(BaseRole::None) => None,
        None => policy.base_role,
    };
    if let Some(allowed) = call.body.optional("members_can_create_repositories")? {
        (policy.public_repos, policy.private_repos) = (allowed, allowed);
    }
    if let Some(kind) =
        call.body.optional::<Creatable>("members_allowed_repository_creation_type")?
    {
        (policy.public_repos, policy.private_repos) =
            (kind == Creatable::All, kind != Creatable::None);
    }
    call.body.set("members_can_create_public_repositories", &mut policy.public_repos)?;
    call.body.set("members_can_create_private_repositories", &mut policy.private_repos)?;
    Ok(policy)
}

fn list(world: &mut World, call: &Call) -> Answer {
    let orgs = world.accounts().filter(|account| account.kind == AccountKind::Organization);
    Ok(call.page_since(orgs, |org| org.id.0).list(|org| call.view(world).organization(org.id)))
}

fn list_own(world: &mut World, call: &Call) -> Answer {
    let orgs = world.organizations_of(call.actor.signed_in()?);
    Ok(call.page(orgs).list(|org| call.view(world).organization(org.id)))
}

fn list_public(world: &mut World, call: &Call) -> Answer {
    let user = call.username(world)?;
    let orgs = world.organizations_of(user).filter(|org| org.public_members.contains(&user));
    Ok(call.page(orgs).list(|org| call.view(world).organization(org.id)))
}
