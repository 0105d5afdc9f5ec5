//! Starting, reading and changing discussions.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::{
    AccountId, Actor, Category, DiscussionCommentId, DiscussionId, Edit, Error, EventId, EventKind,
    Label, LabelId, ListChange, Lock, Need, Permission, RepoId, Result, Role, World, names,
};

/// A discussion.
#[derive(Debug, Clone)]
pub struct Discussion {
    /// Its id.
    pub id: DiscussionId,
    /// The repository that has it.
    pub repo: RepoId,
    /// Its number, from the sequence of issues and pull requests.
    pub number: u64,
    /// Its category.
    pub category: &'static Category,
    /// Who started it.
    pub author: AccountId,
    /// Its title.
    pub title: String,
    /// Its text.
    pub body: String,
    /// The edits of its text, oldest first.
    pub edits: Vec<Edit>,
    /// The comment that answers it.
    pub answer: Option<ChosenAnswer>,
    /// Why it was last closed or reopened.
    pub state_reason: Option<DiscussionReason>,
    /// When it was started.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
    /// When it was closed; none while it is open.
    pub closed_at: Option<Timestamp>,
    /// What last changed it, which orders the changes of one second.
    pub last_event: EventId,
    /// Whether only those who can push may comment and react.
    pub lock: Option<Lock>,
    /// Who upvoted it.
    pub voters: BTreeSet<AccountId>,
    labels: Vec<LabelId>,
    /// Its comments and their replies, oldest first.
    pub(super) comments: Vec<DiscussionCommentId>,
}

/// The fact that a comment was marked as the answer.
#[derive(Debug, Clone, Copy)]
pub struct ChosenAnswer {
    /// Which.
    pub comment: DiscussionCommentId,
    /// Who marked it.
    pub by: AccountId,
    /// When.
    pub at: Timestamp,
}

/// Why a discussion has its state.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DiscussionReason {
    /// Closed as settled.
    Resolved,
    /// Closed as no longer relevant.
    Outdated,
    /// Closed in favour of another.
    Duplicate,
    /// Open again.
    Reopened,
}

/// What happened to a discussion.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DiscussionEvent {
    /// It was started.
    Created,
    /// Its title or its text changed.
    Edited {
        /// The title before, if that changed.
        title: Option<String>,
        /// The text before, if that changed.
        body: Option<String>,
    },
    /// It was moved from this category.
    CategoryChanged(&'static Category),
    /// It was closed or reopened.
    StateChanged(DiscussionReason),
    /// It was locked, or with none unlocked.
    LockChanged(Option<Lock>),
    /// It got a label.
    Labeled(LabelId),
    /// It lost a label.
    Unlabeled(LabelId),
    /// A comment became its answer.
    Answered(DiscussionCommentId),
    /// A comment stopped being its answer.
    Unanswered(DiscussionCommentId),
    /// It got a comment or a reply.
    Commented(DiscussionCommentId),
    /// A comment's text changed from this.
    CommentEdited(DiscussionCommentId, String),
    /// A comment was deleted.
    CommentDeleted(DiscussionCommentId),
    /// It was deleted.
    Deleted,
}

/// What to change in a discussion.
#[derive(Debug, Clone, Default)]
pub struct DiscussionUpdate {
    /// Its title.
    pub title: Option<String>,
    /// Its text.
    pub body: Option<String>,
    /// Its category.
    pub category: Option<&'static Category>,
}

impl World {
    /// A repository's discussions, oldest first; none while they are switched off.
    pub fn discussions(&self, actor: &Actor, repo: RepoId) -> Result<Vec<&Discussion>> {
        let repo = self.authorize(actor, repo, Need::read(Permission::Discussions))?;
        let all = self.db.discussions.iter();
        Ok(all.filter(|it| it.repo == repo.id && repo.settings.has_discussions).collect())
    }

    /// The discussion with this id.
    pub fn discussion_by_id(&self, actor: &Actor, id: DiscussionId) -> Result<&Discussion> {
        let discussion = self.find(id)?;
        let repo = self.authorize(actor, discussion.repo, Need::read(Permission::Discussions))?;
        repo.settings.has_discussions.then_some(discussion).ok_or(Error::NotFound)
    }

    /// A discussion's labels, in the order in which they were added.
    pub fn discussion_labels(&self, discussion: &Discussion) -> Vec<&Label> {
        discussion.labels.iter().filter_map(|id| self.find(*id).ok()).collect()
    }

    /// Whether the actor started the discussion or has `role`, and may write.
    pub fn may_change_discussion(&self, actor: &Actor, id: DiscussionId, role: Role) -> bool {
        self.discussion_to_change(actor, id, self[id].author, role).is_ok()
    }

    /// Starts a discussion.
    pub fn create_discussion(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        category: &'static Category,
        title: &str,
        body: &str,
    ) -> Result<DiscussionId> {
        let need = Need::write(category.role, Permission::Discussions);
        if !self.authorize(actor, repo, need)?.settings.has_discussions {
            return Err(Error::Gone("Discussions are disabled for this repo".into()));
        }
        names::check_title("Discussion", title)?;
        names::check_text("Discussion", body)?;
        let (author, now, last_event) = (actor.signed_in()?, self.now(), self.db.events.next_id());
        let number = self.db.repos[repo].issues.take_number();
        let id = self.db.discussions.insert(|id| Discussion {
            id,
            repo,
            number,
            category,
            author,
            title: title.trim().into(),
            body: body.into(),
            edits: Vec::new(),
            answer: None,
            state_reason: None,
            created_at: now,
            updated_at: now,
            closed_at: None,
            last_event,
            lock: None,
            voters: BTreeSet::new(),
            labels: Vec::new(),
            comments: Vec::new(),
        });
        self.emit_about(actor, id, DiscussionEvent::Created).map(|()| id)
    }

