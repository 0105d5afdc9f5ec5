//! Things that nothing in the world can make, so that "none" is the truth about them.
//!
//! When the world gains one, delete its line here: a test refuses a field that is registered twice.

use crate::graphql::engine::{Field, Output, Registry, Resolved, ok};

const PULL: &[&str] = &["PullRequest"];
const TEXTS: &[&str] = &["Issue", "IssueComment", "PullRequest"];
const REVIEW_TEXTS: &[&str] = &["PullRequestReview", "PullRequestReviewComment"];
const REPO: &[&str] = &["Repository"];

pub(super) fn register(r: &mut Registry) {
    // Mirrors, social preview images, and what GitHub's staff and billing do to a repository.
    r.uniform(REPO, &["mirrorUrl", "lockReason"], null);
    r.uniform(REPO, &["isMirror", "usesCustomOpenGraphImage", "isDisabled", "isLocked"], no);

    // Replying by email.
    r.uniform(TEXTS, &["createdViaEmail"], no);
    r.uniform(REVIEW_TEXTS, &["createdViaEmail"], no);
    r.uniform(&["Discussion", "DiscussionComment"], &["createdViaEmail"], no);

    // Merge queues.
    r.uniform(PULL, &["isInMergeQueue", "isMergeQueueEnabled"], no);
    r.uniform(PULL, &["mergeQueue", "mergeQueueEntry"], null);
}

fn null(f: &Field) -> Resolved {
    f.ignore_arguments();
    Ok(Output::NULL)
}

fn no(_: &Field) -> Resolved {
    ok(false)
}
