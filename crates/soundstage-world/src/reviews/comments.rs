//! Comments on a pull request's diff. Each belongs to one thread and to one review.

use jiff::Timestamp;

use super::placement::Misplaced;
use super::review::rejected;
use crate::{
    AccountId, Actor, Edit, Error, IssueEvent, Need, NewThread, Permission, Pull, PullId, RepoId,
    Result, ReviewCommentId, ReviewId, ReviewThread, ReviewThreadId, Sha, Verdict, World, names,
};

/// A comment on a pull request's diff.
#[derive(Debug, Clone)]
pub struct ReviewComment {
    /// Its id.
    pub id: ReviewCommentId,
    /// The pull request.
    pub pull: PullId,
    /// The review that it came with. It is pending while that is.
    pub review: ReviewId,
    /// The thread, which knows where on the diff it is.
    pub thread: ReviewThreadId,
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
}

/// Which review a new comment joins.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    /// One of its own, which is submitted at once.
    AtOnce,
    /// The actor's pending one, which is begun if there is none.
    Pending,
    /// This one, which must be the actor's pending one.
    In(ReviewId),
}

const RESOURCE: &str = "PullRequestReviewComment";

pub(super) fn check_text(body: &str) -> Result<()> {
    if body.trim().is_empty() {
        return Err(Error::custom(RESOURCE, Some("body"), "Body cannot be blank"));
    }
    names::check_body(RESOURCE, Some(body))
}

impl World {
    /// The submitted comments on a pull request's diff, oldest first.
    pub fn review_comments(&self, pull: &Pull) -> Vec<&ReviewComment> {
        let reviews = self.reviews(&Actor::ANONYMOUS, pull).into_iter();
        let mut comments: Vec<_> =
            reviews.flat_map(|it| &it.comments).map(|id| &self[*id]).collect();
        comments.sort_by_key(|comment| comment.id);
        comments
    }

    /// The submitted comments on the diffs of all of a repository's pull requests, oldest first.
    pub fn repo_review_comments(&self, actor: &Actor, repo: RepoId) -> Result<Vec<&ReviewComment>> {
        self.authorize(actor, repo, Need::read(Permission::PullRequests))?;
        let comments = self.db.review_comments.iter().filter(|it| self[it.pull].base.repo == repo);
        Ok(comments.filter(|comment| !self[comment.review].is_pending()).collect())
    }

    /// A thread's comments, oldest first, but for those in others' pending reviews.
    pub fn thread_comments(&self, actor: &Actor, thread: &ReviewThread) -> Vec<&ReviewComment> {
        let comments = thread.comments.iter().map(|id| &self[*id]);
        comments.filter(|comment| self[comment.review].is_shown_to(actor)).collect()
    }

    /// The first comment of a reply's thread. GitHub has no replies to replies.
    pub fn replied_to(&self, comment: &ReviewComment) -> Option<ReviewCommentId> {
        let earlier = self.thread_comments(&Actor::of(comment.author), &self[comment.thread]);
        earlier.first().map(|first| first.id).filter(|first| *first < comment.id)
    }

    /// The review comment with this id.
    pub fn review_comment_by_id(
        &self,
        actor: &Actor,
        id: ReviewCommentId,
    ) -> Result<&ReviewComment> {
        let comment = self.find(id)?;
        self.review_by_id(actor, comment.review).map(|_| comment)
    }

    /// Begins a thread on the diff as of `commit`, which by default is that of the review, or the head.
    pub fn create_review_comment(
        &mut self,
        actor: &Actor,
        pull: PullId,
        commit: Option<&str>,
        new: NewThread,
        delivery: Delivery,
    ) -> Result<ReviewCommentId> {
        let pending = self.check_delivery(actor, pull, delivery, &new.body)?;
        let commit = match (commit, pending) {
            (None, Some(review)) => self[review].commit,
            _ => self.reviewed_commit(&self[pull], commit)?,
        };
        let origin = self.diff_to_review(&self[pull], commit)?.locate(&new.path, new.anchor);
        let refusal =
            if delivery == Delivery::AtOnce { Misplaced::of_lone_comment } else { Error::from };
        let thread = self.begin_thread(pull, origin.map_err(refusal)?)?;
        self.deliver(actor, thread, commit, new.body, delivery)
    }

