//! Comments on discussions, their replies, and answers.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::names::check_text;
use crate::{
    AccountId, Actor, ChosenAnswer, Discussion, DiscussionCommentId, DiscussionEvent, DiscussionId,
    Edit, Error, Need, Permission, Result, Role, World,
};

/// A comment on a discussion, or a reply to one.
#[derive(Debug, Clone)]
pub struct DiscussionComment {
    /// Its id.
    pub id: DiscussionCommentId,
    /// What it is on.
    pub discussion: DiscussionId,
    /// The comment that it replies to, which is itself no reply.
    pub reply_to: Option<DiscussionCommentId>,
    /// Who wrote it.
    pub author: AccountId,
    /// Its text.
    pub body: String,
    /// Its edits, oldest first.
    pub edits: Vec<Edit>,
    /// When it was written.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
    /// When it was deleted. A comment that has replies stays, without its text.
    pub deleted_at: Option<Timestamp>,
    /// Who upvoted it.
    pub voters: BTreeSet<AccountId>,
}

impl World {
    /// A discussion's comments and their replies, oldest first.
    pub fn discussion_comments<'a>(
        &'a self,
        discussion: &'a Discussion,
    ) -> impl Iterator<Item = &'a DiscussionComment> {
        discussion.comments.iter().filter_map(|id| self.find(*id).ok())
    }

    /// The comment with this id.
    pub fn discussion_comment_by_id(
        &self,
        actor: &Actor,
        id: DiscussionCommentId,
    ) -> Result<&DiscussionComment> {
        let comment = self.find(id)?;
        self.discussion_by_id(actor, comment.discussion).map(|_| comment)
    }

    /// Whether the actor wrote the comment or has `role`, and may write.
    pub fn may_change_discussion_comment(
        &self,
        actor: &Actor,
        id: DiscussionCommentId,
        role: Role,
    ) -> bool {
        self.discussion_comment_to_change(actor, id, role).is_ok()
    }

    /// Comments on a discussion, or replies to one of its comments.
    pub fn comment_on_discussion(
        &mut self,
        actor: &Actor,
        discussion: DiscussionId,
        reply_to: Option<DiscussionCommentId>,
        body: &str,
    ) -> Result<DiscussionCommentId> {
        let (author, now) = (actor.signed_in()?, self.now());
        let &Discussion { repo, lock, .. } =
            self.discussion_to_change(actor, discussion, author, Role::Read)?;
        if lock.is_some()
            && !self.can(actor, repo, Need::write(Role::Write, Permission::Discussions))
        {
            return Err(Error::Forbidden(
                "Unable to create comment because the discussion is locked.".into(),
            ));
        }
        check_text("DiscussionComment", body)?;
        if let Some(parent) = reply_to.map(|parent| self.find(parent)).transpose()? {
            if parent.discussion != discussion {
                return Err(Error::unprocessable("Parent comment is not in the same discussion"));
            }
            if parent.reply_to.is_some() {
                return Err(Error::unprocessable(
                    "Parent comment is already in a thread, cannot reply to it",
                ));
            }
        }
        let id = self.db.discussion_comments.insert(|id| DiscussionComment {
            id,
            discussion,
            reply_to,
            author,
            body: body.into(),
            edits: Vec::new(),
            created_at: now,
            updated_at: now,
            deleted_at: None,
            voters: BTreeSet::new(),
        });
        self.db.discussions[discussion].comments.push(id);
        self.emit_about(actor, discussion, DiscussionEvent::Commented(id)).map(|()| id)
    }

    /// Replaces a comment's text, as its author or someone who can push.
    pub fn update_discussion_comment(
        &mut self,
        actor: &Actor,
        id: DiscussionCommentId,
        body: &str,
    ) -> Result<()> {
        let discussion = self.discussion_comment_to_change(actor, id, Role::Write)?.id;
        check_text("DiscussionComment", body)?;
        let (editor, at) = (actor.signed_in()?, self.now());
        let comment = &mut self.db.discussion_comments[id];
        if comment.body == body {
            return Ok(());
        }
        let previous = std::mem::replace(&mut comment.body, body.into());
        comment.edits.push(Edit { editor, at, previous: previous.clone() });
        comment.updated_at = at;
        self.emit_about(actor, discussion, DiscussionEvent::CommentEdited(id, previous))
    }

    /// Deletes a comment, as its author or someone who can triage.
    pub fn delete_discussion_comment(
        &mut self,
        actor: &Actor,
        id: DiscussionCommentId,
    ) -> Result<()> {
        let discussion = self.discussion_comment_to_change(actor, id, Role::Triage)?.id;
        self.db.discussions[discussion].answer.take_if(|answer| answer.comment == id);
        self.db.discussion_comments[id].deleted_at = Some(self.now());
        // A deleted parent goes with its last reply.
        for comment in [Some(id), self[id].reply_to].into_iter().flatten() {
            if self.discussion_comments(&self[discussion]).any(|it| it.reply_to == Some(comment)) {
                if comment == id {
                    self.db.discussion_comments[id].body.clear();
                    self.db.discussion_comments[id].edits.clear();
                }
            } else if self[comment].deleted_at.is_some() {
                self.db.discussion_comments.delete(comment);
            }
        }
        self.emit_about(actor, discussion, DiscussionEvent::CommentDeleted(id))
    }

    /// Marks a comment as the answer or takes the mark back, as the asker or someone who can triage.
    pub fn set_answer(
        &mut self,
        actor: &Actor,
        comment: DiscussionCommentId,
        chosen: bool,
    ) -> Result<()> {
        let found = self.discussion_comment_by_id(actor, comment)?;
        let id = found.discussion;
        let discussion = self.discussion_to_change(actor, id, self[id].author, Role::Triage)?;
        if !discussion.category.is_answerable {
            return Err(Error::unprocessable("The discussion's category does not accept answers."));
        }
        if found.deleted_at.is_some() {
            return Err(Error::NotFound);
        }
        let before = discussion.answer.map(|answer| answer.comment);
        if (before == Some(comment)) == chosen {
            return Ok(());
        }
        if let Some(before) = before {
            self.db.discussions[id].answer = None;
            self.emit_about(actor, id, DiscussionEvent::Unanswered(before))?;
        }
        if chosen {
            let (by, at) = (actor.signed_in()?, self.now());
            self.db.discussions[id].answer = Some(ChosenAnswer { comment, by, at });
            self.emit_about(actor, id, DiscussionEvent::Answered(comment))?;
        }
        Ok(())
    }

    fn discussion_comment_to_change(
        &self,
        actor: &Actor,
        id: DiscussionCommentId,
        role: Role,
    ) -> Result<&Discussion> {
        let comment = self.find(id).ok().filter(|comment| comment.deleted_at.is_none());
        let comment = comment.ok_or(Error::NotFound)?;
        self.discussion_to_change(actor, comment.discussion, comment.author, role)
    }
}
