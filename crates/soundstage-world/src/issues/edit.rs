//! Editing, closing and reopening issues.

use crate::{
    Actor, Closer, Edit, Error, FieldCode, Issue, IssueEvent, IssueId, RepoId, Result, Role, State,
    StateReason, World, names,
};

/// The fields of an issue to change.
#[derive(Debug, Clone, Default)]
pub struct IssueUpdate {
    /// A new title.
    pub title: Option<String>,
    /// A new text; an empty one clears it.
    pub body: Option<String>,
    /// A new state.
    pub state: Option<State>,
    /// Why it is closed; `Completed` by default.
    pub state_reason: Option<StateReason>,
    /// All its labels, by name. As on GitHub, they are dropped if the actor may not triage.
    pub labels: Option<Vec<String>>,
    /// All its assignees, by login. As on GitHub, they are dropped if the actor may not triage.
    pub assignees: Option<Vec<String>>,
    /// A milestone's number, or `Some(None)` for none. It too is dropped if the actor may not triage.
    pub milestone: Option<Option<u64>>,
    /// A type's name, or `Some(None)` for none. It too is dropped if the actor may not triage.
    pub issue_type: Option<Option<String>>,
    /// The issue that it repeats, when it is closed as a duplicate.
    pub duplicate_of: Option<IssueId>,
}

impl World {
    /// Changes an issue or a pull request: all the given fields, or none if one is refused.
    pub fn update_issue(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        number: u64,
        update: IssueUpdate,
    ) -> Result<IssueId> {
        let issue = self.check_issue_update(actor, repo, number, &update)?;
        let (id, triage) = (issue.id, self.check_triage(actor, repo, issue.kind(), &update)?);
        if let (Some(pull), Some(State::Open), State::Closed) =
            (issue.pull, update.state, issue.state)
        {
            self.prepare_to_reopen(pull)?;
        }

        if let Some(title) = update.title {
            self.rename_issue(actor, id, title.trim())?;
        }
        if let Some(body) = update.body {
            self.rewrite_issue(actor, id, &body)?;
        }
        self.apply_triage(actor, id, triage)?;
        match update.state {
            Some(State::Closed) => {
                let reason =
                    update.state_reason.or(update.duplicate_of.map(|_| StateReason::Duplicate));
                if let Some(reason) = reason {
                    let canonical = update.duplicate_of.or(self[id].duplicate_of);
                    self.apply_duplicate(
                        actor,
                        id,
                        canonical.filter(|_| reason == StateReason::Duplicate),
                    )?;
                }
                self.close_issue(actor, id, reason, None)?;
            }
            Some(State::Open) => self.reopen_issue(actor, id)?,
            None => {}
        }
        Ok(id)
    }

    /// Whether the actor has the right to an update.
    pub fn may_update_issue(&self, actor: &Actor, issue: &Issue, update: &IssueUpdate) -> bool {
        self.probe(|| self.check_issue_update(actor, issue.repo, issue.number, update).is_ok())
    }

    /// Checks the actor's right to an update, and every field of it, without changing anything.
    pub fn check_issue_update(
        &self,
        actor: &Actor,
        repo: RepoId,
        number: u64,
        update: &IssueUpdate,
    ) -> Result<&Issue> {
        let issue = self.issue_to_change(actor, repo, number, Role::Read)?;
        let is_author = actor.account == Some(issue.author);
        let overrules = update.state == Some(State::Open)
            && !issue.is_open()
            && issue.closed_by != actor.account;
        if !is_author || overrules {
            self.issue_to_change(actor, repo, number, Role::Triage)?;
        }
        if !is_author && (update.title.is_some() || update.body.is_some()) {
            self.issue_to_change(actor, repo, number, Role::Write)?;
        }
        if let Some(title) = &update.title {
            names::check_title(issue.kind().resource(), title)?;
        }
        names::check_body(issue.kind().resource(), update.body.as_deref())?;
        self.check_triage(actor, repo, issue.kind(), update)?;
        let is_other =
            |id| id != issue.id && self.issue_by_id(actor, id).is_ok_and(|it| it.pull.is_none());
        if !update.duplicate_of.is_none_or(is_other) {
            return Err(Error::field("Issue", "duplicate_issue_id", FieldCode::Invalid));
        }
        Ok(issue)
    }

    /// Closes an issue. One that is closed already only takes the new reason.
    pub(crate) fn close_issue(
        &mut self,
        actor: &Actor,
        id: IssueId,
        reason: Option<StateReason>,
        closer: Option<Closer>,
    ) -> Result<()> {
        let issue = &self[id];
        let earlier = issue.state_reason.filter(|_| !issue.is_open());
        let reason = reason.filter(|reason| *reason != StateReason::Reopened).or(earlier);
        let reason = issue.pull.is_none().then_some(reason.unwrap_or(StateReason::Completed));
        if !issue.is_open() && reason == issue.state_reason {
            return Ok(());
        }
        self.set_state(actor, id, State::Closed, reason);
        self.emit_on(actor, id, IssueEvent::Closed { reason, closer })
    }

    fn reopen_issue(&mut self, actor: &Actor, id: IssueId) -> Result<()> {
        if self[id].is_open() {
            return Ok(());
        }
        self.set_state(
            actor,
            id,
            State::Open,
            self[id].pull.is_none().then_some(StateReason::Reopened),
        );
        self.apply_duplicate(actor, id, None)?;
        self.emit_on(actor, id, IssueEvent::Reopened)
    }

    fn set_state(&mut self, actor: &Actor, id: IssueId, state: State, reason: Option<StateReason>) {
        let closed_at = (state == State::Closed).then(|| self.now());
        let issue = &mut self.db.issues[id];
        issue.state = state;
        issue.state_reason = reason;
        issue.closed_at = closed_at;
        issue.closed_by = closed_at.and(actor.account);
        self.db.repos[issue.repo].issues.file(issue);
    }

    fn rename_issue(&mut self, actor: &Actor, id: IssueId, title: &str) -> Result<()> {
        if self[id].title == title {
            return Ok(());
        }
        let from = std::mem::replace(&mut self.db.issues[id].title, title.into());
        self.emit_on(actor, id, IssueEvent::Renamed { from, to: title.into() })
    }

    fn rewrite_issue(&mut self, actor: &Actor, id: IssueId, body: &str) -> Result<()> {
        if self[id].body.as_deref().unwrap_or_default() == body {
            return Ok(());
        }
        let (editor, at) = (actor.signed_in()?, self.now());
        let issue = &mut self.db.issues[id];
        let from = std::mem::replace(&mut issue.body, (!body.is_empty()).then(|| body.into()));
        issue.edits.push(Edit { editor, at, previous: from.clone().unwrap_or_default() });
        self.emit_on(actor, id, IssueEvent::BodyEdited(from))?;
        self.cross_reference(actor, id, body)
    }
}
