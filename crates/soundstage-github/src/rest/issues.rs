//! Issues.

use soundstage_world::{
    AssigneeFilter, Direction, IssueFilter, IssueSort, IssueUpdate, NewIssue, State, World,
};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("issues/list-for-repo", list),
    route("issues/get", get),
    route("issues/create", create),
    route("issues/update", update),
];

/// Members that GitHub takes and the world does not keep.
const UNSUPPORTED: &[&str] =
    &["duplicate_issue_id", "issue_field_values", "milestone", "parent_issue_id", "type"];

fn list(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let filter = IssueFilter {
        kind: None,
        state: state_filter(call)?,
        labels: call.query.list("labels").into_iter().map(str::to_owned).collect(),
        assignee: call
            .query
            .get("assignee")
            .map(|login| assignee_filter(world, login))
            .transpose()?,
        creator: call.query.text("creator"),
        mentioned: call.query.text("mentioned"),
        since: call.query.time("since")?,
        sort: call.query.choice_or("sort", IssueSort::Created),
        direction: call.query.choice_or("direction", Direction::Desc),
        ..IssueFilter::default()
    };
    let mut issues = world.issues(call.actor, repo, &filter)?;
    // No issue has a milestone, a type or a field value.
    if ["milestone", "type", "issue_field_values"]
        .iter()
        .any(|name| call.query.get(name).is_some_and(|it| it != "none"))
    {
        issues = Box::new(std::iter::empty());
    }
    Ok(call.page(issues).list(|issue| call.view(world).issue(issue)))
}

fn get(world: &mut World, call: &Call) -> Answer {
    let issue = world.issue(call.actor, call.repo(world)?, call.number("issue_number")?)?;
    Ok(Reply::ok(call.view(world).issue(issue)))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    call.body.unsupported(UNSUPPORTED)?;
    let new = NewIssue {
        title: call.body.text_or_number("title")?.ok_or_else(|| ApiError::missing("title"))?,
        body: call.body.optional("body")?,
        labels: call.body.names("labels", "name")?.unwrap_or_default(),
        assignees: assignees(call)?.unwrap_or_default(),
        ..NewIssue::default()
    };
    let issue = world.create_issue(call.actor, repo, new)?;
    Ok(Reply::created(call.view(world).issue(&world[issue])))
}

fn update(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    call.body.unsupported(UNSUPPORTED)?;
    let update = IssueUpdate {
        title: call.body.text_or_number("title")?,
        body: call.body.clearable("body")?,
        state: call.body.optional("state")?,
        state_reason: call.body.optional("state_reason")?,
        labels: call.body.names("labels", "name")?,
        assignees: assignees(call)?,
        ..IssueUpdate::default()
    };
    let issue = world.update_issue(call.actor, repo, call.number("issue_number")?, update)?;
    Ok(Reply::ok(call.view(world).issue(&world[issue])))
}

/// The `state` of a list of issues or pull requests: open by default, and none for `all`.
pub(super) fn state_filter(call: &Call) -> Result<Option<State>, ApiError> {
    match call.query.get("state") {
        Some("all") => Ok(None),
        _ => Ok(call.query.choice("state")?.or(Some(State::Open))),
    }
}

fn assignee_filter(world: &World, login: &str) -> Result<AssigneeFilter, ApiError> {
    match login {
        "none" => Ok(AssigneeFilter::None),
        "*" => Ok(AssigneeFilter::Any),
        _ if world.account(login).is_ok() => Ok(AssigneeFilter::Login(login.to_owned())),
        _ => Err(ApiError::invalid("assignee", login)),
    }
}

/// From `assignees`, or else the older `assignee`.
fn assignees(call: &Call) -> Result<Option<Vec<String>>, ApiError> {
    let single = call
        .body
        .clearable("assignee")?
        .map(|login| if login.is_empty() { vec![] } else { vec![login] });
    Ok(call.body.names("assignees", "login")?.or(single))
}
