//! Issues, their comments and labels.

use soundstage_world::{Comment, Issue, Label, Reactable};

use super::View;
use crate::json::{Json, NULL, Text, object};
use crate::node_id::node_id;
use crate::urls;

impl View<'_> {
    /// An issue, or a pull request seen as one.
    pub(crate) fn issue(self, issue: &Issue) -> Json {
        let (repo_url, _) = self.repo_urls(issue.repo);
        let (url, page) = self.issue_urls(issue);
        let mut json = object! {
            "url": Text([&url]),
            "repository_url": Text([&repo_url]),
            "labels_url": Text([&url, "/labels{/name}"]),
            "comments_url": Text([&url, "/comments"]),
            "events_url": Text([&url, "/events"]),
            "timeline_url": Text([&url, "/timeline"]),
            "html_url": Text([&page]),
            "id": issue.id,
            "node_id": issue.pull.map_or_else(|| node_id("I", issue.id), |pull| node_id("PR", pull)),
            "comments": issue.comments.len(),
            "closed_by": self.optional_user(issue.closed_by),
            "state_reason": issue.state_reason,
            "reactions": self.reaction_rollup(Reactable::Issue(issue.id), &url),
            "performed_via_github_app": self.app_behind(issue.author),
        };
        if let Some(pull) = issue.pull.map(|pull| &self.world[pull]) {
            let links = object! {
                "url": format_args!("{repo_url}/pulls/{}", issue.number),
                "html_url": page,
                "diff_url": format_args!("{page}.diff"),
                "patch_url": format_args!("{page}.patch"),
                "merged_at": pull.merge.map(|merge| merge.at),
            };
            json = object! { ..json, "draft": pull.draft, "pull_request": links };
        } else {
            json = self.with_relations(json, issue);
        }
        self.with_conversation(json, issue)
    }

    /// Adds the members that issues and pull requests share.
    pub(super) fn with_conversation(self, json: Json, issue: &Issue) -> Json {
        object! {
            ..self.with_body(json, issue.repo, issue.body.as_deref()),
            "number": issue.number,
            "title": Text([&issue.title]),
            "user": self.user(issue.author),
            "author_association": self.world.association(&self.world[issue.repo], issue.author).name(),
            "labels": self.labels_on(issue),
            "state": issue.state,
            "locked": issue.lock.is_some(),
            "active_lock_reason": issue.lock.and_then(|lock| lock.reason),
            "assignee": self.optional_user(issue.assignees.first().copied()),
            "assignees": self.users(&issue.assignees),
            "milestone": Json::nullable(issue.milestone.map(|id| self.milestone(&self.world[id]))),
            "created_at": issue.created_at,
            "updated_at": issue.updated_at,
            "closed_at": issue.closed_at,
        }
    }

    /// An issue's URL in the API, and that of its page.
    pub(crate) fn issue_urls(self, issue: &Issue) -> (String, String) {
        let (url, page) = self.repo_urls(issue.repo);
        let section = if issue.pull.is_some() { "pull" } else { "issues" };
        let number = issue.number.to_string();
        ([&url, "/issues/", &number].concat(), [&page, "/", section, "/", &number].concat())
    }

    pub(crate) fn comment(self, comment: &Comment) -> Json {
        let issue = &self.world[comment.issue];
        let (issue_url, page) = self.issue_urls(issue);
        let url = format!("{}/issues/comments/{}", self.repo_urls(issue.repo).0, comment.id);
        object! {
            ..self.with_body(Json::object(), issue.repo, Some(&comment.body)),
            "url": url,
            "html_url": format_args!("{page}#issuecomment-{}", comment.id),
            "issue_url": issue_url,
            "id": comment.id,
            "node_id": node_id("IC", comment.id),
            "user": self.user(comment.author),
            "created_at": comment.created_at,
            "updated_at": comment.updated_at,
            "author_association": self.world.association(&self.world[issue.repo], comment.author).name(),
            "reactions": self.reaction_rollup(Reactable::Comment(comment.id), &url),
            "pin": Json::nullable(comment.pin.map(|pin| object! { "pinned_at": pin.at, "pinned_by": self.user(pin.by) })),
            "minimized": Json::nullable(self.world.hidden(Reactable::Comment(comment.id)).map(|reason| object! { "reason": reason.name() })),
            "performed_via_github_app": self.app_behind(comment.author),
        }
    }

    pub(crate) fn label(self, label: &Label) -> Json {
        object! {
            "id": label.id,
            "node_id": node_id("LA", label.id),
            "url": format_args!("{}/labels/{}", self.repo_urls(label.repo).0, urls::segment(&label.name)),
            "name": label.name,
            "color": label.color,
            "default": label.is_default,
            "description": label.description,
            "archived_at": NULL,
            "archived_by": NULL,
        }
    }

    pub(crate) fn labels_on(self, issue: &Issue) -> Json {
        Json::array(issue.labels.iter().map(|label| self.label(&self.world[*label])))
    }
}
