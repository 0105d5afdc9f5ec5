//! Repositories.

use std::collections::BTreeSet;

use soundstage_world::{
    Account, AccountId, AccountKind, Need, Repo, RepoId, RepoSettings, Role, SecurityFeature, World,
};

use super::Query;
use super::interfaces::{self, Page, matches_query, row_node};
use crate::graphql::engine::{Edge, Error, Field, Output, Rank, Registry, Resolved, ok};

pub(super) const REPOSITORY: &[&str] = &["Repository"];

row_node!(RepoId, "Repository", World::repo_by_id);

impl Page for RepoId {
    fn path(&self, world: &World) -> String {
        format!("/{}", world.full_name(*self))
    }
}

pub(super) fn register(r: &mut Registry) {
    r.node::<RepoId>(&[("Repository", "R")]);
    interfaces::page::<RepoId>(r, REPOSITORY);
    r.fields::<Query>(&["Query"], &[("repository", |_, f| named(f.arg("owner").text(), f))]);
    r.rows::<AccountId>(
        &["Organization", "User"],
        &[("repositories", owned), ("repository", |owner, f| named(&owner.login, f))],
    );
    r.rows::<RepoId>(
        REPOSITORY,
        &[
            ("allowUpdateBranch", |it, _| ok(it.settings.allow_update_branch)),
            ("archivedAt", |it, _| ok(it.archived_at)),
            ("autoMergeAllowed", |it, _| ok(it.settings.allow_auto_merge)),
            ("collaborators", collaborators),
            ("createdAt", |it, _| ok(it.created_at)),
            ("databaseId", |it, _| ok(it.id.0)),
            ("deleteBranchOnMerge", |it, _| ok(it.settings.delete_branch_on_merge)),
            ("description", |it, _| ok(it.settings.description.as_ref())),
            ("forkCount", |it, f| ok(f.world.fork_count(it.id))),
            ("forkingAllowed", |it, f| ok(f.world.allows_forking(it.id))),
            ("forks", |it, f| {
                // A fork is always its owner's, so only a list without `OWNER` leaves it out.
                let owned =
                    f.arg("ownerAffiliations").strs().is_none_or(|ways| ways.contains(&"OWNER"));
                list(f, |fork| owned && fork.parent == Some(it.id))
            }),
            ("fullDatabaseId", |it, _| ok(it.id.to_string())),
            ("hasDiscussionsEnabled", |it, _| ok(it.settings.has_discussions)),
            ("hasIssuesEnabled", |it, _| ok(it.settings.has_issues)),
            ("hasProjectsEnabled", |it, _| ok(it.settings.has_projects)),
            ("hasVulnerabilityAlertsEnabled", |it, _| {
                ok(it.settings.security.contains(&SecurityFeature::VulnerabilityAlerts))
            }),
            ("hasWikiEnabled", |it, _| ok(it.settings.has_wiki)),
            ("homepageUrl", |it, _| ok(it.settings.homepage.as_ref())),
            ("isArchived", |it, _| ok(it.settings.archived)),
            ("isEmpty", |it, _| ok(it.head().is_none())),
            ("isFork", |it, _| ok(it.parent.is_some())),
            ("isInOrganization", |it, f| ok(f.world[it.owner].kind == AccountKind::Organization)),
            ("isPrivate", |it, _| ok(it.settings.private)),
            ("isTemplate", |it, _| ok(it.settings.is_template)),
            ("isUserConfigurationRepository", |it, f| {
                let owner = &f.world[it.owner];
                ok(owner.kind == AccountKind::User && owner.login.eq_ignore_ascii_case(&it.name))
            }),
            ("mentionableUsers", mentionable),
            ("mergeCommitAllowed", |it, _| ok(it.settings.allow_merge_commit)),
            ("mergeCommitMessage", |it, _| variant(it.settings.merge_commit_message)),
            ("mergeCommitTitle", |it, _| variant(it.settings.merge_commit_title)),
            ("name", |it, _| ok(&it.name)),
            ("nameWithOwner", |it, f| ok(f.world.full_name(it.id))),
            ("openGraphImageUrl", |it, f| {
                ok(format!(
                    "https://opengraph.githubassets.com/{}/{}",
                    it.id,
                    f.world.full_name(it.id)
                ))
            }),
            ("owner", |it, _| ok(it.owner)),
            ("parent", |it, f| visible(it.parent, f)),
            ("pushedAt", |it, _| ok(it.pushed_at)),
            ("rebaseMergeAllowed", |it, _| ok(it.settings.allow_rebase_merge)),
            ("squashMergeAllowed", |it, _| ok(it.settings.allow_squash_merge)),
            ("squashMergeCommitMessage", |it, _| variant(it.settings.squash_merge_commit_message)),
            ("squashMergeCommitTitle", |it, _| variant(it.settings.squash_merge_commit_title)),
            ("sshUrl", |it, f| ok(format!("git@github.com:{}.git", f.world.full_name(it.id)))),
            ("templateRepository", |it, f| visible(it.template, f)),
            ("updatedAt", |it, _| ok(it.updated_at)),
            ("viewerCanAdminister", |it, f| ok(f.world.can(f.actor, it.id, Need::ADMIN))),
            ("viewerDefaultCommitEmail", |_, f| ok(f.world.identity(f.actor.signed_in()?).email)),
            ("viewerDefaultMergeMethod", |it, _| match it.settings {
                RepoSettings { allow_merge_commit: true, .. } => ok("MERGE"),
                RepoSettings { allow_squash_merge: true, .. } => ok("SQUASH"),
                _ => ok("REBASE"),
            }),
            ("viewerPossibleCommitEmails", |_, f| {
                Ok(Output::list([f.world.identity(f.actor.signed_in()?).email]))
            }),
            ("webCommitSignoffRequired", |it, _| ok(it.settings.web_commit_signoff_required)),
            ("viewerPermission", |it, f| ok(f.world.role(f.actor, it).map(permission))),
            ("visibility", |it, _| ok(visibility(it))),
        ],
    );
}

