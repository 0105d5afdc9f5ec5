//! Sub-issues, dependencies and related issues.

use http::StatusCode;
use soundstage_world::{IssueId, Placement, Relation, World};

use super::issues::in_path;
use crate::api::{Answer, ApiError, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("issues/get-parent", parent),
    route("issues/list-sub-issues", |world, call| list(world, call, Relation::SubIssue)),
    route("issues/add-sub-issue", add_sub_issue),
    route("issues/remove-sub-issue", remove_sub_issue),
    route("issues/reprioritize-sub-issue", reprioritize),
    route("issues/list-dependencies-blocked-by", |world, call| {
        list(world, call, Relation::BlockedBy)
    }),
    route("issues/list-dependencies-blocking", |world, call| list(world, call, Relation::Blocking)),
    route("issues/add-blocked-by-dependency", |world, call| {
        relate(world, call, Relation::BlockedBy)
    }),
    route("issues/remove-dependency-blocked-by", |world, call| {
        unrelate(world, call, Relation::BlockedBy)
    }),
    route("issues/list-relates-to", |world, call| list(world, call, Relation::RelatesTo)),
    route("issues/add-relates-to", |world, call| relate(world, call, Relation::RelatesTo)),
    route("issues/remove-relates-to", |world, call| unrelate(world, call, Relation::RelatesTo)),
];

fn parent(world: &mut World, call: &Call) -> Answer {
    let parent = world.parent_issue(call.actor, in_path(world, call)?);
    show(world, call, parent.ok_or_else(|| ApiError::new(404, "No parent issue found"))?.id)
}

fn list(world: &World, call: &Call, relation: Relation) -> Answer {
    let issues = world.related(call.actor, in_path(world, call)?, relation);
    Ok(call.page(issues).list(|issue| call.view(world).issue_with_repository(issue)))
}

fn add_sub_issue(world: &mut World, call: &Call) -> Answer {
    let (parent, child) = with_sub_issue(world, call)?;
    let replace_parent = call.body.optional("replace_parent")?.unwrap_or(false);
    world.add_sub_issue(call.actor, parent, child, replace_parent)?;
    Ok(show(world, call, parent)?.with_status(StatusCode::CREATED))
}

fn remove_sub_issue(world: &mut World, call: &Call) -> Answer {
    let (parent, child) = with_sub_issue(world, call)?;
    world.unrelate(call.actor, parent, Relation::SubIssue, child)?;
    show(world, call, parent)
}

fn reprioritize(world: &mut World, call: &Call) -> Answer {
    let (parent, child) = with_sub_issue(world, call)?;
    let sibling = |name| call.body.optional(name).map(|id| id.map(IssueId));
    let placement = Placement::one_of(sibling("after_id")?, sibling("before_id")?)?;
    world.reprioritize_sub_issue(call.actor, parent, child, placement)?;
    show(world, call, parent)
}

fn relate(world: &mut World, call: &Call, relation: Relation) -> Answer {
    let issue = in_path(world, call)?.id;
    world.relate(call.actor, issue, relation, IssueId(call.body.required("issue_id")?))?;
    Ok(show(world, call, issue)?.with_status(StatusCode::CREATED))
}

fn unrelate(world: &mut World, call: &Call, relation: Relation) -> Answer {
    let issue = in_path(world, call)?.id;
    world.unrelate(call.actor, issue, relation, call.id("issue_id")?)?;
    show(world, call, issue)
}

fn with_sub_issue(world: &World, call: &Call) -> Result<(IssueId, IssueId), ApiError> {
    Ok((in_path(world, call)?.id, IssueId(call.body.required("sub_issue_id")?)))
}

fn show(world: &World, call: &Call, issue: IssueId) -> Answer {
    Ok(Reply::ok(call.view(world).issue_with_repository(&world[issue])))
}
