//! Issues, and what pull requests have in common with them. An [`IssueId`] stands for either.

use soundstage_world::{
    AccountKind, Issue, IssueId, IssueUpdate, Need, PullId, Repo, RepoId, Role, State, StateReason,
    World,
};

use super::interfaces::{self, Authored, Page, Text};
use super::repos::REPOSITORY;
use crate::graphql::engine::{Edge, Error, Field, Node, Object, Rank, Registry, Resolved, ok};

pub(super) const ISSUE_OR_PULL: &[&str] = &["Issue", "PullRequest"];

impl Object for IssueId {
    fn type_name(&self, world: &World) -> &'static str {
        if world[*self].pull.is_some() { "PullRequest" } else { "Issue" }
    }
}

impl Node for IssueId {
    fn key(&self, world: &World) -> String {
        database_id(&world[*self]).to_string()
    }

    fn find(key: &str, f: &Field) -> Option<Self> {
        let number = key.parse().ok()?;
        let id = f.world.find(PullId(number)).map_or(Self(number), |pull| pull.issue);
        Some(f.world.issue_by_id(f.actor, id).ok()?.id)
    }
}

impl Page for IssueId {
    fn path(&self, world: &World) -> String {
        let issue = &world[*self];
        let folder = if issue.pull.is_some() { "pull" } else { "issues" };
        format!("{}/{folder}/{}", issue.repo.path(world), issue.number)
    }
}

impl Authored for Issue {
    fn text<'a>(&'a self, _: &World) -> Text<'a> {
        let &Self { repo, author, created_at, updated_at, .. } = self;
        Text {
            repo,
            author,
            body: self.body.as_deref().unwrap_or_default(),
            edits: &self.edits,
            created_at,
            updated_at,
        }
    }
}

pub(super) fn register(r: &mut Registry) {
    r.node::<IssueId>(&[("Issue", "I"), ("PullRequest", "PR")]);
    interfaces::page::<IssueId>(r, ISSUE_OR_PULL);
    interfaces::comment::<IssueId>(r, ISSUE_OR_PULL);
    r.rows::<RepoId>(
        REPOSITORY,
        &[
            ("issue", |repo, f| numbered(repo, f, "an Issue", |issue| issue.pull.is_none())),
            ("issueOrPullRequest", |repo, f| {
                numbered(repo, f, "an issue or pull request", |_| true)
            }),
            ("pullRequest", |repo, f| {
                numbered(repo, f, "a PullRequest", |issue| issue.pull.is_some())
            }),
        ],
    );
    r.rows::<IssueId>(
        ISSUE_OR_PULL,
        &[
            ("closed", |it, _| ok(!it.is_open())),
            ("closedAt", |it, _| ok(it.closed_at)),
            ("databaseId", |it, _| ok(database_id(it))),
            ("fullDatabaseId", |it, _| ok(database_id(it).to_string())),
            ("number", |it, _| ok(it.number)),
            ("participants", participants),
            ("title", |it, _| ok(&it.title)),
            ("titleHTML", |it, _| {
                ok(it.title.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
            }),
            ("viewerCanAssign", |it, f| ok(may_triage(it, f))),
            ("viewerCanClose", |it, f| {
                ok(f.world.may_update_issue(f.actor, it, &set_state(State::Closed)))
            }),
            ("viewerCanLabel", |it, f| ok(may_triage(it, f))),
            ("viewerCanReopen", |it, f| {
                ok(f.world.may_update_issue(f.actor, it, &set_state(State::Open)))
            }),
            ("viewerCanUpdate", |it, f| {
                let rename =
                    IssueUpdate { title: Some(it.title.clone()), ..IssueUpdate::default() };
                ok(f.world.may_update_issue(f.actor, it, &rename))
            }),
        ],
    );
    r.rows::<IssueId>(&["PullRequest"], &[("state", |it, f| ok(state(it, f.world)))]);
    r.rows::<IssueId>(
        &["Issue"],
        &[
            ("closedByPullRequestsReferences", closing_pulls),
            ("state", |it, _| ok(if it.is_open() { "OPEN" } else { "CLOSED" })),
            ("stateReason", state_reason),
            ("viewerCanDelete", |it, f| {
                ok(f.world.probe(|| f.world.authorize_issue(f.actor, it.id, Role::Admin).is_ok()))
            }),
            ("viewerCanSetMilestone", |it, f| ok(may_triage(it, f))),
            ("viewerCanType", |it, f| ok(may_triage(it, f))),
        ],
    );
}

/// `OPEN`, `CLOSED` or `MERGED`.
pub(super) fn state(issue: &Issue, world: &World) -> &'static str {
    match issue.pull.and_then(|pull| world[pull].merge) {
        Some(_) => "MERGED",
        None if issue.is_open() => "OPEN",
        None => "CLOSED",
    }
}

/// An update that changes only the state.
pub(super) fn set_state(state: State) -> IssueUpdate {
    IssueUpdate { state: Some(state), ..IssueUpdate::default() }
}

fn database_id(issue: &Issue) -> u64 {
    issue.pull.map_or(issue.id.0, |pull| pull.0)
}

fn may_triage(issue: &Issue, f: &Field) -> bool {
    f.world.can(f.actor, issue.repo, Need::write(Role::Triage, issue.kind().permission()))
}

fn numbered(repo: &Repo, f: &Field, noun: &str, fits: fn(&Issue) -> bool) -> Resolved {
    let number = f.arg("number").int().unwrap_or_default();
    match f.world.issue(f.actor, repo.id, number.try_into().unwrap_or_default()) {
        Ok(issue) if fits(issue) => ok(issue.id),
        Err(refusal) if !matches!(refusal.status(), 404 | 410) => Err(refusal.into()),
        _ => Err(Error::unresolved(format_args!("{noun} with the number of {number}"))),
    }
}

fn state_reason(issue: &Issue, f: &Field) -> Resolved {
    // The argument dates from before DUPLICATE was generally available, and GitHub no longer heeds it.
    f.ignore_arguments();
    ok(issue.state_reason.map(reason_name))
}

/// An `IssueStateReason`.
pub(super) fn reason_name(reason: StateReason) -> &'static str {
    match reason {
        StateReason::Completed => "COMPLETED",
        StateReason::NotPlanned => "NOT_PLANNED",
        StateReason::Duplicate => "DUPLICATE",
        StateReason::Reopened => "REOPENED",
    }
}

fn participants(issue: &Issue, f: &Field) -> Resolved {
    let commenters = f.world.comments(issue).map(|comment| comment.author);
    let mut people = Vec::new();
    for account in
        [issue.author].into_iter().chain(commenters).chain(issue.assignees.iter().copied())
    {
        if f.world[account].kind == AccountKind::User && !people.contains(&account) {
            people.push(account);
        }
    }
    f.connection(people)
}

fn closing_pulls(issue: &Issue, f: &Field) -> Resolved {
    let closed_too = f.arg("includeClosedPrs").flag();
    let pulls = f.world.closing_pulls(f.actor, issue).into_iter();
    let pulls = pulls.filter(|pull| closed_too || state(&f.world[pull.issue], f.world) != "CLOSED");
    f.ranked(pulls.map(|pull| Edge::new(Rank::id(pull.id.0), pull.issue)))
}
