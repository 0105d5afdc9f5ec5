//! Threads on a pull request's diff, and their comments.

use soundstage_world::{
    Place, Resolution, ReviewComment, ReviewCommentId, ReviewThread, ReviewThreadId, Sha, World,
};

use super::git_objects::GitObject;
use super::interfaces::{self, Authored, Page, Text, row_node};
use super::pulls;
use crate::graphql::engine::{Edge, Field, Rank, Registry, Resolved, Row, ok};

const COMMENT: &[&str] = &["PullRequestReviewComment"];
const THREAD: &[&str] = &["PullRequestReviewThread"];

row_node!(ReviewCommentId, "PullRequestReviewComment", World::review_comment_by_id);
row_node!(ReviewThreadId, "PullRequestReviewThread", World::review_thread_by_id);

impl Page for ReviewCommentId {
    fn path(&self, world: &World) -> String {
        format!("{}#discussion_r{self}", world[world[*self].pull].issue.path(world))
    }
}

impl Authored for ReviewComment {
    fn text<'a>(&'a self, world: &World) -> Text<'a> {
        let &Self { pull, author, created_at, updated_at, .. } = self;
        let repo = world[pull].base.repo;
        Text { repo, author, body: &self.body, edits: &self.edits, created_at, updated_at }
    }
}

/// What a thread and each of its comments both say.
const PLACE: &[Row<ReviewThread>] = &[
    ("line", |it, _| ok(it.place.as_ref().map(|place| place.end().number))),
    ("originalLine", |it, _| ok(it.origin.end().number)),
    ("originalStartLine", |it, _| ok(it.origin.start().map(|line| line.number))),
    ("path", |it, _| ok(it.path())),
    ("pullRequest", |it, f| ok(f.world[it.pull].issue)),
    ("startLine", |it, _| ok(it.place.as_ref().and_then(Place::start).map(|line| line.number))),
    ("subjectType", |it, _| ok(if it.origin.span.is_some() { "LINE" } else { "FILE" })),
];

pub(super) fn register(r: &mut Registry) {
    register_threads(r);
    register_comments(r);
    pulls::fields(
        r,
        &[
            ("reviewThreads", |it, f| {
                let threads = f.world.review_threads(f.actor, it).into_iter();
                f.ranked(threads.map(|thread| Edge::new(Rank::id(thread.id.0), thread.id)))
            }),
            ("totalCommentsCount", |it, f| {
                let reviews = f.world.reviews(f.actor, it).into_iter();
                let with_text =
                    reviews.filter(|it| !it.is_pending() && !it.body.is_empty()).count();
                ok(f.world[it.issue].comments.len() + f.world.review_comments(it).len() + with_text)
            }),
        ],
    );
}

fn register_threads(r: &mut Registry) {
    r.node::<ReviewThreadId>(&[("PullRequestReviewThread", "PRRT")]);
    r.rows::<ReviewThreadId>(THREAD, PLACE);
    r.rows::<ReviewThreadId>(
        THREAD,
        &[
            ("comments", |it, f| {
                let skip = usize::try_from(f.arg("skip").int().unwrap_or(0)).unwrap_or(0);
                let comments = f.world.thread_comments(f.actor, it).into_iter().skip(skip);
                f.ranked(comments.map(|comment| Edge::new(Rank::id(comment.id.0), comment.id)))
            }),
            ("diffSide", |it, _| ok(it.origin.end().side.name())),
            ("isCollapsed", |it, _| ok(it.resolved_by.is_some())),
            ("isOutdated", |it, _| ok(it.place.is_none())),
            ("isResolved", |it, _| ok(it.resolved_by.is_some())),
            ("repository", |it, f| ok(f.world[it.pull].base.repo)),
            ("resolutionReason", |it, _| ok(it.resolution.map(Resolution::name))),
            ("resolvedBy", |it, _| ok(it.resolved_by)),
            ("startDiffSide", |it, _| ok(it.origin.start().map(|line| line.side.name()))),
            ("viewerCanReply", |it, f| ok(f.world.may_review(f.actor, it.pull))),
            ("viewerCanResolve", |it, f| {
                ok(it.resolved_by.is_none() && f.world.may_resolve(f.actor, it))
            }),
            ("viewerCanUnresolve", |it, f| {
                ok(it.resolved_by.is_some() && f.world.may_resolve(f.actor, it))
            }),
        ],
    );
}

fn register_comments(r: &mut Registry) {
    r.node::<ReviewCommentId>(&[("PullRequestReviewComment", "PRRC")]);
    interfaces::page::<ReviewCommentId>(r, COMMENT);
    interfaces::comment::<ReviewCommentId>(r, COMMENT);
    r.view::<ReviewCommentId, ReviewThread>(COMMENT, thread_of, PLACE);
    r.view::<ReviewCommentId, ReviewThread>(
        COMMENT,
        thread_of,
        &[
            ("commit", |it, f| commit(it, f, it.commit)),
            ("diffHunk", |it, _| ok(&it.origin.hunk)),
            ("originalCommit", |it, f| commit(it, f, it.origin.commit)),
            ("originalPosition", |it, _| ok(it.origin.position)),
            ("outdated", |it, _| ok(it.place.is_none())),
            ("position", |it, _| ok(it.place.as_ref().map(|place| place.position))),
        ],
    );
    r.rows::<ReviewCommentId>(
        COMMENT,
        &[
            ("databaseId", |it, _| ok(it.id.0)),
            ("draftedAt", |it, _| ok(it.created_at)),
            ("fullDatabaseId", |it, _| ok(it.id.to_string())),
            ("pullRequestReview", |it, _| ok(it.review)),
            ("replyTo", |it, f| ok(f.world.replied_to(it))),
            ("state", |it, f| {
                ok(if f.world[it.review].is_pending() { "PENDING" } else { "SUBMITTED" })
            }),
            ("viewerCanDelete", |it, f| ok(f.world.may_moderate(f.actor, it.pull, it.author))),
            ("viewerCanUpdate", |it, f| ok(f.world.may_moderate(f.actor, it.pull, it.author))),
        ],
    );
}

fn thread_of<'a>(comment: &'a ReviewCommentId, world: &'a World) -> Option<&'a ReviewThread> {
    Some(&world[world[*comment].thread])
}

fn commit(thread: &ReviewThread, f: &Field, sha: Sha) -> Resolved {
    ok(GitObject::commit(f.world[thread.pull].base.repo, sha))
}
