//! The `issues` and `pullRequests` connections, wherever they hang.

use soundstage_world::{
    AccountId, AssigneeFilter, Demand, Issue, IssueFilter, IssueKind, LabelId, Pull, PullFilter,
    RepoId,
};

use super::repos::REPOSITORY;
use super::{issues, milestones};
use crate::graphql::engine::{Edge, Field, Rank, Registry, Resolved};

pub(super) fn register(r: &mut Registry) {
    r.rows::<RepoId>(
        REPOSITORY,
        &[
            ("issues", |repo, f| issues(f, &[repo.id], &|_| true)),
            ("pullRequests", |repo, f| pulls(f, &[repo.id], &|_| true)),
        ],
    );
    r.rows::<LabelId>(
        &["Label"],
        &[
            ("issues", |label, f| {
                issues(f, &[label.repo], &|issue| issue.labels.contains(&label.id))
            }),
            ("pullRequests", |label, f| {
                pulls(f, &[label.repo], &|pull| f.world[pull.issue].labels.contains(&label.id))
            }),
        ],
    );
    r.rows::<AccountId>(
        &["User"],
        &[
            ("issues", |user, f| {
                issues(f, &readable(f, IssueKind::Issue), &|issue| issue.author == user.id)
            }),
            ("pullRequests", |user, f| {
                pulls(f, &readable(f, IssueKind::Pull), &|pull| {
                    f.world[pull.issue].author == user.id
                })
            }),
        ],
    );
}

/// The repositories in which the caller may read things of this kind.
pub(super) fn readable(f: &Field, kind: IssueKind) -> Vec<RepoId> {
    let need = soundstage_world::Need::read(kind.permission());
    f.world
        .repos(f.actor)
        .map(|repo| repo.id)
        .filter(|repo| f.world.can(f.actor, *repo, need))
        .collect()
}

/// The issues of `repos` that `belongs` accepts, filtered and ordered by the field's arguments.
pub(super) fn issues(f: &Field, repos: &[RepoId], belongs: &dyn Fn(&Issue) -> bool) -> Resolved {
    let by = f.arg("filterBy");
    let filter = IssueFilter {
        kind: Some(IssueKind::Issue),
        assignee: milestones::demand(by.get("assignee")).map(|demand| match demand {
            Demand::None => AssigneeFilter::None,
            Demand::Any => AssigneeFilter::Any,
            Demand::Is(login) => AssigneeFilter::Login(login),
        }),
        issue_type: milestones::demand(by.get("type")),
        creator: by.get("createdBy").string(),
        mentioned: by.get("mentioned").string(),
        since: by.get("since").time(),
        ..IssueFilter::default()
    };
    let states = by.get("states").strs().or(f.arg("states").strs());
    let labels = by.get("labels").strs().or(f.arg("labels").strs());
    let mut found = Vec::new();
    for repo in repos {
        found.extend(f.world.issues(f.actor, *repo, &filter)?.filter(|issue| belongs(issue)));
    }
    let [id, number] =
        ["milestone", "milestoneNumber"].map(|name| milestones::demand(by.get(name)));
    found.retain(|issue| {
        passes(f, issue, states.as_deref(), labels.as_deref())
            && milestones::passes(f, issue, id.as_ref(), number.as_ref())
    });
    ordered(f, found)
}

/// The pull requests of `repos` that `belongs` accepts, filtered and ordered by the field's arguments.
pub(super) fn pulls(f: &Field, repos: &[RepoId], belongs: &dyn Fn(&Pull) -> bool) -> Resolved {
    let filter = PullFilter {
        head_branch: f.arg("headRefName").string(),
        base: f.arg("baseRefName").string(),
        ..PullFilter::default()
    };
    let (states, labels) = (f.arg("states").strs(), f.arg("labels").strs());
    let mut found = Vec::new();
    for repo in repos {
        let pulls = f.world.pulls(f.actor, *repo, &filter)?.filter(|pull| belongs(pull));
        found.extend(pulls.map(|pull| &f.world[pull.issue]));
    }
    found.retain(|issue| passes(f, issue, states.as_deref(), labels.as_deref()));
    ordered(f, found)
}

/// Unlike REST, which wants all the labels, GraphQL wants any of them.
fn passes(f: &Field, issue: &Issue, states: Option<&[&str]>, labels: Option<&[&str]>) -> bool {
    let carries = |name: &&str| {
        f.world[issue.repo].label_id(name).is_some_and(|id| issue.labels.contains(&id))
    };
    states.is_none_or(|states| states.is_empty() || states.contains(&issues::state(issue, f.world)))
        && labels.is_none_or(|labels| labels.iter().any(carries))
}

/// A connection of issues or pull requests, in the order that `orderBy` asks for.
pub(super) fn ordered(f: &Field, issues: Vec<&Issue>) -> Resolved {
    let order = f.order();
    let rank = |issue: &Issue| match order {
        // The clock counts whole seconds; the last event tells apart changes within one.
        Some("UPDATED_AT") => Rank::time(
            issue.updated_at,
            f.world.issue_events(issue).next_back().map_or(0, |(event, _)| event.id.0),
        ),
        Some("COMMENTS") => Rank::count(issue.comments.len(), issue.id.0),
        _ => Rank::time(issue.created_at, issue.id.0),
    };
    f.ranked(issues.into_iter().map(|issue| Edge::new(rank(issue), issue.id)))
}
