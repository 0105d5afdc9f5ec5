//! How GitHub names what happens to an issue, in REST and in GraphQL.

use soundstage_world::{IssueEvent, MergeMethod, Relation};

/// One kind of timeline event.
pub(crate) struct Kind {
    /// REST's `event`.
    pub(crate) name: &'static str,
    /// Its type in the GraphQL schema.
    pub(crate) type_name: &'static str,
    /// The prefix of its global ids.
    pub(crate) prefix: &'static str,
    /// Its GraphQL fields besides `id`, `actor` and `createdAt`, with spaces between them.
    pub(crate) fields: &'static str,
}

macro_rules! kinds {
    ($($pattern:pat => $name:literal, $type_name:literal, $prefix:literal, $fields:literal;)*) => {
        pub(crate) const KINDS: &[Kind] =
            &[$(Kind { name: $name, type_name: $type_name, prefix: $prefix, fields: $fields }),*];

        /// None for what GitHub does not show as an event: edits, and comments and reviews, which stand for themselves.
        pub(crate) fn kind(what: &IssueEvent) -> Option<Kind> {
            use IssueEvent::*;
            match what {
                $($pattern => Some(Kind { name: $name, type_name: $type_name, prefix: $prefix, fields: $fields }),)*
                _ => None,
            }
        }
    };
}

kinds! {
    Assigned(_) => "assigned", "AssignedEvent", "AE", "assignable assignee user";
    AutoMergeDisabled(_) => "auto_merge_disabled", "AutoMergeDisabledEvent", "AMDE", "disabler pullRequest reason";
    AutoMergeEnabled(MergeMethod::Merge) => "auto_merge_enabled", "AutoMergeEnabledEvent", "AMEE", "enabler pullRequest";
    AutoMergeEnabled(MergeMethod::Rebase) => "auto_rebase_enabled", "AutoRebaseEnabledEvent", "AREE", "enabler pullRequest";
    AutoMergeEnabled(MergeMethod::Squash) => "auto_squash_enabled", "AutoSquashEnabledEvent", "ASEE", "enabler pullRequest";
    BaseChanged { .. } => "base_ref_changed", "BaseRefChangedEvent", "BRCE", "currentRefName databaseId previousRefName pullRequest";
    BaseRefDeleted => "base_ref_deleted", "BaseRefDeletedEvent", "BRDE", "baseRefName pullRequest";
    Closed { .. } => "closed", "ClosedEvent", "CE", "closable closer duplicateOf resourcePath stateReason url";
    CommentDeleted(_) => "comment_deleted", "CommentDeletedEvent", "CDE", "databaseId deletedCommentAuthor";
    CommentPinned(_) => "issue_comment_pinned", "IssueCommentPinnedEvent", "ICPE", "issueComment";
    CommentUnpinned(_) => "issue_comment_unpinned", "IssueCommentUnpinnedEvent", "ICUE", "issueComment";
    Connected(_) => "connected", "ConnectedEvent", "COE", "isCrossRepository source subject";
    ConvertedToDraft => "convert_to_draft", "ConvertToDraftEvent", "CTDE", "pullRequest resourcePath url";
    CrossReferenced(_) => "cross-referenced", "CrossReferencedEvent", "CRE", "isCrossRepository referencedAt resourcePath source target url willCloseTarget";
    Demilestoned(_) => "demilestoned", "DemilestonedEvent", "DEME", "milestoneTitle subject";
    HeadRefDeleted => "head_ref_deleted", "HeadRefDeletedEvent", "HRDE", "headRef headRefName pullRequest";
    Labeled(_) => "labeled", "LabeledEvent", "LE", "label labelable";
    Locked(_) => "locked", "LockedEvent", "LOE", "lockReason lockable";
    MarkedAsDuplicate(_) => "marked_as_duplicate", "MarkedAsDuplicateEvent", "MADE", "canonical duplicate isCrossRepository";
    Merged(_) => "merged", "MergedEvent", "ME", "commit mergeRef mergeRefName pullRequest resourcePath url";
    Milestoned(_) => "milestoned", "MilestonedEvent", "MIE", "milestoneTitle subject";
    Pinned => "pinned", "PinnedEvent", "PE", "issue";
    ReadyForReview => "ready_for_review", "ReadyForReviewEvent", "RFRE", "pullRequest resourcePath url";
    Referenced(..) => "referenced", "ReferencedEvent", "REFE", "commit commitRepository isCrossRepository subject";
    Related(Relation::BlockedBy, _) => "blocked_by_added", "BlockedByAddedEvent", "BBAE", "blockingIssue";
    Related(Relation::Blocking, _) => "blocking_added", "BlockingAddedEvent", "BAE", "blockedIssue";
    Related(Relation::Parent, _) => "parent_issue_added", "ParentIssueAddedEvent", "PIAE", "parent";
    Related(Relation::SubIssue, _) => "sub_issue_added", "SubIssueAddedEvent", "SIAE", "subIssue";
    Renamed { .. } => "renamed", "RenamedTitleEvent", "RTE", "currentTitle previousTitle subject";
    Reopened => "reopened", "ReopenedEvent", "REE", "closable stateReason";
    Retyped { from: None, .. } => "issue_type_added", "IssueTypeAddedEvent", "ITAE", "issueType";
    Retyped { to: None, .. } => "issue_type_removed", "IssueTypeRemovedEvent", "ITRE", "issueType";
    Retyped { .. } => "issue_type_changed", "IssueTypeChangedEvent", "ITCE", "issueType prevIssueType";
    ReviewDismissed { .. } => "review_dismissed", "ReviewDismissedEvent", "RDE", "databaseId dismissalMessage previousReviewState pullRequest resourcePath review url";
    ReviewRequestRemoved(_) => "review_request_removed", "ReviewRequestRemovedEvent", "RRRE", "pullRequest requestedReviewer";
    ReviewRequested(_) => "review_requested", "ReviewRequestedEvent", "RRE", "pullRequest requestedReviewer";
    Synchronized { forced: true, .. } => "head_ref_force_pushed", "HeadRefForcePushedEvent", "HRFPE", "afterCommit beforeCommit pullRequest ref";
    Transferred { .. } => "transferred", "TransferredEvent", "TE", "fromRepository issue";
    Unassigned(_) => "unassigned", "UnassignedEvent", "UNAE", "assignable assignee user";
    Unlabeled(_) => "unlabeled", "UnlabeledEvent", "UNLE", "label labelable";
    Unlocked => "unlocked", "UnlockedEvent", "UNLOE", "lockable";
    UnmarkedAsDuplicate(_) => "unmarked_as_duplicate", "UnmarkedAsDuplicateEvent", "UADE", "canonical duplicate isCrossRepository";
    Unpinned => "unpinned", "UnpinnedEvent", "UNPE", "issue";
    Unrelated(Relation::BlockedBy, _) => "blocked_by_removed", "BlockedByRemovedEvent", "BBRE", "blockingIssue";
    Unrelated(Relation::Blocking, _) => "blocking_removed", "BlockingRemovedEvent", "BRE", "blockedIssue";
    Unrelated(Relation::Parent, _) => "parent_issue_removed", "ParentIssueRemovedEvent", "PIRE", "parent";
    Unrelated(Relation::SubIssue, _) => "sub_issue_removed", "SubIssueRemovedEvent", "SIRE", "subIssue";
}
