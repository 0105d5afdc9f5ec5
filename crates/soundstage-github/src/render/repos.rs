//! Repositories.

use soundstage_world::{AccountKind, RepoId, State};

use super::View;
use super::accounts::permissions;
use crate::json::{Json, NULL, object};
use crate::node_id::node_id;

/// Members whose value is the repository's API URL, a slash and a template.
const LINKS: &[(&str, &str)] = &[
    ("archive_url", "{archive_format}{/ref}"),
    ("assignees_url", "assignees{/user}"),
    ("blobs_url", "git/blobs{/sha}"),
    ("branches_url", "branches{/branch}"),
    ("collaborators_url", "collaborators{/collaborator}"),
    ("comments_url", "comments{/number}"),
    ("commits_url", "commits{/sha}"),
    ("compare_url", "compare/{base}...{head}"),
    ("contents_url", "contents/{+path}"),
    ("contributors_url", "contributors"),
    ("deployments_url", "deployments"),
    ("downloads_url", "downloads"),
    ("events_url", "events"),
    ("forks_url", "forks"),
    ("git_commits_url", "git/commits{/sha}"),
    ("git_refs_url", "git/refs{/sha}"),
    ("git_tags_url", "git/tags{/sha}"),
    ("hooks_url", "hooks"),
    ("issue_comment_url", "issues/comments{/number}"),
    ("issue_events_url", "issues/events{/number}"),
    ("issues_url", "issues{/number}"),
    ("keys_url", "keys{/key_id}"),
    ("labels_url", "labels{/name}"),
    ("languages_url", "languages"),
    ("merges_url", "merges"),
    ("milestones_url", "milestones{/number}"),
    ("notifications_url", "notifications{?since,all,participating}"),
    ("pulls_url", "pulls{/number}"),
    ("releases_url", "releases{/id}"),
    ("stargazers_url", "stargazers"),
    ("statuses_url", "statuses/{sha}"),
    ("subscribers_url", "subscribers"),
    ("subscription_url", "subscription"),
    ("tags_url", "tags"),
    ("teams_url", "teams"),
    ("trees_url", "git/trees{/sha}"),
];

impl View<'_> {
    /// The part of a repository that says which it is, as in search results and workflow runs.
    pub(crate) fn minimal_repository(self, id: RepoId) -> Json {
        let repo = &self.world[id];
        let (url, page) = self.repo_urls(id);
        let mut json = object! {
            "id": id,
            "node_id": node_id("R", id),
            "name": repo.name,
            "full_name": self.world.full_name(id),
            "private": repo.settings.private,
            "owner": self.user(repo.owner),
            "html_url": page,
            "description": repo.settings.description,
            "fork": repo.parent.is_some(),
            "url": url,
        };
        for (member, template) in LINKS {
            json.insert(member, &format_args!("{url}/{template}"));
        }
        json
    }

    /// A repository as it appears inside pull requests and webhooks.
    pub(crate) fn repository(self, id: RepoId) -> Json {
        let repo = &self.world[id];
        let (settings, name, (_, page)) =
            (&repo.settings, self.world.full_name(id), self.repo_urls(id));
        let forks = self.world.fork_count(id);
        let open_issues = repo.count_issues(None, Some(State::Open));
        object! {
            ..self.minimal_repository(id),
            "created_at": repo.created_at,
            "updated_at": repo.updated_at,
            "pushed_at": repo.pushed_at,
            "git_url": format_args!("git://github.com/{name}.git"),
            "ssh_url": format_args!("git@github.com:{name}.git"),
            "clone_url": format_args!("{page}.git"),
            "svn_url": page,
            "homepage": settings.homepage,
            "size": 0,
            "stargazers_count": repo.stars.len(),
            "watchers_count": repo.stars.len(),
            "language": NULL,
            "has_issues": settings.has_issues,
            "has_projects": settings.has_projects,
            "has_downloads": settings.has_downloads,
            "has_wiki": settings.has_wiki,
            "has_pages": false,
            "has_discussions": settings.has_discussions,
            "forks_count": forks,
            "mirror_url": NULL,
            "archived": settings.archived,
            "disabled": false,
            "open_issues_count": open_issues,
            "license": NULL,
            "allow_forking": self.world.allows_forking(id),
            "is_template": settings.is_template,
            "web_commit_signoff_required": settings.web_commit_signoff_required,
            "topics": repo.topics,
            "visibility": if settings.private { "private" } else { "public" },
            "forks": forks,
            "open_issues": open_issues,
            "watchers": repo.stars.len(),
            "default_branch": settings.default_branch,
        }
    }

    /// A repository as an item of a list, with what a signed-in reader may do in it.
    pub(crate) fn listed_repository(self, id: RepoId) -> Json {
        let mut json = self.repository(id);
        if self.actor.account.is_some() {
            json.insert("permissions", &permissions(self.world.role(self.actor, &self.world[id])));
        }
        json
    }

    /// A repository that was asked for by itself.
    pub(crate) fn full_repository(self, id: RepoId) -> Json {
        let repo = &self.world[id];
        let mut json = object! {
            ..self.listed_repository(id),
            "allow_squash_merge": repo.settings.allow_squash_merge,
            "allow_merge_commit": repo.settings.allow_merge_commit,
            "allow_rebase_merge": repo.settings.allow_rebase_merge,
            "allow_auto_merge": repo.settings.allow_auto_merge,
            "delete_branch_on_merge": repo.settings.delete_branch_on_merge,
            "allow_update_branch": repo.settings.allow_update_branch,
            "squash_merge_commit_title": repo.settings.squash_merge_commit_title,
            "squash_merge_commit_message": repo.settings.squash_merge_commit_message,
            "merge_commit_title": repo.settings.merge_commit_title,
            "merge_commit_message": repo.settings.merge_commit_message,
            "network_count": self.world.fork_count(self.world.network_root(id)),
            "subscribers_count": repo.watchers().count(),
        };
        if self.world[repo.owner].kind == AccountKind::Organization {
            json.insert("organization", &self.user(repo.owner));
        }
        if let Some(parent) = repo.parent {
            json.insert("parent", &self.repository(parent));
            json.insert("source", &self.repository(self.world.network_root(id)));
        }
        json
    }
}
