//! Milestones, issue types and the ties between issues.

use soundstage_world::{Issue, IssueType, Milestone, Relation, State};

use super::View;
use crate::json::{Json, object};
use crate::node_id::node_id;

impl View<'_> {
    pub(crate) fn milestone(self, milestone: &Milestone) -> Json {
        let (repo_url, repo_page) = self.repo_urls(milestone.repo);
        let url = format!("{repo_url}/milestones/{}", milestone.number);
        let count = |state| self.world.milestone_issues(milestone.id, Some(state)).count();
        object! {
            "url": url,
            "html_url": format_args!("{repo_page}/milestone/{}", milestone.number),
            "labels_url": format_args!("{url}/labels"),
            "id": milestone.id,
            "node_id": node_id("MI", milestone.id),
            "number": milestone.number,
            "title": milestone.title,
            "description": milestone.description,
            "creator": self.user(milestone.creator),
            "open_issues": count(State::Open),
            "closed_issues": count(State::Closed),
            "state": milestone.state(),
            "created_at": milestone.created_at,
            "updated_at": milestone.updated_at,
            "due_on": milestone.due_on,
            "closed_at": milestone.closed_at,
        }
    }

    pub(crate) fn issue_type(self, it: &IssueType) -> Json {
        object! {
            "id": it.id,
            "node_id": node_id("IT", it.id),
            "name": it.fields.name,
            "description": it.fields.description,
            "color": it.fields.color,
            "created_at": it.created_at,
            "updated_at": it.updated_at,
            "is_enabled": it.fields.is_enabled,
        }
    }

    pub(super) fn type_of(self, issue: &Issue) -> Json {
        Json::nullable(issue.issue_type.map(|id| self.issue_type(&self.world[id])))
    }

    /// Adds the members that an issue has and a pull request lacks.
    pub(super) fn with_relations(self, json: Json, issue: &Issue) -> Json {
        let [(total, open), (total_blocked_by, blocked_by), (total_blocking, blocking)] =
            [Relation::SubIssue, Relation::BlockedBy, Relation::Blocking]
                .map(|relation| self.world.count_related(issue, relation));
        let mut json = object! {
            ..json,
            "type": self.type_of(issue),
            "sub_issues_summary": object! {
                "total": total,
                "completed": total - open,
                "percent_completed": 100 * (total - open) / total.max(1),
            },
            "issue_dependencies_summary": object! {
                "blocked_by": blocked_by,
                "total_blocked_by": total_blocked_by,
                "blocking": blocking,
                "total_blocking": total_blocking,
            },
            "pinned_comment": Json::nullable(self.world.pinned_comment(issue).map(|it| self.comment(it))),
        };
        let parent = self.world.parent_issue(self.actor, issue);
        json.insert_some("parent_issue_url", parent.map(|parent| self.issue_urls(parent).0));
        json
    }

    /// An issue in a list that spans repositories.
    pub(crate) fn issue_with_repository(self, issue: &Issue) -> Json {
        object! { ..self.issue(issue), "repository": self.repository(issue.repo) }
    }
}
