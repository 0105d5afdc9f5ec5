//! Opening, editing, closing, reopening, transferring and deleting issues.

use soundstage_world::{Issue, IssueId, IssueUpdate, NewIssue, RepoId, State, StateReason};

use super::issues::set_state;
use super::{assignees, issue_types, labels, milestones};
use crate::graphql::engine::{Arg, Error, Field, Output, Planned, Registry, change, payload};

pub(super) fn register(r: &mut Registry) {
    r.mutation("createIssue", "issues/create", 201, create);
    r.mutation("updateIssue", "issues/update", 200, update);
    r.mutation("closeIssue", "issues/update", 200, |f| {
        let update = IssueUpdate {
            state_reason: reason(f, f.input("stateReason")),
            duplicate_of: f.optional_node(f.input("duplicateIssueId"))?,
            ..set_state(State::Closed)
        };
        apply(f, issue(f, "issueId")?, update)
    });
    r.mutation("reopenIssue", "issues/update", 200, |f| {
        apply(f, issue(f, "issueId")?, set_state(State::Open))
    });
    r.mutation("deleteIssue", "issues/update", 200, |f| {
        let id = issue(f, "issueId")?;
        change(move |world, actor| {
            world.delete_issue(actor, id)?;
            payload("repository", world[id].repo)
        })
    });
    r.mutation("transferIssue", "issues/update", 200, |f| {
        let (id, to) = (issue(f, "issueId")?, f.node(f.input("repositoryId"))?);
        let create_labels = f.input("createLabelsIfMissing").flag();
        change(move |world, actor| {
            world.transfer_issue(actor, id, to, create_labels)?;
            payload("issue", id)
        })
    });
}

/// The issue, which is no pull request, that a field of the input names.
pub(super) fn issue(f: &Field, name: &str) -> Result<IssueId, Error> {
    f.node_of_type("Issue", f.input(name))
}

fn create(f: &Field) -> Planned {
    let repo: RepoId = f.node(f.input("repositoryId"))?;
    let new = NewIssue {
        title: f.input("title").text().into(),
        body: f.input("body").string(),
        labels: labels::names(f, repo)?.unwrap_or_default(),
        assignees: assignees::logins(f, "assigneeIds")?.unwrap_or_default(),
        milestone: milestones::given(f, repo)?.flatten(),
        issue_type: issue_types::given(f, repo, f.input("issueTypeId"))?.flatten(),
        parent: f.optional_node(f.input("parentIssueId"))?,
        template: f.input("issueTemplate").string(),
    };
    let projects = super::project_items::given_projects(f)?;
    change(move |world, actor| {
        let issue = world.create_issue(actor, repo, new)?;
        payload("issue", super::project_items::place(world, actor, issue, &projects)?)
    })
}

fn update(f: &Field) -> Planned {
    let id = issue(f, "id")?;
    let repo = f.world[id].repo;
    let detailed = f.input("stateInput");
    let update = IssueUpdate {
        title: f.input("title").string(),
        body: f.input("body").string(),
        state: state(detailed.get("value")).or(state(f.input("state"))),
        state_reason: reason(f, detailed.get("stateReason")),
        labels: labels::names(f, repo)?,
        assignees: assignees::logins(f, "assigneeIds")?,
        milestone: milestones::given(f, repo)?,
        issue_type: issue_types::given(f, repo, f.input("issueType").get("issueTypeId"))?
            .or(issue_types::given(f, repo, f.input("issueTypeId"))?),
        duplicate_of: f.optional_node(detailed.get("duplicateIssueId"))?,
    };
    apply(f, id, update)
}

pub(super) fn apply(f: &Field, id: IssueId, update: IssueUpdate) -> Planned {
    let &Issue { repo, number, .. } = &f.world[id];
    audit_state(f, update.state);
    change(move |world, actor| {
        world.update_issue(actor, repo, number, update)?;
        Ok(Output::record([("issue", id.into()), ("actor", actor.account.into())]))
    })
}

/// Reads `OPEN` or `CLOSED`.
pub(super) fn state(given: Arg) -> Option<State> {
    given.str().map(|state| if state == "OPEN" { State::Open } else { State::Closed })
}

/// Records a new state as REST spells it.
pub(super) fn audit_state(f: &Field, state: Option<State>) {
    if let Some(state) = state {
        f.audit("state", serde_json::json!(state));
    }
}

fn reason(f: &Field, given: Arg) -> Option<StateReason> {
    let reason = match given.str()? {
        "NOT_PLANNED" => StateReason::NotPlanned,
        "DUPLICATE" => StateReason::Duplicate,
        _ => StateReason::Completed,
    };
    f.audit("state_reason", serde_json::json!(reason));
    Some(reason)
}
