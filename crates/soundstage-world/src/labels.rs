//! A repository's labels.

use jiff::Timestamp;

use crate::{
    Actor, Error, EventKind, FieldCode, LabelId, Need, Permission, Repo, RepoId, Result, Role,
    World, names,
};

const DEFAULT_LABELS: [(&str, &str, &str); 9] = [
    ("bug", "d73a4a", "Something isn't working"),
    ("documentation", "0075ca", "Improvements or additions to documentation"),
    ("duplicate", "cfd3d7", "This issue or pull request already exists"),
    ("enhancement", "a2eeef", "New feature or request"),
    ("good first issue", "7057ff", "Good for newcomers"),
    ("help wanted", "008672", "Extra attention is needed"),
    ("invalid", "e4e669", "This doesn't seem right"),
    ("question", "d876e3", "Further information is requested"),
    ("wontfix", "ffffff", "This will not be worked on"),
];

/// A label.
#[derive(Debug, Clone)]
pub struct Label {
    /// Its id.
    pub id: LabelId,
    /// The repository that has it.
    pub repo: RepoId,
    /// Its name, unique in the repository whatever the case.
    pub name: String,
    /// Six hexadecimal digits.
    pub color: String,
    /// What it means.
    pub description: Option<String>,
    /// Whether it came with the repository.
    pub is_default: bool,
    /// When it was made.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
}

/// The fields of a label to set. Creating one needs the name.
#[derive(Debug, Clone, Default)]
pub struct LabelFields {
    /// Its name.
    pub name: Option<String>,
    /// Six hexadecimal digits; `ededed` for a new label without one.
    pub color: Option<String>,
    /// What it means.
    pub description: Option<String>,
}

impl LabelFields {
    pub(crate) fn named(name: &str) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if let Some(name) = &self.name {
            if name.trim().is_empty() {
                return Err(Error::field("Label", "name", FieldCode::MissingField));
            }
            names::check_length("Label", "name", name, 50)?;
        }
        let is_color =
            |color: &String| color.len() == 6 && color.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !self.color.as_ref().is_none_or(is_color) {
            return Err(Error::field("Label", "color", FieldCode::Invalid));
        }
        names::check_length(
            "Label",
            "description",
            self.description.as_deref().unwrap_or_default(),
            100,
        )
    }
}

impl Repo {
    /// The label with this name, in any case.
    pub fn label_id(&self, name: &str) -> Option<LabelId> {
        self.labels.get(&key(name)).copied()
    }
}

fn key(name: &str) -> String {
    name.trim().to_lowercase()
}

impl World {
    /// A repository's labels, by name.
    pub fn labels<'a>(
        &'a self,
        actor: &Actor,
        repo: RepoId,
    ) -> Result<impl DoubleEndedIterator<Item = &'a Label> + use<'a>> {
        Ok(self.authorize_labels(actor, repo, Need::read)?.labels.values().map(|id| &self[*id]))
    }

    /// The label with this name, in any case.
    pub fn label(&self, actor: &Actor, repo: RepoId, name: &str) -> Result<&Label> {
        self.find(
            self.authorize_labels(actor, repo, Need::read)?
                .label_id(name)
                .ok_or(Error::NotFound)?,
        )
    }

    /// The label with this id.
    pub fn label_by_id(&self, actor: &Actor, id: LabelId) -> Result<&Label> {
        let label = self.find(id)?;
        self.authorize_labels(actor, label.repo, Need::read).map(|_| label)
    }

    /// Creates a label.
    pub fn create_label(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        fields: LabelFields,
    ) -> Result<LabelId> {
        self.authorize_labels(actor, repo, manage)?;
        fields.check()?;
        let name = fields
            .name
            .as_deref()
            .ok_or_else(|| Error::field("Label", "name", FieldCode::MissingField))?;
        if self[repo].label_id(name).is_some() {
            return Err(Error::field("Label", "name", FieldCode::AlreadyExists));
        }
        let id =
            self.insert_label(repo, name, fields.color.as_deref(), fields.description.as_deref());
        self.emit(actor, repo, EventKind::LabelCreated(id))?;
        Ok(id)
    }

    /// Renames, recolours or describes a label.
    pub fn update_label(&mut self, actor: &Actor, id: LabelId, fields: LabelFields) -> Result<()> {
        let before = self.find(id)?.clone();
        let repo = self.authorize_labels(actor, before.repo, manage)?;
        fields.check()?;
        let name = fields.name.as_deref().unwrap_or(&before.name).trim().to_owned();
        if repo.label_id(&name).is_some_and(|other| other != id) {
            return Err(Error::field("Label", "name", FieldCode::AlreadyExists));
        }
        let labels = &mut self.db.repos[before.repo].labels;
        labels.remove(&key(&before.name));
        labels.insert(key(&name), id);
        self.db.labels[id] = Label {
            name,
            color: fields.color.unwrap_or_else(|| before.color.clone()),
            description: fields.description.or_else(|| before.description.clone()),
            updated_at: self.now(),
            ..before
        };
        self.emit(actor, before.repo, EventKind::LabelEdited(before)).map(drop)
    }

    /// Deletes a label, and takes it off every issue.
    pub fn delete_label(&mut self, actor: &Actor, id: LabelId) -> Result<()> {
        let label = self.find(id)?;
        let (repo, key) = (label.repo, key(&label.name));
        self.authorize_labels(actor, repo, manage)?;
        for issue in self.db.repos[repo].issues.select(None, None).values() {
            self.db.issues[*issue].labels.retain(|label| *label != id);
        }
        self.db.repos[repo].labels.remove(&key);
        self.db.labels.delete(id);
        self.emit(actor, repo, EventKind::LabelDeleted(id)).map(drop)
    }

    /// The label of this name, which is created if the repository lacks it. The name must have been checked.
    pub(crate) fn ensure_label(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        name: &str,
    ) -> Result<LabelId> {
        if let Some(id) = self[repo].label_id(name) {
            return Ok(id);
        }
        let id = self.insert_label(repo, name, None, None);
        self.emit(actor, repo, EventKind::LabelCreated(id))?;
        Ok(id)
    }

    pub(crate) fn add_default_labels(&mut self, repo: RepoId) {
        for (name, color, description) in DEFAULT_LABELS {
            let id = self.insert_label(repo, name, Some(color), Some(description));
            self.db.labels[id].is_default = true;
        }
    }

    fn insert_label(
        &mut self,
        repo: RepoId,
        name: &str,
        color: Option<&str>,
        description: Option<&str>,
    ) -> LabelId {
        let now = self.now();
        let id = self.db.labels.insert(|id| Label {
            id,
            repo,
            name: name.trim().into(),
            color: color.unwrap_or("ededed").into(),
            description: description.map(Into::into),
            is_default: false,
            created_at: now,
            updated_at: now,
        });
        self.db.repos[repo].labels.insert(key(name), id);
        id
    }

    /// Labels and milestones belong to issues and to pull requests, so either permission will do.
    pub(crate) fn authorize_labels(
        &self,
        actor: &Actor,
        repo: RepoId,
        need: fn(Permission) -> Need,
    ) -> Result<&Repo> {
        self.authorize(actor, repo, self.issues_or_pulls(actor, need(Permission::Issues)))
    }
}

pub(crate) fn manage(permission: Permission) -> Need {
    Need::write(Role::Write, permission)
}
