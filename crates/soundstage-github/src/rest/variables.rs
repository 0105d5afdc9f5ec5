//! Variables, of every holder and consumer.

use soundstage_world::{VariableChange, World};

use super::vaults::{
    audience, delete, deselect, get, list, list_selected, list_shared, select, set_selected, vault,
};
use crate::api::{Answer, Call, Reply, Route, route};
use crate::json::Json;

pub(super) const ROUTES: &[Route] = &[
    route("actions/add-selected-repo-to-org-variable", select),
    route("actions/create-environment-variable", create),
    route("actions/create-org-variable", create),
    route("actions/create-repo-variable", create),
    route("actions/delete-environment-variable", delete),
    route("actions/delete-org-variable", delete),
    route("actions/delete-repo-variable", delete),
    route("actions/get-environment-variable", get),
    route("actions/get-org-variable", get),
    route("actions/get-repo-variable", get),
    route("actions/list-environment-variables", list),
    route("actions/list-org-variables", list),
    route("actions/list-repo-organization-variables", list_shared),
    route("actions/list-repo-variables", list),
    route("actions/list-selected-repos-for-org-variable", list_selected),
    route("actions/remove-selected-repo-from-org-variable", deselect),
    route("actions/set-selected-repos-for-org-variable", set_selected),
    route("actions/update-environment-variable", update),
    route("actions/update-org-variable", update),
    route("actions/update-repo-variable", update),
    route("agents/add-selected-repo-to-org-variable", select),
    route("agents/create-org-variable", create),
    route("agents/create-repo-variable", create),
    route("agents/delete-org-variable", delete),
    route("agents/delete-repo-variable", delete),
    route("agents/get-org-variable", get),
    route("agents/get-repo-variable", get),
    route("agents/list-org-variables", list),
    route("agents/list-repo-organization-variables", list_shared),
    route("agents/list-repo-variables", list),
    route("agents/list-selected-repos-for-org-variable", list_selected),
    route("agents/remove-selected-repo-from-org-variable", deselect),
    route("agents/set-selected-repos-for-org-variable", set_selected),
    route("agents/update-org-variable", update),
    route("agents/update-repo-variable", update),
];

fn create(world: &mut World, call: &Call) -> Answer {
    let vault = vault(world, call)?;
    let (name, value) = (call.body.required("name")?, call.body.required("value")?);
    world.create_variable(call.actor, vault, name, value, audience(call, vault, true)?)?;
    Ok(Reply::created(Json::object()))
}

fn update(world: &mut World, call: &Call) -> Answer {
    let vault = vault(world, call)?;
    let change = VariableChange {
        name: call.body.optional("name")?,
        value: call.body.optional("value")?,
        audience: audience(call, vault, false)?,
    };
    world.update_variable(call.actor, vault, call.param("name"), change)?;
    Ok(Reply::no_content())
}
