//! Secrets, of every holder and consumer.

use soundstage_world::{Sealed, VaultHolder, World};

use super::vaults::{
    audience, delete, deselect, get, list, list_selected, list_shared, select, set_selected, vault,
};
use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::{Json, object};

pub(super) const ROUTES: &[Route] = &[
    route("actions/add-selected-repo-to-org-secret", select),
    route("actions/create-or-update-environment-secret", set),
    route("actions/create-or-update-org-secret", set),
    route("actions/create-or-update-repo-secret", set),
    route("actions/delete-environment-secret", delete),
    route("actions/delete-org-secret", delete),
    route("actions/delete-repo-secret", delete),
    route("actions/get-environment-public-key", public_key),
    route("actions/get-environment-secret", get),
    route("actions/get-org-public-key", public_key),
    route("actions/get-org-secret", get),
    route("actions/get-repo-public-key", public_key),
    route("actions/get-repo-secret", get),
    route("actions/list-environment-secrets", list),
    route("actions/list-org-secrets", list),
    route("actions/list-repo-organization-secrets", list_shared),
    route("actions/list-repo-secrets", list),
    route("actions/list-selected-repos-for-org-secret", list_selected),
    route("actions/remove-selected-repo-from-org-secret", deselect),
    route("actions/set-selected-repos-for-org-secret", set_selected),
    route("agents/add-selected-repo-to-org-secret", select),
    route("agents/create-or-update-org-secret", set),
    route("agents/create-or-update-repo-secret", set),
    route("agents/delete-org-secret", delete),
    route("agents/delete-repo-secret", delete),
    route("agents/get-org-public-key", public_key),
    route("agents/get-org-secret", get),
    route("agents/get-repo-public-key", public_key),
    route("agents/get-repo-secret", get),
    route("agents/list-org-secrets", list),
    route("agents/list-repo-organization-secrets", list_shared),
    route("agents/list-repo-secrets", list),
    route("agents/list-selected-repos-for-org-secret", list_selected),
    route("agents/remove-selected-repo-from-org-secret", deselect),
    route("agents/set-selected-repos-for-org-secret", set_selected),
    route("codespaces/add-repository-for-secret-for-authenticated-user", select),
    route("codespaces/add-selected-repo-to-org-secret", select),
    route("codespaces/create-or-update-org-secret", set),
    route("codespaces/create-or-update-repo-secret", set),
    route("codespaces/create-or-update-secret-for-authenticated-user", set),
    route("codespaces/delete-org-secret", delete),
    route("codespaces/delete-repo-secret", delete),
    route("codespaces/delete-secret-for-authenticated-user", delete),
    route("codespaces/get-org-public-key", public_key),
    route("codespaces/get-org-secret", get),
    route("codespaces/get-public-key-for-authenticated-user", public_key),
    route("codespaces/get-repo-public-key", public_key),
    route("codespaces/get-repo-secret", get),
    route("codespaces/get-secret-for-authenticated-user", get),
    route("codespaces/list-org-secrets", list),
    route("codespaces/list-repo-secrets", list),
    route("codespaces/list-repositories-for-secret-for-authenticated-user", list_selected),
    route("codespaces/list-secrets-for-authenticated-user", list),
    route("codespaces/list-selected-repos-for-org-secret", list_selected),
    route("codespaces/remove-repository-for-secret-for-authenticated-user", deselect),
    route("codespaces/remove-selected-repo-from-org-secret", deselect),
    route("codespaces/set-repositories-for-secret-for-authenticated-user", set_selected),
    route("codespaces/set-selected-repos-for-org-secret", set_selected),
    route("dependabot/add-selected-repo-to-org-secret", select),
    route("dependabot/create-or-update-org-secret", set),
    route("dependabot/create-or-update-repo-secret", set),
    route("dependabot/delete-org-secret", delete),
    route("dependabot/delete-repo-secret", delete),
    route("dependabot/get-org-public-key", public_key),
    route("dependabot/get-org-secret", get),
    route("dependabot/get-repo-public-key", public_key),
    route("dependabot/get-repo-secret", get),
    route("dependabot/list-org-secrets", list),
    route("dependabot/list-repo-secrets", list),
    route("dependabot/list-selected-repos-for-org-secret", list_selected),
    route("dependabot/remove-selected-repo-from-org-secret", deselect),
    route("dependabot/set-selected-repos-for-org-secret", set_selected),
];

fn public_key(world: &mut World, call: &Call) -> Answer {
    let key = world.sealing_key(call.actor, vault(world, call)?)?;
    Ok(Reply::ok(object! { "key_id": key.id, "key": key.key }))
}

fn set(world: &mut World, call: &Call) -> Answer {
    let vault = vault(world, call)?;
    let sealed = match call.body.optional("encrypted_value")? {
        Some(value) => Some(Sealed { value, key_id: call.body.required("key_id")? }),
        // Only an audience can change by itself.
        None if matches!(vault.holder, VaultHolder::Org(_) | VaultHolder::User(_)) => None,
        None => return Err(ApiError::missing("encrypted_value")),
    };
    let audience = audience(call, vault, true)?;
    let is_new =
        world.set_secret(call.actor, vault, call.param("secret_name"), sealed, audience)?;
    Ok(if is_new { Reply::created(Json::object()) } else { Reply::no_content() })
}