    /// Edits a discussion, as its author or someone who can push. Moving it takes only triage.
    pub fn update_discussion(
        &mut self,
        actor: &Actor,
        id: DiscussionId,
        update: DiscussionUpdate,
    ) -> Result<()> {
        let rewrites = update.title.is_some() || update.body.is_some();
        let role = if rewrites { Role::Write } else { Role::Triage };
        let before = self.discussion_to_change(actor, id, self.find(id)?.author, role)?;
        let title = update.title.map(|it| it.trim().to_owned()).filter(|it| *it != before.title);
        let body = update.body.filter(|body| *body != before.body);
        let category = update.category.filter(|category| *category != before.category);
        title.as_ref().map_or(Ok(()), |title| names::check_title("Discussion", title))?;
        body.as_ref().map_or(Ok(()), |body| names::check_text("Discussion", body))?;

        if let Some(category) = category {
            self.authorize(
                actor,
                before.repo,
                Need::write(category.role, Permission::Discussions),
            )?;
            let discussion = &mut self.db.discussions[id];
            discussion.answer = discussion.answer.filter(|_| category.is_answerable);
            let from = std::mem::replace(&mut discussion.category, category);
            self.emit_about(actor, id, DiscussionEvent::CategoryChanged(from))?;
        }
        if title.is_none() && body.is_none() {
            return Ok(());
        }
        let (editor, at) = (actor.signed_in()?, self.now());
        let discussion = &mut self.db.discussions[id];
        let title = title.map(|title| std::mem::replace(&mut discussion.title, title));
        let body = body.map(|body| std::mem::replace(&mut discussion.body, body));
        discussion.edits.extend(body.clone().map(|previous| Edit { editor, at, previous }));
        self.emit_about(actor, id, DiscussionEvent::Edited { title, body })
    }

    /// Closes or reopens a discussion, as its author or someone who can triage.
    pub fn set_discussion_state(
        &mut self,
        actor: &Actor,
        id: DiscussionId,
        reason: DiscussionReason,
    ) -> Result<()> {
        let before = self.discussion_to_change(actor, id, self.find(id)?.author, Role::Triage)?;
        if before.state_reason.unwrap_or(DiscussionReason::Reopened) == reason {
            return Ok(());
        }
        let closed_at = (reason != DiscussionReason::Reopened).then(|| self.now());
        let discussion = &mut self.db.discussions[id];
        (discussion.state_reason, discussion.closed_at) = (Some(reason), closed_at);
        self.emit_about(actor, id, DiscussionEvent::StateChanged(reason))
    }

    /// Changes a discussion's labels, which the repository must have.
    pub fn label_discussion(
        &mut self,
        actor: &Actor,
        id: DiscussionId,
        change: ListChange,
        names: &[String],
    ) -> Result<()> {
        let discussion = self.discussion_to_triage(actor, id)?;
        let repo = &self[discussion.repo];
        let given: Option<Vec<_>> = names.iter().map(|name| repo.label_id(name)).collect();
        let given = given.ok_or(Error::NotFound)?;
        for label in self.discussion_labels(discussion).iter().map(|it| it.id).collect::<Vec<_>>() {
            let stays = match change {
                ListChange::Add => true,
                ListChange::Remove => !given.contains(&label),
                ListChange::Replace => given.contains(&label),
            };
            if !stays {
                self.db.discussions[id].labels.retain(|other| *other != label);
                self.emit_about(actor, id, DiscussionEvent::Unlabeled(label))?;
            }
        }
        for label in given {
            if change != ListChange::Remove && !self[id].labels.contains(&label) {
                self.db.discussions[id].labels.push(label);
                self.emit_about(actor, id, DiscussionEvent::Labeled(label))?;
            }
        }
        Ok(())
    }

    /// Locks a discussion or unlocks it, as someone who can triage.
    pub fn lock_discussion(
        &mut self,
        actor: &Actor,
        id: DiscussionId,
        lock: Option<Lock>,
    ) -> Result<()> {
        if self.discussion_to_triage(actor, id)?.lock == lock {
            return Ok(());
        }
        self.db.discussions[id].lock = lock;
        self.emit_about(actor, id, DiscussionEvent::LockChanged(lock))
    }

    /// Deletes a discussion, as someone who can triage.
    pub fn delete_discussion(&mut self, actor: &Actor, id: DiscussionId) -> Result<()> {
        self.discussion_to_triage(actor, id)?;
        self.db.discussions.delete(id);
        self.emit_about(actor, id, DiscussionEvent::Deleted)
    }

    /// The discussion, for an actor who is `author` or has `role`.
    pub(super) fn discussion_to_change(
        &self,
        actor: &Actor,
        id: DiscussionId,
        author: AccountId,
        role: Role,
    ) -> Result<&Discussion> {
        let role = if actor.signed_in()? == author { Role::Read } else { role };
        let discussion = self.discussion_by_id(actor, id)?;
        self.authorize(actor, discussion.repo, Need::write(role, Permission::Discussions))?;
        Ok(discussion)
    }

    fn discussion_to_triage(&self, actor: &Actor, id: DiscussionId) -> Result<&Discussion> {
        let discussion = self.discussion_by_id(actor, id)?;
        let need = Need::write(Role::Triage, Permission::Discussions);
        self.authorize(actor, discussion.repo, need).map(|_| discussion)
    }

    pub(super) fn emit_about(
        &mut self,
        actor: &Actor,
        id: DiscussionId,
        what: DiscussionEvent,
    ) -> Result<()> {
        let event = self.emit(actor, self[id].repo, EventKind::Discussion(id, what))?;
        self.db.discussions[id].updated_at = self[event].at;
        self.db.discussions[id].last_event = event;
        Ok(())
    }
}
