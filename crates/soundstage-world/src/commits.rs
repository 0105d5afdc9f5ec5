//! History and comparisons.

use jiff::Timestamp;

use crate::{Actor, Commit, Error, Identity, RepoId, Result, Sha, World};

/// Which commits to list. The default is the whole history of the default branch.
#[derive(Debug, Clone, Default)]
pub struct CommitFilter {
    /// The branch, tag or commit to start from.
    pub revision: Option<String>,
    /// Only those that change this file or folder.
    pub path: Option<String>,
    /// Only those written by this login or address.
    pub author: Option<String>,
    /// Only those committed by this login or address.
    pub committer: Option<String>,
    /// Only those committed at or after this time.
    pub since: Option<Timestamp>,
    /// Only those committed at or before this time.
    pub until: Option<Timestamp>,
}

/// How one commit stands to another. Its files are the diff from `merge_base` to `head`.
#[derive(Debug, Clone)]
pub struct Comparison {
    /// The commit compared against.
    pub base: Sha,
    /// The commit compared.
    pub head: Sha,
    /// Where they part.
    pub merge_base: Sha,
    /// The commits that only the head has, oldest first.
    pub commits: Vec<Sha>,
    /// How many commits only the base has.
    pub behind_by: usize,
}

impl Comparison {
    /// GitHub's word for it: `identical`, `ahead`, `behind` or `diverged`.
    pub fn status(&self) -> &'static str {
        match (self.commits.len(), self.behind_by) {
            (0, 0) => "identical",
            (_, 0) => "ahead",
            (0, _) => "behind",
            _ => "diverged",
        }
    }
}

impl World {
    /// The commit that a branch, tag or SHA names.
    pub fn commit(&self, actor: &Actor, repo: RepoId, revision: &str) -> Result<Commit> {
        let git = self.git(actor, repo)?;
        git.require_commits()?;
        git.commit(
            git.resolve(revision).ok_or_else(|| {
                Error::Unprocessable(format!("No commit found for SHA: {revision}"))
            })?,
        )
    }

    /// Lists commits, newest first.
    pub fn commits(&self, actor: &Actor, repo: RepoId, filter: &CommitFilter) -> Result<Vec<Sha>> {
        let git = self.git(actor, repo)?;
        git.require_commits()?;
        let tip =
            git.resolve(filter.revision.as_deref().unwrap_or("HEAD")).ok_or(Error::NotFound)?;
        let is = |identity: &Identity, wanted: &Option<String>| {
            let login = self.account_by_email(&identity.email).map(|account| &account.login);
            let mut names = login.into_iter().chain([&identity.email]);
            wanted.as_ref().is_none_or(|wanted| names.any(|name| name.eq_ignore_ascii_case(wanted)))
        };
        let mut found = Vec::new();
        for sha in git.commits_between(None, tip)?.into_iter().rev() {
            let commit = git.commit(sha)?;
            if is(&commit.author, &filter.author)
                && is(&commit.committer, &filter.committer)
                && filter.since.is_none_or(|since| commit.committer.date >= since)
                && filter.until.is_none_or(|until| commit.committer.date <= until)
                && filter
                    .path
                    .as_ref()
                    .map_or(Ok(true), |path| git.touches(&commit, path.trim_matches('/')))?
            {
                found.push(sha);
            }
        }
        Ok(found)
    }

    /// Compares two revisions, each of which may start with the `OWNER:` of a repository in the network.
    pub fn compare(
        &self,
        actor: &Actor,
        repo: RepoId,
        base: &str,
        head: &str,
    ) -> Result<Comparison> {
        let git = self.git(actor, repo)?;
        let resolve = |label: &str| {
            let (holder, revision) = self.locate_branch(repo, label)?;
            let source = self.git(actor, holder).ok()?;
            source.resolve(revision).filter(|sha| git.fetch(source, *sha).is_ok())
        };
        let (base_sha, head_sha) = resolve(base).zip(resolve(head)).ok_or(Error::NotFound)?;
        let unrelated = || Error::Missing(format!("No common ancestor between {base} and {head}."));
        Ok(Comparison {
            base: base_sha,
            head: head_sha,
            merge_base: git.merge_base(base_sha, head_sha).ok_or_else(unrelated)?,
            commits: git.commits_between([base_sha], head_sha)?,
            behind_by: git.commits_between([head_sha], base_sha)?.len(),
        })
    }
}
