//! Reading and opening issues.

use jiff::Timestamp;

use crate::{
    AccountId, Actor, CommentId, Edit, Error, EventId, IssueEvent, IssueId, IssueTypeId,
    IssueUpdate, LabelId, Level, Lock, MilestoneId, Need, Permission, Pin, PullId, Relation,
    RepoId, Result, Role, World, names,
};

/// An issue, or the part of a pull request that is like one.
#[derive(Debug, Clone)]
pub struct Issue {
    /// Its id.
    pub id: IssueId,
    /// The repository that has it.
    pub repo: RepoId,
    /// Its number. Issues and pull requests share one sequence.
    pub number: u64,
    /// The rest of it, if it is a pull request.
    pub pull: Option<PullId>,
    /// Who opened it.
    pub author: AccountId,
    /// Its title.
    pub title: String,
    /// Its text; never empty.
    pub body: Option<String>,
    /// The edits of its text, oldest first.
    pub edits: Vec<Edit>,
    /// Whether it is open.
    pub state: State,
    /// Why it was last closed or reopened; none for a pull request.
    pub state_reason: Option<StateReason>,
    /// Its labels, in the order in which they were added.
    pub labels: Vec<LabelId>,
    /// Its assignees, in the order in which they were added.
    pub assignees: Vec<AccountId>,
    /// Its milestone.
    pub milestone: Option<MilestoneId>,
    /// Its type; none for a pull request.
    pub issue_type: Option<IssueTypeId>,
    /// Whether its conversation is locked.
    pub lock: Option<Lock>,
    /// Whether it is pinned to its repository.
    pub pin: Option<Pin>,
    /// The issue that it was closed in favour of.
    pub duplicate_of: Option<IssueId>,
    /// The issues in each [`Relation`] to it.
    pub(super) relations: [Vec<IssueId>; Relation::ALL.len()],
    /// Its comments, oldest first.
    pub comments: Vec<CommentId>,
    /// When it was opened.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
    /// When it was closed.
    pub closed_at: Option<Timestamp>,
    /// Who closed it.
    pub closed_by: Option<AccountId>,
    pub(crate) events: Vec<EventId>,
}

impl Issue {
    /// Whether it is an issue proper or a pull request.
    pub fn kind(&self) -> IssueKind {
        if self.pull.is_some() { IssueKind::Pull } else { IssueKind::Issue }
    }

    /// Whether it is open.
    pub fn is_open(&self) -> bool {
        self.state == State::Open
    }

    /// Refuses a pull request.
    pub(super) fn proper(&self) -> Result<&Self> {
        match self.pull {
            None => Ok(self),
            Some(_) => Err(Error::unprocessable("This applies to issues, not to pull requests")),
        }
    }
}

/// The two things that have an issue number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IssueKind {
    /// An issue proper.
    Issue,
    /// A pull request.
    Pull,
}

impl IssueKind {
    /// The permission that covers it.
    pub fn permission(self) -> Permission {
        match self {
            Self::Issue => Permission::Issues,
            Self::Pull => Permission::PullRequests,
        }
    }

    pub(crate) fn resource(self) -> &'static str {
        match self {
            Self::Issue => "Issue",
            Self::Pull => "PullRequest",
        }
    }
}

/// Whether an issue is open. A merged pull request is closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Open.
    Open,
    /// Closed.
    Closed,
}

/// Why an issue has its state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StateReason {
    /// Closed as done.
    Completed,
    /// Closed without being done.
    NotPlanned,
    /// Closed in favour of another.
    Duplicate,
    /// Open again.
    Reopened,
}

/// An issue to open.
#[derive(Debug, Clone, Default)]
pub struct NewIssue {
    /// Its title.
    pub title: String,
    /// Its text.
    pub body: Option<String>,
    /// Label names; unknown ones are created. As on GitHub, they are dropped if the actor may not triage.
    pub labels: Vec<String>,
    /// Logins. As on GitHub, they are dropped if the actor may not triage.
    pub assignees: Vec<String>,
    /// A milestone's number. It too is dropped if the actor may not triage.
    pub milestone: Option<u64>,
    /// A type's name. It too is dropped if the actor may not triage.
    pub issue_type: Option<String>,
    /// The issue that it is a sub-issue of.
    pub parent: Option<IssueId>,
    /// The name or file name of a template, whose labels, assignees and type it gets whoever opens it.
    pub template: Option<String>,
}

