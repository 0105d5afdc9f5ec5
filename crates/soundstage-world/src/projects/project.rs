//! Creating, reading and changing projects, and who may.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::{
    AccountId, AccountKind, Actor, Error, Level, Need, OrgEventKind, OrgRole, Permission,
    ProjectFieldId, ProjectId, ProjectItemId, RepoId, Result, Role, TeamId, World, names,
};

/// A project.
#[derive(Debug, Clone)]
pub struct Project {
    /// Its id.
    pub id: ProjectId,
    /// The user or organisation that owns it.
    pub owner: AccountId,
    /// Its number among the owner's.
    pub number: u64,
    /// Who made it.
    pub creator: AccountId,
    /// What its writers can change.
    pub settings: ProjectSettings,
    /// Its fields, in order.
    pub fields: Vec<ProjectFieldId>,
    /// The repositories and teams that list it.
    pub links: BTreeSet<ProjectLink>,
    /// When it was made.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
    /// When it was closed.
    pub closed_at: Option<Timestamp>,
    pub(super) items: Vec<ProjectItemId>,
}

/// What can be changed in a project.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ProjectSettings {
    /// Its title.
    pub title: String,
    /// The line under its title.
    pub description: Option<String>,
    /// Its long description.
    pub readme: Option<String>,
    /// Whether everybody sees it.
    pub public: bool,
    /// Whether it is closed.
    pub closed: bool,
    /// Whether its organisation offers it as a template.
    pub template: bool,
}

/// What lists a project.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProjectLink {
    /// A repository of the project's owner.
    Repo(RepoId),
    /// A team of the project's owner.
    Team(TeamId),
}

/// What happened to a project.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ProjectEvent {
    /// It was made.
    Created,
    /// Its settings changed from these.
    Edited(ProjectSettings),
    /// It was deleted.
    Deleted,
    /// It got an item.
    ItemAdded(ProjectItemId),
    /// An item's value in this field changed, or else its draft's text.
    ItemEdited(ProjectItemId, Option<ProjectFieldId>),
    /// An item was archived.
    ItemArchived(ProjectItemId),
    /// An item was taken out of the archive.
    ItemRestored(ProjectItemId),
    /// A draft became an issue.
    ItemConverted(ProjectItemId),
    /// An item was removed.
    ItemDeleted(ProjectItemId),
}

impl World {
    /// The projects that the actor can see, oldest first.
    pub fn projects(&self, actor: &Actor) -> Vec<&Project> {
        self.db
            .projects
            .iter()
            .filter(|it| self.probe(|| self.project_by_id(actor, it.id).is_ok()))
            .collect()
    }

    /// The project with this id.
    pub fn project_by_id(&self, actor: &Actor, id: ProjectId) -> Result<&Project> {
        self.authorize_project(actor, id, Role::Read)
    }

    /// The project, if the actor has the role in it. An organisation's members write; its owners and the creator administer.
    pub fn authorize_project(&self, actor: &Actor, id: ProjectId, need: Role) -> Result<&Project> {
        let project = self.find(id)?;
        let granted = self.role_in_projects(actor, project.owner);
        let granted = granted
            .map(|role| if actor.account == Some(project.creator) { Role::Admin } else { role });
        let role =
            granted.or(project.settings.public.then_some(Role::Read)).ok_or(Error::NotFound)?;
        if need > Role::Read {
            self.authorize_token(actor, Permission::Projects, Level::Write)?;
        } else if !project.settings.public {
            self.authorize_token(actor, Permission::Projects, Level::Read)?;
        }
        if role < need { Err(Error::Denied(need)) } else { Ok(project) }
    }

    /// Creates a private project with GitHub's default fields.
    pub fn create_project(
        &mut self,
        actor: &Actor,
        owner: AccountId,
        title: &str,
        links: &[ProjectLink],
    ) -> Result<ProjectId> {
        let id = self.insert_project(actor, owner, title, links)?;
        self.add_default_fields(id);
        Ok(id)
    }

    /// Creates a project with another's descriptions and fields, and perhaps its drafts.
    pub fn copy_project(
        &mut self,
        actor: &Actor,
        source: ProjectId,
        owner: AccountId,
        title: &str,
        with_drafts: bool,
    ) -> Result<ProjectId> {
        let source = self.project_by_id(actor, source)?.clone();
        let id = self.insert_project(actor, owner, title, &[])?;
        let settings = &mut self.db.projects[id].settings;
        settings.description.clone_from(&source.settings.description);
        settings.readme.clone_from(&source.settings.readme);
        for field in &source.fields {
            self.insert_field(id, self[*field].name.clone(), self[*field].kind.clone());
        }
        if with_drafts {
            self.copy_drafts(actor, &source, id)?;
        }
        Ok(id)
    }

