//! Filtering projects, and a project's items.

use std::borrow::Cow;

use super::engine::{Asked, Key, Qualifier, Search, Searchable, Searcher, test};
use super::ranges;
use crate::{
    Actor, FieldKind, FieldValue, Issue, Permission, Project, ProjectItem, RepoId, Result, World,
};

impl World {
    /// The projects that the actor can see and that match. An empty query matches all.
    pub fn filter_projects(&self, actor: &Actor, query: &str) -> Result<Vec<&Project>> {
        filter(self, actor, query, self.projects(actor))
    }

    /// The items of a project that match. An empty query matches all.
    pub fn filter_items<'a>(
        &'a self,
        actor: &Actor,
        project: &'a Project,
        query: &str,
    ) -> Result<Vec<&'a ProjectItem>> {
        filter(self, actor, query, self.project_items(project).collect())
    }
}

fn filter<'a, T: Searchable>(
    world: &World,
    actor: &Actor,
    query: &str,
    rows: Vec<&'a T>,
) -> Result<Vec<&'a T>> {
    if query.trim().is_empty() {
        return Ok(rows);
    }
    Searcher::new(world, actor, Search { query, ..Search::default() })?.run::<T, _>(rows)
}

impl Searchable for Project {
    const PLACES: &'static [&'static str] = &["title"];
    const NAMES: &'static [&'static str] = &["title"];
    const IN_REPOSITORY: bool = false;

    fn home(&self, _: &World) -> Option<(RepoId, Permission)> {
        None
    }

    fn texts<'a>(&'a self, _: &'a World, _: &str) -> Vec<Cow<'a, str>> {
        vec![Cow::from(&self.settings.title)]
    }

    fn qualifier<'a>(asked: Asked<'a>) -> Qualifier<'a, Self> {
        match (asked.name, asked.value) {
            ("is", "open") => test(|it: &Self| !it.settings.closed),
            ("is", "closed") => test(|it: &Self| it.settings.closed),
            ("is", "public") => test(|it: &Self| it.settings.public),
            ("is", "private") => test(|it: &Self| !it.settings.public),
            ("is", "template") => test(|it: &Self| it.settings.template),
            ("is", _) => Err(asked.invalid()),
            ("creator", _) => asked.person(|it: &Self, who| it.creator == who),
            _ => Ok(None),
        }
    }

    fn key(&self, _: &World, _: &str) -> Key {
        (0, self.id.0)
    }
}

impl Searchable for ProjectItem {
    const PLACES: &'static [&'static str] = &["title"];
    const NAMES: &'static [&'static str] = &["title"];

    fn home(&self, world: &World) -> Option<(RepoId, Permission)> {
        world[self.issue()?].home(world)
    }

    fn texts<'a>(&'a self, world: &'a World, _: &str) -> Vec<Cow<'a, str>> {
        let title = self.issue().map(|id| &world[id].title).or(self.draft().map(|it| &it.title));
        title.into_iter().map(Cow::from).collect()
    }

    fn qualifier<'a>(asked: Asked<'a>) -> Qualifier<'a, Self> {
        let (world, who) = (asked.world, asked.account());
        let assignees = |it: &Self| it.draft().map(|it| it.assignees.clone()).unwrap_or_default();
        let of_issue = |of_draft: Box<dyn Fn(&Self) -> bool>| {
            let passes = Issue::qualifier(asked)?.ok_or_else(|| asked.lacking())?;
            test(move |it: &Self| it.issue().map_or_else(|| of_draft(it), |id| passes(&world[id])))
        };
        let absent = asked.name == "no";
        match (asked.name, asked.value) {
            ("is", "open" | "issue" | "draft") => of_issue(Box::new(|_| true)),
            ("assignee", _) => {
                of_issue(Box::new(move |it| who.is_some_and(|who| assignees(it).contains(&who))))
            }
            ("no" | "has", "assignee") => {
                of_issue(Box::new(move |it| assignees(it).is_empty() == absent))
            }
            ("no" | "has", "label" | "milestone" | "type" | "parent-issue") => {
                of_issue(Box::new(move |_| absent))
            }
            (
                "is" | "label" | "milestone" | "reason" | "type" | "parent-issue" | "reviewers"
                | "last-updated",
                _,
            ) => of_issue(Box::new(|_| false)),
            ("updated", _) => asked.date(|it: &Self| Some(it.updated_at)),
            ("title", _) => {
                test(move |it: &Self| it.texts(world, "").iter().any(|title| asked.is(title)))
            }
            ("no" | "has", field) => test(move |it| value(world, it, field).is_none() == absent),
            (_, "@current" | "@next" | "@previous") => Err(asked.lacking()),
            (field, _) => {
                test(move |it| value(world, it, field).is_some_and(|it| holds(asked, it)))
            }
        }
    }

    fn key(&self, _: &World, _: &str) -> Key {
        (0, self.id.0)
    }
}

/// An item's value in the field whose name, with hyphens for spaces, is `name`.
fn value<'a>(
    world: &'a World,
    item: &'a ProjectItem,
    name: &str,
) -> Option<(&'a FieldKind, &'a FieldValue)> {
    let project = &world[item.project];
    let field = world.project_field(project, name);
    let field = field.or_else(|| world.project_field(project, &name.replace('-', " ")))?;
    Some((&field.kind, item.values.get(&field.id)?))
}

fn holds(asked: Asked, value: (&FieldKind, &FieldValue)) -> bool {
    match value {
        (FieldKind::SingleSelect(options), FieldValue::Option(at)) => asked.is(&options[*at].name),
        (FieldKind::Iteration(periods), FieldValue::Iteration(at)) => asked.is(&periods[*at].title),
        (_, FieldValue::Text(text)) => asked.is(text),
        (_, FieldValue::Number(number)) => {
            ranges::decimals(asked.value).is_some_and(|it| it.contains(&ranges::scaled(*number)))
        }
        (_, FieldValue::Date(day)) => {
            let start = jiff::tz::Offset::UTC.to_timestamp((*day).into()).ok();
            let range = ranges::dates(asked.value, asked.world.now());
            range.zip(start).is_some_and(|(range, start)| range.contains(&start.as_second()))
        }
        _ => false,
    }
}
