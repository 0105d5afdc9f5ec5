//! Pull requests.

use soundstage_world::{Mergeability, Pull, PullEnd, Result};

use super::View;
use crate::json::{Json, object};
use crate::node_id::node_id;

impl View<'_> {
    /// A pull request as an item of a list.
    pub(crate) fn pull(self, pull: &Pull) -> Result<Json> {
        let issue = &self.world[pull.issue];
        let (repo_url, _) = self.repo_urls(issue.repo);
        let (issue_url, page) = self.issue_urls(issue);
        let url = format!("{repo_url}/pulls/{}", pull.number);
        let trial = match self.world.listed_mergeability(pull)? {
            Mergeability::Clean(sha) => Some(sha),
            Mergeability::Conflicting | Mergeability::Unknown => None,
        };
        let (users, teams) = self.requested_reviewers(pull);
        let mut json = object! {
            "id": pull.id,
            "node_id": node_id("PR", pull.id),
            "diff_url": format_args!("{page}.diff"),
            "patch_url": format_args!("{page}.patch"),
            "merged_at": pull.merge.map(|merge| merge.at),
            "merge_commit_sha": pull.merge.map(|merge| merge.commit).or(trial).map(|sha| sha.to_string()),
            "requested_reviewers": users,
            "requested_teams": teams,
            "draft": pull.draft,
            "head": self.pull_end(&pull.head),
            "base": self.pull_end(&pull.base),
            "auto_merge": self.auto_merge(pull)?,
        };
        let mut links = Json::object();
        for (member, link, href) in [
            ("commits_url", "commits", format!("{url}/commits")),
            ("review_comments_url", "review_comments", format!("{url}/comments")),
            (
                "review_comment_url",
                "review_comment",
                format!("{repo_url}/pulls/comments{{/number}}"),
            ),
            ("comments_url", "comments", format!("{issue_url}/comments")),
            ("statuses_url", "statuses", format!("{repo_url}/statuses/{}", pull.head.sha)),
            ("issue_url", "issue", issue_url),
            ("html_url", "html", page),
            ("url", "self", url),
        ] {
            json.insert(member, &href);
            links.insert(link, &object! { "href": href });
        }
        Ok(self.with_conversation(object! { ..json, "_links": links }, issue))
    }

    /// A pull request that was asked for by itself, with its size and whether it can be merged.
    pub(crate) fn full_pull(self, pull: &Pull) -> Result<Json> {
        let stats = self.world.pull_stats(pull)?;
        let mergeable = match self.world.shown_mergeability(pull)? {
            Mergeability::Clean(_) => Some(true),
            Mergeability::Conflicting => Some(false),
            Mergeability::Unknown => None,
        };
        Ok(object! {
            ..self.pull(pull)?,
            "merged": pull.merge.is_some(),
            "mergeable": mergeable,
            "rebaseable": mergeable.map(|_| self.world.is_rebaseable(pull)).transpose()?,
            "mergeable_state": self.world.shown_merge_state(self.actor, pull)?,
            "merged_by": self.optional_user(pull.merge.map(|merge| merge.by)),
            "comments": self.world[pull.issue].comments.len(),
            "review_comments": self.world.review_comments(pull).len(),
            "maintainer_can_modify": pull.maintainer_can_modify,
            "commits": stats.commits,
            "additions": stats.additions,
            "deletions": stats.deletions,
            "changed_files": stats.changed_files,
        })
    }

    fn pull_end(self, end: &PullEnd) -> Json {
        object! {
            "label": self.world.pull_label(end),
            "ref": end.branch,
            "sha": end.sha.to_string(),
            "user": self.user(self.world[end.repo].owner),
            "repo": Json::nullable(self.world.find(end.repo).ok().map(|repo| self.repository(repo.id))),
        }
    }
}