    /// Replaces a project's settings. Start from a clone of its present ones.
    pub fn update_project(
        &mut self,
        actor: &Actor,
        id: ProjectId,
        settings: ProjectSettings,
    ) -> Result<()> {
        let project = self.authorize_project(actor, id, Role::Write)?;
        let before = project.settings.clone();
        if settings == before {
            return Ok(());
        }
        if (settings.public, settings.template) != (before.public, before.template) {
            self.authorize_project(actor, id, Role::Admin)?;
        }
        names::check_title("Project", &settings.title)?;
        names::check_body("Project", settings.readme.as_deref())?;
        names::check_body("Project", settings.description.as_deref())?;
        if settings.template && self[project.owner].kind != AccountKind::Organization {
            return Err(Error::unprocessable(
                "Only projects owned by an Organization can be marked as a template.",
            ));
        }
        let closed_at = settings.closed.then(|| project.closed_at.unwrap_or(self.now()));
        let project = &mut self.db.projects[id];
        (project.settings, project.closed_at) = (settings, closed_at);
        self.emit_for(actor, id, ProjectEvent::Edited(before))
    }

    /// Deletes a project with its fields and items.
    pub fn delete_project(&mut self, actor: &Actor, id: ProjectId) -> Result<()> {
        self.authorize_project(actor, id, Role::Admin)?;
        self.db.projects.delete(id);
        self.emit_for(actor, id, ProjectEvent::Deleted)
    }

    /// Lists a project in a repository or a team, or stops doing so.
    pub fn link_project(
        &mut self,
        actor: &Actor,
        id: ProjectId,
        link: ProjectLink,
        linked: bool,
    ) -> Result<()> {
        let owner = self.authorize_project(actor, id, Role::Write)?.owner;
        if linked {
            self.check_link(actor, owner, link)?;
            self.db.projects[id].links.insert(link);
        } else {
            self.db.projects[id].links.remove(&link);
        }
        Ok(())
    }

    fn check_link(&self, actor: &Actor, owner: AccountId, link: ProjectLink) -> Result<()> {
        let other = match link {
            ProjectLink::Repo(repo) => {
                let need = Need { role: Role::Write, ..Need::read(Permission::Metadata) };
                self.authorize(actor, repo, need)?.owner
            }
            ProjectLink::Team(team) => self.team_by_id(actor, team)?.org,
        };
        if other != owner {
            return Err(Error::unprocessable("Only projects of the same owner can be linked."));
        }
        Ok(())
    }

    fn role_in_projects(&self, actor: &Actor, owner: AccountId) -> Option<Role> {
        let account = actor.account?;
        match (self.org_role(actor, owner), self[account].kind, self[owner].kind) {
            _ if account == owner => Some(Role::Admin),
            (Some(OrgRole::Owner), ..) => Some(Role::Admin),
            (Some(OrgRole::Member), ..) => Some(Role::Write),
            // An App's token alone limits it, and reaches no user's projects.
            (None, AccountKind::Bot, AccountKind::Organization) => Some(Role::Write),
            (None, ..) => None,
        }
    }

    fn insert_project(
        &mut self,
        actor: &Actor,
        owner: AccountId,
        title: &str,
        links: &[ProjectLink],
    ) -> Result<ProjectId> {
        let (creator, now) = (actor.signed_in()?, self.now());
        self.authorize_token(actor, Permission::Projects, Level::Write)?;
        if self.find(owner)?.kind == AccountKind::Bot
            || self.role_in_projects(actor, owner).is_none()
        {
            return Err(Error::Denied(Role::Write));
        }
        names::check_title("Project", title)?;
        links.iter().try_for_each(|link| self.check_link(actor, owner, *link))?;
        self.db.accounts[owner].last_project += 1;
        let number = self[owner].last_project;
        let id = self.db.projects.insert(|id| Project {
            id,
            owner,
            number,
            creator,
            settings: ProjectSettings { title: title.trim().into(), ..ProjectSettings::default() },
            fields: Vec::new(),
            links: links.iter().copied().collect(),
            created_at: now,
            updated_at: now,
            closed_at: None,
            items: Vec::new(),
        });
        self.emit_for(actor, id, ProjectEvent::Created).map(|()| id)
    }

    /// Updates a project. GitHub has webhooks only for an organisation's.
    pub(super) fn emit_for(
        &mut self,
        actor: &Actor,
        id: ProjectId,
        what: ProjectEvent,
    ) -> Result<()> {
        self.db.projects[id].updated_at = self.now();
        let owner = self[id].owner;
        if self[owner].kind != AccountKind::Organization {
            return Ok(());
        }
        self.emit_in(actor, owner, OrgEventKind::Project(id, what))
    }
}
