//! A repository's milestones.

use jiff::Timestamp;

use crate::{
    AccountId, Actor, Error, EventKind, FieldCode, Issue, IssueEvent, IssueId, MilestoneId, Need,
    Repo, RepoId, Result, State, World, labels, names,
};

/// A goal that issues and pull requests count towards.
#[derive(Debug, Clone)]
pub struct Milestone {
    /// Its id.
    pub id: MilestoneId,
    /// The repository that has it.
    pub repo: RepoId,
    /// Its number. Milestones have a sequence of their own.
    pub number: u64,
    /// Its title, unique in the repository.
    pub title: String,
    /// What it is about.
    pub description: Option<String>,
    /// When it is due.
    pub due_on: Option<Timestamp>,
    /// Who made it.
    pub creator: AccountId,
    /// When it was made.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
    /// When it was closed.
    pub closed_at: Option<Timestamp>,
}

impl Milestone {
    /// Whether it is open.
    pub fn state(&self) -> State {
        if self.closed_at.is_some() { State::Closed } else { State::Open }
    }
}

/// The fields of a milestone to set. Creating one needs the title.
#[derive(Debug, Clone, Default)]
pub struct MilestoneFields {
    /// Its title.
    pub title: Option<String>,
    /// Its state.
    pub state: Option<State>,
    /// What it is about; `Some(None)` clears it.
    pub description: Option<Option<String>>,
    /// When it is due; `Some(None)` clears it.
    pub due_on: Option<Option<Timestamp>>,
}

