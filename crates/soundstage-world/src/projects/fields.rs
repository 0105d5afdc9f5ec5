//! A project's columns.

use jiff::Timestamp;
use jiff::civil::Date;

use crate::{
    Actor, Error, FieldCode, Project, ProjectFieldId, ProjectId, Result, Role, World, names,
};

const MAX_FIELDS: usize = 50;
const MAX_OPTIONS: usize = 50;

const BUILT_IN: [(&str, FieldKind); 9] = [
    ("Title", FieldKind::Title),
    ("Assignees", FieldKind::Assignees),
    ("Labels", FieldKind::Labels),
    ("Linked pull requests", FieldKind::LinkedPullRequests),
    ("Milestone", FieldKind::Milestone),
    ("Repository", FieldKind::Repository),
    ("Reviewers", FieldKind::Reviewers),
    ("Parent issue", FieldKind::ParentIssue),
    ("Sub-issues progress", FieldKind::SubIssuesProgress),
];

const STATUS: &str = "Status";

/// A field of a project.
#[derive(Debug, Clone)]
pub struct ProjectField {
    /// Its id.
    pub id: ProjectFieldId,
    /// The project that has it.
    pub project: ProjectId,
    /// Its name, unique in the project whatever the case.
    pub name: String,
    /// What it holds.
    pub kind: FieldKind,
    /// When it was made.
    pub created_at: Timestamp,
}

/// What a field holds. Those from `Title` on show a part of the item's issue.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FieldKind {
    /// A line of text.
    Text,
    /// A number.
    Number,
    /// A day.
    Date,
    /// One of these options.
    SingleSelect(Vec<SelectOption>),
    /// One of these periods.
    Iteration(Vec<Iteration>),
    /// The title.
    Title,
    /// The assignees.
    Assignees,
    /// The labels.
    Labels,
    /// The pull requests that close it.
    LinkedPullRequests,
    /// The milestone.
    Milestone,
    /// The repository.
    Repository,
    /// Those asked to review it.
    Reviewers,
    /// The issue that it is a part of.
    ParentIssue,
    /// How many of its parts are done.
    SubIssuesProgress,
}

/// An option of a single-select field. Its place in the field gives its id.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SelectOption {
    /// Its name.
    pub name: String,
    /// One of GitHub's colour names, such as `GREEN`.
    pub color: String,
    /// What it means.
    pub description: String,
}

/// A period of an iteration field. Its place in the field gives its id.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Iteration {
    /// Its name.
    pub title: String,
    /// Its first day.
    pub start: Date,
    /// Its length.
    pub days: u16,
}

impl ProjectField {
    /// The id of the option or iteration at this place: eight hexadecimal digits that no other field uses.
    pub fn choice_id(&self, place: usize) -> String {
        format!("{:06x}{place:02x}", self.id.0 & 0xff_ffff)
    }

    /// The names of its options or iterations.
    pub(crate) fn choices(&self) -> Vec<&str> {
        match &self.kind {
            FieldKind::SingleSelect(options) => options.iter().map(|it| it.name.as_str()).collect(),
            FieldKind::Iteration(periods) => periods.iter().map(|it| it.title.as_str()).collect(),
            _ => Vec::new(),
        }
    }
}

impl World {
    /// The field with this id.
    pub fn project_field_by_id(&self, actor: &Actor, id: ProjectFieldId) -> Result<&ProjectField> {
        let field = self.find(id)?;
        self.project_by_id(actor, field.project).map(|_| field)
    }

    /// A project's field with this name, in any case.
    pub fn project_field(&self, project: &Project, name: &str) -> Option<&ProjectField> {
        let name = name.trim().to_lowercase();
        project.fields.iter().map(|id| &self[*id]).find(|field| field.name.to_lowercase() == name)
    }

    /// Adds a field to a project.
    pub fn create_project_field(
        &mut self,
        actor: &Actor,
        id: ProjectId,
        name: &str,
        kind: FieldKind,
    ) -> Result<ProjectFieldId> {
        let project = self.authorize_project(actor, id, Role::Write)?;
        if name.trim().is_empty() {
            return Err(Error::field("ProjectField", "name", FieldCode::MissingField));
        }
        names::check_length("ProjectField", "name", name, 255)?;
        if self.project_field(project, name).is_some() {
            return Err(Error::field("ProjectField", "name", FieldCode::AlreadyExists));
        }
        if project.fields.len() >= MAX_FIELDS {
            return Err(Error::unprocessable("A project cannot have more than 50 fields"));
        }
        let valid = match &kind {
            FieldKind::SingleSelect(options) => {
                (1..=MAX_OPTIONS).contains(&options.len())
                    && options.iter().all(|option| !option.name.trim().is_empty())
            }
            FieldKind::Iteration(periods) => {
                periods.len() <= usize::from(u8::MAX) && periods.iter().all(|it| it.days > 0)
            }
            kind => matches!(kind, FieldKind::Text | FieldKind::Number | FieldKind::Date),
        };
        if !valid {
            return Err(Error::field("ProjectField", "settings", FieldCode::Invalid));
        }
        Ok(self.insert_field(id, name.trim().into(), kind))
    }

    /// Deletes a field that the project did not come with.
    pub fn delete_project_field(&mut self, actor: &Actor, id: ProjectFieldId) -> Result<()> {
        let field = self.find(id)?;
        let project = self.authorize_project(actor, field.project, Role::Write)?.id;
        if field.name == STATUS || BUILT_IN.iter().any(|(_, kind)| *kind == field.kind) {
            return Err(Error::unprocessable("Only custom fields can be deleted."));
        }
        self.db.projects[project].fields.retain(|other| *other != id);
        self.db.project_fields.delete(id);
        Ok(())
    }

    pub(super) fn add_default_fields(&mut self, project: ProjectId) {
        let statuses = [
            ("Todo", "GREEN", "This item hasn't been started"),
            ("In Progress", "YELLOW", "This is actively being worked on"),
            ("Done", "PURPLE", "This has been completed"),
        ];
        let options = statuses.map(|(name, color, description)| SelectOption {
            name: name.into(),
            color: color.into(),
            description: description.into(),
        });
        let mut fields = BUILT_IN.to_vec();
        fields.insert(2, (STATUS, FieldKind::SingleSelect(options.into())));
        for (name, kind) in fields {
            self.insert_field(project, name.into(), kind);
        }
    }

    pub(super) fn insert_field(
        &mut self,
        project: ProjectId,
        name: String,
        kind: FieldKind,
    ) -> ProjectFieldId {
        let created_at = self.now();
        let id = self.db.project_fields.insert(|id| ProjectField {
            id,
            project,
            name,
            kind,
            created_at,
        });
        self.db.projects[project].fields.push(id);
        id
    }
}
