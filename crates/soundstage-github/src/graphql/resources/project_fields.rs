//! A project's fields, with their options and iterations.

use jiff::civil::Date;
use jiff::tz::Offset;
use soundstage_world::{
    FieldKind, Iteration, ProjectField, ProjectFieldId, ProjectId, SelectOption, World,
};

use super::projects::PROJECT;
use crate::graphql::engine::{
    Arg, Edge, Error, Field, Node, Object, Output, Planned, Rank, Registry, Resolved, change, ok,
    payload,
};

const PLAIN: &str = "ProjectV2Field";
const SELECT: &str = "ProjectV2SingleSelectField";
const ITERATION: &str = "ProjectV2IterationField";

impl Object for ProjectFieldId {
    fn type_name(&self, world: &World) -> &'static str {
        match world[*self].kind {
            FieldKind::SingleSelect(_) => SELECT,
            FieldKind::Iteration(_) => ITERATION,
            _ => PLAIN,
        }
    }
}

impl Node for ProjectFieldId {
    fn key(&self, _: &World) -> String {
        self.to_string()
    }

    fn find(key: &str, f: &Field) -> Option<Self> {
        Some(f.world.project_field_by_id(f.actor, Self(key.parse().ok()?)).ok()?.id)
    }
}

pub(super) fn register(r: &mut Registry) {
    r.node::<ProjectFieldId>(&[(PLAIN, "PVTF"), (SELECT, "PVTSSF"), (ITERATION, "PVTIF")]);
    r.rows::<ProjectFieldId>(
        &[PLAIN, SELECT, ITERATION],
        &[
            ("createdAt", |it, _| ok(it.created_at)),
            ("dataType", |it, _| ok(data_type(&it.kind))),
            ("databaseId", |it, _| ok(it.id.0)),
            ("name", |it, _| ok(&it.name)),
            ("project", |it, _| ok(it.project)),
            ("updatedAt", |it, _| ok(it.created_at)),
        ],
    );
    r.rows::<ProjectFieldId>(&[SELECT], &[("options", options)]);
    r.rows::<ProjectFieldId>(&[ITERATION], &[("configuration", configuration)]);
    r.rows::<ProjectId>(
        PROJECT,
        &[
            ("field", |project, f| {
                let name = f.arg("name").text();
                let missing = || {
                    Error::unresolved(format_args!(
                        "a Unions::ProjectV2FieldConfiguration with the name {name}"
                    ))
                };
                ok(f.world.project_field(project, name).ok_or_else(missing)?.id)
            }),
            ("fields", |project, f| {
                let by_name = f.order() == Some("NAME");
                f.ranked(project.fields.iter().map(|id| {
                    let name =
                        if by_name { f.world[*id].name.to_lowercase() } else { String::new() };
                    Edge::new(Rank::text(name, id.0), *id)
                }))
            }),
        ],
    );
    r.mutation("createProjectV2Field", "graphql/createProjectV2Field", 201, create);
    r.mutation("deleteProjectV2Field", "graphql/deleteProjectV2Field", 204, |f| {
        let id = f.node(f.input("fieldId"))?;
        change(move |world, actor| {
            payload("projectV2Field", world.delete_project_field(actor, id).map(|()| id)?)
        })
    });
}

fn data_type(kind: &FieldKind) -> &'static str {
    match kind {
        FieldKind::Assignees => "ASSIGNEES",
        FieldKind::Date => "DATE",
        FieldKind::Iteration(_) => "ITERATION",
        FieldKind::Labels => "LABELS",
        FieldKind::LinkedPullRequests => "LINKED_PULL_REQUESTS",
        FieldKind::Milestone => "MILESTONE",
        FieldKind::Number => "NUMBER",
        FieldKind::ParentIssue => "PARENT_ISSUE",
        FieldKind::Repository => "REPOSITORY",
        FieldKind::Reviewers => "REVIEWERS",
        FieldKind::SingleSelect(_) => "SINGLE_SELECT",
        FieldKind::SubIssuesProgress => "SUB_ISSUES_PROGRESS",
        FieldKind::Text => "TEXT",
        FieldKind::Title => "TITLE",
    }
}

