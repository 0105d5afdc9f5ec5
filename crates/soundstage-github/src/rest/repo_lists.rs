//! Lists of repositories.

use serde::Deserialize;
use soundstage_world::{Direction, Repo, World};

use crate::api::{Answer, ApiError, Call, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("repos/list-public", list_public),
    route("repos/list-for-org", list_for_org),
    route("repos/list-for-user", list_for_user),
    route("repos/list-for-authenticated-user", list_for_authenticated_user),
];

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Sort {
    Created,
    Updated,
    Pushed,
    FullName,
}

fn list_public(world: &mut World, call: &Call) -> Answer {
    let repos = world.all_repos().filter(|repo| !repo.settings.private);
    Ok(call
        .page_since(repos, |repo| repo.id.0)
        .list(|repo| call.view(world).minimal_repository(repo.id)))
}

fn list_for_org(world: &mut World, call: &Call) -> Answer {
    let org = world.organization(call.param("org"))?.id;
    let kind = call.query.get("type");
    list(world, call, Sort::Created, |repo| {
        let is_of_kind = match kind {
            Some("forks") => repo.parent.is_some(),
            Some("sources") => repo.parent.is_none(),
            Some("member") => {
                call.actor.account.is_some_and(|it| world.granted_role(it, repo).is_some())
            }
            _ => is_visible_as(repo, kind),
        };
        repo.owner == org && is_of_kind
    })
}

fn list_for_user(world: &mut World, call: &Call) -> Answer {
    let user = world.account(call.param("username"))?.id;
    list(world, call, Sort::FullName, |repo| {
        let related = match call.query.get("type") {
            Some("all") => world.granted_role(user, repo).is_some(),
            Some("member") => repo.owner != user && world.granted_role(user, repo).is_some(),
            _ => repo.owner == user,
        };
        related && !repo.settings.private
    })
}

fn list_for_authenticated_user(world: &mut World, call: &Call) -> Answer {
    let user = call.actor.signed_in()?;
    let (kind, visibility) = (call.query.get("type"), call.query.get("visibility"));
    let affiliations = call.query.list("affiliation");
    if kind.is_some() && (visibility.is_some() || !affiliations.is_empty()) {
        return Err(ApiError::new(
            422,
            "If you specify visibility or affiliation, you cannot specify type.",
        ));
    }
    let (since, before) = (call.query.time("since")?, call.query.time("before")?);
    let wants = |affiliation| affiliations.is_empty() || affiliations.contains(&affiliation);
    list(world, call, Sort::FullName, |repo| {
        let affiliated = if repo.owner == user {
            wants("owner") && kind != Some("member")
        } else {
            let collaborates = wants("collaborator") && repo.collaborators.contains_key(&user);
            let belongs =
                wants("organization_member") && world[repo.owner].members.contains_key(&user);
            (collaborates || belongs) && kind != Some("owner")
        };
        affiliated
            && is_visible_as(repo, kind.or(visibility))
            && since.is_none_or(|since| repo.updated_at >= since)
            && before.is_none_or(|before| repo.updated_at < before)
    })
}

fn is_visible_as(repo: &Repo, visibility: Option<&str>) -> bool {
    visibility != Some(if repo.settings.private { "public" } else { "private" })
}

fn list(world: &World, call: &Call, default: Sort, keep: impl Fn(&Repo) -> bool) -> Answer {
    let mut repos: Vec<_> = world.repos(call.actor).filter(|repo| keep(repo)).collect();
    let query = &call.query;
    match query.choice_or("sort", default) {
        Sort::Created => query.sort(&mut repos, Direction::Desc, |repo| repo.id),
        Sort::Updated => query.sort(&mut repos, Direction::Desc, |repo| (repo.updated_at, repo.id)),
        Sort::Pushed => query.sort(&mut repos, Direction::Desc, |repo| (repo.pushed_at, repo.id)),
        Sort::FullName => {
            query.sort(&mut repos, Direction::Asc, |repo| world.full_name(repo.id).to_lowercase())
        }
    }
    Ok(call.page(repos).list(|repo| call.view(world).listed_repository(repo.id)))
}
