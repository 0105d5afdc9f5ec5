//! A project's items and drafts.

use soundstage_world::{
    AccountId, Actor, Draft, FieldValue, Issue, IssueId, ItemContent, Project, ProjectFieldId,
    ProjectId, ProjectItem, ProjectItemId, World,
};

use super::interfaces::{object, row_node};
use super::issues::ISSUE_OR_PULL;
use super::project_fields::date;
use super::projects::PROJECT;
use super::search::matching;
use crate::graphql::engine::{
    Edge, Error, Field, Node, Object, Planned, Rank, Registry, Resolved, change, ok, payload,
};

pub(super) const ITEM: &[&str] = &["ProjectV2Item"];

row_node!(ProjectItemId, "ProjectV2Item", World::project_item_by_id);

/// The draft of this item.
#[derive(Clone, Copy)]
struct DraftOf(ProjectItemId);
object!(DraftOf, "DraftIssue");

impl Node for DraftOf {
    fn key(&self, world: &World) -> String {
        self.0.key(world)
    }

    fn find(key: &str, f: &Field) -> Option<Self> {
        <ProjectItemId as Node>::find(key, f).filter(|id| f.world[*id].draft().is_some()).map(Self)
    }
}

pub(super) fn register(r: &mut Registry) {
    r.node::<ProjectItemId>(&[("ProjectV2Item", "PVTI")]);
    r.rows::<ProjectItemId>(
        ITEM,
        &[
            ("content", |it, f| match it.draft() {
                Some(_) => ok(DraftOf(it.id)),
                None => ok(visible_issue(it, f).map(|issue| issue.id)),
            }),
            ("createdAt", |it, _| ok(it.created_at)),
            ("creator", |it, _| ok(it.creator)),
            ("databaseId", |it, _| ok(it.id.0)),
            ("fullDatabaseId", |it, _| ok(it.id.to_string())),
            ("isArchived", |it, _| ok(it.archived)),
            ("project", |it, _| ok(it.project)),
            ("type", |it, f| {
                ok(match visible_issue(it, f).map(|issue| issue.id.type_name(f.world)) {
                    Some("Issue") => "ISSUE",
                    Some(_) => "PULL_REQUEST",
                    None if it.draft().is_some() => "DRAFT_ISSUE",
                    None => "REDACTED",
                })
            }),
            ("updatedAt", |it, _| ok(it.updated_at)),
        ],
    );
    r.node::<DraftOf>(&[("DraftIssue", "DI")]);
    r.view::<DraftOf, Draft>(
        &["DraftIssue"],
        |it, world| world[it.0].draft(),
        &[
            ("assignees", |it, f| f.connection(it.assignees.clone())),
            ("body", |it, _| ok(&it.body)),
            ("title", |it, _| ok(&it.title)),
        ],
    );
    r.view::<DraftOf, ProjectItem>(
        &["DraftIssue"],
        |it, world| Some(&world[it.0]),
        &[
            ("createdAt", |it, _| ok(it.created_at)),
            ("creator", |it, _| ok(it.creator)),
            ("projectV2Items", |it, f| f.connection([it.id])),
            ("projectsV2", |it, f| f.connection([it.project])),
            ("updatedAt", |it, _| ok(it.updated_at)),
        ],
    );
    r.rows::<ProjectId>(PROJECT, &[("items", list)]);
    r.fields::<IssueId>(
        ISSUE_OR_PULL,
        &[("projectItems", |id, f| {
            let archived = f.arg("includeArchived").flag();
            let items = f.world.items_of_issue(f.actor, *id).into_iter();
            f.ranked(items.filter(|item| archived || !item.archived).map(edge))
        })],
    );
    register_mutations(r);
}

fn register_mutations(r: &mut Registry) {
    r.mutation("addProjectV2ItemById", "graphql/addProjectV2ItemById", 201, |f| {
        add(f, "item", ItemContent::Issue(f.node(f.input("contentId"))?))
    });
    r.mutation("addProjectV2DraftIssue", "graphql/addProjectV2DraftIssue", 201, |f| {
        add(f, "projectItem", ItemContent::Draft(draft(f, Draft::default())?))
    });
    r.mutation("updateProjectV2DraftIssue", "graphql/updateProjectV2DraftIssue", 200, |f| {
        let DraftOf(id) = f.node(f.input("draftIssueId"))?;
        let draft = draft(f, f.world[id].draft().cloned().unwrap_or_default())?;
        change(move |world, actor| {
            payload("draftIssue", world.update_draft(actor, id, draft).map(|()| DraftOf(id))?)
        })
    });
    r.mutation(
        "convertProjectV2DraftIssueItemToIssue",
        "graphql/convertProjectV2DraftIssueItemToIssue",
        201,
        |f| {
            let (id, repo) = (f.node(f.input("itemId"))?, f.node(f.input("repositoryId"))?);
            change(move |world, actor| {
                payload("item", world.convert_draft(actor, id, repo).map(|()| id)?)
            })
        },
    );
    r.mutation(
        "updateProjectV2ItemFieldValue",
        "graphql/updateProjectV2ItemFieldValue",
        200,
        |f| {
            let field = f.node(f.input("fieldId"))?;
            set_value(f, field, Some(value(f, field)?))
        },
    );
    r.mutation("clearProjectV2ItemFieldValue", "graphql/clearProjectV2ItemFieldValue", 200, |f| {
        set_value(f, f.node(f.input("fieldId"))?, None)
    });
    r.mutation("archiveProjectV2Item", "graphql/archiveProjectV2Item", 200, |f| archive(f, true));
    r.mutation("unarchiveProjectV2Item", "graphql/unarchiveProjectV2Item", 200, |f| {
        archive(f, false)
    });
    r.mutation("deleteProjectV2Item", "graphql/deleteProjectV2Item", 204, |f| {
        let (id, global) = (item(f)?, f.input("itemId").string());
        change(move |world, actor| {
            payload("deletedItemId", world.delete_project_item(actor, id).map(|()| global)?)
        })
    });
}

