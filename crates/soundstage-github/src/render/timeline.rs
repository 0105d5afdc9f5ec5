//! Issue events, and the other entries of a timeline.

use soundstage_world::{
    Closer, Happening, Issue, IssueEvent, Relation, RepoId, Result, Reviewer, Sha, TimelineItem,
};

use super::View;
use crate::event_kinds::kind;
use crate::json::{Json, object};
use crate::node_id::node_id;

/// The `event` of a timeline's entry; none if REST does not list it.
pub(crate) fn entry_name(item: &TimelineItem) -> Option<&'static str> {
    match item {
        TimelineItem::Commit(..) => Some("committed"),
        TimelineItem::Event(Happening { what: IssueEvent::Commented(_), .. }) => Some("commented"),
        TimelineItem::Event(Happening { what: IssueEvent::Reviewed(_), .. }) => Some("reviewed"),
        TimelineItem::Event(it) => kind(it.what).map(|kind| kind.name),
    }
}

/// Whether REST lists it among an issue's events, which are fewer than its timeline's entries.
pub(crate) fn is_issue_event(it: &Happening) -> bool {
    kind(it.what).is_some() && !matches!(it.what, IssueEvent::CrossReferenced(_))
}

impl View<'_> {
    pub(crate) fn timeline_entry(self, issue: &Issue, item: TimelineItem) -> Result<Json> {
        let json = match item {
            TimelineItem::Commit(sha, _) => self.git_commit(issue.repo, sha)?,
            TimelineItem::Event(it @ Happening { event, what, .. }) => match what {
                IssueEvent::Commented(id) => {
                    object! { ..self.comment(&self.world[*id]), "actor": self.user(event.actor) }
                }
                IssueEvent::Reviewed(id) => self.review_in_state(
                    &self.world[*id],
                    &self.world[*id].state.name().to_lowercase(),
                ),
                IssueEvent::CrossReferenced(source) => object! {
                    "actor": self.user(event.actor),
                    "created_at": event.at,
                    "updated_at": event.at,
                    "source": object! { "type": "issue", "issue": self.issue_with_repository(&self.world[*source]) },
                },
                _ => return Ok(self.issue_event(it)),
            },
        };
        Ok(object! { ..json, "event": entry_name(&item) })
    }

    pub(crate) fn issue_event(self, it: Happening) -> Json {
        let (event, kind) = (it.event, kind(it.what));
        let commit = self.commit_of(it);
        let json = object! {
            "id": event.id,
            "node_id": kind.as_ref().map(|kind| node_id(kind.prefix, event.id)),
            "url": format_args!("{}/issues/events/{}", self.repo_urls(it.issue.repo).0, event.id),
            "actor": self.user(event.actor),
            "event": kind.map(|kind| kind.name),
            "commit_id": commit.map(|(_, sha)| sha.to_string()),
            "commit_url": commit.map(|(repo, sha)| format!("{}/commits/{sha}", self.repo_urls(repo).0)),
            "created_at": event.at,
            "performed_via_github_app": self.app_behind(event.actor),
        };
        self.with_particulars(json, it)
    }

    fn commit_of(self, it: Happening) -> Option<(RepoId, Sha)> {
        let (repo, sha) = match *it.what {
            IssueEvent::Referenced(repo, sha)
            | IssueEvent::Closed { closer: Some(Closer::Commit(repo, sha)), .. } => (repo, sha),
            IssueEvent::Merged(sha) | IssueEvent::Synchronized { after: sha, .. } => {
                (it.issue.repo, sha)
            }
            _ => return None,
        };
        self.world.repo_by_id(self.actor, repo).ok().map(|_| (repo, sha))
    }

    fn with_particulars(self, mut json: Json, it: Happening) -> Json {
        let (world, actor) = (self.world, it.event.actor);
        match it.what {
            IssueEvent::Labeled(id) | IssueEvent::Unlabeled(id) => {
                json.insert(
                    "label",
                    &object! { "name": world[*id].name, "color": world[*id].color },
                );
            }
            IssueEvent::Assigned(id) | IssueEvent::Unassigned(id) => {
                json = object! { ..json, "assignee": self.user(*id), "assigner": self.user(actor) };
            }
            IssueEvent::Milestoned(id) | IssueEvent::Demilestoned(id) => {
                json.insert("milestone", &object! { "title": world[*id].title })
            }
            IssueEvent::Renamed { from, to } => {
                json.insert("rename", &object! { "from": from, "to": to })
            }
            IssueEvent::Closed { reason, .. } => json.insert("state_reason", reason),
            IssueEvent::Reopened => {
                json.insert("state_reason", &it.issue.pull.is_none().then_some("reopened"))
            }
            IssueEvent::Locked(lock) => json.insert("lock_reason", &lock.reason),
            IssueEvent::Retyped { from, to } => {
                json.insert_some("issue_type", to.map(|id| self.issue_type(&world[id])));
                json.insert_some("prev_issue_type", from.map(|id| self.issue_type(&world[id])));
            }
            IssueEvent::Related(relation, other) | IssueEvent::Unrelated(relation, other) => {
                let member = match relation {
                    Relation::SubIssue => "sub_issue",
                    Relation::Parent => "parent_issue",
                    Relation::BlockedBy => "blocked_by",
                    Relation::Blocking => "blocking",
                    Relation::RelatesTo => return json,
                };
                json.insert(member, &self.issue_reference(&world[*other]));
            }
            IssueEvent::ReviewRequested(reviewer) | IssueEvent::ReviewRequestRemoved(reviewer) => {
                json.insert("review_requester", &self.user(actor));
                match reviewer {
                    Reviewer::User(id) => json.insert("requested_reviewer", &self.user(*id)),
                    Reviewer::Team(id) => json.insert("requested_team", &self.team(*id)),
                }
            }
            IssueEvent::ReviewDismissed { review, from, message, commit } => {
                let mut dismissed = object! { "state": from.name().to_lowercase(), "review_id": review, "dismissal_message": message };
                dismissed.insert_some("dismissal_commit_id", commit.map(|sha| sha.to_string()));
                json.insert("dismissed_review", &dismissed);
            }
            _ => {}
        }
        json
    }

    fn issue_reference(self, issue: &Issue) -> Json {
        object! {
            "number": issue.number,
            "title": issue.title,
            "state": issue.state,
            "state_reason": issue.state_reason,
            "repository": self.minimal_repository(issue.repo),
            "issue_type": self.type_of(issue),
        }
    }
}
