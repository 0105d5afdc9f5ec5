//! What an item shows in each field of its project.

use soundstage_world::{
    AccountId, FieldKind, FieldValue, Issue, ProjectField, ProjectFieldId, ProjectItem,
    ProjectItemId, Reviewer, World,
};

use super::project_fields::choice;
use super::project_items::{ITEM, visible_issue};
use crate::graphql::engine::{Edge, Field, Object, Output, Rank, Registry, Resolved, ok};

const DATE: &str = "ProjectV2ItemFieldDateValue";
const ITERATION: &str = "ProjectV2ItemFieldIterationValue";
const LABELS: &str = "ProjectV2ItemFieldLabelValue";
const MILESTONE: &str = "ProjectV2ItemFieldMilestoneValue";
const NUMBER: &str = "ProjectV2ItemFieldNumberValue";
const PULLS: &str = "ProjectV2ItemFieldPullRequestValue";
const REPOSITORY: &str = "ProjectV2ItemFieldRepositoryValue";
const REVIEWERS: &str = "ProjectV2ItemFieldReviewerValue";
const SELECT: &str = "ProjectV2ItemFieldSingleSelectValue";
const TEXT: &str = "ProjectV2ItemFieldTextValue";
const USERS: &str = "ProjectV2ItemFieldUserValue";

/// An item's value in one field.
struct Cell {
    type_name: &'static str,
    item: ProjectItemId,
    field: ProjectFieldId,
    parts: Vec<(&'static str, Output)>,
}

impl Object for Cell {
    fn type_name(&self, _: &World) -> &'static str {
        self.type_name
    }
}

pub(super) fn register(r: &mut Registry) {
    r.rows::<ProjectItemId>(
        ITEM,
        &[
            ("fieldValueByName", |item, f| {
                let field = f.world.project_field(&f.world[item.project], f.arg("name").text());
                ok(field.and_then(|field| cell(item, field, f)))
            }),
            ("fieldValues", |item, f| {
                let fields = f.world[item.project].fields.iter();
                let cells = fields.filter_map(|id| cell(item, &f.world[*id], f));
                // Position is the only order.
                f.order();
                f.ranked(cells.map(|cell| Edge::new(Rank::id(cell.field.0), cell)))
            }),
        ],
    );
    r.fields::<Cell>(&[DATE, ITERATION, NUMBER, SELECT, TEXT], &[("item", |it, _| ok(it.item))]);
    for (type_name, parts) in [
        (DATE, &["date"][..]),
        (ITERATION, &["duration", "iterationId", "startDate", "title"]),
        (LABELS, &["labels"]),
        (MILESTONE, &["milestone"]),
        (NUMBER, &["number"]),
        (PULLS, &["pullRequests"]),
        (REPOSITORY, &["repository"]),
        (REVIEWERS, &["reviewers"]),
        (SELECT, &["color", "description", "name", "optionId"]),
        (TEXT, &["text"]),
        (USERS, &["users"]),
    ] {
        r.fields::<Cell>(&[type_name], &[("field", |it, _| ok(it.field))]);
        parts.iter().for_each(|name| r.fields::<Cell>(&[type_name], &[(name, part)]));
    }
}

fn part(cell: &Cell, f: &Field) -> Resolved {
    match cell.parts.iter().find(|(name, _)| *name == f.name()).map(|(_, value)| value.clone()) {
        Some(Output::List(items)) => f.connection(items),
        value => ok(value),
    }
}

/// None where the item has no value, or the caller may not see its issue.
fn cell(item: &ProjectItem, field: &ProjectField, f: &Field) -> Option<Cell> {
    let (issue, draft) = (visible_issue(item, f), item.draft());
    let title = issue.map(|it| &it.title).or(draft.map(|it| &it.title))?;
    let one = |type_name, name, value: Output| (type_name, vec![(name, value)]);
    let many = |type_name, name, values: Output| {
        matches!(&values, Output::List(items) if !items.is_empty())
            .then(|| one(type_name, name, values))
    };
    let (type_name, parts) = match (&field.kind, item.values.get(&field.id)) {
        (_, Some(FieldValue::Text(text))) => one(TEXT, "text", text.into()),
        (_, Some(FieldValue::Number(number))) => one(NUMBER, "number", (*number).into()),
        (_, Some(FieldValue::Date(day))) => one(DATE, "date", day.to_string().into()),
        (_, Some(FieldValue::Option(place))) => (SELECT, choice(field, *place, "optionId")),
        (_, Some(FieldValue::Iteration(place))) => {
            (ITERATION, choice(field, *place, "iterationId"))
        }
        (FieldKind::Title, _) => one(TEXT, "text", title.into()),
        (FieldKind::Assignees, _) => {
            let users: &[AccountId] =
                issue.map(|it| &it.assignees).or(draft.map(|it| &it.assignees))?;
            many(USERS, "users", Output::list(users.iter().copied()))?
        }
        (FieldKind::Labels, _) => many(LABELS, "labels", Output::list(issue?.labels.clone()))?,
        (FieldKind::LinkedPullRequests, _) => many(
            PULLS,
            "pullRequests",
            Output::list(f.world.closing_pulls(f.actor, issue?).iter().map(|pull| pull.issue)),
        )?,
        (FieldKind::Repository, _) => one(REPOSITORY, "repository", issue?.repo.into()),
        (FieldKind::Milestone, _) => one(MILESTONE, "milestone", issue?.milestone?.into()),
        (FieldKind::Reviewers, _) => {
            many(REVIEWERS, "reviewers", Output::list(reviewers(issue?, f)))?
        }
        _ => return None,
    };
    Some(Cell { type_name, item: item.id, field: field.id, parts })
}

fn reviewers(issue: &Issue, f: &Field) -> Vec<Reviewer> {
    let requests = issue.pull.into_iter().flat_map(|id| f.world.review_requests(&f.world[id]));
    let hidden = |it: &Reviewer| matches!(it, Reviewer::Team(id) if f.world.team_by_id(f.actor, *id).is_err());
    requests.map(|request| request.reviewer).filter(|it| !hidden(it)).collect()
}
