//! Who is assigned to an issue or a pull request, and who could be.

use soundstage_world::{AccountId, AccountKind, Issue, IssueId, ListChange, Repo, RepoId};

use super::interfaces::matches_query;
use super::issues::ISSUE_OR_PULL;
use super::repos::REPOSITORY;
use crate::graphql::engine::{
    Edge, Error, Field, Planned, Rank, Registry, Resolved, change, payload,
};

const ACTORS: &[AccountKind] = &[AccountKind::User, AccountKind::Bot];

pub(super) fn register(r: &mut Registry) {
    r.rows::<IssueId>(
        ISSUE_OR_PULL,
        &[
            ("assignedActors", |it, f| f.connection(it.assignees.iter().copied())),
            ("assignees", |it, f| {
                f.connection(
                    it.assignees
                        .iter()
                        .copied()
                        .filter(|id| f.world[*id].kind == AccountKind::User),
                )
            }),
            ("suggestedActors", |it, f| assignable(&f.world[it.repo], f, ACTORS)),
        ],
    );
    r.rows::<RepoId>(
        REPOSITORY,
        &[
            ("assignableUsers", |repo, f| assignable(repo, f, &[AccountKind::User])),
            ("suggestedActors", |repo, f| match f.arg("capabilities").strs().as_deref() {
                Some(["CAN_BE_ASSIGNED"]) => assignable(repo, f, ACTORS),
                _ => Err(f.unsupported("capabilities")),
            }),
        ],
    );
    r.mutation("addAssigneesToAssignable", "issues/add-assignees", 201, |f| {
        reassign(f, ListChange::Add, "assigneeIds")
    });
    r.mutation("removeAssigneesFromAssignable", "issues/remove-assignees", 200, |f| {
        reassign(f, ListChange::Remove, "assigneeIds")
    });
    r.mutation("replaceActorsForAssignable", "issues/update", 200, |f| {
        reassign(f, ListChange::Replace, "actorIds")
    });
}

fn assignable(repo: &Repo, f: &Field, kinds: &[AccountKind]) -> Resolved {
    let query = f.arg("query");
    let people = f.world.assignable_accounts(repo).into_iter();
    let people =
        people.filter(|user| kinds.contains(&user.kind) && matches_query(query, &user.login));
    f.ranked(
        people.map(|user| Edge::new(Rank::text(user.login.to_lowercase(), user.id.0), user.id)),
    )
}

/// The logins of the accounts in a mutation's list of ids and in its `actorLogins`.
pub(super) fn logins(f: &Field, ids: &str) -> Result<Option<Vec<String>>, Error> {
    let (ids, named) = (f.input(ids).list(), f.input("actorLogins").strs());
    if ids.is_none() && named.is_none() {
        return Ok(None);
    }
    let mut logins = Vec::new();
    for id in ids.unwrap_or_default() {
        logins.push(f.world[f.node::<AccountId>(id)?].login.clone());
    }
    for login in named.unwrap_or_default() {
        let unresolved =
            |_| Error::unresolved(format_args!("a user or bot with the login '{login}'"));
        logins.push(f.world.user_or_bot(login).map_err(unresolved)?.login.clone());
    }
    f.audit("assignees", logins.clone());
    Ok(Some(logins))
}

fn reassign(f: &Field, how: ListChange, ids: &str) -> Planned {
    let &Issue { repo, number, .. } = &f.world[f.node::<IssueId>(f.input("assignableId"))?];
    let logins = logins(f, ids)?.unwrap_or_default();
    change(move |world, actor| {
        payload("assignable", world.change_assignees(actor, repo, number, how, &logins)?)
    })
}
