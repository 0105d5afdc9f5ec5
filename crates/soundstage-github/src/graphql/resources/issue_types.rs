//! An organisation's issue types.

use soundstage_world::{
    AccountId, AccountKind, Actor, IssueId, IssueType, IssueTypeFields, IssueTypeId, IssueUpdate,
    RepoId, World,
};

use super::interfaces::row_node;
use super::repos::REPOSITORY;
use super::{issue_lists, issue_mutations};
use crate::graphql::engine::{
    Arg, Edge, Error, Field, Rank, Registry, Resolved, change, ok, payload,
};
use crate::node_id::node_id;

fn visible<'a>(
    world: &'a World,
    _: &Actor,
    id: IssueTypeId,
) -> soundstage_world::Result<&'a IssueType> {
    world.find(id)
}

row_node!(IssueTypeId, "IssueType", visible);

pub(super) fn register(r: &mut Registry) {
    r.node::<IssueTypeId>(&[("IssueType", "IT")]);
    r.rows::<IssueId>(&["Issue"], &[("issueType", |it, _| ok(it.issue_type))]);
    r.rows::<AccountId>(&["Organization"], &[("issueTypes", |org, f| list(f, org.id, |_| true))]);
    r.rows::<RepoId>(
        REPOSITORY,
        &[
            ("issueType", |repo, f| {
                ok(f.world.issue_type_named(repo.owner, f.arg("name").text()).map(|it| it.id))
            }),
            ("issueTypes", |repo, f| {
                let types = list(f, repo.owner, |it| it.fields.is_enabled)?;
                ok((f.world[repo.owner].kind == AccountKind::Organization).then_some(types))
            }),
        ],
    );
    r.rows::<IssueTypeId>(
        &["IssueType"],
        &[
            ("color", |it, _| ok(format!("{:?}", it.fields.color).to_uppercase())),
            ("description", |it, _| ok(it.fields.description.as_ref())),
            ("isEnabled", |it, _| ok(it.fields.is_enabled)),
            ("issues", |it, f| {
                issue_lists::issues(f, &[f.node(f.arg("repositoryId"))?], &|issue| {
                    issue.issue_type == Some(it.id)
                })
            }),
            ("name", |it, _| ok(&it.fields.name)),
        ],
    );
    r.mutation("createIssueType", "orgs/create-issue-type", 200, |f| {
        let (org, fields) = (f.node(f.input("ownerId"))?, fields(f, IssueTypeFields::default()));
        change(move |world, actor| {
            payload("issueType", world.create_issue_type(actor, org, fields)?)
        })
    });
    r.mutation("updateIssueType", "orgs/update-issue-type", 200, |f| {
        let id: IssueTypeId = f.node(f.input("issueTypeId"))?;
        let fields = fields(f, f.world[id].fields.clone());
        change(move |world, actor| {
            payload("issueType", world.update_issue_type(actor, id, fields).map(|()| id)?)
        })
    });
    r.mutation("deleteIssueType", "orgs/delete-issue-type", 204, |f| {
        let id = f.node(f.input("issueTypeId"))?;
        change(move |world, actor| {
            world.delete_issue_type(actor, id)?;
            payload("deletedIssueTypeId", node_id("IT", id))
        })
    });
    r.mutation("updateIssueIssueType", "issues/update", 200, |f| {
        let id = issue_mutations::issue(f, "issueId")?;
        let name = given(f, f.world[id].repo, f.input("issueTypeId"))?.flatten();
        issue_mutations::apply(
            f,
            id,
            IssueUpdate { issue_type: Some(name), ..IssueUpdate::default() },
        )
    });
}

fn list(f: &Field, owner: AccountId, shown: fn(&IssueType) -> bool) -> Resolved {
    let by_name = f.order() == Some("NAME");
    let rank = |it: &IssueType| {
        if by_name { Rank::text(it.fields.name.to_lowercase(), it.id.0) } else { Rank::id(it.id.0) }
    };
    f.ranked(f.world.issue_types(owner).filter(|it| shown(it)).map(|it| Edge::new(rank(it), it.id)))
}

fn fields(f: &Field, old: IssueTypeFields) -> IssueTypeFields {
    let color = f
        .input("color")
        .str()
        .and_then(|name| serde_json::from_value(name.to_lowercase().into()).ok());
    IssueTypeFields {
        name: f.input("name").string().unwrap_or(old.name),
        description: f.input("description").string().or(old.description),
        color: color.unwrap_or(old.color),
        is_enabled: f.input("isEnabled").bool().unwrap_or(old.is_enabled),
    }
}

/// The name of the type that `id` names, which must be one of `repo`'s owner. Null asks for none.
pub(super) fn given(f: &Field, repo: RepoId, id: Arg) -> Result<Option<Option<String>>, Error> {
    match f.optional_node::<IssueTypeId>(id)?.map(|id| &f.world[id]) {
        None => Ok(id.is_given().then_some(None)),
        Some(it) if it.org == f.world[repo].owner => {
            f.audit("type", it.fields.name.as_str());
            Ok(Some(Some(it.fields.name.clone())))
        }
        Some(_) => Err(Error::no_node(id)),
    }
}
