//! Repositories.

use soundstage_world::{
    AccountKind, DeployKey, License, LicenseRule, RepoId, RepoSettings, Role, SecurityFeature,
    SquashCommitTitle, State,
};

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

/// The members of `security_and_analysis`.
pub(crate) const SECURITY_AND_ANALYSIS: &[(&str, SecurityFeature)] = &[
    ("advanced_security", SecurityFeature::AdvancedSecurity),
    ("code_security", SecurityFeature::CodeSecurity),
    ("dependabot_security_updates", SecurityFeature::DependabotSecurityUpdates),
    ("secret_scanning", SecurityFeature::SecretScanning),
    ("secret_scanning_ai_detection", SecurityFeature::SecretScanningAiDetection),
    ("secret_scanning_non_provider_patterns", SecurityFeature::SecretScanningNonProviderPatterns),
    ("secret_scanning_push_protection", SecurityFeature::SecretScanningPushProtection),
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
        let (forks, insight) = (self.world.fork_count(id), repo.insight());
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
            "size": insight.kilobytes,
            "stargazers_count": repo.stars.len(),
            "watchers_count": repo.stars.len(),
            "language": insight.language().map(|language| language.name),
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
            "license": Json::nullable(insight.license.map(|license| self.license(license))),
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
            "use_squash_pr_title_as_default": repo.settings.squash_merge_commit_title == SquashCommitTitle::PrTitle,
            "network_count": self.world.fork_count(self.world.network_root(id)),
            "subscribers_count": repo.watchers().count(),
        };
        if self.world[repo.owner].kind == AccountKind::Organization {
            json.insert("organization", &self.user(repo.owner));
        }
        if let Some(template) = repo
            .template
            .filter(|it| self.world.probe(|| self.world.repo_by_id(self.actor, *it).is_ok()))
        {
            json.insert("template_repository", &self.repository(template));
        }
        if self.world.role(self.actor, repo) == Some(Role::Admin) {
            json.insert("security_and_analysis", &security_and_analysis(&repo.settings));
        }
        if let Some(parent) = repo.parent {
            json.insert("parent", &self.repository(parent));
            json.insert("source", &self.repository(self.world.network_root(id)));
        }
        json
    }

    /// A licence as a repository or a list names it.
    pub(crate) fn license(self, license: &License) -> Json {
        object! {
            "key": license.key,
            "name": license.name,
            "spdx_id": license.spdx_id,
            "url": (!license.is_other()).then(|| format!("{}/licenses/{}", self.api, license.key)),
            "node_id": node_id("L", &license.key),
        }
    }

    pub(crate) fn full_license(self, license: &License) -> Json {
        let tags = |rules: &[LicenseRule]| Json::array(rules.iter().map(|it| Json::of(&it.tag)));
        object! {
            ..self.license(license),
            "html_url": crate::urls::license_page(license),
            "description": license.description,
            "implementation": license.implementation,
            "permissions": tags(&license.permissions),
            "conditions": tags(&license.conditions),
            "limitations": tags(&license.limitations),
            "body": license.body,
            "featured": license.featured,
        }
    }

    pub(crate) fn deploy_key(self, key: &DeployKey) -> Json {
        object! {
            "id": key.id,
            "key": key.key.to_string(),
            "url": format_args!("{}/keys/{}", self.repo_urls(key.repo).0, key.id),
            "title": key.title,
            "verified": true,
            "created_at": key.created_at,
            "read_only": key.read_only,
            "last_used": NULL,
            "added_by": self.world[key.added_by].login,
            "enabled": true,
        }
    }
}

fn security_and_analysis(settings: &RepoSettings) -> Json {
    let mut json = Json::object();
    for (name, feature) in SECURITY_AND_ANALYSIS {
        // A public repository always has Advanced Security, so GitHub shows no switch for it.
        if settings.private || *feature != SecurityFeature::AdvancedSecurity {
            let status = if settings.security.contains(feature) { "enabled" } else { "disabled" };
            json.insert(name, &object! { "status": status });
        }
    }
    json
}
