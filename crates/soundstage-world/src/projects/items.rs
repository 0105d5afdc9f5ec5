//! A project's rows, and their values.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;

use crate::{
    AccountId, Actor, Error, FieldKind, IssueId, NewIssue, Project, ProjectEvent, ProjectFieldId,
    ProjectId, ProjectItemId, RepoId, Result, Role, World, names,
};

/// An item of a project.
#[derive(Debug, Clone)]
pub struct ProjectItem {
    /// Its id.
    pub id: ProjectItemId,
    /// The project that has it.
    pub project: ProjectId,
    /// What it stands for.
    pub content: ItemContent,
    /// Who added it.
    pub creator: AccountId,
    /// Its values in the fields that are no part of its issue.
    pub values: BTreeMap<ProjectFieldId, FieldValue>,
    /// Whether it is left out of the project's views.
    pub archived: bool,
    /// When it was added.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
}

/// What an item stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ItemContent {
    /// An issue or a pull request, which those who see the project may not all see.
    Issue(IssueId),
    /// A note that lives in the project alone.
    Draft(Draft),
}

/// An issue that is in no repository.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Draft {
    /// Its title.
    pub title: String,
    /// Its text.
    pub body: String,
    /// Its assignees.
    pub assignees: Vec<AccountId>,
}

/// An item's value in one field.
#[derive(Debug, Clone, PartialEq)]
pub enum FieldValue {
    /// Text.
    Text(String),
    /// A number.
    Number(f64),
    /// A day.
    Date(Date),
    /// The place of an option in its field.
    Option(usize),
    /// The place of an iteration in its field.
    Iteration(usize),
}

impl ProjectItem {
    /// Its issue or pull request.
    pub fn issue(&self) -> Option<IssueId> {
        if let ItemContent::Issue(id) = self.content { Some(id) } else { None }
    }

    /// Its draft.
    pub fn draft(&self) -> Option<&Draft> {
        if let ItemContent::Draft(draft) = &self.content { Some(draft) } else { None }
    }
}

impl Draft {
    fn check(&self) -> Result<()> {
        names::check_title("DraftIssue", &self.title)?;
        names::check_body("DraftIssue", Some(&self.body))
    }
}

