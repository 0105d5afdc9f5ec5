//! Milestones.

use soundstage_world::{
    Demand, Issue, IssueId, Milestone, MilestoneId, Prose, RepoId, State, Timestamp, World,
};

use super::interfaces::{self, Page, matches_query, row_node};
use super::issue_lists;
use super::issues::ISSUE_OR_PULL;
use super::repos::REPOSITORY;
use crate::graphql::engine::{Arg, Edge, Error, Field, Rank, Registry, Resolved, ok};

const MILESTONE: &[&str] = &["Milestone"];

row_node!(MilestoneId, "Milestone", World::milestone_by_id);

impl Page for MilestoneId {
    fn path(&self, world: &World) -> String {
        format!("{}/milestone/{}", world[*self].repo.path(world), world[*self].number)
    }
}

pub(super) fn register(r: &mut Registry) {
    r.node::<MilestoneId>(&[("Milestone", "MI")]);
    interfaces::page::<MilestoneId>(r, MILESTONE);
    r.rows::<IssueId>(ISSUE_OR_PULL, &[("milestone", |it, _| ok(it.milestone))]);
    r.rows::<RepoId>(
        REPOSITORY,
        &[
            ("milestone", |repo, f| {
                let number = f.arg("number").int().and_then(|number| number.try_into().ok());
                ok(f.world
                    .milestones(f.actor, repo.id)?
                    .find(|it| Some(it.number) == number)
                    .map(|it| it.id))
            }),
            ("milestones", |repo, f| list(repo.id, f)),
        ],
    );
    r.rows::<MilestoneId>(
        MILESTONE,
        &[
            ("closed", |it, _| ok(it.closed_at.is_some())),
            ("closedAt", |it, _| ok(it.closed_at)),
            ("closedIssueCount", |it, f| {
                ok(f.world.milestone_issues(it.id, Some(State::Closed)).count())
            }),
            ("createdAt", |it, _| ok(it.created_at)),
            ("creator", |it, _| ok(it.creator)),
            ("description", |it, _| ok(it.description.as_ref())),
            ("descriptionHTML", |it, f| {
                ok(it.description.as_ref().map(|text| {
                    f.world.markdown_html(f.actor, text, Prose::Comment(Some(it.repo)))
                }))
            }),
            ("dueOn", |it, _| ok(it.due_on)),
            ("issues", |it, f| {
                issue_lists::issues(f, &[it.repo], &|issue| issue.milestone == Some(it.id))
            }),
            ("number", |it, _| ok(it.number)),
            ("openIssueCount", |it, f| {
                ok(f.world.milestone_issues(it.id, Some(State::Open)).count())
            }),
            ("progressPercentage", |it, f| ok(f.world.milestone_progress(it.id))),
            ("pullRequests", |it, f| {
                issue_lists::pulls(f, &[it.repo], &|pull| {
                    f.world[pull.issue].milestone == Some(it.id)
                })
            }),
            ("repository", |it, _| ok(it.repo)),
            ("state", |it, _| ok(state(it))),
            ("title", |it, _| ok(&it.title)),
            ("updatedAt", |it, _| ok(it.updated_at)),
            ("viewerCanClose", |it, f| ok(f.world.may_manage_milestones(f.actor, it.repo))),
            ("viewerCanReopen", |it, f| ok(f.world.may_manage_milestones(f.actor, it.repo))),
        ],
    );
}

fn state(milestone: &Milestone) -> &'static str {
    if milestone.state() == State::Open { "OPEN" } else { "CLOSED" }
}

fn list(repo: RepoId, f: &Field) -> Resolved {
    let (states, query, order) = (f.arg("states").strs(), f.arg("query"), f.order());
    let rank = |it: &Milestone| match order {
        Some("DUE_DATE") => Rank::time(it.due_on.unwrap_or(Timestamp::MIN), it.id.0),
        Some("UPDATED_AT") => Rank::time(it.updated_at, it.id.0),
        _ => Rank::id(it.id.0),
    };
    let milestones = f.world.milestones(f.actor, repo)?.filter(|it| {
        states.as_ref().is_none_or(|states| states.contains(&state(it)))
            && matches_query(query, &it.title)
    });
    f.ranked(milestones.map(|it| Edge::new(rank(it), it.id)))
}

/// The number of the milestone in a mutation's `milestoneId`, which must be `repo`'s. Null asks for none.
pub(super) fn given(f: &Field, repo: RepoId) -> Result<Option<Option<u64>>, Error> {
    let id = f.input("milestoneId");
    let Some(milestone) = f.optional_node::<MilestoneId>(id)?.map(|id| &f.world[id]) else {
        return Ok(id.is_given().then_some(None));
    };
    f.audit("milestone", milestone.number);
    if milestone.repo == repo { Ok(Some(Some(milestone.number))) } else { Err(Error::no_node(id)) }
}

/// Whether an issue passes the `milestone`, which is a database id, and `milestoneNumber` of `IssueFilters`.
pub(super) fn passes(
    f: &Field,
    issue: &Issue,
    by_id: Option<&Demand<String>>,
    by_number: Option<&Demand<String>>,
) -> bool {
    let milestone = issue.milestone.map(|id| &f.world[id]);
    by_id.is_none_or(|it| it.accepts(milestone, |it, id| it.id.to_string() == *id))
        && by_number
            .is_none_or(|it| it.accepts(milestone, |it, number| it.number.to_string() == *number))
}

/// A member of `IssueFilters` in which null means "has none" and `*` "has any".
pub(super) fn demand(given: Arg) -> Option<Demand<String>> {
    given.is_given().then(|| match given.str() {
        None | Some("none") => Demand::None,
        Some("*") => Demand::Any,
        Some(value) => Demand::Is(value.into()),
    })
}
