//! Lists of issues, in one repository and across many.

use soundstage_world::{AssigneeFilter, Demand, Direction, IssueFilter, IssueSort, Repo, World};

use super::issues::state_filter;
use crate::api::{Answer, ApiError, Call, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("issues/list-for-repo", for_repo),
    route("issues/list", everywhere),
    route("issues/list-for-authenticated-user", for_user),
    route("issues/list-for-org", for_org),
];

fn for_repo(world: &mut World, call: &Call) -> Answer {
    refuse(call, &["issue_field_values"])?;
    let repo = call.repo(world)?;
    let milestone = |number: &str| {
        let found =
            number.parse().ok().and_then(|number| world.milestone(call.actor, repo, number).ok());
        found.map(|it| it.id).ok_or_else(|| ApiError::invalid("milestone", number))
    };
    let filter = IssueFilter {
        assignee: call.query.get("assignee").map(|login| assignee(world, login)).transpose()?,
        creator: call.query.text("creator"),
        mentioned: call.query.text("mentioned"),
        milestone: demand(call, "milestone", milestone)?,
        ..common_filter(call)?
    };
    Ok(call
        .page(world.issues(call.actor, repo, &filter)?)
        .list(|issue| call.view(world).issue(issue)))
}

fn everywhere(world: &mut World, call: &Call) -> Answer {
    // GitHub does not say what these do.
    refuse(call, &["collab", "orgs", "owned", "pulls"])?;
    across(world, call, |_| true)
}

fn for_user(world: &mut World, call: &Call) -> Answer {
    let user = call.actor.signed_in()?;
    across(world, call, |repo| repo.owner == user || repo.collaborators.contains_key(&user))
}

fn for_org(world: &mut World, call: &Call) -> Answer {
    let org = world.organization(call.param("org"))?.id;
    across(world, call, |repo| repo.owner == org)
}

/// The caller's issues in the repositories that `within` accepts.
fn across(world: &World, call: &Call, within: impl Fn(&Repo) -> bool) -> Answer {
    let user = call.actor.signed_in()?;
    let (login, mut filter) = (world[user].login.clone(), common_filter(call)?);
    let mut repos: Vec<_> = world.repos(call.actor).filter(|repo| within(repo)).collect();
    match call.query.get("filter").unwrap_or("assigned") {
        "assigned" => filter.assignee = Some(AssigneeFilter::Login(login)),
        "created" => filter.creator = Some(login),
        "mentioned" => filter.mentioned = Some(login),
        "all" | "repos" => repos.retain(|repo| world.granted_role(user, repo).is_some()),
        "subscribed" => return Err(ApiError::unimplemented("`filter=subscribed`")),
        other => return Err(ApiError::invalid("filter", other)),
    }
    let issues = world.issues_across(call.actor, repos.iter().map(|repo| repo.id), &filter);
    Ok(call.page(issues).list(|issue| call.view(world).issue_with_repository(issue)))
}

fn common_filter(call: &Call) -> Result<IssueFilter, ApiError> {
    Ok(IssueFilter {
        state: state_filter(call)?,
        labels: call.query.list("labels").into_iter().map(str::to_owned).collect(),
        issue_type: demand(call, "type", |name| Ok(name.to_owned()))?,
        since: call.query.time("since")?,
        sort: call.query.choice_or("sort", IssueSort::Created),
        direction: call.query.choice_or("direction", Direction::Desc),
        ..IssueFilter::default()
    })
}

fn refuse(call: &Call, parameters: &[&str]) -> Result<(), ApiError> {
    let given = parameters.iter().find(|name| call.query.get(name).is_some());
    given.map_or(Ok(()), |name| Err(ApiError::unimplemented(format!("`{name}`"))))
}

fn demand<T>(
    call: &Call,
    name: &str,
    read: impl Fn(&str) -> Result<T, ApiError>,
) -> Result<Option<Demand<T>>, ApiError> {
    Ok(match call.query.get(name) {
        None => None,
        Some("none") => Some(Demand::None),
        Some("*") => Some(Demand::Any),
        Some(value) => Some(Demand::Is(read(value)?)),
    })
}

fn assignee(world: &World, login: &str) -> Result<AssigneeFilter, ApiError> {
    match login {
        "none" => Ok(AssigneeFilter::None),
        "*" => Ok(AssigneeFilter::Any),
        _ if world.account(login).is_ok() => Ok(AssigneeFilter::Login(login.to_owned())),
        _ => Err(ApiError::invalid("assignee", login)),
    }
}