impl World {
    /// A repository's milestones, by number.
    pub fn milestones<'a>(
        &'a self,
        actor: &Actor,
        repo: RepoId,
    ) -> Result<impl Iterator<Item = &'a Milestone> + use<'a>> {
        Ok(self.milestones_of(self.authorize_labels(actor, repo, Need::read)?))
    }

    /// The milestone with this number.
    pub fn milestone(&self, actor: &Actor, repo: RepoId, number: u64) -> Result<&Milestone> {
        self.milestones(actor, repo)?.find(|it| it.number == number).ok_or(Error::NotFound)
    }

    /// The milestone with this id.
    pub fn milestone_by_id(&self, actor: &Actor, id: MilestoneId) -> Result<&Milestone> {
        let milestone = self.find(id)?;
        self.authorize_labels(actor, milestone.repo, Need::read).map(|_| milestone)
    }

    /// A milestone's issues and pull requests in a state, where none means any.
    pub fn milestone_issues(
        &self,
        milestone: MilestoneId,
        state: Option<State>,
    ) -> impl Iterator<Item = &Issue> {
        let issues = self[self[milestone].repo].issues.select(None, state).values();
        issues.map(|id| &self[*id]).filter(move |issue| issue.milestone == Some(milestone))
    }

    /// The percentage of a milestone's issues and pull requests that are closed.
    pub fn milestone_progress(&self, milestone: MilestoneId) -> f64 {
        let count = |state| self.milestone_issues(milestone, state).count() as f64;
        100.0 * count(Some(State::Closed)) / count(None).max(1.0)
    }

    /// Whether the actor may create, change and delete a repository's milestones.
    pub fn may_manage_milestones(&self, actor: &Actor, repo: RepoId) -> bool {
        self.probe(|| self.authorize_labels(actor, repo, labels::manage).is_ok())
    }

    /// Creates a milestone.
    pub fn create_milestone(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        fields: MilestoneFields,
    ) -> Result<MilestoneId> {
        let number =
            self.authorize_labels(actor, repo, labels::manage)?.issues.milestones.len() as u64 + 1;
        let blank = Milestone {
            id: self.db.milestones.next_id(),
            repo,
            number,
            title: String::new(),
            description: None,
            due_on: None,
            creator: actor.signed_in()?,
            created_at: self.now(),
            updated_at: self.now(),
            closed_at: None,
        };
        let milestone = self.revised(blank, fields)?;
        let id = self.db.milestones.insert(|_| milestone);
        self.db.repos[repo].issues.milestones.push(id);
        self.emit(actor, repo, EventKind::MilestoneCreated(id))?;
        Ok(id)
    }

    /// Changes, closes or reopens a milestone.
    pub fn update_milestone(
        &mut self,
        actor: &Actor,
        id: MilestoneId,
        fields: MilestoneFields,
    ) -> Result<()> {
        let before = self.find(id)?.clone();
        self.authorize_labels(actor, before.repo, labels::manage)?;
        self.db.milestones[id] = self.revised(before.clone(), fields)?;
        self.emit(actor, before.repo, EventKind::MilestoneEdited(Box::new(before))).map(drop)
    }

    /// Deletes a milestone, and takes every issue out of it.
    pub fn delete_milestone(&mut self, actor: &Actor, id: MilestoneId) -> Result<()> {
        let repo = self.authorize_labels(actor, self.find(id)?.repo, labels::manage)?.id;
        let issues: Vec<_> = self.milestone_issues(id, None).map(|issue| issue.id).collect();
        issues.into_iter().try_for_each(|issue| self.apply_milestone(actor, issue, None))?;
        self.db.milestones.delete(id);
        self.emit(actor, repo, EventKind::MilestoneDeleted(id)).map(drop)
    }

    /// Creates a milestone with this title, unless the repository has one.
    pub(crate) fn ensure_milestone(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        title: &str,
    ) -> Result<()> {
        if self.milestone_titled(repo, title).is_none() {
            self.create_milestone(
                actor,
                repo,
                MilestoneFields { title: Some(title.into()), ..MilestoneFields::default() },
            )?;
        }
        Ok(())
    }

    /// The milestone with this title, in any case.
    pub(crate) fn milestone_titled(&self, repo: RepoId, title: &str) -> Option<&Milestone> {
        self.milestones_of(&self[repo])
            .find(|it| it.title.to_lowercase() == title.trim().to_lowercase())
    }

    /// The milestone that an issue is to be put in.
    pub(crate) fn check_milestone(
        &self,
        repo: RepoId,
        number: Option<u64>,
    ) -> Result<Option<MilestoneId>> {
        let find =
            |number| self.milestones_of(&self[repo]).find(|it| it.number == number).map(|it| it.id);
        let invalid = || Error::field("Issue", "milestone", FieldCode::Invalid);
        number.map(|number| find(number).ok_or_else(invalid)).transpose()
    }

    pub(crate) fn apply_milestone(
        &mut self,
        actor: &Actor,
        issue: IssueId,
        to: Option<MilestoneId>,
    ) -> Result<()> {
        let from = std::mem::replace(&mut self.db.issues[issue].milestone, to);
        let events = [from.map(IssueEvent::Demilestoned), to.map(IssueEvent::Milestoned)];
        events
            .into_iter()
            .flatten()
            .filter(|_| from != to)
            .try_for_each(|event| self.emit_on(actor, issue, event))
    }

    pub(crate) fn milestones_of<'a>(
        &'a self,
        repo: &'a Repo,
    ) -> impl Iterator<Item = &'a Milestone> {
        repo.issues.milestones.iter().filter_map(|id| self.find(*id).ok())
    }

    /// A milestone as it would be with `fields`, if they are valid.
    fn revised(&self, old: Milestone, fields: MilestoneFields) -> Result<Milestone> {
        let title = fields.title.as_deref().unwrap_or(&old.title).trim().to_owned();
        names::check_title("Milestone", &title)?;
        if self.milestone_titled(old.repo, &title).is_some_and(|other| other.id != old.id) {
            return Err(Error::field("Milestone", "title", FieldCode::AlreadyExists));
        }
        let closed = fields.state.unwrap_or(old.state()) == State::Closed;
        Ok(Milestone {
            title,
            description: fields.description.unwrap_or(old.description),
            due_on: fields.due_on.unwrap_or(old.due_on),
            updated_at: self.now(),
            closed_at: closed.then(|| old.closed_at.unwrap_or(self.now())),
            ..old
        })
    }
}