/// The fields of an option or an iteration, with its id under `id_name`. An item's value shows the same.
pub(super) fn choice(
    field: &ProjectField,
    place: usize,
    id_name: &'static str,
) -> Vec<(&'static str, Output)> {
    let mut fields: Vec<(_, Output)> = match &field.kind {
        FieldKind::SingleSelect(options) => {
            let SelectOption { name, color, description } = &options[place];
            vec![
                ("name", name.into()),
                ("color", color.into()),
                ("description", description.into()),
            ]
        }
        FieldKind::Iteration(periods) => {
            let Iteration { title, start, days } = &periods[place];
            vec![
                ("title", title.into()),
                ("startDate", start.to_string().into()),
                ("duration", u32::from(*days).into()),
            ]
        }
        _ => Vec::new(),
    };
    fields.push((id_name, field.choice_id(place).into()));
    fields
}

fn options(field: &ProjectField, f: &Field) -> Resolved {
    let FieldKind::SingleSelect(options) = &field.kind else { return Ok(Output::NULL) };
    let names = f.arg("names").strs();
    let named =
        |place: &usize| names.as_ref().is_none_or(|it| it.contains(&&*options[*place].name));
    let shown = (0..options.len()).filter(named);
    Ok(Output::list(shown.map(|place| Output::Record(choice(field, place, "id")))))
}

fn configuration(field: &ProjectField, f: &Field) -> Resolved {
    let FieldKind::Iteration(periods) = &field.kind else { return Ok(Output::NULL) };
    let today = Offset::UTC.to_datetime(f.world.now()).date();
    let those = |completed: bool| {
        let is_over = |it: &Iteration| (today - it.start).get_days() >= i32::from(it.days);
        let places = (0..periods.len()).filter(|place| is_over(&periods[*place]) == completed);
        Output::list(places.map(|place| Output::Record(choice(field, place, "id"))))
    };
    let mut fields = vec![("iterations", those(false)), ("completedIterations", those(true))];
    if let Some(last) = periods.last() {
        fields.push(("duration", u32::from(last.days).into()));
        fields.push(("startDay", i32::from(last.start.weekday().to_monday_one_offset()).into()));
    }
    Ok(Output::Record(fields))
}

/// Reads a `Date`, which gh sends with a time of day.
pub(super) fn date(given: Arg) -> Result<Date, Error> {
    let day = given.text().split('T').next().unwrap_or_default();
    day.parse().map_err(|_| Error::unprocessable(format!("{:?} is not a date", given.text())))
}

fn create(f: &Field) -> Planned {
    let (project, name) = (f.node(f.input("projectId"))?, f.input("name").text().to_owned());
    let kind = match f.input("dataType").text() {
        "TEXT" => FieldKind::Text,
        "NUMBER" => FieldKind::Number,
        "DATE" => FieldKind::Date,
        "SINGLE_SELECT" => {
            let given = f.input("singleSelectOptions").list().unwrap_or_default();
            let option = |it: Arg| {
                let [name, color, description] =
                    ["name", "color", "description"].map(|key| it.get(key).text().to_owned());
                SelectOption { name, color, description }
            };
            FieldKind::SingleSelect(given.into_iter().map(option).collect())
        }
        "ITERATION" => FieldKind::Iteration(iterations(f.input("iterationConfiguration"))?),
        other => return Err(f.unsupported(&format!("input.dataType: {other}"))),
    };
    change(move |world, actor| {
        payload("projectV2Field", world.create_project_field(actor, project, &name, kind)?)
    })
}

/// The listed iterations, or else the first one that the configuration describes.
fn iterations(configuration: Arg) -> Result<Vec<Iteration>, Error> {
    let Some(listed) = configuration.get("iterations").list() else { return Ok(Vec::new()) };
    let read = |it: Arg| {
        let days = it.get("duration").int().and_then(|days| days.try_into().ok()).unwrap_or(0);
        let title = it.get("title").str().unwrap_or("Iteration 1").into();
        Ok(Iteration { title, start: date(it.get("startDate"))?, days })
    };
    let first = read(configuration)?;
    if listed.is_empty() { Ok(vec![first]) } else { listed.into_iter().map(read).collect() }
}
