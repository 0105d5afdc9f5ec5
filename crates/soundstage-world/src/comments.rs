//! Comments on issues and pull requests.

use jiff::Timestamp;

use crate::{
    AccountId, Actor, CommentId, Error, Issue, IssueEvent, IssueId, Need, Permission, Repo, RepoId,
    Result, Role, World, names,
};

/// A comment on an issue, or in a pull request's conversation.
#[derive(Debug, Clone)]
pub struct Comment {
    /// Its id.
    pub id: CommentId,
    /// What it is on.
    pub issue: IssueId,
    /// Who wrote it.
    pub author: AccountId,
    /// Its text.
    pub body: String,
    /// Its edits, oldest first.
    pub edits: Vec<Edit>,
    /// Whether it is pinned to its issue.
    pub pin: Option<crate::Pin>,
    /// When it was written.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
}

/// One change to a body.
#[derive(Debug, Clone)]
pub struct Edit {
    /// Who made it.
    pub editor: AccountId,
    /// When.
    pub at: Timestamp,
    /// The text that it replaced.
    pub previous: String,
}

/// How an author relates to a repository.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Association {
    /// They own it.
    Owner,
    /// They belong to the organisation that owns it.
    Member,
    /// They were given a role in it.
    Collaborator,
    /// A pull request of theirs was merged into it.
    Contributor,
    /// None of these.
    None,
}

impl Association {
    /// GitHub's `author_association`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Owner => "OWNER",
            Self::Member => "MEMBER",
            Self::Collaborator => "COLLABORATOR",
            Self::Contributor => "CONTRIBUTOR",
            Self::None => "NONE",
        }
    }
}

pub(crate) fn check_comment(body: &str) -> Result<()> {
    if body.trim().is_empty() {
        return Err(Error::custom("IssueComment", Some("body"), "Body cannot be blank"));
    }
    names::check_body("IssueComment", Some(body))
}

impl World {
    /// The comments on an issue, oldest first.
    pub fn comments<'a>(
        &'a self,
        issue: &'a Issue,
    ) -> impl DoubleEndedIterator<Item = &'a Comment> + ExactSizeIterator {
        issue.comments.iter().map(|id| &self[*id])
    }

    /// The comments on all of a repository's issues and pull requests, oldest first.
    pub fn repo_comments<'a>(
        &'a self,
        actor: &Actor,
        repo: RepoId,
    ) -> Result<impl DoubleEndedIterator<Item = &'a Comment> + use<'a>> {
        self.authorize(actor, repo, self.issues_or_pulls(actor, Need::read(Permission::Issues)))?;
        Ok(self.db.comments.iter().filter(move |comment| self[comment.issue].repo == repo))
    }

    /// The comment with this id, if it is in this repository.
    pub fn comment(&self, actor: &Actor, repo: RepoId, id: CommentId) -> Result<&Comment> {
        let comment = self.comment_by_id(actor, id)?;
        if self[comment.issue].repo == repo { Ok(comment) } else { Err(Error::NotFound) }
    }

    /// The comment with this id.
    pub fn comment_by_id(&self, actor: &Actor, id: CommentId) -> Result<&Comment> {
        let comment = self.find(id)?;
        self.issue_by_id(actor, comment.issue).map(|_| comment)
    }

    /// Comments on an issue or a pull request.
    pub fn create_comment(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        number: u64,
        body: &str,
    ) -> Result<CommentId> {
        let issue = self.issue_to_change(actor, repo, number, Role::Read)?.id;
        self.check_unlocked(actor, &self[issue])?;
        check_comment(body)?;
        let (author, now) = (actor.signed_in()?, self.now());
        let id = self.db.comments.insert(|id| Comment {
            id,
            issue,
            author,
            body: body.into(),
            edits: Vec::new(),
            pin: None,
            created_at: now,
            updated_at: now,
        });
        self.db.issues[issue].comments.push(id);
        self.emit_on(actor, issue, IssueEvent::Commented(id))?;
        self.cross_reference(actor, issue, body)?;
        Ok(id)
    }

    /// Replaces a comment's text, as its author or someone who can push.
    pub fn update_comment(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        id: CommentId,
        body: &str,
    ) -> Result<()> {
        let issue = self.authorize_comment_change(actor, repo, id)?;
        check_comment(body)?;
        if self[id].body == body {
            return Ok(());
        }
        let (editor, at) = (actor.signed_in()?, self.now());
        let comment = &mut self.db.comments[id];
        let from = std::mem::replace(&mut comment.body, body.into());
        comment.edits.push(Edit { editor, at, previous: from.clone() });
        comment.updated_at = at;
        self.emit_on(actor, issue, IssueEvent::CommentEdited { comment: id, from })?;
        self.cross_reference(actor, issue, body)
    }

    /// Deletes a comment, as its author or someone who can push.
    pub fn delete_comment(&mut self, actor: &Actor, repo: RepoId, id: CommentId) -> Result<()> {
        let issue = self.authorize_comment_change(actor, repo, id)?;
        self.db.issues[issue].comments.retain(|comment| *comment != id);
        self.db.comments.delete(id);
        self.emit_on(actor, issue, IssueEvent::CommentDeleted(id))
    }

    /// How an author relates to a repository.
    pub fn association(&self, repo: &Repo, author: AccountId) -> Association {
        if repo.owner == author {
            Association::Owner
        } else if self[repo.owner].members.contains_key(&author) {
            Association::Member
        } else if repo.collaborators.contains_key(&author) {
            Association::Collaborator
        } else if repo.issues.contributors.contains(&author) {
            Association::Contributor
        } else {
            Association::None
        }
    }

    /// Whether the actor may edit or delete a comment.
    pub fn may_change_comment(&self, actor: &Actor, comment: &Comment) -> bool {
        self.authorize_comment_change(actor, self[comment.issue].repo, comment.id).is_ok()
    }

    fn authorize_comment_change(
        &self,
        actor: &Actor,
        repo: RepoId,
        id: CommentId,
    ) -> Result<IssueId> {
        let account = actor.signed_in()?;
        let comment = self.comment(actor, repo, id)?;
        let is_free = comment.author == account && self[comment.issue].lock.is_none();
        let role = if is_free { Role::Read } else { Role::Write };
        Ok(self.issue_to_change(actor, repo, self[comment.issue].number, role)?.id)
    }
}
