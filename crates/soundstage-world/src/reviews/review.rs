//! Writing, submitting and dismissing reviews.

use jiff::Timestamp;

use crate::{
    AccountId, Actor, Edit, Error, IssueEvent, Need, NewThread, Permission, Pull, PullId, Result,
    ReviewCommentId, ReviewId, Role, Sha, TeamId, World, names,
};

/// One person's review of a pull request.
#[derive(Debug, Clone)]
pub struct Review {
    /// Its id.
    pub id: ReviewId,
    /// What it reviews.
    pub pull: PullId,
    /// The reviewer.
    pub author: AccountId,
    /// What it says of the pull request.
    pub state: ReviewState,
    /// Its text, which may be empty.
    pub body: String,
    /// The edits of its text, oldest first.
    pub edits: Vec<Edit>,
    /// The commit that was reviewed.
    pub commit: Sha,
    /// Its comments on the diff, oldest first.
    pub comments: Vec<ReviewCommentId>,
    /// The teams whose request for a review it answered.
    pub on_behalf_of: Vec<TeamId>,
    /// When it was begun.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
    /// When it was submitted; none while it is pending.
    pub submitted_at: Option<Timestamp>,
}

impl Review {
    /// Whether it is a draft that only its author sees.
    pub fn is_pending(&self) -> bool {
        self.state == ReviewState::Pending
    }

    pub(super) fn is_shown_to(&self, actor: &Actor) -> bool {
        !self.is_pending() || actor.account == Some(self.author)
    }
}

/// What a review says of its pull request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReviewState {
    /// Nothing yet.
    Pending,
    /// Neither yes nor no.
    Commented,
    /// Yes.
    Approved,
    /// No.
    ChangesRequested,
    /// A yes or a no that has been set aside.
    Dismissed,
}

impl ReviewState {
    /// GitHub's name for it, in REST and GraphQL alike.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "PENDING",
            Self::Commented => "COMMENTED",
            Self::Approved => "APPROVED",
            Self::ChangesRequested => "CHANGES_REQUESTED",
            Self::Dismissed => "DISMISSED",
        }
    }
}

/// How a review is submitted: GitHub's `event`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Verdict {
    /// As an approval.
    Approve,
    /// As a request for changes.
    RequestChanges,
    /// As neither.
    Comment,
}

/// A review to write.
#[derive(Debug, Clone, Default)]
pub struct NewReview {
    /// The SHA that was reviewed; the head by default.
    pub commit: Option<String>,
    /// Its text.
    pub body: String,
    /// None leaves it pending.
    pub verdict: Option<Verdict>,
    /// Its comments on the diff.
    pub threads: Vec<NewThread>,
}

const RESOURCE: &str = "PullRequestReview";

impl World {
    /// A pull request's reviews, oldest first: those submitted, and the actor's pending one.
    pub fn reviews(&self, actor: &Actor, pull: &Pull) -> Vec<&Review> {
        pull.reviews.iter().map(|id| &self[*id]).filter(|it| it.is_shown_to(actor)).collect()
    }

    /// The review with this id.
    pub fn review_by_id(&self, actor: &Actor, id: ReviewId) -> Result<&Review> {
        let review = self.find(id)?;
        self.pull_by_id(actor, review.pull)?;
        if review.is_shown_to(actor) { Ok(review) } else { Err(Error::NotFound) }
    }

    /// The review that the actor has begun and not submitted.
    pub fn pending_review(&self, actor: &Actor, pull: &Pull) -> Option<&Review> {
        self.reviews(actor, pull).into_iter().find(|review| review.is_pending())
    }

