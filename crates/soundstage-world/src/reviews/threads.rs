//! Conversations on a pull request's diff.

use crate::{
    AccountId, Actor, Anchor, Error, IssueEvent, Place, Pull, PullId, Result, ReviewCommentId,
    ReviewThreadId, Sha, World,
};

/// A comment on the diff, and the replies to it.
#[derive(Debug, Clone)]
pub struct ReviewThread {
    /// Its id.
    pub id: ReviewThreadId,
    /// What it is on.
    pub pull: PullId,
    /// Where it was begun.
    pub origin: Place,
    /// Where it is in the present diff; none once it is outdated.
    pub place: Option<Place>,
    /// The last commit in whose diff it had a place.
    pub commit: Sha,
    /// Who resolved it, if it is resolved.
    pub resolved_by: Option<AccountId>,
    /// Why, if they said.
    pub resolution: Option<Resolution>,
    /// Oldest first, pending ones too.
    pub(super) comments: Vec<ReviewCommentId>,
}

impl ReviewThread {
    /// The file that it is on, by the last name known.
    pub fn path(&self) -> &str {
        &self.place.as_ref().unwrap_or(&self.origin).path
    }
}

/// Why a thread was resolved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Resolution {
    /// What it asked for was done.
    Addressed,
    /// It was mistaken.
    Invalid,
    /// What it asked for will not be done.
    WontFix,
}

impl Resolution {
    /// All of them.
    pub const ALL: [Self; 3] = [Self::Addressed, Self::Invalid, Self::WontFix];

    /// GitHub's name for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Addressed => "ADDRESSED",
            Self::Invalid => "INVALID",
            Self::WontFix => "WONT_FIX",
        }
    }
}

/// A thread to begin.
#[derive(Debug, Clone)]
pub struct NewThread {
    /// The file.
    pub path: String,
    /// Where in it.
    pub anchor: Anchor,
    /// The text of the first comment.
    pub body: String,
}

impl World {
    /// A pull request's threads, oldest first, but for those in others' pending reviews.
    pub fn review_threads(&self, actor: &Actor, pull: &Pull) -> Vec<&ReviewThread> {
        let threads = pull.threads.iter().map(|id| &self[*id]);
        threads.filter(|thread| !self.thread_comments(actor, thread).is_empty()).collect()
    }

    /// The submitted threads that nobody has resolved. Being outdated does not resolve one.
    pub fn unresolved_threads(&self, pull: &Pull) -> Vec<&ReviewThread> {
        let mut threads = self.review_threads(&Actor::ANONYMOUS, pull);
        threads.retain(|thread| thread.resolved_by.is_none());
        threads
    }

    /// The thread with this id.
    pub fn review_thread_by_id(&self, actor: &Actor, id: ReviewThreadId) -> Result<&ReviewThread> {
        let thread = self.find(id)?;
        self.pull_by_id(actor, thread.pull)?;
        if self.thread_comments(actor, thread).is_empty() {
            Err(Error::NotFound)
        } else {
            Ok(thread)
        }
    }

    /// Whether the actor may resolve a thread, or undo that.
    pub fn may_resolve(&self, actor: &Actor, thread: &ReviewThread) -> bool {
        self.authorize_resolving(actor, thread).is_ok()
    }

    /// Resolves a thread or undoes that, as the pull request's author or someone who can push.
    pub fn set_resolved(
        &mut self,
        actor: &Actor,
        id: ReviewThreadId,
        resolved: bool,
        reason: Option<Resolution>,
    ) -> Result<()> {
        let thread = self.review_thread_by_id(actor, id)?;
        let issue = self.authorize_resolving(actor, thread)?.issue;
        if thread.resolved_by.is_some() == resolved {
            return Ok(());
        }
        let thread = &mut self.db.review_threads[id];
        (thread.resolved_by, thread.resolution) =
            if resolved { (actor.account, reason) } else { (None, None) };
        let event = if resolved {
            IssueEvent::ThreadResolved(id)
        } else {
            IssueEvent::ThreadUnresolved(id)
        };
        self.emit_on(actor, issue, event)
    }

    fn authorize_resolving(&self, actor: &Actor, thread: &ReviewThread) -> Result<&Pull> {
        let pull =
            self.pull_to_moderate(actor, thread.pull, self[self[thread.pull].issue].author)?;
        if self.thread_comments(&Actor::ANONYMOUS, thread).is_empty() {
            return Err(Error::unprocessable(
                "The thread is not a conversation and cannot be resolved",
            ));
        }
        Ok(pull)
    }

    pub(super) fn begin_thread(&mut self, pull: PullId, origin: Place) -> Result<ReviewThreadId> {
        let commit = origin.commit;
        let id = self.db.review_threads.insert(|id| ReviewThread {
            id,
            pull,
            place: Some(origin.clone()),
            origin,
            commit,
            resolved_by: None,
            resolution: None,
            comments: Vec::new(),
        });
        self.db.pulls[pull].threads.push(id);
        if commit != self[pull].head.sha {
            self.replace_threads(pull)?;
        }
        Ok(id)
    }
}