/// A setting whose values REST and GraphQL spell alike.
fn variant(setting: impl serde::Serialize) -> Resolved {
    Ok(Output::Leaf(serde_json::json!(setting)))
}

fn visibility(repo: &Repo) -> &'static str {
    if repo.settings.private { "PRIVATE" } else { "PUBLIC" }
}

fn permission(role: Role) -> &'static str {
    match role {
        Role::Read => "READ",
        Role::Triage => "TRIAGE",
        Role::Write => "WRITE",
        Role::Maintain => "MAINTAIN",
        Role::Admin => "ADMIN",
    }
}

fn named(owner: &str, f: &Field) -> Resolved {
    let name = f.arg("name").text();
    let unresolved =
        || Error::unresolved(format_args!("a Repository with the name '{owner}/{name}'"));
    let follows = f.arg("followRenames").bool() != Some(false);
    let is_current =
        |repo: &Repo| f.world.full_name(repo.id).eq_ignore_ascii_case(&format!("{owner}/{name}"));
    let repo = f.world.repo(f.actor, owner, name).ok().filter(|repo| follows || is_current(repo));
    ok(repo.ok_or_else(unresolved)?.id)
}

fn visible(repo: Option<RepoId>, f: &Field) -> Resolved {
    ok(repo.filter(|repo| f.world.probe(|| f.world.repo_by_id(f.actor, *repo).is_ok())))
}

fn owned(owner: &Account, f: &Field) -> Resolved {
    let ways = f.arg("ownerAffiliations").strs().unwrap_or_else(|| vec!["OWNER", "COLLABORATOR"]);
    list(f, |repo| is_affiliated(f.world, repo, owner.id, &ways))
}

/// The repositories that `keep` and the field's filters let through.
pub(super) fn list(f: &Field, keep: impl Fn(&Repo) -> bool) -> Resolved {
    let of_viewer = f.arg("affiliations").strs();
    let viewer = f.actor.signed_in()?;
    let shown = [f.arg("privacy").str(), f.arg("visibility").str()];
    let (archived, has_issues) = (f.arg("isArchived").bool(), f.arg("hasIssuesEnabled").bool());
    // GitHub locks a repository only for billing or a migration.
    let (is_fork, is_locked) = (f.arg("isFork").bool(), f.arg("isLocked").flag());
    let rank: fn(&Repo) -> Rank = match f.order() {
        Some("NAME") => |repo| Rank::text(repo.name.to_lowercase(), repo.id.0),
        Some("PUSHED_AT") => |repo| Rank::time(repo.pushed_at, repo.id.0),
        Some("STARGAZERS") => |repo| Rank::count(repo.stars.len(), repo.id.0),
        Some("UPDATED_AT") => |repo| Rank::time(repo.updated_at, repo.id.0),
        _ => |repo| Rank::id(repo.id.0),
    };
    let repos = f.world.repos(f.actor).filter(|repo| {
        keep(repo)
            && of_viewer.as_ref().is_none_or(|ways| is_affiliated(f.world, repo, viewer, ways))
            && shown.iter().flatten().all(|wanted| *wanted == visibility(repo))
            && archived.is_none_or(|wanted| wanted == repo.settings.archived)
            && has_issues.is_none_or(|wanted| wanted == repo.settings.has_issues)
            && is_fork.is_none_or(|wanted| wanted == repo.parent.is_some())
            && !is_locked
    });
    f.ranked(repos.map(|repo| Edge::new(rank(repo), repo.id)))
}

fn is_affiliated(world: &World, repo: &Repo, account: AccountId, ways: &[&str]) -> bool {
    ways.iter().any(|way| match *way {
        "OWNER" => repo.owner == account,
        "COLLABORATOR" => repo.collaborators.contains_key(&account),
        _ => world[repo.owner].members.contains_key(&account),
    })
}

/// Collaborators and contributors.
fn mentionable(repo: &Repo, f: &Field) -> Resolved {
    let contributors =
        f.world.contributors(f.actor, repo.id)?.into_iter().filter_map(|it| it.account);
    let collaborators = f.world.collaborators(repo).into_iter().map(|(user, _)| user.id);
    let (people, query) = (BTreeSet::from_iter(collaborators.chain(contributors)), f.arg("query"));
    let users = people
        .into_iter()
        .map(|id| &f.world[id])
        .filter(|it| it.kind == AccountKind::User && matches_query(query, &it.login));
    f.ranked(users.map(|user| Edge::new(Rank::id(user.id.0), user.id)))
}

fn collaborators(repo: &Repo, f: &Field) -> Resolved {
    f.world.authorize(f.actor, repo.id, Need::list_collaborators())?;
    let (login, affiliation, query) =
        (f.arg("login").str(), f.arg("affiliation").str(), f.arg("query"));
    let people = f.world.collaborators(repo).into_iter().filter(|(user, _)| {
        login.is_none_or(|login| login.eq_ignore_ascii_case(&user.login))
            && matches_query(query, &user.login)
            && match affiliation {
                Some("OUTSIDE") => f.world.is_outside_collaborator(repo, user.id),
                Some("DIRECT") => f.world.is_direct_collaborator(repo, user.id),
                _ => true,
            }
    });
    f.ranked(people.map(|(user, role)| {
        Edge::new(Rank::id(user.id.0), user.id).with("permission", permission(role))
    }))
}
