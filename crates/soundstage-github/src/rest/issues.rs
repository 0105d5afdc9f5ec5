//! Issues.

use http::StatusCode;
use serde_json::Value;
use soundstage_world::{
    Error, FieldCode, Issue, IssueId, IssueUpdate, Lock, NewIssue, State, StateReason, World,
};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::object;

pub(super) const ROUTES: &[Route] = &[
    route("issues/get", get),
    route("issues/create", create),
    route("issues/update", update),
    route("issues/lock", lock),
    route("issues/unlock", unlock),
];

/// Members that GitHub takes and the world does not keep.
const UNSUPPORTED: &[&str] = &["issue_field_values"];

fn get(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).issue(in_path(world, call)?)))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    call.body.unsupported(UNSUPPORTED)?;
    let new = NewIssue {
        title: call.body.text_or_number("title")?.ok_or_else(|| ApiError::missing("title"))?,
        body: call.body.optional("body")?,
        labels: call.body.names("labels", "name")?.unwrap_or_default(),
        assignees: assignees(call)?.unwrap_or_default(),
        milestone: milestone(call)?.flatten(),
        issue_type: call.body.optional("type")?,
        parent: call.body.optional("parent_issue_id")?.map(IssueId),
        template: None,
    };
    let issue = world.create_issue(call.actor, repo, new)?;
    Ok(Reply::created(call.view(world).issue(&world[issue])))
}

fn update(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    call.body.unsupported(UNSUPPORTED)?;
    if call.body.json["type"].is_object() {
        return Err(ApiError::unimplemented("an object as `type`"));
    }
    let state_reason = call.body.optional("state_reason")?;
    let canonical = call.body.optional("duplicate_issue_id")?.map(IssueId);
    let update = IssueUpdate {
        title: call.body.text_or_number("title")?,
        body: call.body.clearable("body")?,
        state: call.body.optional("state")?,
        state_reason,
        labels: call.body.names("labels", "name")?,
        assignees: assignees(call)?,
        milestone: milestone(call)?,
        issue_type: call.body.nullable("type")?,
        duplicate_of: canonical.filter(|_| state_reason == Some(StateReason::Duplicate)),
    };
    let issue = world.update_issue(call.actor, repo, call.number("issue_number")?, update)?;
    Ok(Reply::ok(call.view(world).issue(&world[issue])))
}

fn lock(world: &mut World, call: &Call) -> Answer {
    let lock = Lock { reason: call.body.optional("lock_reason")? };
    world.set_lock(call.actor, in_path(world, call)?.id, Some(lock))?;
    Ok(Reply::no_content())
}

fn unlock(world: &mut World, call: &Call) -> Answer {
    world.set_lock(call.actor, in_path(world, call)?.id, None)?;
    Ok(Reply::no_content())
}

/// The issue or pull request that the path names.
pub(super) fn in_path<'a>(world: &'a World, call: &Call) -> Result<&'a Issue, ApiError> {
    Ok(world.issue(call.actor, call.repo(world)?, call.number("issue_number")?)?)
}

/// The 301 for a call whose path names an issue that was transferred.
pub(crate) fn follow_transfer(world: &World, call: &Call) -> Option<Reply> {
    let number = call.optional_param("issue_number")?.parse().ok()?;
    let issue = world.transferred_issue(call.actor, call.repo(world).ok()?, number)?;
    let (_, rest) = call.path.rsplit_once(&format!("/issues/{number}"))?;
    let url = call.view(world).issue_urls(issue).0 + rest + &call.query.suffix();
    let body = object! {
        "message": "Moved Permanently",
        "url": url,
        "documentation_url": "https://docs.github.com/rest/guides/best-practices-for-using-the-rest-api#follow-redirects",
    };
    Some(Reply::json(StatusCode::MOVED_PERMANENTLY, body).with_header("location", &url))
}

/// The `state` of a list of issues, pull requests or milestones: open by default, and none for `all`.
pub(super) fn state_filter(call: &Call) -> Result<Option<State>, ApiError> {
    match call.query.get("state") {
        Some("all") => Ok(None),
        _ => Ok(call.query.choice("state")?.or(Some(State::Open))),
    }
}

/// A milestone's number, which may be given as text. Null and empty text mean no milestone.
fn milestone(call: &Call) -> Result<Option<Option<u64>>, ApiError> {
    let number = |given: Value| {
        let number = given.as_u64().or_else(|| given.as_str()?.parse().ok());
        number.ok_or_else(|| Error::field("Issue", "milestone", FieldCode::Invalid))
    };
    let given = call.body.nullable::<Value>("milestone")?;
    Ok(given.map(|given| given.filter(|it| it != "").map(number).transpose()).transpose()?)
}

/// From `assignees`, or else the older `assignee`.
fn assignees(call: &Call) -> Result<Option<Vec<String>>, ApiError> {
    let single = call
        .body
        .clearable("assignee")?
        .map(|login| if login.is_empty() { vec![] } else { vec![login] });
    Ok(call.body.names("assignees", "login")?.or(single))
}
