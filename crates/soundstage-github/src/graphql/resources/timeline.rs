//! `timelineItems`, and the events in it.

use soundstage_world::{
    AccountKind, Closer, EventId, EventKind, Happening, Issue, IssueEvent, IssueId, PullEnd,
    Reviewer, StateReason, TimelineItem, World,
};

use super::git_objects::GitObject;
use super::interfaces::{self, Page};
use super::issues::{ISSUE_OR_PULL, reason_name};
use super::moderation::lock_reason;
use super::pulls::PullCommit;
use super::refs::Ref;
use crate::event_kinds::{KINDS, kind};
use crate::graphql::engine::{Edge, Field, Node, Object, Output, Rank, Registry, Resolved, ok};

/// Parts of the names of the item types that GitHub would record for things that the world can do, and the world does not.
const UNRECORDED: &[&str] = &[
    "MENTIONED",
    "SUBSCRIBED",
    "PROJECT_V2",
    "DEPLOY",
    "RESTORED",
    "THREAD",
    "MARKER",
    "BASE_REF_FORCE",
    "AUTOMATIC",
];

/// An event of one of the [`KINDS`].
#[derive(Clone)]
struct TimelineEvent(EventId);

impl Object for TimelineEvent {
    fn type_name(&self, world: &World) -> &'static str {
        match &world[self.0].kind {
            EventKind::Issue(_, what) => kind(what).map_or("Node", |kind| kind.type_name),
            _ => "Node",
        }
    }
}

impl Node for TimelineEvent {
    fn key(&self, _: &World) -> String {
        self.0.to_string()
    }

    fn find(key: &str, f: &Field) -> Option<Self> {
        Some(Self(f.world.happening(f.actor, EventId(key.parse().ok()?)).ok()?.event.id))
    }
}

pub(super) fn register(r: &mut Registry) {
    r.rows::<IssueId>(ISSUE_OR_PULL, &[("timelineItems", items)]);
    for kind in KINDS {
        r.node::<TimelineEvent>(&[(kind.type_name, kind.prefix)]);
        for name in kind.fields.split(' ').chain(["actor", "createdAt"]) {
            r.fields::<TimelineEvent>(
                &[kind.type_name],
                &[(name, |it, f| field(f.world.happening(f.actor, it.0)?, f))],
            );
        }
    }
}

fn items(issue: &Issue, f: &Field) -> Resolved {
    let (types, since) = (f.arg("itemTypes").strs(), f.arg("since").time());
    if let Some(name) =
        types.iter().flatten().find(|name| UNRECORDED.iter().any(|it| name.contains(it)))
    {
        return Err(f.unsupported(&format!("itemTypes: {name}")));
    }
    let is_asked = |node: &Output| {
        let Output::Object(node) = node else { return false };
        let names =
            |asked: &&str| asked.replace('_', "").eq_ignore_ascii_case(node.type_name(f.world));
        types.as_ref().is_none_or(|types| types.iter().any(names))
    };
    let timeline = f.world.timeline(f.actor, issue)?.into_iter().enumerate();
    let mut nodes: Vec<_> = timeline
        .map(|(place, item)| (rank(place, item), item.at(), node(issue, item)))
        .filter(|(.., node)| is_asked(node))
        .collect();
    let total = nodes.len();
    nodes.retain(|(_, at, _)| since.is_none_or(|since| *at >= since));
    let skip = f.arg("skip").int().and_then(|skip| skip.try_into().ok()).unwrap_or(0);
    let edges: Vec<_> =
        nodes.into_iter().skip(skip).map(|(rank, _, node)| Edge::new(rank, node)).collect();
    let filtered = edges.len();
    let mut connection = f.page(edges, false)?;
    let mut shown = 0;
    if let Output::Record(fields) = &mut connection {
        for field in fields {
            match field {
                ("totalCount", count) => *count = total.into(),
                ("nodes", Output::List(nodes)) => shown = nodes.len(),
                _ => {}
            }
        }
    }
    Ok(connection
        .with("filteredCount", filtered)
        .with("pageCount", shown)
        .with("updatedAt", issue.updated_at))
}

/// By event, so that a cursor holds when a comment is deleted. Commits come before the event that brought them.
fn rank(place: usize, item: TimelineItem) -> Rank {
    let (event, place) = match item {
        TimelineItem::Commit(_, event) => (event, place as u64),
        TimelineItem::Event(it) => (it.event, u64::MAX),
    };
    Rank::count(event.id.0.try_into().unwrap_or(usize::MAX), place)
}

/// Null for an entry that GitHub does not show.
fn node(issue: &Issue, item: TimelineItem) -> Output {
    match item {
        TimelineItem::Commit(sha, _) => issue.pull.map(|pull| PullCommit { pull, sha }).into(),
        TimelineItem::Event(Happening { event, what, .. }) => match what {
            IssueEvent::Commented(id) => (*id).into(),
            IssueEvent::Reviewed(id) => (*id).into(),
            _ => kind(what).map(|_| TimelineEvent(event.id)).into(),
        },
    }
}

