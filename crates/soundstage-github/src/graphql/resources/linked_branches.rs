//! The branches that are linked to an issue.

use soundstage_world::{IssueId, LinkedBranchId, World, parse_sha};

use super::interfaces::row_node;
use super::issue_mutations::issue;
use super::refs::Ref;
use crate::graphql::engine::{Edge, Error, Output, Rank, Registry, change, ok, payload};

row_node!(LinkedBranchId, "LinkedBranch", World::linked_branch_by_id);

pub(super) fn register(r: &mut Registry) {
    r.node::<LinkedBranchId>(&[("LinkedBranch", "LB")]);
    r.rows::<LinkedBranchId>(
        &["LinkedBranch"],
        &[("ref", |it, f| ok(Ref::branch(&f.world[it.repo], &it.branch)))],
    );
    r.rows::<IssueId>(
        &["Issue"],
        &[("linkedBranches", |it, f| {
            f.ranked(
                f.world
                    .linked_branches(f.actor, it.id)
                    .map(|link| Edge::new(Rank::id(link.id.0), link.id)),
            )
        })],
    );
    r.mutation("createLinkedBranch", "git/create-ref", 201, |f| {
        let (issue, name, oid) =
            (issue(f, "issueId")?, f.input("name").string(), f.input("oid").text());
        let repo = f.optional_node(f.input("repositoryId"))?.unwrap_or(f.world[issue].repo);
        let sha = parse_sha(oid).ok_or_else(|| Error::unprocessable("Object does not exist"))?;
        f.audit("sha", oid);
        if let Some(name) = name.as_deref().filter(|name| !name.is_empty()) {
            f.audit("ref", soundstage_world::branch_ref(name));
        }
        change(move |world, actor| {
            let link = world.create_linked_branch(actor, issue, repo, name, sha)?;
            Ok(Output::record([("issue", issue.into()), ("linkedBranch", link.into())]))
        })
    });
    r.mutation("deleteLinkedBranch", "issues/update", 200, |f| {
        let id = f.node(f.input("linkedBranchId"))?;
        change(move |world, actor| {
            world.delete_linked_branch(actor, id)?;
            payload("issue", world[id].issue)
        })
    });
}
