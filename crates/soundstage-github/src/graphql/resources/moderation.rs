//! Locks and pins.

use soundstage_world::{Comment, CommentId, IssueId, Lock, LockReason, RepoId, Role, World};

use super::interfaces::object;
use super::issue_mutations::issue;
use super::issues::ISSUE_OR_PULL;
use super::repos::REPOSITORY;
use crate::graphql::engine::{
    Field, Node, Output, Planned, Registry, Resolved, change, ok, payload,
};
use crate::node_id::node_id;

const LOCK_REASONS: [(&str, LockReason); 4] = [
    ("OFF_TOPIC", LockReason::OffTopic),
    ("RESOLVED", LockReason::Resolved),
    ("SPAM", LockReason::Spam),
    ("TOO_HEATED", LockReason::TooHeated),
];

/// An issue as one of its repository's pins.
#[derive(Clone)]
struct PinnedIssue(IssueId);
object!(PinnedIssue, "PinnedIssue");

impl Node for PinnedIssue {
    fn key(&self, _: &World) -> String {
        self.0.to_string()
    }

    fn find(key: &str, f: &Field) -> Option<Self> {
        IssueId::find(key, f).filter(|id| f.world[*id].pin.is_some()).map(Self)
    }
}

pub(super) fn register(r: &mut Registry) {
    r.rows::<IssueId>(
        ISSUE_OR_PULL,
        &[
            ("activeLockReason", |it, _| ok(it.lock.and_then(lock_reason))),
            ("locked", |it, _| ok(it.lock.is_some())),
        ],
    );
    r.rows::<IssueId>(
        &["Issue"],
        &[
            ("isPinned", |it, _| ok(it.pin.is_some())),
            ("pinnedIssueComment", |it, f| ok(f.world.pinned_comment(it).and_then(comment_pin))),
        ],
    );
    r.rows::<RepoId>(
        REPOSITORY,
        &[("pinnedIssues", |repo, f| {
            let issues = repo
                .pinned_issues()
                .iter()
                .filter(|id| f.world.probe(|| f.world.issue_by_id(f.actor, **id).is_ok()));
            f.connection(issues.copied().map(PinnedIssue))
        })],
    );
    r.node::<PinnedIssue>(&[("PinnedIssue", "PI")]);
    r.fields::<PinnedIssue>(
        &["PinnedIssue"],
        &[
            ("issue", |it, _| ok(it.0)),
            ("pinnedBy", |it, f| ok(f.world[it.0].pin.map(|pin| pin.by))),
            ("repository", |it, f| ok(f.world[it.0].repo)),
        ],
    );
    r.rows::<CommentId>(
        &["IssueComment"],
        &[
            ("isPinned", |it, _| ok(it.pin.is_some())),
            ("pinnedAt", |it, _| ok(it.pin.map(|pin| pin.at))),
            ("pinnedBy", |it, _| ok(it.pin.map(|pin| pin.by))),
            ("viewerCanPin", may_pin),
            ("viewerCanUnpin", may_pin),
        ],
    );
    r.mutation("lockLockable", "issues/lock", 204, |f| {
        let given = f.input("lockReason").str();
        let reason =
            LOCK_REASONS.into_iter().find(|(name, _)| Some(*name) == given).map(|(_, it)| it);
        f.audit("lock_reason", serde_json::json!(reason));
        lock(f, "lockedRecord", Some(Lock { reason }))
    });
    r.mutation("unlockLockable", "issues/unlock", 204, |f| lock(f, "unlockedRecord", None));
    r.mutation("pinIssue", "issues/update", 200, |f| pin(f, true));
    r.mutation("unpinIssue", "issues/update", 200, |f| pin(f, false));
    r.mutation("pinIssueComment", "issues/pin-comment", 200, |f| pin_comment(f, true));
    r.mutation("unpinIssueComment", "issues/unpin-comment", 204, |f| pin_comment(f, false));
}

/// A lock's `LockReason`.
pub(super) fn lock_reason(lock: Lock) -> Option<&'static str> {
    LOCK_REASONS.into_iter().find(|(_, reason)| Some(*reason) == lock.reason).map(|(name, _)| name)
}

fn comment_pin(comment: &Comment) -> Option<Output> {
    let pin = comment.pin?;
    Some(Output::record([
        ("issue", comment.issue.into()),
        ("issueComment", comment.id.into()),
        ("pinnedAt", pin.at.into()),
        ("pinnedBy", pin.by.into()),
    ]))
}

fn may_pin(comment: &Comment, f: &Field) -> Resolved {
    ok(f.world
        .authorize_issue(f.actor, comment.issue, Role::Triage)
        .is_ok_and(|it| it.pull.is_none()))
}

fn lock(f: &Field, record: &'static str, lock: Option<Lock>) -> Planned {
    if let Ok(id) = f.node(f.input("lockableId")) {
        f.audit_as(if lock.is_some() { "graphql/lockLockable" } else { "graphql/unlockLockable" });
        return change(move |world, actor| {
            world.lock_discussion(actor, id, lock)?;
            Ok(Output::record([(record, id.into()), ("actor", actor.account.into())]))
        });
    }
    let id: IssueId = f.node(f.input("lockableId"))?;
    change(move |world, actor| {
        world.set_lock(actor, id, lock)?;
        Ok(Output::record([(record, id.into()), ("actor", actor.account.into())]))
    })
}

fn pin(f: &Field, pinned: bool) -> Planned {
    let id = issue(f, "issueId")?;
    change(move |world, actor| {
        world.set_pinned(actor, id, pinned)?;
        Ok(Output::record([("issue", id.into()), ("id", node_id("PI", id).into())]))
    })
}

fn pin_comment(f: &Field, pinned: bool) -> Planned {
    let id = f.node(f.input("issueCommentId"))?;
    change(move |world, actor| {
        payload("issueComment", world.set_comment_pinned(actor, id, pinned).map(|()| id)?)
    })
}
