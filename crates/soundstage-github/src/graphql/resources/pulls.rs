//! What a pull request has and an issue lacks. To give one as a value, give its [`IssueId`].

use soundstage_world::{
    FileStatus, IssueId, MergeMethod, Mergeability, Need, Pull, PullEnd, PullId, RepoId, Sha,
    World, parse_sha,
};

use super::git_objects::GitObject;
use super::interfaces::{self, Page, object};
use super::issue_lists;
use super::refs::Ref;
use crate::graphql::engine::{Arg, Error, Field, Node, Output, Registry, Resolved, Row, ok};

/// Gives `PullRequest` the fields in `rows`.
pub(super) fn fields(r: &mut Registry, rows: &[Row<Pull>]) {
    r.view::<IssueId, Pull>(&["PullRequest"], |id, world| Some(&world[world[*id].pull?]), rows);
}

/// The pull request that a mutation's `pullRequestId` names.
pub(super) fn given<'a>(f: &Field<'a>) -> Result<&'a Pull, Error> {
    let id = f.input("pullRequestId");
    let pull = f.world[f.node_of_type::<IssueId>("PullRequest", id)?].pull;
    Ok(&f.world[pull.ok_or_else(|| Error::no_node(id))?])
}

/// Reads a `PullRequestMergeMethod`.
pub(super) fn merge_method(given: Arg) -> MergeMethod {
    match given.str() {
        Some("SQUASH") => MergeMethod::Squash,
        Some("REBASE") => MergeMethod::Rebase,
        _ => MergeMethod::Merge,
    }
}

pub(super) fn register(r: &mut Registry) {
    fields(
        r,
        &[
            ("additions", |it, f| ok(f.world.pull_stats(it)?.additions)),
            ("baseRef", |it, f| ok(branch(&it.base, f))),
            ("baseRefName", |it, _| ok(&it.base.branch)),
            ("baseRefOid", |it, _| ok(it.base.sha)),
            ("baseRepository", |it, _| ok(it.base.repo)),
            ("canBeRebased", |it, f| {
                ok(!f.world.is_mergeability_pending(it) && f.world.is_rebaseable(it)?)
            }),
            ("changedFiles", |it, f| ok(f.world.pull_stats(it)?.changed_files)),
            ("checksResourcePath", |it, f| ok(subpage(it, f, "checks"))),
            ("checksUrl", |it, f| ok(interfaces::url(&subpage(it, f, "checks")))),
            ("closingIssuesReferences", |it, f| {
                issue_lists::ordered(f, f.world.closing_issues(f.actor, it))
            }),
            ("commits", |it, f| {
                f.connection(
                    f.world
                        .pull_commits(it)?
                        .into_iter()
                        .map(|sha| PullCommit { pull: it.id, sha }),
                )
            }),
            ("deletions", |it, f| ok(f.world.pull_stats(it)?.deletions)),
            ("files", files),
            ("headRef", |it, f| ok(branch(&it.head, f))),
            ("headRefName", |it, _| ok(&it.head.branch)),
            ("headRefOid", |it, _| ok(it.head.sha)),
            ("headRepository", |it, f| ok(visible(it.head.repo, f))),
            ("headRepositoryOwner", |it, f| ok(f.world[it.head.repo].owner)),
            ("isCrossRepository", |it, _| ok(it.head.repo != it.base.repo)),
            ("isDraft", |it, _| ok(it.draft)),
            ("maintainerCanModify", |it, _| ok(it.maintainer_can_modify)),
            ("mergeCommit", |it, _| {
                ok(it.merge.map(|merge| GitObject::commit(it.base.repo, merge.commit)))
            }),
            ("mergeable", |it, f| match f.world.shown_mergeability(it)? {
                Mergeability::Clean(_) => ok("MERGEABLE"),
                Mergeability::Conflicting => ok("CONFLICTING"),
                Mergeability::Unknown => ok("UNKNOWN"),
            }),
            ("merged", |it, _| ok(it.merge.is_some())),
            ("mergedAt", |it, _| ok(it.merge.map(|merge| merge.at))),
            ("mergedBy", |it, _| ok(it.merge.map(|merge| merge.by))),
            ("permalink", |it, f| ok(interfaces::url(&it.issue.path(f.world)))),
            ("potentialMergeCommit", |it, f| match f.world.shown_mergeability(it)? {
                Mergeability::Clean(sha) => ok(GitObject::commit(it.base.repo, sha)),
                _ => Ok(Output::NULL),
            }),
            ("revertResourcePath", |it, f| ok(subpage(it, f, "revert"))),
            ("revertUrl", |it, f| ok(interfaces::url(&subpage(it, f, "revert")))),
            ("viewerCanDeleteHeadRef", |it, f| {
                ok(!f.world[it.issue].is_open()
                    && branch(&it.head, f).is_some()
                    && it.head.branch != f.world[it.head.repo].settings.default_branch
                    && f.world.can(f.actor, it.head.repo, Need::PUSH))
            }),
            ("viewerCanEditFiles", |it, f| {
                let pushes = f.world.authorize_push(f.actor, it.head.repo, Some(&it.head.branch));
                ok(f.world[it.issue].is_open() && pushes.is_ok())
            }),
            ("viewerCanUpdateBranch", |it, f| ok(f.world.may_update_branch(f.actor, it))),
            ("viewerMergeBodyText", |it, f| {
                ok(f.world.default_merge_message(it, merge_method(f.arg("mergeType")))?.1)
            }),
            ("viewerMergeHeadlineText", |it, f| {
                ok(f.world.default_merge_message(it, merge_method(f.arg("mergeType")))?.0)
            }),
        ],
    );
    r.fields::<GitObject>(
        &["Commit"],
        &[("associatedPullRequests", |it, f| {
            let pulls = f.world.pulls_with_commit(f.actor, it.repo, it.sha)?;
            issue_lists::ordered(f, pulls.iter().map(|pull| &f.world[pull.issue]).collect())
        })],
    );
    r.node::<PullCommit>(&[("PullRequestCommit", "PURC")]);
    interfaces::page::<PullCommit>(r, PULL_COMMIT);
    r.fields::<PullCommit>(
        PULL_COMMIT,
        &[
            ("commit", |it, f| ok(GitObject::commit(f.world[it.pull].base.repo, it.sha))),
            ("pullRequest", |it, f| ok(f.world[it.pull].issue)),
        ],
    );
}

