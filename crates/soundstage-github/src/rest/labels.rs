//! Labels, in a repository and on its issues.

use soundstage_world::{IssueId, LabelFields, LabelId, ListChange, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("issues/list-labels-for-repo", list),
    route("issues/get-label", get),
    route("issues/create-label", create),
    route("issues/update-label", update),
    route("issues/delete-label", delete),
    route("issues/list-labels-on-issue", list_on_issue),
    route("issues/add-labels", add),
    route("issues/set-labels", set),
    route("issues/remove-label", remove),
    route("issues/remove-all-labels", remove_all),
];

fn list(world: &mut World, call: &Call) -> Answer {
    Ok(call
        .page(world.labels(call.actor, call.repo(world)?)?)
        .list(|label| call.view(world).label(label)))
}

fn get(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).label(&world[named(world, call)?])))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let label = world.create_label(
        call.actor,
        call.repo(world)?,
        fields(call, Some(call.body.required("name")?))?,
    )?;
    Ok(Reply::created(call.view(world).label(&world[label])))
}

fn update(world: &mut World, call: &Call) -> Answer {
    let label = named(world, call)?;
    call.body.unsupported(&["archived"])?;
    // Older clients send the new name as `name`.
    let name = call.body.optional("new_name")?.or(call.body.optional("name")?);
    world.update_label(call.actor, label, fields(call, name)?)?;
    Ok(Reply::ok(call.view(world).label(&world[label])))
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_label(call.actor, named(world, call)?)?;
    Ok(Reply::no_content())
}

fn list_on_issue(world: &mut World, call: &Call) -> Answer {
    let issue = world.issue(call.actor, call.repo(world)?, call.number("issue_number")?)?;
    Ok(call.page(&issue.labels).list(|label| call.view(world).label(&world[*label])))
}

fn add(world: &mut World, call: &Call) -> Answer {
    let issue = change(world, call, ListChange::Add, &call.body.listed_names("labels", "name")?)?;
    Ok(Reply::ok(call.view(world).labels_on(&world[issue])))
}

fn set(world: &mut World, call: &Call) -> Answer {
    let issue =
        change(world, call, ListChange::Replace, &call.body.listed_names("labels", "name")?)?;
    Ok(Reply::ok(call.view(world).labels_on(&world[issue])))
}

fn remove(world: &mut World, call: &Call) -> Answer {
    let issue = world.remove_label(
        call.actor,
        call.repo(world)?,
        call.number("issue_number")?,
        call.param("name"),
    )?;
    Ok(Reply::ok(call.view(world).labels_on(&world[issue])))
}

fn remove_all(world: &mut World, call: &Call) -> Answer {
    change(world, call, ListChange::Replace, &[])?;
    Ok(Reply::no_content())
}

fn change(
    world: &mut World,
    call: &Call,
    change: ListChange,
    names: &[String],
) -> Result<IssueId, ApiError> {
    Ok(world.change_labels(
        call.actor,
        call.repo(world)?,
        call.number("issue_number")?,
        change,
        names,
    )?)
}

fn named(world: &World, call: &Call) -> Result<LabelId, ApiError> {
    Ok(world.label(call.actor, call.repo(world)?, call.param("name"))?.id)
}

fn fields(call: &Call, name: Option<String>) -> Result<LabelFields, ApiError> {
    Ok(LabelFields {
        name,
        color: call.body.optional("color")?,
        description: call.body.clearable("description")?,
    })
}
