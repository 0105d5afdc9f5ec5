//! Sub-issues, dependencies and duplicates.

use soundstage_world::{Actor, Issue, IssueId, Placement, Relation, World};

use super::issue_mutations::issue;
use crate::graphql::engine::{
    Edge, Error, Field, Output, Planned, Rank, Registry, Resolved, change, ok, payload,
};
use crate::urls::WEB;

pub(super) fn register(r: &mut Registry) {
    r.rows::<IssueId>(
        &["Issue"],
        &[
            ("blockedBy", |it, f| dependencies(it, f, Relation::BlockedBy)),
            ("blocking", |it, f| dependencies(it, f, Relation::Blocking)),
            ("duplicateOf", |it, f| {
                ok(it
                    .duplicate_of
                    .filter(|id| f.world.probe(|| f.world.issue_by_id(f.actor, *id).is_ok())))
            }),
            ("issueDependenciesSummary", |it, f| {
                let (total_blocked_by, blocked_by) = f.world.count_related(it, Relation::BlockedBy);
                let (total_blocking, blocking) = f.world.count_related(it, Relation::Blocking);
                Ok(Output::record([
                    ("blockedBy", blocked_by.into()),
                    ("blocking", blocking.into()),
                    ("totalBlockedBy", total_blocked_by.into()),
                    ("totalBlocking", total_blocking.into()),
                ]))
            }),
            ("parent", |it, f| ok(f.world.parent_issue(f.actor, it).map(|parent| parent.id))),
            ("relatesTo", |it, f| dependencies(it, f, Relation::RelatesTo)),
            ("subIssues", |it, f| {
                f.connection(
                    f.world.related(f.actor, it, Relation::SubIssue).iter().map(|it| it.id),
                )
            }),
            ("subIssuesSummary", |it, f| {
                let (total, open) = f.world.count_related(it, Relation::SubIssue);
                Ok(Output::record([
                    ("total", total.into()),
                    ("completed", (total - open).into()),
                    ("percentCompleted", (100 * (total - open) / total.max(1)).into()),
                ]))
            }),
        ],
    );
    r.mutation("addSubIssue", "issues/add-sub-issue", 201, |f| {
        let ((parent, child), replace) = (family(f)?, f.input("replaceParent").flag());
        change(move |world, actor| {
            world.add_sub_issue(actor, parent, child, replace)?;
            pair(parent, "subIssue", child)
        })
    });
    r.mutation("removeSubIssue", "issues/remove-sub-issue", 200, |f| {
        let (parent, child) = family(f)?;
        change(move |world, actor| {
            world.unrelate(actor, parent, Relation::SubIssue, child)?;
            pair(parent, "subIssue", child)
        })
    });
    r.mutation("reprioritizeSubIssue", "issues/reprioritize-sub-issue", 200, |f| {
        let (parent, child) = family(f)?;
        let placement = Placement::one_of(
            f.optional_node(f.input("afterId"))?,
            f.optional_node(f.input("beforeId"))?,
        )?;
        change(move |world, actor| {
            world.reprioritize_sub_issue(actor, parent, child, placement)?;
            payload("issue", parent)
        })
    });
    r.mutation("addBlockedBy", "issues/add-blocked-by-dependency", 201, |f| {
        tie(f, Relation::BlockedBy, World::relate)
    });
    r.mutation("removeBlockedBy", "issues/remove-dependency-blocked-by", 200, |f| {
        tie(f, Relation::BlockedBy, World::unrelate)
    });
    r.mutation("addRelatesTo", "issues/add-relates-to", 201, |f| {
        tie(f, Relation::RelatesTo, World::relate)
    });
    r.mutation("removeRelatesTo", "issues/remove-relates-to", 200, |f| {
        tie(f, Relation::RelatesTo, World::unrelate)
    });
    r.mutation("unmarkIssueAsDuplicate", "issues/update", 200, |f| {
        let (duplicate, canonical) =
            (f.node(f.input("duplicateId"))?, f.node(f.input("canonicalId"))?);
        change(move |world, actor| {
            world.unmark_duplicate(actor, duplicate, canonical)?;
            payload("duplicate", duplicate)
        })
    });
}

fn dependencies(issue: &Issue, f: &Field, relation: Relation) -> Resolved {
    let by_age = f.order() == Some("CREATED_AT");
    let issues = (1..).zip(f.world.related(f.actor, issue, relation));
    f.ranked(
        issues.map(|(place, it)| Edge::new(Rank::id(if by_age { it.id.0 } else { place }), it.id)),
    )
}

fn pair(issue: IssueId, name: &'static str, other: IssueId) -> Resolved {
    Ok(Output::record([("issue", issue.into()), (name, other.into())]))
}

/// The parent and the sub-issue in a mutation's input.
fn family(f: &Field) -> Result<(IssueId, IssueId), Error> {
    let child = match f.input("subIssueUrl").str() {
        Some(url) => at_url(f, url)
            .ok_or_else(|| Error::unresolved(format_args!("an Issue with the URL '{url}'")))?,
        None => issue(f, "subIssueId")?,
    };
    f.audit("sub_issue_id", child.0);
    Ok((issue(f, "issueId")?, child))
}

/// Makes or breaks a tie between the two issues in a mutation's input.
fn tie(
    f: &Field,
    relation: Relation,
    apply: fn(&mut World, &Actor, IssueId, Relation, IssueId) -> soundstage_world::Result<()>,
) -> Planned {
    let name = if relation == Relation::BlockedBy { "blockingIssue" } else { "relatedIssue" };
    let (id, other) = (issue(f, "issueId")?, issue(f, &format!("{name}Id"))?);
    f.audit("issue_id", other.0);
    change(move |world, actor| {
        apply(world, actor, id, relation, other)?;
        pair(id, name, other)
    })
}

fn at_url(f: &Field, url: &str) -> Option<IssueId> {
    let ["", owner, name, "issues", number] =
        url.strip_prefix(WEB)?.split('/').collect::<Vec<_>>()[..]
    else {
        return None;
    };
    Some(f.world.issue(f.actor, f.world.repo_id(owner, name).ok()?, number.parse().ok()?).ok()?.id)
}
