//! Notifications, and the events of the activity feeds.

use soundstage_world::{
    AccountId, AccountKind, Event, EventKind, Issue, IssueEvent, IssueId, Notification,
    NotificationReason, Pull, PullEnd, RefUpdate, ReleaseEvent, Remark, RepoEvent, RepoId, Sha,
    Subscription,
};

use super::View;
use crate::json::{Json, object};

/// An event's `type` and `payload`.
type Shown = (&'static str, Json);

impl View<'_> {
    pub(crate) fn notification(self, thread: &Notification) -> Json {
        let issue = &self.world[thread.issue];
        let (repo, _) = self.repo_urls(issue.repo);
        let (kind, section) =
            if issue.pull.is_some() { ("PullRequest", "pulls") } else { ("Issue", "issues") };
        let url = format!("{repo}/{section}/{}", issue.number);
        let comment = match thread.comment {
            Some(Remark::Comment(id)) => format!("{repo}/issues/comments/{id}"),
            Some(Remark::Review(id)) => format!("{repo}/pulls/comments/{id}"),
            None => url.clone(),
        };
        object! {
            "id": issue.id.to_string(),
            "unread": thread.unread,
            "reason": thread.reason,
            "updated_at": thread.updated_at,
            "last_read_at": thread.last_read_at,
            "subject": object! { "title": issue.title, "url": url, "latest_comment_url": comment, "type": kind },
            "repository": self.minimal_repository(issue.repo),
            "url": self.thread_url(issue.id),
            "subscription_url": format_args!("{}/subscription", self.thread_url(issue.id)),
        }
    }

    pub(crate) fn thread_subscription(
        self,
        issue: IssueId,
        subscription: Subscription,
        reason: Option<NotificationReason>,
    ) -> Json {
        object! {
            "subscribed": !subscription.ignored,
            "ignored": subscription.ignored,
            "reason": reason,
            "created_at": subscription.created_at,
            "url": format_args!("{}/subscription", self.thread_url(issue)),
            "thread_url": self.thread_url(issue),
        }
    }

    /// None for an event that feeds leave out.
    pub(crate) fn activity(self, event: &Event) -> Option<Json> {
        let ((kind, payload), repo) = (self.shown(event)?, &self.world[event.repo]);
        let mut json = object! {
            "id": event.id.to_string(),
            "type": kind,
            "actor": self.feed_actor(event.actor),
            "repo": self.feed_repo(repo.id, &self.world.full_name(repo.id)),
            "payload": payload,
            "public": !repo.settings.private,
            "created_at": event.at,
        };
        let is_org = self.world[repo.owner].kind == AccountKind::Organization;
        json.insert_some("org", is_org.then(|| self.feed_actor(repo.owner)));
        Some(json)
    }

    fn thread_url(self, issue: IssueId) -> String {
        format!("{}/notifications/threads/{issue}", self.api)
    }

    fn shown(self, event: &Event) -> Option<Shown> {
        let action = |name: &str| object! { "action": name };
        Some(match &event.kind {
            EventKind::RefUpdated { update, .. } => self.ref_activity(event, update)?,
            EventKind::Issue(issue, what) => self.issue_activity(&self.world[*issue], what)?,
            EventKind::CollaboratorChanged { account, from: None, to: Some(_) } => {
                ("MemberEvent", object! { ..action("added"), "member": self.user(*account) })
            }
            EventKind::CommitCommented(id) => {
                let comment = self.commit_comment(self.world.find(*id).ok()?);
                ("CommitCommentEvent", object! { ..action("created"), "comment": comment })
            }
            EventKind::Release(id, ReleaseEvent::Published) => {
                let release = self.release(self.world.release_by_id(self.actor, *id).ok()?);
                ("ReleaseEvent", object! { ..action("published"), "release": release })
            }
            EventKind::Repo(RepoEvent::Starred) => ("WatchEvent", action("started")),
            EventKind::Repo(RepoEvent::Forked(fork)) => {
                self.world.repo_by_id(self.actor, *fork).ok()?;
                ("ForkEvent", object! { ..action("forked"), "forkee": self.repository(*fork) })
            }
            _ => return None,
        })
    }

    fn ref_activity(
        self,
        event: &Event,
        RefUpdate { name, old, new }: &RefUpdate,
    ) -> Option<Shown> {
        let branch = name.strip_prefix("refs/heads/").map(|short| ("branch", short));
        let (kind, short) = branch.or_else(|| Some(("tag", name.strip_prefix("refs/tags/")?)))?;
        let named =
            object! { "ref": short, "ref_type": kind, "full_ref": name, "pusher_type": "user" };
        let settings = &self.world[event.repo].settings;
        Some(match (old.as_ref().map(Sha::to_string), new.as_ref().map(Sha::to_string)) {
            (Some(before), Some(head)) => (
                "PushEvent",
                object! { "repository_id": event.repo, "push_id": event.id, "ref": name, "head": head, "before": before },
            ),
            (None, _) => (
                "CreateEvent",
                object! { ..named, "master_branch": settings.default_branch, "description": settings.description },
            ),
            (_, None) => ("DeleteEvent", named),
        })
    }

    fn issue_activity(self, issue: &Issue, what: &IssueEvent) -> Option<Shown> {
        let world = self.world;
        let pull = issue.pull.map(|id| &world[id]);
        let created = object! { "action": "created" };
        let (action, details) = match what {
            IssueEvent::Commented(id) => {
                let comment = self.comment(world.find(*id).ok()?);
                return Some((
                    "IssueCommentEvent",
                    object! { ..created, "issue": self.issue(issue), "comment": comment },
                ));
            }
            IssueEvent::Reviewed(id) => {
                let payload = object! { ..created, "review": self.review(world.find(*id).ok()?) };
                return Some(("PullRequestReviewEvent", self.with_pull(payload, pull?)));
            }
            IssueEvent::ReviewCommented(id) => {
                let comment =
                    self.review_comment(world.review_comment_by_id(self.actor, *id).ok()?);
                let payload = object! { ..created, "comment": comment };
                return Some(("PullRequestReviewCommentEvent", self.with_pull(payload, pull?)));
            }
            IssueEvent::Opened => ("opened", Json::object()),
            IssueEvent::Closed { .. } => ("closed", Json::object()),
            IssueEvent::Reopened => ("reopened", Json::object()),
            IssueEvent::Merged(_) => ("merged", Json::object()),
            IssueEvent::Labeled(id) => ("labeled", object! { "label": self.label(&world[*id]) }),
            IssueEvent::Unlabeled(id) => {
                ("unlabeled", object! { "label": self.label(&world[*id]) })
            }
            IssueEvent::Assigned(id) => ("assigned", object! { "assignee": self.user(*id) }),
            IssueEvent::Unassigned(id) => ("unassigned", object! { "assignee": self.user(*id) }),
            _ => return None,
        };
        let payload = object! { ..details, "action": action };
        Some(match pull {
            Some(pull) => (
                "PullRequestEvent",
                self.with_pull(object! { ..payload, "number": pull.number }, pull),
            ),
            None => ("IssuesEvent", object! { ..payload, "issue": self.issue(issue) }),
        })
    }

    fn with_pull(self, payload: Json, pull: &Pull) -> Json {
        let end = |PullEnd { repo, branch, sha }: &PullEnd| {
            object! { "ref": branch, "sha": sha.to_string(), "repo": self.feed_repo(*repo, &self.world[*repo].name) }
        };
        let pull = object! {
            "id": pull.id,
            "number": pull.number,
            "url": format_args!("{}/pulls/{}", self.repo_urls(pull.base.repo).0, pull.number),
            "head": end(&pull.head),
            "base": end(&pull.base),
        };
        object! { ..payload, "pull_request": pull }
    }

    fn feed_repo(self, repo: RepoId, name: &str) -> Json {
        object! { "id": repo, "name": name, "url": self.repo_urls(repo).0 }
    }

    fn feed_actor(self, id: AccountId) -> Json {
        let account = &self.world[id];
        let section = if account.kind == AccountKind::Organization { "orgs" } else { "users" };
        object! {
            "id": id,
            "login": account.login,
            "display_login": account.login.trim_end_matches("[bot]"),
            "gravatar_id": "",
            "url": format_args!("{}/{section}/{}", self.api, crate::urls::segment(&account.login)),
            "avatar_url": format_args!("https://avatars.githubusercontent.com/u/{id}?"),
        }
    }
}
