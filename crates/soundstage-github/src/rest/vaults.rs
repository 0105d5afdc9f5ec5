//! The handlers that secrets and variables share. The path says which vault is meant.

use serde_json::Value;
use soundstage_world::{
    AudienceChange, Consumer, ListChange, RepoId, Vault, VaultEntry, VaultHolder, VaultKind, World,
};

use crate::api::{Answer, ApiError, Call, Reply};
use crate::json::{Json, object};

const SELECTED: &str = "selected_repository_ids";

pub(super) fn vault(world: &World, call: &Call) -> Result<Vault, ApiError> {
    let segments: Vec<_> = call.path.split('/').skip(1).collect();
    let (holder, consumer, kind) = match segments[..] {
        ["user", consumer, kind, ..] => {
            (VaultHolder::User(call.actor.signed_in()?), consumer, kind)
        }
        ["orgs", _, consumer, kind, ..] => {
            (VaultHolder::Org(world.organization(call.param("org"))?.id), consumer, kind)
        }
        ["repos", _, _, "environments", _, kind, ..]
        | ["repositories", _, "environments", _, kind, ..] => {
            let environment = super::environments::environment(world, call)?;
            (VaultHolder::Environment(environment), Consumer::Actions.name(), kind)
        }
        ["repos", _, _, consumer, kind, ..] | ["repositories", _, consumer, kind, ..] => {
            (VaultHolder::Repo(call.repo(world)?), consumer, kind)
        }
        _ => return Err(ApiError::not_found()),
    };
    let consumer =
        [Consumer::Actions, Consumer::Agents, Consumer::Codespaces, Consumer::Dependabot]
            .into_iter()
            .find(|known| known.name() == consumer)
            .ok_or_else(ApiError::not_found)?;
    let kind = if kind.ends_with("secrets") { VaultKind::Secrets } else { VaultKind::Variables };
    Ok(Vault { holder, consumer, kind })
}

/// The audience in a body. With `whole`, an organisation's entry must state its visibility.
pub(super) fn audience(call: &Call, vault: Vault, whole: bool) -> Result<AudienceChange, ApiError> {
    let reach = match vault.holder {
        VaultHolder::Org(_) if whole => Some(call.body.required("visibility")?),
        VaultHolder::Org(_) => call.body.optional("visibility")?,
        VaultHolder::User(_) => None,
        VaultHolder::Repo(_) | VaultHolder::Environment(_) => return Ok(AudienceChange::default()),
    };
    Ok(AudienceChange { reach, selected: repo_ids(call)? })
}

pub(super) fn list(world: &mut World, call: &Call) -> Answer {
    let vault = vault(world, call)?;
    Ok(listed(world, call, vault, world.vault_entries(call.actor, vault)?))
}

pub(super) fn list_shared(world: &mut World, call: &Call) -> Answer {
    let vault = vault(world, call)?;
    Ok(listed(world, call, vault, world.shared_entries(call.actor, vault)?))
}

pub(super) fn get(world: &mut World, call: &Call) -> Answer {
    let vault = vault(world, call)?;
    let entry = world.vault_entry(call.actor, vault, name(call))?;
    Ok(Reply::ok(call.view(world).vault_entry(vault, entry)))
}

pub(super) fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_vault_entry(call.actor, vault(world, call)?, name(call))?;
    Ok(Reply::no_content())
}

pub(super) fn list_selected(world: &mut World, call: &Call) -> Answer {
    let repos = world.selected_repos(call.actor, vault(world, call)?, name(call))?;
    let (total, page) = (repos.len(), call.page(repos));
    let items = page.items.iter().map(|repo| call.view(world).minimal_repository(*repo));
    Ok(page.reply(object! { "total_count": total, "repositories": Json::array(items) }))
}

pub(super) fn set_selected(world: &mut World, call: &Call) -> Answer {
    let repos = repo_ids(call)?.ok_or_else(|| ApiError::missing(SELECTED))?;
    change_selected(world, call, ListChange::Replace, &repos)
}

pub(super) fn select(world: &mut World, call: &Call) -> Answer {
    change_selected(world, call, ListChange::Add, &[call.id("repository_id")?])
}

pub(super) fn deselect(world: &mut World, call: &Call) -> Answer {
    change_selected(world, call, ListChange::Remove, &[call.id("repository_id")?])
}

fn change_selected(world: &mut World, call: &Call, how: ListChange, repos: &[RepoId]) -> Answer {
    world.select_repos(call.actor, vault(world, call)?, name(call), how, repos)?;
    Ok(Reply::no_content())
}

fn listed(world: &World, call: &Call, vault: Vault, entries: Vec<&VaultEntry>) -> Reply {
    let mut body = object! { "total_count": entries.len() };
    let page = match vault.kind {
        VaultKind::Secrets => call.page(entries),
        VaultKind::Variables => call.short_page(entries, 10, 30),
    };
    let items = page.items.iter().map(|entry| call.view(world).vault_entry(vault, entry));
    body.insert(vault.kind.name(), &Json::array(items));
    page.reply(body)
}

fn name<'a>(call: &'a Call) -> &'a str {
    call.optional_param("secret_name").unwrap_or_else(|| call.param("name"))
}

/// GitHub takes these ids as numbers or as text.
fn repo_ids(call: &Call) -> Result<Option<Vec<RepoId>>, ApiError> {
    let id = |item: &Value| {
        let number = item.as_u64().or_else(|| item.as_str()?.parse().ok());
        number.map(RepoId).ok_or_else(|| ApiError::invalid(SELECTED, &item.to_string()))
    };
    let items: Option<Vec<Value>> = call.body.optional(SELECTED)?;
    items.map(|items| items.iter().map(id).collect()).transpose()
}
