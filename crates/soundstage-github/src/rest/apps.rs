//! GitHub Apps, their installations and their tokens.

use soundstage_world::{
    AccountKind, Installation, InstallationChange, RepoId, Token, TokenScope, World,
};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::{Json, object};

pub(super) const ROUTES: &[Route] = &[
    route("apps/get-authenticated", get_authenticated),
    route("apps/get-by-slug", get_by_slug),
    route("apps/list-installations", list_installations),
    route("apps/get-installation", get_installation),
    route("apps/get-org-installation", get_for_org),
    route("apps/get-repo-installation", get_for_repo),
    route("apps/get-user-installation", get_for_user),
    route("apps/delete-installation", |world, call| {
        change(world, call, InstallationChange::Deleted)
    }),
    route("apps/suspend-installation", |world, call| {
        change(world, call, InstallationChange::Suspended)
    }),
    route("apps/unsuspend-installation", |world, call| {
        change(world, call, InstallationChange::Unsuspended)
    }),
    route("apps/create-installation-access-token", mint),
    route("apps/list-repos-accessible-to-installation", list_repos),
    route("apps/revoke-installation-access-token", revoke),
];

fn get_authenticated(world: &mut World, call: &Call) -> Answer {
    let app = call.view(world).app(world.authenticated_app(call.actor)?.id);
    let count = u8::from(world.own_installation(call.actor).is_ok());
    Ok(Reply::ok(object! { ..app, "installations_count": count }))
}

fn get_by_slug(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).app(world.app(call.param("app_slug"))?.id)))
}

fn list_installations(world: &mut World, call: &Call) -> Answer {
    // An App's permissions never change, so no installation lags behind them.
    let wants_outdated = call.query.get("outdated") == Some("true");
    let since = call.query.time("since")?;
    let installation = world.own_installation(call.actor).ok();
    let listed = installation.filter(|it| !wants_outdated && Some(it.updated_at) >= since);
    Ok(call.page(listed).list(|it| call.view(world).installation(it.id)))
}

fn get_installation(world: &mut World, call: &Call) -> Answer {
    show(world, call, world.installation(call.actor, call.id("installation_id")?)?)
}

fn get_for_org(world: &mut World, call: &Call) -> Answer {
    call.org(world)?;
    show(world, call, world.own_installation(call.actor)?)
}

fn get_for_repo(world: &mut World, call: &Call) -> Answer {
    call.repo(world)?;
    show(world, call, world.own_installation(call.actor)?)
}

fn get_for_user(world: &mut World, call: &Call) -> Answer {
    if world[call.username(world)?].kind == AccountKind::Bot {
        return Err(ApiError::not_found());
    }
    show(world, call, world.own_installation(call.actor)?)
}

fn show(world: &World, call: &Call, installation: &Installation) -> Answer {
    Ok(Reply::ok(call.view(world).installation(installation.id)))
}

fn change(world: &mut World, call: &Call, change: InstallationChange) -> Answer {
    world.change_installation(call.actor, call.id("installation_id")?, change)?;
    Ok(Reply::no_content())
}

fn mint(world: &mut World, call: &Call) -> Answer {
    let ids: Vec<u64> = call.body.optional("repository_ids")?.unwrap_or_default();
    let scope = TokenScope {
        permissions: call.body.optional("permissions")?.unwrap_or_default(),
        repository_names: call.body.optional("repositories")?.unwrap_or_default(),
        repository_ids: ids.into_iter().map(RepoId).collect(),
    };
    let id = world.mint_token(call.actor, call.id("installation_id")?, scope)?;
    let (token, view) = (&world[id], call.view(world));
    let mut json = object! {
        "token": token.value,
        "expires_at": token.expires_at,
        "permissions": token.permissions,
        "repository_selection": selection(token),
    };
    let chosen = token.repositories.as_ref();
    let listed = chosen.map(|ids| Json::array(ids.iter().map(|id| view.repository(*id))));
    json.insert_some("repositories", listed);
    let mut reply = Reply::json(http::StatusCode::CREATED, json);
    // The audit trail takes `minted` from here.
    reply.0.extensions_mut().insert(token.facts());
    Ok(reply)
}

fn list_repos(world: &mut World, call: &Call) -> Answer {
    let token = world.shown_installation_token(call.actor)?;
    let repos = world.token_repositories(token);
    let (total, page, view) = (repos.len(), call.page(repos), call.view(world));
    Ok(page.reply(object! {
        "total_count": total,
        "repository_selection": selection(token),
        "repositories": Json::array(page.items.iter().map(|repo| view.listed_repository(repo.id))),
    }))
}

fn revoke(world: &mut World, call: &Call) -> Answer {
    world.revoke_token(call.actor)?;
    Ok(Reply::no_content())
}

fn selection(token: &Token) -> &'static str {
    if token.repositories.is_some() { "selected" } else { "all" }
}