    /// Adds a comment to a thread.
    pub fn reply_in_thread(
        &mut self,
        actor: &Actor,
        thread: ReviewThreadId,
        body: &str,
        delivery: Delivery,
    ) -> Result<ReviewCommentId> {
        let pull = self.review_thread_by_id(actor, thread)?.pull;
        self.check_delivery(actor, pull, delivery, body)?;
        self.deliver(actor, thread, self[pull].head.sha, body.into(), delivery)
    }

    /// Replaces a review comment's text, as its author or someone who can push.
    pub fn update_review_comment(
        &mut self,
        actor: &Actor,
        id: ReviewCommentId,
        body: &str,
    ) -> Result<()> {
        let comment = self.review_comment_by_id(actor, id)?;
        let issue = self.pull_to_moderate(actor, comment.pull, comment.author)?.issue;
        check_text(body)?;
        if comment.body == body {
            return Ok(());
        }
        let (editor, at, pending) =
            (actor.signed_in()?, self.now(), self[comment.review].is_pending());
        let comment = &mut self.db.review_comments[id];
        let from = std::mem::replace(&mut comment.body, body.into());
        comment.updated_at = at;
        if pending {
            return Ok(());
        }
        comment.edits.push(Edit { editor, at, previous: from.clone() });
        self.emit_on(actor, issue, IssueEvent::ReviewCommentEdited { comment: id, from })?;
        self.cross_reference(actor, issue, body)
    }

    /// Deletes a review comment, as its author or someone who can push. A thread goes with its last one.
    pub fn delete_review_comment(&mut self, actor: &Actor, id: ReviewCommentId) -> Result<()> {
        let comment = self.review_comment_by_id(actor, id)?;
        let issue = self.pull_to_moderate(actor, comment.pull, comment.author)?.issue;
        if !self[comment.review].is_pending() {
            self.emit_on(actor, issue, IssueEvent::ReviewCommentDeleted(id))?;
        }
        self.remove_review_comment(id);
        Ok(())
    }

    pub(super) fn insert_review_comment(
        &mut self,
        review: ReviewId,
        thread: ReviewThreadId,
        body: String,
    ) -> ReviewCommentId {
        let (pull, author, now) = (self[review].pull, self[review].author, self.now());
        let id = self.db.review_comments.insert(|id| ReviewComment {
            id,
            pull,
            review,
            thread,
            author,
            body,
            edits: Vec::new(),
            created_at: now,
            updated_at: now,
        });
        self.db.reviews[review].comments.push(id);
        self.db.review_threads[thread].comments.push(id);
        id
    }

    pub(super) fn remove_review_comment(&mut self, id: ReviewCommentId) {
        let ReviewComment { pull, review, thread, .. } = self[id];
        self.db.review_comments.delete(id);
        self.db.reviews[review].comments.retain(|comment| *comment != id);
        self.db.review_threads[thread].comments.retain(|comment| *comment != id);
        if self[thread].comments.is_empty() {
            self.db.pulls[pull].threads.retain(|other| *other != thread);
            self.db.review_threads.delete(thread);
        }
    }

    /// Checks that the actor may comment in this way, and gives their pending review.
    fn check_delivery(
        &self,
        actor: &Actor,
        pull: PullId,
        delivery: Delivery,
        body: &str,
    ) -> Result<Option<ReviewId>> {
        let pending = self.pending_review(actor, self.pull_to_review(actor, pull)?).map(|it| it.id);
        check_text(body)?;
        match delivery {
            Delivery::AtOnce if pending.is_some() => {
                let message = "user_id can only have one pending review per pull request";
                Err(Error::custom("PullRequestReview", Some("user_id"), message))
            }
            Delivery::In(review) if pending != Some(review) => {
                Err(rejected("The review must be a pending one of yours on this pull request"))
            }
            _ => Ok(pending),
        }
    }

    fn deliver(
        &mut self,
        actor: &Actor,
        thread: ReviewThreadId,
        commit: Sha,
        body: String,
        delivery: Delivery,
    ) -> Result<ReviewCommentId> {
        let pull = self[thread].pull;
        let review = match self.pending_review(actor, &self[pull]) {
            Some(review) => review.id,
            None => self.begin_review(actor, pull, commit)?,
        };
        let id = self.insert_review_comment(review, thread, body);
        if delivery == Delivery::AtOnce {
            self.publish_review(actor, review, Verdict::Comment)?;
        }
        Ok(id)
    }
}
