//! The log of what happened, which timelines, webhooks and workflow triggers read.

use jiff::Timestamp;

use crate::{
    AccountId, Actor, CommentId, EventId, Issue, IssueId, Label, LabelId, PullId, RefUpdate,
    RepoId, RepoSettings, Result, Role, Sha, StateReason, TokenId, World,
};

/// One change.
#[derive(Debug, Clone)]
pub struct Event {
    /// Its id. Later events have greater ids.
    pub id: EventId,
    /// When it happened.
    pub at: Timestamp,
    /// Who caused it.
    pub actor: AccountId,
    /// The token that they used.
    pub token: Option<TokenId>,
    /// Where it happened.
    pub repo: RepoId,
    /// Whether it is part of the seed, and so sends no webhook and starts no workflow.
    pub seeded: bool,
    /// What happened.
    pub kind: EventKind,
}

/// What happened in a repository.
#[derive(Debug, Clone)]
pub enum EventKind {
    /// Something happened to the repository as a whole.
    Repo(crate::RepoEvent),
    /// The repository was made.
    RepoCreated,
    /// Its settings changed from these.
    RepoEdited(Box<RepoSettings>),
    /// It was deleted.
    RepoDeleted,
    /// Something happened to a workflow run or a job.
    Actions(crate::ActionsEvent),
    /// Something happened to a check run or suite.
    Check(crate::CheckEvent),
    /// A collaborator was added, removed or given another role.
    CollaboratorChanged {
        /// Who.
        account: AccountId,
        /// Their role before.
        from: Option<Role>,
        /// Their role after.
        to: Option<Role>,
    },
    /// A deployment was asked for.
    DeploymentCreated(crate::DeploymentId),
    /// A deployment got a status other than `inactive`.
    DeploymentStatusCreated(crate::DeploymentStatusId),
    /// A team was given a role, another role or none.
    TeamRoleChanged {
        /// Which.
        team: crate::TeamId,
        /// Its role before.
        from: Option<Role>,
        /// Its role after.
        to: Option<Role>,
    },
    /// A commit got a comment.
    CommitCommented(crate::CommitCommentId),
    /// Something happened to a release.
    Release(crate::ReleaseId, crate::ReleaseEvent),
    /// Something happened to a discussion.
    Discussion(crate::DiscussionId, crate::DiscussionEvent),
    /// A ref was made, moved or deleted, by any means.
    RefUpdated {
        /// The change.
        update: RefUpdate,
        /// Whether it dropped commits.
        forced: bool,
    },
    /// A branch protection rule or a ruleset changed.
    Rules(crate::RulesEvent),
    /// A commit got a status.
    StatusCreated(crate::CommitStatusId),
    /// Somebody asked to have something sent to a webhook.
    HookTried(crate::HookId, crate::HookTrial),
    /// A label was made.
    LabelCreated(LabelId),
    /// A label changed from this.
    LabelEdited(Label),
    /// A label was deleted.
    LabelDeleted(LabelId),
    /// A milestone was made.
    MilestoneCreated(crate::MilestoneId),
    /// A milestone changed from this, perhaps by being closed or reopened.
    MilestoneEdited(Box<crate::Milestone>),
    /// A milestone was deleted.
    MilestoneDeleted(crate::MilestoneId),
    /// Something happened to an issue or a pull request.
    Issue(IssueId, IssueEvent),
}