    /// Writes a review. If one of its comments is refused, nothing of it is kept.
    pub fn create_review(
        &mut self,
        actor: &Actor,
        pull: PullId,
        new: NewReview,
    ) -> Result<ReviewId> {
        let target = self.pull_to_review(actor, pull)?;
        if self.pending_review(actor, target).is_some() {
            return Err(rejected("User can only have one pending review per pull request"));
        }
        names::check_body(RESOURCE, Some(&new.body))?;
        if let Some(verdict) = new.verdict {
            let says_something = !new.body.trim().is_empty() || !new.threads.is_empty();
            self.check_verdict(actor, target, verdict, says_something)?;
        }
        let commit = self.reviewed_commit(target, new.commit.as_deref())?;
        let diff = self.diff_to_review(target, commit)?;
        let mut threads = Vec::new();
        for thread in new.threads {
            super::comments::check_text(&thread.body)?;
            threads.push((diff.locate(&thread.path, thread.anchor)?, thread.body));
        }

        let id = self.begin_review(actor, pull, commit)?;
        self.db.reviews[id].body = new.body;
        for (origin, body) in threads {
            let thread = self.begin_thread(pull, origin)?;
            self.insert_review_comment(id, thread, body);
        }
        if let Some(verdict) = new.verdict {
            self.publish_review(actor, id, verdict)?;
        }
        Ok(id)
    }

    /// Submits the actor's pending review, with a new text if one is given.
    pub fn submit_review(
        &mut self,
        actor: &Actor,
        id: ReviewId,
        verdict: Verdict,
        body: Option<String>,
    ) -> Result<()> {
        let review = self.review_by_id(actor, id)?;
        let pull = self.pull_to_review(actor, review.pull)?;
        if !review.is_pending() {
            return Err(rejected("Can not submit a non-pending pull request review"));
        }
        let body = body.unwrap_or_else(|| review.body.clone());
        names::check_body(RESOURCE, Some(&body))?;
        let says_something = !body.trim().is_empty() || !review.comments.is_empty();
        self.check_verdict(actor, pull, verdict, says_something)?;
        self.db.reviews[id].body = body;
        self.publish_review(actor, id, verdict)
    }

    /// Replaces a review's text, as its author or someone who can push.
    pub fn update_review(&mut self, actor: &Actor, id: ReviewId, body: &str) -> Result<()> {
        let review = self.review_by_id(actor, id)?;
        let issue = self.pull_to_moderate(actor, review.pull, review.author)?.issue;
        if body.trim().is_empty() {
            return Err(rejected("Body cannot be blank"));
        }
        names::check_body(RESOURCE, Some(body))?;
        if review.body == body {
            return Ok(());
        }
        let (editor, at) = (actor.signed_in()?, self.now());
        let review = &mut self.db.reviews[id];
        let from = std::mem::replace(&mut review.body, body.into());
        review.updated_at = at;
        if review.is_pending() {
            return Ok(());
        }
        review.edits.push(Edit { editor, at, previous: from.clone() });
        self.emit_on(actor, issue, IssueEvent::ReviewEdited { review: id, from })?;
        self.cross_reference(actor, issue, body)
    }

    /// Deletes the actor's pending review, with its comments.
    pub fn delete_review(&mut self, actor: &Actor, id: ReviewId) -> Result<()> {
        let review = self.review_by_id(actor, id)?;
        let pull = self.pull_to_moderate(actor, review.pull, review.author)?.id;
        if !review.is_pending() {
            return Err(rejected("Can not delete a non-pending pull request review"));
        }
        for comment in review.comments.clone() {
            self.remove_review_comment(comment);
        }
        self.db.pulls[pull].reviews.retain(|review| *review != id);
        self.db.reviews.delete(id);
        Ok(())
    }

    /// Sets aside an approval or a request for changes, as someone who can push.
    pub fn dismiss_review(&mut self, actor: &Actor, id: ReviewId, message: &str) -> Result<()> {
        let review = self.review_by_id(actor, id)?;
        self.check_dismisser(actor, self.pull_to_change(actor, review.pull, Role::Write)?)?;
        if !matches!(review.state, ReviewState::Approved | ReviewState::ChangesRequested) {
            let state = review.state.name().to_lowercase();
            return Err(rejected(&format!("Can not dismiss a {state} pull request review")));
        }
        if message.trim().is_empty() {
            return Err(rejected("A message is required to dismiss a pull request review"));
        }
        names::check_length(RESOURCE, "message", message, names::MAX_BODY)?;
        self.record_dismissal(actor, id, Some(message.into()), None)
    }

    /// Whether the actor may edit what `author` wrote in a review of this pull request.
    pub fn may_moderate(&self, actor: &Actor, pull: PullId, author: AccountId) -> bool {
        self.pull_to_moderate(actor, pull, author).is_ok()
    }

