//! A repository's labels, and those on its issues and pull requests.

use soundstage_world::{
    Issue, IssueFilter, IssueId, Label, LabelFields, LabelId, ListChange, RepoId, State, World,
};

use super::interfaces::{self, Page, matches_query, row_node};
use super::issues::ISSUE_OR_PULL;
use super::repos::REPOSITORY;
use crate::graphql::engine::{
    Edge, Error, Field, Output, Planned, Rank, Registry, Resolved, change, ok, payload,
};

const LABEL: &[&str] = &["Label"];

row_node!(LabelId, "Label", World::label_by_id);

impl Page for LabelId {
    fn path(&self, world: &World) -> String {
        let label = &world[*self];
        format!("{}/labels/{}", label.repo.path(world), crate::urls::segment(&label.name))
    }
}

pub(super) fn register(r: &mut Registry) {
    r.node::<LabelId>(&[("Label", "LA")]);
    interfaces::page::<LabelId>(r, LABEL);
    r.rows::<LabelId>(
        LABEL,
        &[
            ("color", |it, _| ok(&it.color)),
            ("createdAt", |it, _| ok(it.created_at)),
            ("description", |it, _| ok(it.description.as_ref())),
            ("isDefault", |it, _| ok(it.is_default)),
            ("name", |it, _| ok(&it.name)),
            ("repository", |it, _| ok(it.repo)),
            ("updatedAt", |it, _| ok(it.updated_at)),
        ],
    );
    r.rows::<RepoId>(
        REPOSITORY,
        &[
            ("label", |repo, f| {
                let id = repo.label_id(f.arg("name").text());
                ok(id.map(|id| f.world.label_by_id(f.actor, id)).transpose()?.map(|label| label.id))
            }),
            ("labels", |repo, f| {
                let query = f.arg("query");
                let texts = |label: &Label| {
                    format!("{}\n{}", label.name, label.description.as_deref().unwrap_or_default())
                };
                ordered(
                    f,
                    f.world
                        .labels(f.actor, repo.id)?
                        .filter(|label| matches_query(query, &texts(label)))
                        .collect(),
                )
            }),
        ],
    );
    r.rows::<IssueId>(
        ISSUE_OR_PULL,
        &[("labels", |it, f| ordered(f, it.labels.iter().map(|id| &f.world[*id]).collect()))],
    );

    r.mutation("addLabelsToLabelable", "issues/add-labels", 200, |f| relabel(f, ListChange::Add));
    r.mutation("removeLabelsFromLabelable", "issues/remove-label", 200, |f| {
        relabel(f, ListChange::Remove)
    });
    r.mutation("clearLabelsFromLabelable", "issues/remove-all-labels", 204, |f| {
        relabel(f, ListChange::Replace)
    });
    r.mutation("createLabel", "issues/create-label", 201, |f| {
        let (repo, fields) = (f.node(f.input("repositoryId"))?, fields(f));
        change(move |world, actor| payload("label", world.create_label(actor, repo, fields)?))
    });
    r.mutation("updateLabel", "issues/update-label", 200, |f| {
        let (id, fields) = (f.node(f.input("id"))?, fields(f));
        change(move |world, actor| {
            payload("label", world.update_label(actor, id, fields).map(|()| id)?)
        })
    });
    r.mutation("deleteLabel", "issues/delete-label", 204, |f| {
        let id = f.node(f.input("id"))?;
        change(move |world, actor| {
            Ok(world.delete_label(actor, id).map(|()| Output::record([]))?)
        })
    });
}

pub(super) fn ordered(f: &Field, labels: Vec<&Label>) -> Resolved {
    let order = f.order();
    let rank = |label: &Label| match order {
        Some("NAME") => Rank::text(label.name.to_lowercase(), label.id.0),
        Some("ISSUE_COUNT") => {
            let filter = IssueFilter {
                labels: vec![label.name.clone()],
                state: Some(State::Open),
                ..IssueFilter::default()
            };
            Rank::count(
                f.world.issues(f.actor, label.repo, &filter).map_or(0, Iterator::count),
                label.id.0,
            )
        }
        _ => Rank::id(label.id.0),
    };
    f.ranked(labels.into_iter().map(|label| Edge::new(rank(label), label.id)))
}

/// The names of the labels in a mutation's `labelIds`, which must all be `repo`'s.
pub(super) fn names(f: &Field, repo: RepoId) -> Result<Option<Vec<String>>, Error> {
    let Some(ids) = f.input("labelIds").list() else { return Ok(None) };
    let name = |id| {
        let label = &f.world[f.node::<LabelId>(id)?];
        if label.repo == repo { Ok(label.name.clone()) } else { Err(Error::no_node(id)) }
    };
    let names = ids.into_iter().map(name).collect::<Result<Vec<_>, _>>()?;
    f.audit("labels", names.clone());
    Ok(Some(names))
}

fn relabel(f: &Field, how: ListChange) -> Planned {
    if let Ok(discussion) = f.node(f.input("labelableId")) {
        return super::discussions::relabel(f, discussion, how);
    }
    let &Issue { repo, number, .. } = &f.world[f.node::<IssueId>(f.input("labelableId"))?];
    let names = names(f, repo)?.unwrap_or_default();
    change(move |world, actor| {
        payload("labelable", world.change_labels(actor, repo, number, how, &names)?)
    })
}

fn fields(f: &Field) -> LabelFields {
    let [name, color, description] =
        ["name", "color", "description"].map(|key| f.input(key).string());
    LabelFields { name, color, description }
}
