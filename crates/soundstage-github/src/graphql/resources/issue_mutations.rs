//! Opening, editing, closing and reopening issues.

use soundstage_world::{Issue, IssueId, IssueUpdate, NewIssue, RepoId, State, StateReason};

use super::issues::set_state;
use super::{assignees, labels};
use crate::graphql::engine::{Arg, Field, Output, Planned, Registry, change, payload};

pub(super) fn register(r: &mut Registry) {
    r.mutation("createIssue", "issues/create", 201, create);
    r.mutation("updateIssue", "issues/update", 200, update);
    r.mutation("closeIssue", "issues/update", 200, |f| {
        let update = IssueUpdate {
            state_reason: reason(f, f.input("stateReason")),
            ..set_state(State::Closed)
        };
        apply(f, f.node_of_type("Issue", f.input("issueId"))?, update)
    });
    r.mutation("reopenIssue", "issues/update", 200, |f| {
        apply(f, f.node_of_type("Issue", f.input("issueId"))?, set_state(State::Open))
    });
}

fn create(f: &Field) -> Planned {
    let repo: RepoId = f.node(f.input("repositoryId"))?;
    let new = NewIssue {
        title: f.input("title").text().into(),
        body: f.input("body").string(),
        labels: labels::names(f, repo)?.unwrap_or_default(),
        assignees: assignees::logins(f, "assigneeIds")?.unwrap_or_default(),
        ..NewIssue::default()
    };
    change(move |world, actor| payload("issue", world.create_issue(actor, repo, new)?))
}

fn update(f: &Field) -> Planned {
    let id: IssueId = f.node_of_type("Issue", f.input("id"))?;
    let detailed = f.input("stateInput");
    let update = IssueUpdate {
        title: f.input("title").string(),
        body: f.input("body").string(),
        state: state(detailed.get("value")).or(state(f.input("state"))),
        state_reason: reason(f, detailed.get("stateReason")),
        labels: labels::names(f, f.world[id].repo)?,
        assignees: assignees::logins(f, "assigneeIds")?,
        ..IssueUpdate::default()
    };
    apply(f, id, update)
}

fn apply(f: &Field, id: IssueId, update: IssueUpdate) -> Planned {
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