fn subpage(pull: &Pull, f: &Field, name: &str) -> String {
    format!("{}/{name}", pull.issue.path(f.world))
}

fn visible(repo: RepoId, f: &Field) -> Option<RepoId> {
    f.world.repo_by_id(f.actor, repo).ok().map(|repo| repo.id)
}

fn branch(end: &PullEnd, f: &Field) -> Option<Ref> {
    Ref::branch(&f.world[visible(end.repo, f)?], &end.branch)
}

fn files(pull: &Pull, f: &Field) -> Resolved {
    f.connection(f.world.pull_files(pull)?.into_iter().map(|file| {
        let change = match file.status {
            FileStatus::Added => "ADDED",
            FileStatus::Removed => "DELETED",
            FileStatus::Modified => "MODIFIED",
            FileStatus::Renamed => "RENAMED",
            FileStatus::Changed => "CHANGED",
        };
        Output::record([
            ("additions", file.additions.into()),
            ("changeType", change.into()),
            ("deletions", file.deletions.into()),
            ("path", file.path.into()),
        ])
    }))
}

const PULL_COMMIT: &[&str] = &["PullRequestCommit"];

/// A commit as one of a pull request's.
#[derive(Clone)]
pub(super) struct PullCommit {
    pub(super) pull: PullId,
    pub(super) sha: Sha,
}
object!(PullCommit, "PullRequestCommit");

impl Node for PullCommit {
    fn key(&self, _: &World) -> String {
        format!("{}:{}", self.pull, self.sha)
    }

    fn find(key: &str, f: &Field) -> Option<Self> {
        let (pull, sha) = key.split_once(':')?;
        let (pull, sha) =
            (f.world.pull_by_id(f.actor, PullId(pull.parse().ok()?)).ok()?, parse_sha(sha)?);
        f.world.pull_commits(pull).ok()?.contains(&sha).then_some(Self { pull: pull.id, sha })
    }
}

impl Page for PullCommit {
    fn path(&self, world: &World) -> String {
        format!("{}/commits/{}", world[self.pull].issue.path(world), self.sha)
    }
}
