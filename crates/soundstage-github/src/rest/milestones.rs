//! Milestones.

use std::collections::BTreeSet;

use soundstage_world::{
    Direction, Error, FieldCode, MilestoneFields, MilestoneId, Timestamp, World,
};

use super::issues::state_filter;
use crate::api::{Answer, ApiError, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("issues/list-milestones", list),
    route("issues/get-milestone", get),
    route("issues/create-milestone", create),
    route("issues/update-milestone", update),
    route("issues/delete-milestone", delete),
    route("issues/list-labels-for-milestone", labels),
];

fn list(world: &mut World, call: &Call) -> Answer {
    let state = state_filter(call)?;
    let milestones = world.milestones(call.actor, call.repo(world)?)?;
    let mut milestones: Vec<_> =
        milestones.filter(|it| state.is_none_or(|state| it.state() == state)).collect();
    if call.query.get("sort") == Some("completeness") {
        // The bits of floats that are not negative are ordered as the floats are.
        call.query.sort(&mut milestones, Direction::Asc, |it| {
            (world.milestone_progress(it.id).to_bits(), it.id)
        });
    } else {
        call.query.sort(&mut milestones, Direction::Asc, |it| (it.due_on, it.id));
    }
    Ok(call.page(milestones).list(|milestone| call.view(world).milestone(milestone)))
}

fn get(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).milestone(&world[numbered(world, call)?])))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let fields = MilestoneFields { title: Some(call.body.required("title")?), ..fields(call)? };
    let id = world.create_milestone(call.actor, repo, fields)?;
    Ok(Reply::created(call.view(world).milestone(&world[id])))
}

fn update(world: &mut World, call: &Call) -> Answer {
    world.update_milestone(call.actor, numbered(world, call)?, fields(call)?)?;
    get(world, call)
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_milestone(call.actor, numbered(world, call)?)?;
    Ok(Reply::no_content())
}

fn labels(world: &mut World, call: &Call) -> Answer {
    let issues = world.milestone_issues(numbered(world, call)?, None);
    let labels: BTreeSet<_> = issues.flat_map(|issue| &issue.labels).collect();
    Ok(call.page(labels).list(|label| call.view(world).label(&world[*label])))
}

fn numbered(world: &World, call: &Call) -> Result<MilestoneId, ApiError> {
    Ok(world.milestone(call.actor, call.repo(world)?, call.number("milestone_number")?)?.id)
}

fn fields(call: &Call) -> Result<MilestoneFields, ApiError> {
    let time = |text: &str| {
        let time =
            text.parse().and_then(|time: Timestamp| Timestamp::from_second(time.as_second()));
        time.map_err(|_| Error::field("Milestone", "due_on", FieldCode::Invalid))
    };
    Ok(MilestoneFields {
        title: call.body.optional("title")?,
        state: call.body.optional("state")?,
        description: call.body.nullable("description")?,
        due_on: call.body.nullable("due_on")?.map(|text| text.map(time).transpose()).transpose()?,
    })
}