impl World {
    /// The issue or pull request with this number.
    pub fn issue(&self, actor: &Actor, repo: RepoId, number: u64) -> Result<&Issue> {
        let id = self.find(repo)?.issues.get(number);
        self.issue_by_id(actor, id.ok_or_else(|| self.absent_issue(actor, repo, number))?)
    }

    /// The issue with this id.
    pub fn issue_by_id(&self, actor: &Actor, id: IssueId) -> Result<&Issue> {
        let issue = self.find(id)?;
        self.authorize(
            actor,
            issue.repo,
            self.issue_need(actor, issue.kind(), Role::Read, Level::Read),
        )
        .map(|_| issue)
    }

    /// What a pull request shares with issues, such as comments and labels, either permission grants.
    pub(crate) fn issue_need(
        &self,
        actor: &Actor,
        kind: IssueKind,
        role: Role,
        level: Level,
    ) -> Need {
        let need = Need { role, permission: kind.permission(), level };
        match kind {
            IssueKind::Issue => need,
            IssueKind::Pull => self.issues_or_pulls(actor, need),
        }
    }

    /// Opens an issue.
    pub fn create_issue(&mut self, actor: &Actor, repo: RepoId, new: NewIssue) -> Result<IssueId> {
        if !self
            .authorize(actor, repo, Need::write(Role::Read, Permission::Issues))?
            .settings
            .has_issues
        {
            return Err(Error::Gone("Issues are disabled for this repo".into()));
        }
        names::check_title("Issue", &new.title)?;
        names::check_body("Issue", new.body.as_deref())?;
        let asked = IssueUpdate {
            labels: Some(new.labels),
            assignees: Some(new.assignees),
            milestone: Some(new.milestone),
            issue_type: Some(new.issue_type),
            ..IssueUpdate::default()
        };
        let mut triage = self.check_triage(actor, repo, IssueKind::Issue, &asked)?;
        if let Some(name) = &new.template {
            let mut templates = self.issue_templates(actor, repo)?.into_iter();
            if let Some(template) = templates.find(|it| it.name == *name || it.filename == *name) {
                triage.extend(self, template);
            }
        }
        if let Some(parent) = new.parent {
            self.check_parent(actor, parent, repo, 1)?;
        }

        let id = self.insert_issue(actor, repo, &new.title, new.body, None)?;
        self.announce_issue(actor, id)?;
        self.apply_triage(actor, id, triage)?;
        if let Some(parent) = new.parent {
            self.set_tie(actor, parent, Relation::SubIssue, id, true)?;
        }
        Ok(id)
    }

    /// The issue with this id, for an actor who has `role` and may write to its kind.
    pub fn authorize_issue(&self, actor: &Actor, id: IssueId, role: Role) -> Result<&Issue> {
        let issue = self.find(id)?;
        self.issue_to_change(actor, issue.repo, issue.number, role)
    }

    /// The issue with this number, for an actor who has `role` and may write to its kind.
    pub(crate) fn issue_to_change(
        &self,
        actor: &Actor,
        repo: RepoId,
        number: u64,
        role: Role,
    ) -> Result<&Issue> {
        actor.signed_in()?;
        let issue = self.issue(actor, repo, number)?;
        self.authorize(actor, repo, self.issue_need(actor, issue.kind(), role, Level::Write))
            .map(|_| issue)
    }

    /// Gives the next number to a new issue or pull request.
    pub(crate) fn insert_issue(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        title: &str,
        body: Option<String>,
        pull: Option<PullId>,
    ) -> Result<IssueId> {
        let (author, now) = (actor.signed_in()?, self.now());
        let number = self.db.repos[repo].issues.take_number();
        let id = self.db.issues.insert(|id| Issue {
            id,
            repo,
            number,
            pull,
            author,
            title: title.trim().into(),
            body: body.filter(|body| !body.is_empty()),
            edits: Vec::new(),
            state: State::Open,
            state_reason: None,
            labels: Vec::new(),
            assignees: Vec::new(),
            milestone: None,
            issue_type: None,
            lock: None,
            pin: None,
            duplicate_of: None,
            relations: Default::default(),
            comments: Vec::new(),
            created_at: now,
            updated_at: now,
            closed_at: None,
            closed_by: None,
            events: Vec::new(),
        });
        self.db.repos[repo].issues.file(&self.db.issues[id]);
        Ok(id)
    }

    pub(crate) fn announce_issue(&mut self, actor: &Actor, id: IssueId) -> Result<()> {
        self.emit_on(actor, id, IssueEvent::Opened)?;
        self.connect_pull(actor, id)?;
        self.cross_reference(actor, id, &self[id].body.clone().unwrap_or_default())
    }
}
