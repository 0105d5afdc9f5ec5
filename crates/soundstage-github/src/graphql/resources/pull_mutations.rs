//! Opening, editing and closing pull requests.

use soundstage_world::{
    Actor, Error as Refusal, IssueId, IssueUpdate, NewPull, NewRevert, PullUpdate, RepoId, State,
    UpdateMethod,
};

use super::issue_mutations::{audit_state, state};
use super::{assignees, labels, pulls};
use crate::graphql::engine::{Error, Field, Output, Planned, Registry, Resolved, change, payload};

pub(super) fn register(r: &mut Registry) {
    r.mutation("createPullRequest", "pulls/create", 201, create);
    r.mutation("updatePullRequest", "pulls/update", 200, update);
    r.mutation("updatePullRequestBranch", "pulls/update-branch", 202, update_branch);
    r.mutation("revertPullRequest", "pulls/create", 201, revert);
    r.mutation("closePullRequest", "pulls/update", 200, |f| set_state(f, State::Closed));
    r.mutation("reopenPullRequest", "pulls/update", 200, |f| set_state(f, State::Open));
    r.mutation("markPullRequestReadyForReview", "pulls/update", 200, |f| set_draft(f, false));
    r.mutation("convertPullRequestToDraft", "pulls/update", 200, |f| set_draft(f, true));
}

/// The repository, number and node of the pull request in the input.
fn target(f: &Field) -> Result<(RepoId, u64, IssueId), Error> {
    pulls::given(f).map(|pull| (pull.base.repo, pull.number, pull.issue))
}

pub(super) fn changed(pull: IssueId, actor: &Actor) -> Resolved {
    Ok(Output::record([("pullRequest", pull.into()), ("actor", actor.account.into())]))
}

fn create(f: &Field) -> Planned {
    let repo = f.node(f.input("repositoryId"))?;
    let (head, base) =
        (f.input("headRefName").text().to_owned(), f.input("baseRefName").text().to_owned());
    let head_repo = f.optional_node::<RepoId>(f.input("headRepositoryId"))?;
    f.audit("head", head.as_str());
    f.audit("base", base.as_str());
    let new = NewPull {
        title: f.input("title").text().into(),
        body: f.input("body").string(),
        issue: None,
        head: head.clone(),
        head_repo: head_repo.map(|repo| f.world.full_name(repo)),
        base: base.clone(),
        draft: f.input("draft").flag(),
        maintainer_can_modify: f.input("maintainerCanModify").flag(),
    };
    change(move |world, actor| {
        let id = world.create_pull(actor, repo, new).map_err(|refusal| {
            match faulty_field(&refusal) {
                Some(end @ ("head" | "base")) => missing_branch(end, &head, &base),
                _ => refusal.into(),
            }
        })?;
        payload("pullRequest", world[id].issue)
    })
}

fn faulty_field(refusal: &Refusal) -> Option<&'static str> {
    let Refusal::Validation(faults) = refusal else { return None };
    faults.first()?.field
}

/// Where REST names the field, GraphQL lists everything that follows from a missing branch.
fn missing_branch(end: &str, head: &str, base: &str) -> Error {
    let end = if end == "head" { "Head" } else { "Base" };
    Error::unprocessable(format!(
        "Head sha can't be blank, Base sha can't be blank, No commits between {base} and {head}, {end} ref must be a branch"
    ))
}

fn update(f: &Field) -> Planned {
    let (repo, number, id) = target(f)?;
    let update = PullUpdate {
        title: f.input("title").string(),
        body: f.input("body").string(),
        state: state(f.input("state")),
        base: f.input("baseRefName").string(),
        maintainer_can_modify: f.input("maintainerCanModify").bool(),
    };
    audit_state(f, update.state);
    if let Some(base) = &update.base {
        f.audit("base", base.as_str());
    }
    let triage = IssueUpdate {
        labels: labels::names(f, repo)?,
        assignees: assignees::logins(f, "assigneeIds")?,
        milestone: super::milestones::given(f, repo)?,
        ..IssueUpdate::default()
    };
    change(move |world, actor| {
        world.check_issue_update(actor, repo, number, &triage)?;
        world.update_pull(actor, repo, number, update)?;
        world.update_issue(actor, repo, number, triage)?;
        changed(id, actor)
    })
}

fn update_branch(f: &Field) -> Planned {
    let (id, expected) = (pulls::given(f)?.id, f.input("expectedHeadOid").string());
    let rebases = f.input("updateMethod").str() == Some("REBASE");
    let method = if rebases { UpdateMethod::Rebase } else { UpdateMethod::Merge };
    change(move |world, actor| {
        world.update_pull_branch(actor, id, method, expected.as_deref())?;
        payload("pullRequest", world[id].issue)
    })
}

fn revert(f: &Field) -> Planned {
    let id = pulls::given(f)?.id;
    let new = NewRevert {
        title: f.input("title").string(),
        body: f.input("body").string(),
        draft: f.input("draft").flag(),
    };
    change(move |world, actor| {
        let revert = world.revert_pull(actor, id, new)?;
        Ok(Output::record([
            ("pullRequest", world[id].issue.into()),
            ("revertPullRequest", world[revert].issue.into()),
        ]))
    })
}

fn set_state(f: &Field, state: State) -> Planned {
    let (repo, number, id) = target(f)?;
    audit_state(f, Some(state));
    change(move |world, actor| {
        let update = PullUpdate { state: Some(state), ..PullUpdate::default() };
        world.update_pull(actor, repo, number, update).map_err(|refusal| match refusal {
            Refusal::Validation(_) if state == State::Open => {
                Error::unprocessable("Could not open the pull request.")
            }
            refusal => refusal.into(),
        })?;
        changed(id, actor)
    })
}

fn set_draft(f: &Field, draft: bool) -> Planned {
    let (repo, number, id) = target(f)?;
    f.audit("draft", draft);
    change(move |world, actor| {
        world.set_draft(actor, repo, number, draft)?;
        changed(id, actor)
    })
}
