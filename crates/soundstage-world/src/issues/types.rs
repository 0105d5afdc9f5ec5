//! An organisation's issue types.

use jiff::Timestamp;

use crate::{
    AccountId, AccountKind, Actor, Error, FieldCode, IssueEvent, IssueId, IssueTypeId, Level,
    OrgRole, Permission, RepoId, Result, World, names,
};

const MAX_TYPES: usize = 25;

const DEFAULT_TYPES: [(&str, TypeColor, &str); 3] = [
    ("Task", TypeColor::Yellow, "A specific piece of work"),
    ("Bug", TypeColor::Red, "An unexpected problem or behavior"),
    ("Feature", TypeColor::Blue, "A request, idea, or new functionality"),
];

/// A kind of issue, shared by an organisation's repositories.
#[derive(Debug, Clone)]
pub struct IssueType {
    /// Its id.
    pub id: IssueTypeId,
    /// The organisation that has it.
    pub org: AccountId,
    /// What its owners chose.
    pub fields: IssueTypeFields,
    /// When it was made.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
}

/// What can be set on an issue type.
#[derive(Debug, Clone, Default)]
pub struct IssueTypeFields {
    /// Its name, unique in the organisation whatever the case.
    pub name: String,
    /// What it means.
    pub description: Option<String>,
    /// Its colour.
    pub color: TypeColor,
    /// Whether issues can be given it.
    pub is_enabled: bool,
}

/// The colours that an issue type can have.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "a colour's name says it all")]
pub enum TypeColor {
    Blue,
    #[default]
    Gray,
    Green,
    Orange,
    Pink,
    Purple,
    Red,
    Yellow,
}

impl World {
    /// An account's issue types, oldest first. Only organisations have any.
    pub fn issue_types(&self, owner: AccountId) -> impl Iterator<Item = &IssueType> {
        self.db.issue_types.iter().filter(move |it| it.org == owner)
    }

    /// The issue type with this name, in any case.
    pub fn issue_type_named(&self, owner: AccountId, name: &str) -> Option<&IssueType> {
        self.issue_types(owner)
            .find(|it| it.fields.name.to_lowercase() == name.trim().to_lowercase())
    }

    /// Adds an issue type to an organisation that the actor owns.
    pub fn create_issue_type(
        &mut self,
        actor: &Actor,
        org: AccountId,
        fields: IssueTypeFields,
    ) -> Result<IssueTypeId> {
        self.authorize_types(actor, org)?;
        self.check_type_fields(org, None, &fields)?;
        if self.issue_types(org).count() >= MAX_TYPES {
            return Err(Error::custom("IssueType", None, "Maximum number of issue types is 25"));
        }
        Ok(self.insert_issue_type(org, fields))
    }

    /// Replaces an issue type's fields.
    pub fn update_issue_type(
        &mut self,
        actor: &Actor,
        id: IssueTypeId,
        fields: IssueTypeFields,
    ) -> Result<()> {
        let org = self.find(id)?.org;
        self.authorize_types(actor, org)?;
        self.check_type_fields(org, Some(id), &fields)?;
        self.db.issue_types[id] = IssueType { fields, updated_at: self.now(), ..self[id] };
        Ok(())
    }

    /// Deletes an issue type, and takes it off every issue.
    pub fn delete_issue_type(&mut self, actor: &Actor, id: IssueTypeId) -> Result<()> {
        self.authorize_types(actor, self.find(id)?.org)?;
        let typed = self.db.issues.iter().filter(|issue| issue.issue_type == Some(id));
        for issue in typed.map(|issue| issue.id).collect::<Vec<_>>() {
            self.db.issues[issue].issue_type = None;
        }
        self.db.issue_types.delete(id);
        Ok(())
    }

    /// Gives a new account its issue types, if it is an organisation.
    pub(crate) fn add_default_issue_types(&mut self, owner: AccountId) {
        if self[owner].kind != AccountKind::Organization {
            return;
        }
        for (name, color, description) in DEFAULT_TYPES {
            let description = Some(description.into());
            self.insert_issue_type(
                owner,
                IssueTypeFields { name: name.into(), description, color, is_enabled: true },
            );
        }
    }

    /// The type that an issue is to be given.
    pub(super) fn check_issue_type(
        &self,
        repo: RepoId,
        name: Option<&str>,
    ) -> Result<Option<IssueTypeId>> {
        let find =
            |name| self.issue_type_named(self[repo].owner, name).filter(|it| it.fields.is_enabled);
        let invalid = || Error::field("Issue", "type", FieldCode::Invalid);
        name.map(|name| find(name).map(|it| it.id).ok_or_else(invalid)).transpose()
    }

    pub(super) fn apply_issue_type(
        &mut self,
        actor: &Actor,
        issue: IssueId,
        to: Option<IssueTypeId>,
    ) -> Result<()> {
        let from = std::mem::replace(&mut self.db.issues[issue].issue_type, to);
        if from == to {
            Ok(())
        } else {
            self.emit_on(actor, issue, IssueEvent::Retyped { from, to })
        }
    }

    fn insert_issue_type(&mut self, org: AccountId, fields: IssueTypeFields) -> IssueTypeId {
        let now = self.now();
        self.db.issue_types.insert(|id| IssueType {
            id,
            org,
            fields,
            created_at: now,
            updated_at: now,
        })
    }

    fn check_type_fields(
        &self,
        org: AccountId,
        id: Option<IssueTypeId>,
        fields: &IssueTypeFields,
    ) -> Result<()> {
        if fields.name.trim().is_empty() {
            return Err(Error::field("IssueType", "name", FieldCode::MissingField));
        }
        if self.issue_type_named(org, &fields.name).is_some_and(|other| Some(other.id) != id) {
            return Err(Error::field("IssueType", "name", FieldCode::AlreadyExists));
        }
        names::check_length("IssueType", "name", &fields.name, 64)
    }

    fn authorize_types(&self, actor: &Actor, org: AccountId) -> Result<()> {
        if self.find(org)?.members.get(&actor.signed_in()?) != Some(&OrgRole::Owner) {
            return Err(Error::Forbidden(
                "You must be an organization owner to manage issue types.".into(),
            ));
        }
        self.authorize_token(actor, Permission::IssueTypes, Level::Write)
    }
}