impl World {
    /// A project's items, archived ones too, in order. Those whose issue was deleted are gone.
    pub fn project_items<'a>(
        &'a self,
        project: &'a Project,
    ) -> impl Iterator<Item = &'a ProjectItem> {
        let exists =
            |issue| self.find(issue).and_then(|it: &crate::Issue| self.find(it.repo)).is_ok();
        project
            .items
            .iter()
            .map(|id| &self[*id])
            .filter(move |item| item.issue().is_none_or(exists))
    }

    /// The items that stand for an issue, in the projects that the actor can see.
    pub fn items_of_issue(&self, actor: &Actor, issue: IssueId) -> Vec<&ProjectItem> {
        let items = self.db.project_items.iter().filter(|item| item.issue() == Some(issue));
        items
            .filter(|item| self.probe(|| self.project_by_id(actor, item.project).is_ok()))
            .collect()
    }

    /// The item with this id.
    pub fn project_item_by_id(&self, actor: &Actor, id: ProjectItemId) -> Result<&ProjectItem> {
        let item = self.find(id)?;
        self.project_by_id(actor, item.project).map(|_| item)
    }

    /// The place of the option or iteration with this id.
    pub fn choice(&self, field: ProjectFieldId, id: &str) -> Result<usize> {
        let field = self.find(field)?;
        let place = (0..field.choices().len()).find(|place| field.choice_id(*place) == id);
        let noun = if matches!(field.kind, FieldKind::Iteration(_)) {
            "iteration"
        } else {
            "single select option"
        };
        place.ok_or_else(|| {
            Error::unprocessable(format!("The {noun} Id does not belong to the field"))
        })
    }

    /// Adds an item. An issue that the project already has keeps its item.
    pub fn add_project_item(
        &mut self,
        actor: &Actor,
        project: ProjectId,
        content: ItemContent,
    ) -> Result<ProjectItemId> {
        self.authorize_project(actor, project, Role::Write)?;
        match &content {
            ItemContent::Draft(draft) => draft.check()?,
            ItemContent::Issue(issue) => {
                self.issue_by_id(actor, *issue)?;
                if let Some(item) =
                    self.project_items(&self[project]).find(|it| it.content == content)
                {
                    return Ok(item.id);
                }
            }
        }
        let (creator, now) = (actor.signed_in()?, self.now());
        let id = self.db.project_items.insert(|id| ProjectItem {
            id,
            project,
            content,
            creator,
            values: BTreeMap::new(),
            archived: false,
            created_at: now,
            updated_at: now,
        });
        self.db.projects[project].items.push(id);
        self.emit_for(actor, project, ProjectEvent::ItemAdded(id)).map(|()| id)
    }

    /// Replaces an item's draft.
    pub fn update_draft(&mut self, actor: &Actor, id: ProjectItemId, draft: Draft) -> Result<()> {
        self.draft_to_change(actor, id)?;
        draft.check()?;
        self.change_item(actor, ProjectEvent::ItemEdited(id, None), id, |item| {
            item.content = ItemContent::Draft(draft);
        })
    }

    /// Opens an issue from an item's draft, and makes the item stand for it.
    pub fn convert_draft(&mut self, actor: &Actor, id: ProjectItemId, repo: RepoId) -> Result<()> {
        let Draft { title, body, assignees } = self.draft_to_change(actor, id)?.clone();
        let assignees = assignees.iter().map(|account| self[*account].login.clone()).collect();
        let new = NewIssue { title, body: Some(body), assignees, ..NewIssue::default() };
        let issue = self.create_issue(actor, repo, new)?;
        self.change_item(actor, ProjectEvent::ItemConverted(id), id, |item| {
            item.content = ItemContent::Issue(issue);
        })
    }

    /// Sets or clears an item's value in a field.
    pub fn set_item_value(
        &mut self,
        actor: &Actor,
        id: ProjectItemId,
        field: ProjectFieldId,
        value: Option<FieldValue>,
    ) -> Result<()> {
        let item = self.item_to_change(actor, id)?;
        let column = self.find(field)?;
        if column.project != item.project {
            return Err(Error::unprocessable("The field does not exist in the project"));
        }
        if item.archived {
            return Err(Error::unprocessable("The item is archived and cannot be updated"));
        }
        let fits = match (&column.kind, &value, item.draft()) {
            (FieldKind::Title, Some(FieldValue::Text(title)), Some(draft)) => {
                return self.update_draft(
                    actor,
                    id,
                    Draft { title: title.clone(), ..draft.clone() },
                );
            }
            (FieldKind::Text, None | Some(FieldValue::Text(_)), _)
            | (FieldKind::Number, None | Some(FieldValue::Number(_)), _)
            | (FieldKind::Date, None | Some(FieldValue::Date(_)), _)
            | (FieldKind::SingleSelect(_) | FieldKind::Iteration(_), None, _) => true,
            (FieldKind::SingleSelect(_), Some(FieldValue::Option(place)), _)
            | (FieldKind::Iteration(_), Some(FieldValue::Iteration(place)), _) => {
                *place < column.choices().len()
            }
            _ => false,
        };
        if !fits {
            let message = format!("The field {} cannot be set to this value", column.name);
            return Err(Error::unprocessable(message));
        }
        self.change_item(actor, ProjectEvent::ItemEdited(id, Some(field)), id, |item| {
            item.values.remove(&field);
            item.values.extend(value.map(|value| (field, value)));
        })
    }

    /// Archives an item, or restores it.
    pub fn archive_item(&mut self, actor: &Actor, id: ProjectItemId, archived: bool) -> Result<()> {
        if self.item_to_change(actor, id)?.archived == archived {
            return Ok(());
        }
        let event = if archived { ProjectEvent::ItemArchived } else { ProjectEvent::ItemRestored };
        self.change_item(actor, event(id), id, |item| item.archived = archived)
    }

    /// Takes an item out of its project.
    pub fn delete_project_item(&mut self, actor: &Actor, id: ProjectItemId) -> Result<()> {
        let project = self.item_to_change(actor, id)?.project;
        self.db.projects[project].items.retain(|other| *other != id);
        self.db.project_items.delete(id);
        self.emit_for(actor, project, ProjectEvent::ItemDeleted(id))
    }

    /// Copies the drafts with their values, into a project that has the same fields in the same order.
    pub(super) fn copy_drafts(
        &mut self,
        actor: &Actor,
        source: &Project,
        target: ProjectId,
    ) -> Result<()> {
        let drafts = self.project_items(source).filter(|it| it.draft().is_some() && !it.archived);
        for ProjectItem { content, mut values, .. } in drafts.cloned().collect::<Vec<_>>() {
            let id = self.add_project_item(actor, target, content)?;
            let fields = source.fields.iter().zip(&self[target].fields);
            self.db.project_items[id].values =
                fields.filter_map(|(from, to)| Some((*to, values.remove(from)?))).collect();
        }
        Ok(())
    }

    fn item_to_change(&self, actor: &Actor, id: ProjectItemId) -> Result<&ProjectItem> {
        let item = self.find(id)?;
        self.authorize_project(actor, item.project, Role::Write).map(|_| item)
    }

    fn draft_to_change(&self, actor: &Actor, id: ProjectItemId) -> Result<&Draft> {
        let draft = self.item_to_change(actor, id)?.draft();
        draft.ok_or_else(|| Error::unprocessable("The item is not a draft issue"))
    }

    fn change_item(
        &mut self,
        actor: &Actor,
        what: ProjectEvent,
        id: ProjectItemId,
        change: impl FnOnce(&mut ProjectItem),
    ) -> Result<()> {
        self.db.project_items[id].updated_at = self.now();
        change(&mut self.db.project_items[id]);
        self.emit_for(actor, self[id].project, what)
    }
}