/// The item's issue, unless it is hidden from the caller.
pub(super) fn visible_issue<'a>(item: &ProjectItem, f: &Field<'a>) -> Option<&'a Issue> {
    f.world.issue_by_id(f.actor, item.issue()?).ok()
}

/// The projects in a new issue's `projectV2Ids`, which the caller must be able to add to.
pub(super) fn given_projects(f: &Field) -> Result<Vec<ProjectId>, Error> {
    let writable =
        |id| Ok(f.world.authorize_project(f.actor, f.node(id)?, soundstage_world::Role::Write)?.id);
    f.input("projectV2Ids").list().unwrap_or_default().into_iter().map(writable).collect()
}

/// Puts a new issue on the [`given_projects`].
pub(super) fn place(
    world: &mut World,
    actor: &Actor,
    issue: IssueId,
    projects: &[ProjectId],
) -> Result<IssueId, Error> {
    for project in projects {
        world.add_project_item(actor, *project, ItemContent::Issue(issue))?;
    }
    Ok(issue)
}

fn edge(item: &ProjectItem) -> Edge {
    Edge::new(Rank::id(item.id.0), item.id)
}

fn list(project: &Project, f: &Field) -> Resolved {
    let states = f.arg("archivedStates").strs().unwrap_or_else(|| vec!["NOT_ARCHIVED"]);
    let found = matching(f.world.filter_items(f.actor, project, f.arg("query").text()))?;
    let state = |item: &ProjectItem| if item.archived { "ARCHIVED" } else { "NOT_ARCHIVED" };
    // Position is the only order.
    f.order();
    f.ranked(found.into_iter().filter(|item| states.contains(&state(item))).map(edge))
}

/// The item in `itemId`, which must be in the project in `projectId`.
fn item(f: &Field) -> Result<ProjectItemId, Error> {
    let (project, id): (ProjectId, ProjectItemId) =
        (f.node(f.input("projectId"))?, f.node(f.input("itemId"))?);
    if f.world[id].project != project {
        return Err(Error::unprocessable("The item does not exist in the project"));
    }
    Ok(id)
}

fn add(f: &Field, name: &'static str, content: ItemContent) -> Planned {
    let project = f.node(f.input("projectId"))?;
    change(move |world, actor| payload(name, world.add_project_item(actor, project, content)?))
}

fn draft(f: &Field, before: Draft) -> Result<Draft, Error> {
    let user = |id| f.node_of_type::<AccountId>("User", id);
    let assignees = f.input("assigneeIds").list().map(|ids| ids.into_iter().map(user).collect());
    Ok(Draft {
        title: f.input("title").string().unwrap_or(before.title),
        body: f.input("body").string().unwrap_or(before.body),
        assignees: assignees.unwrap_or(Ok(before.assignees))?,
    })
}

fn value(f: &Field, field: ProjectFieldId) -> Result<FieldValue, Error> {
    let given = f.input("value");
    let choice = |name| given.get(name).str().map(|id| f.world.choice(field, id)).transpose();
    let day = given.get("date");
    let values = [
        given.get("text").string().map(FieldValue::Text),
        given.get("number").float().map(FieldValue::Number),
        day.str().map(|_| date(day)).transpose()?.map(FieldValue::Date),
        choice("singleSelectOptionId")?.map(FieldValue::Option),
        choice("iterationId")?.map(FieldValue::Iteration),
    ];
    if given.get("multiSelectOptionIds").list().is_some() {
        return Err(f.unsupported("input.value.multiSelectOptionIds"));
    }
    let mut values = values.into_iter().flatten();
    let only = values.next().filter(|_| values.next().is_none());
    only.ok_or_else(|| Error::unprocessable("ProjectV2FieldValue must include exactly one value."))
}

fn set_value(f: &Field, field: ProjectFieldId, value: Option<FieldValue>) -> Planned {
    let id = item(f)?;
    change(move |world, actor| {
        payload("projectV2Item", world.set_item_value(actor, id, field, value).map(|()| id)?)
    })
}

fn archive(f: &Field, archived: bool) -> Planned {
    let id = item(f)?;
    change(move |world, actor| {
        payload("item", world.archive_item(actor, id, archived).map(|()| id)?)
    })
}