/// What happened to an issue or a pull request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum IssueEvent {
    /// It was opened.
    Opened,
    /// Its title changed.
    Renamed {
        /// The title before.
        from: String,
        /// The title after.
        to: String,
    },
    /// Its body changed from this.
    BodyEdited(Option<String>),
    /// It was closed.
    Closed {
        /// Why; none for a pull request.
        reason: Option<StateReason>,
        /// What closed it by a keyword.
        closer: Option<Closer>,
    },
    /// It was opened again.
    Reopened,
    /// It got a label.
    Labeled(LabelId),
    /// It lost a label.
    Unlabeled(LabelId),
    /// It got an assignee.
    Assigned(AccountId),
    /// It lost an assignee.
    Unassigned(AccountId),
    /// It was put in a milestone.
    Milestoned(crate::MilestoneId),
    /// It was taken out of a milestone.
    Demilestoned(crate::MilestoneId),
    /// It got a type, another type or none.
    Retyped {
        /// The type before.
        from: Option<crate::IssueTypeId>,
        /// The type after.
        to: Option<crate::IssueTypeId>,
    },
    /// Its conversation was locked.
    Locked(crate::Lock),
    /// Its conversation was unlocked.
    Unlocked,
    /// It was pinned to its repository.
    Pinned,
    /// It was unpinned.
    Unpinned,
    /// This other issue came into a relation to it.
    Related(crate::Relation, IssueId),
    /// This other issue left a relation to it.
    Unrelated(crate::Relation, IssueId),
    /// It was said to repeat this issue.
    MarkedAsDuplicate(IssueId),
    /// It is no longer said to repeat this issue.
    UnmarkedAsDuplicate(IssueId),
    /// A pull request was opened from an issue's linked branch. This is the other of the two.
    Connected(IssueId),
    /// It came here from another repository.
    Transferred {
        /// Where it was.
        from: RepoId,
        /// Its number there.
        number: u64,
    },
    /// It was deleted.
    Deleted,
    /// A comment was pinned to it.
    CommentPinned(CommentId),
    /// A comment was unpinned.
    CommentUnpinned(CommentId),
    /// It got a comment.
    Commented(CommentId),
    /// A comment's body changed.
    CommentEdited {
        /// Which.
        comment: CommentId,
        /// The body before.
        from: String,
    },
    /// A comment was deleted.
    CommentDeleted(CommentId),
    /// The message of this commit, in this repository, named it.
    Referenced(RepoId, Sha),
    /// This other issue or pull request named it.
    CrossReferenced(IssueId),
    /// The pull request was merged as this commit. A `Closed` follows.
    Merged(Sha),
    /// The pull request was set to merge by itself, in this way.
    AutoMergeEnabled(crate::MergeMethod),
    /// That was called off.
    AutoMergeDisabled(crate::AutoMergeEnd),
    /// The pull request's head moved.
    Synchronized {
        /// The head before.
        before: Sha,
        /// The head after.
        after: Sha,
        /// Whether it dropped commits.
        forced: bool,
    },
    /// The pull request's base branch changed.
    BaseChanged {
        /// The branch before.
        from: String,
        /// The branch after.
        to: String,
    },
    /// The pull request's head branch was deleted.
    HeadRefDeleted,
    /// The pull request's base branch was deleted.
    BaseRefDeleted,
    /// The pull request became a draft.
    ConvertedToDraft,
    /// The pull request stopped being a draft.
    ReadyForReview,
    /// A review was submitted. A `ReviewCommented` follows for each of its comments.
    Reviewed(crate::ReviewId),
    /// A submitted review's text changed.
    ReviewEdited {
        /// Which.
        review: crate::ReviewId,
        /// The text before.
        from: String,
    },
    /// A review was dismissed.
    ReviewDismissed {
        /// Which.
        review: crate::ReviewId,
        /// Its state before.
        from: crate::ReviewState,
        /// Why, if a person dismissed it.
        message: Option<String>,
        /// The new head, if a push made it stale.
        commit: Option<Sha>,
    },
    /// A comment on the diff was submitted.
    ReviewCommented(crate::ReviewCommentId),
    /// A submitted comment on the diff changed.
    ReviewCommentEdited {
        /// Which.
        comment: crate::ReviewCommentId,
        /// The text before.
        from: String,
    },
    /// A submitted comment on the diff was deleted.
    ReviewCommentDeleted(crate::ReviewCommentId),
    /// A user or a team was asked for a review.
    ReviewRequested(crate::Reviewer),
    /// A request for a review was withdrawn.
    ReviewRequestRemoved(crate::Reviewer),
    /// A thread on the diff was resolved.
    ThreadResolved(crate::ReviewThreadId),
    /// A resolved thread was opened again.
    ThreadUnresolved(crate::ReviewThreadId),
}

/// What closed an issue by a keyword.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Closer {
    /// A merged pull request.
    Pull(PullId),
    /// A commit that reached this repository's default branch.
    Commit(RepoId, Sha),
}

impl World {
    /// The events after `last`, or all of them, oldest first.
    pub fn events_after(&self, last: Option<EventId>) -> impl DoubleEndedIterator<Item = &Event> {
        let first = last.map_or(<EventId as crate::Id>::FIRST, |last| last.0.saturating_add(1));
        self.db.events.iter_from(EventId(first))
    }

    /// The last thing that happened.
    pub fn latest_event(&self) -> Option<EventId> {
        self.db.events.iter().next_back().map(|event| event.id)
    }

    /// What happened to an issue or a pull request, oldest first.
    pub fn issue_events<'a>(
        &'a self,
        issue: &'a Issue,
    ) -> impl DoubleEndedIterator<Item = (&'a Event, &'a IssueEvent)> {
        issue.events.iter().map(|id| &self[*id]).filter_map(|event| match &event.kind {
            EventKind::Issue(_, what) => Some((event, what)),
            _ => None,
        })
    }

    pub(crate) fn emit(&mut self, actor: &Actor, repo: RepoId, kind: EventKind) -> Result<EventId> {
        let (at, seeded, token, actor) =
            (self.now(), self.seeding, actor.token, actor.signed_in()?);
        Ok(self.db.events.insert(|id| Event { id, at, actor, token, repo, seeded, kind }))
    }

    /// Records an event on an issue's timeline. Unless the issue was only named elsewhere, that updates it.
    pub(crate) fn emit_on(
        &mut self,
        actor: &Actor,
        issue: IssueId,
        what: IssueEvent,
    ) -> Result<()> {
        let updates = !matches!(what, IssueEvent::Referenced(..) | IssueEvent::CrossReferenced(_));
        let event = self.emit(actor, self[issue].repo, EventKind::Issue(issue, what))?;
        self.db.issues[issue].events.push(event);
        if updates {
            self.db.issues[issue].updated_at = self[event].at;
        }
        Ok(())
    }
}