/// A field whose meaning does not depend on the kind of event, or else one that does.
fn field(it @ Happening { event, issue, what }: Happening, f: &Field) -> Resolved {
    let path = || format!("{}#event-{}", issue.id.path(f.world), event.id);
    let pull = issue.pull.map(|pull| &f.world[pull]);
    let branch =
        |end: &PullEnd| Ref::branch(f.world.repo_by_id(f.actor, end.repo).ok()?, &end.branch);
    match f.name() {
        "subject" if matches!(what, IssueEvent::Connected(_)) => particular(it, f),
        "actor" | "enabler" | "disabler" => ok(event.actor),
        "createdAt" | "referencedAt" => ok(event.at),
        "databaseId" => ok(event.id.0),
        "resourcePath" => ok(path()),
        "url" => ok(interfaces::url(&path())),
        "assignable" | "closable" | "duplicate" | "issue" | "labelable" | "lockable"
        | "pullRequest" | "subject" | "target" => ok(issue.id),
        "baseRefName" | "mergeRefName" => ok(pull.map(|pull| &pull.base.branch)),
        "headRefName" => ok(pull.map(|pull| &pull.head.branch)),
        "mergeRef" => ok(pull.and_then(|pull| branch(&pull.base))),
        "headRef" | "ref" => ok(pull.and_then(|pull| branch(&pull.head))),
        _ => particular(it, f),
    }
}

fn particular(Happening { issue, what, .. }: Happening, f: &Field) -> Resolved {
    use IssueEvent::*;
    let (world, actor) = (f.world, f.actor);
    let commit = |repo, sha| world.git(actor, repo).ok().map(|_| GitObject::commit(repo, sha));
    let visible = |id: IssueId| world.issue_by_id(actor, id).ok().map(|it| it.id);
    match (f.name(), what) {
        ("user", Assigned(id) | Unassigned(id)) => {
            ok((world[*id].kind == AccountKind::User).then_some(*id))
        }
        (_, Assigned(id) | Unassigned(id)) => ok(*id),
        ("previousRefName" | "previousTitle", BaseChanged { from, .. } | Renamed { from, .. }) => {
            ok(from)
        }
        (_, BaseChanged { to, .. } | Renamed { to, .. }) => ok(to),
        ("closer", Closed { closer: Some(Closer::Pull(pull)), .. }) => {
            ok(visible(world[*pull].issue))
        }
        ("closer", Closed { closer: Some(Closer::Commit(repo, sha)), .. }) => {
            ok(commit(*repo, *sha))
        }
        ("closer", Closed { closer: None, .. }) => Ok(Output::NULL),
        ("duplicateOf", Closed { reason, .. }) => ok(issue
            .duplicate_of
            .filter(|_| *reason == Some(StateReason::Duplicate))
            .and_then(visible)),
        (_, Closed { reason, .. }) => ok(reason.map(reason_name)),
        (_, Reopened) => ok(issue.pull.is_none().then(|| reason_name(StateReason::Reopened))),
        (_, AutoMergeDisabled(end)) => ok(end.reason()),
        (_, CommentDeleted(id)) => ok(world[*id].author),
        (_, CommentPinned(id) | CommentUnpinned(id)) => ok(world.find(*id).ok().map(|it| it.id)),
        ("source", Connected(_)) => ok(issue.id),
        ("willCloseTarget", CrossReferenced(source)) => {
            let pull = world[*source].pull.filter(|_| world[*source].is_open() && issue.is_open());
            ok(pull.is_some_and(|pull| {
                world.closing_issues(actor, &world[pull]).iter().any(|it| it.id == issue.id)
            }))
        }
        (
            name,
            Connected(other)
            | CrossReferenced(other)
            | MarkedAsDuplicate(other)
            | UnmarkedAsDuplicate(other)
            | Related(_, other)
            | Unrelated(_, other),
        ) => {
            if name == "isCrossRepository" {
                ok(world[*other].repo != issue.repo)
            } else {
                ok(*other)
            }
        }
        (_, Labeled(id) | Unlabeled(id)) => ok(*id),
        (_, Locked(lock)) => ok(lock_reason(*lock)),
        (_, Milestoned(id) | Demilestoned(id)) => ok(&world[*id].title),
        ("beforeCommit", Synchronized { before: sha, .. })
        | (_, Synchronized { after: sha, .. } | Merged(sha)) => ok(commit(issue.repo, *sha)),
        ("commitRepository", Referenced(repo, _)) => ok(*repo),
        ("isCrossRepository", Referenced(repo, _)) => ok(*repo != issue.repo),
        (_, Referenced(repo, sha)) => ok(commit(*repo, *sha)),
        ("prevIssueType", Retyped { from, .. }) => ok(*from),
        (_, Retyped { from, to }) => ok(to.or(*from)),
        ("dismissalMessage", ReviewDismissed { message, .. }) => ok(message.as_ref()),
        ("previousReviewState", ReviewDismissed { from, .. }) => ok(from.name()),
        (_, ReviewDismissed { review, .. }) => ok(*review),
        (_, ReviewRequested(reviewer) | ReviewRequestRemoved(reviewer)) => match reviewer {
            Reviewer::User(id) => ok(*id),
            Reviewer::Team(id) => ok(*id),
        },
        (_, Transferred { from, .. }) => {
            ok(world.repo_by_id(actor, *from).ok().map(|repo| repo.id))
        }
        _ => Err(f.unimplemented()),
    }
}
