//! What happens only to pull requests: pushes, drafts, auto-merge and reviews.

use soundstage_world::{
    AutoMergeEnd, HookEvent, IssueEvent, Pull, ReviewCommentId, ReviewId, ReviewThreadId, Reviewer,
};

use super::change::editable;
use super::issues::body_changes;
use super::{Change, Notice};
use crate::json::{Json, object};
use crate::node_id::node_id;

impl<'a> Change<'a> {
    /// None for what only the timeline shows.
    pub(super) fn pull_notice(self, pull: &'a Pull, what: &'a IssueEvent) -> Option<Notice<'a>> {
        let view = self.view;
        let about = |action, details| self.about(&view.world[pull.issue], action, details);
        let requested = |reviewer: &Reviewer| match *reviewer {
            Reviewer::User(user) => object! { "requested_reviewer": view.user(user) },
            Reviewer::Team(team) => object! { "requested_team": view.team(team) },
        };
        Some(match what {
            IssueEvent::Synchronized { before, after, .. } => about(
                "synchronize",
                object! { "before": before.to_string(), "after": after.to_string() },
            ),
            IssueEvent::ConvertedToDraft => about("converted_to_draft", Json::object()),
            IssueEvent::ReadyForReview => about("ready_for_review", Json::object()),
            IssueEvent::AutoMergeEnabled(_) => about("auto_merge_enabled", Json::object()),
            IssueEvent::AutoMergeDisabled(why) => {
                about("auto_merge_disabled", object! { "reason": reason(*why) })
            }
            IssueEvent::ReviewRequested(who) => about("review_requested", requested(who)),
            IssueEvent::ReviewRequestRemoved(who) => {
                about("review_request_removed", requested(who))
            }
            IssueEvent::Reviewed(id) => self.review(pull, *id, "submitted", None),
            IssueEvent::ReviewEdited { review, from } => {
                self.review(pull, *review, "edited", Some(from))
            }
            IssueEvent::ReviewDismissed { review, .. } => {
                self.review(pull, *review, "dismissed", None)
            }
            IssueEvent::ReviewCommented(id) => self.review_comment(pull, *id, "created", None),
            IssueEvent::ReviewCommentEdited { comment, from } => {
                self.review_comment(pull, *comment, "edited", Some(from))
            }
            IssueEvent::ReviewCommentDeleted(id) => self.review_comment(pull, *id, "deleted", None),
            IssueEvent::ThreadResolved(id) => self.thread(pull, *id, "resolved"),
            IssueEvent::ThreadUnresolved(id) => self.thread(pull, *id, "unresolved"),
            _ => return None,
        })
    }

    fn review(
        self,
        pull: &'a Pull,
        id: ReviewId,
        action: &'a str,
        before: Option<&'a String>,
    ) -> Notice<'a> {
        let (view, review) = (self.view, &self.view.world[id]);
        self.notice(HookEvent::PullRequestReview, action, move || {
            let mut review = editable(view.review_in_state(review, &review.state.name().to_lowercase()));
            // Where REST has an empty text, a webhook has null.
            if review["body"] == "" {
                review["body"].take();
            }
            Ok(object! { ..body_changes(before), "review": review, "pull_request": view.pull(pull)? })
        })
    }

    fn review_comment(
        self,
        pull: &'a Pull,
        id: ReviewCommentId,
        action: &'a str,
        before: Option<&'a String>,
    ) -> Notice<'a> {
        let view = self.view;
        self.notice(HookEvent::PullRequestReviewComment, action, move || {
            let comment = view.review_comment(&view.world[id]);
            Ok(object! { ..body_changes(before), "comment": comment, "pull_request": view.pull(pull)? })
        })
    }

    fn thread(self, pull: &'a Pull, id: ReviewThreadId, action: &'a str) -> Notice<'a> {
        let (view, at) = (self.view, self.event.at);
        self.notice(HookEvent::PullRequestReviewThread, action, move || {
            let comments =
                view.world.review_comments(pull).into_iter().filter(|it| it.thread == id);
            let comments = Json::array(comments.map(|comment| view.review_comment(comment)));
            let thread = object! { "node_id": node_id("PRRT", id), "comments": comments };
            Ok(object! { "thread": thread, "updated_at": at, "pull_request": view.pull(pull)? })
        })
    }
}

fn reason(why: AutoMergeEnd) -> &'static str {
    match why {
        AutoMergeEnd::Manual => "Manually disabled by user",
        AutoMergeEnd::Closed => "Pull request was closed",
        AutoMergeEnd::Draft => "Pull request was converted to draft",
        AutoMergeEnd::BaseChanged => "Base branch was changed",
        AutoMergeEnd::ForeignPush => "Head branch was pushed to by a user without write access",
        AutoMergeEnd::Refused => "Pull request could not be merged",
    }
}