    /// Whether the actor may review a pull request and reply in its threads.
    pub fn may_review(&self, actor: &Actor, pull: PullId) -> bool {
        self.pull_to_review(actor, pull).is_ok()
    }

    pub(super) fn record_dismissal(
        &mut self,
        actor: &Actor,
        review: ReviewId,
        message: Option<String>,
        commit: Option<Sha>,
    ) -> Result<()> {
        self.db.reviews[review].updated_at = self.now();
        let from = std::mem::replace(&mut self.db.reviews[review].state, ReviewState::Dismissed);
        let issue = self[self[review].pull].issue;
        self.emit_on(actor, issue, IssueEvent::ReviewDismissed { review, from, message, commit })
    }

    pub(super) fn pull_to_review(&self, actor: &Actor, id: PullId) -> Result<&Pull> {
        let pull = self.pull_to_change(actor, id, Role::Read)?;
        self.check_unlocked(actor, &self[pull.issue]).map(|()| pull)
    }

    /// The pull request, for `author` or someone who can push.
    pub(crate) fn pull_to_moderate(
        &self,
        actor: &Actor,
        id: PullId,
        author: AccountId,
    ) -> Result<&Pull> {
        let role = if actor.signed_in()? == author { Role::Read } else { Role::Write };
        self.pull_to_change(actor, id, role)
    }

    pub(super) fn pull_to_change(&self, actor: &Actor, id: PullId, role: Role) -> Result<&Pull> {
        let pull = self.find(id)?;
        let need = Need::write(role, Permission::PullRequests);
        self.authorize(actor, pull.base.repo, need).map(|_| pull)
    }

    pub(super) fn begin_review(
        &mut self,
        actor: &Actor,
        pull: PullId,
        commit: Sha,
    ) -> Result<ReviewId> {
        let (author, now) = (actor.signed_in()?, self.now());
        let id = self.db.reviews.insert(|id| Review {
            id,
            pull,
            author,
            state: ReviewState::Pending,
            body: String::new(),
            edits: Vec::new(),
            commit,
            comments: Vec::new(),
            on_behalf_of: Vec::new(),
            created_at: now,
            updated_at: now,
            submitted_at: None,
        });
        self.db.pulls[pull].reviews.push(id);
        Ok(id)
    }

    pub(super) fn publish_review(
        &mut self,
        actor: &Actor,
        id: ReviewId,
        verdict: Verdict,
    ) -> Result<()> {
        let now = self.now();
        let review = &mut self.db.reviews[id];
        review.state = match verdict {
            Verdict::Approve => ReviewState::Approved,
            Verdict::RequestChanges => ReviewState::ChangesRequested,
            Verdict::Comment => ReviewState::Commented,
        };
        (review.submitted_at, review.updated_at) = (Some(now), now);
        let Review { pull, body, comments, .. } = review.clone();
        let issue = self[pull].issue;
        self.fulfil_review_requests(id);
        self.emit_on(actor, issue, IssueEvent::Reviewed(id))?;
        self.cross_reference(actor, issue, &body)?;
        for comment in comments {
            self.emit_on(actor, issue, IssueEvent::ReviewCommented(comment))?;
            self.cross_reference(actor, issue, &self[comment].body.clone())?;
        }
        Ok(())
    }

    fn check_verdict(
        &self,
        actor: &Actor,
        pull: &Pull,
        verdict: Verdict,
        says_something: bool,
    ) -> Result<()> {
        let is_own = actor.account == Some(self[pull.issue].author);
        Err(rejected(match verdict {
            Verdict::Approve if self.is_kept_from_pulls(actor, pull.base.repo) => {
                "GitHub Actions is not permitted to approve pull requests."
            }
            Verdict::Approve if is_own => "Can not approve your own pull request",
            Verdict::RequestChanges if is_own => "Can not request changes on your own pull request",
            Verdict::RequestChanges if !says_something => {
                "You need to leave a comment indicating the requested changes."
            }
            Verdict::Comment if !says_something => "You need to leave a comment.",
            _ => return Ok(()),
        }))
    }
}

pub(super) fn rejected(reason: &str) -> Error {
    Error::Rejected(reason.into())
}
