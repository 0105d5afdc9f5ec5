//! What a pull request changes.

use crate::{Actor, Error, FileDiff, Need, Permission, Pull, RepoId, Result, Sha, World};

const MAX_DIFF_FILES: usize = 300;
const MAX_DIFF_LINES: usize = 20_000;

/// The size of a pull request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PullStats {
    /// How many commits it has.
    pub commits: usize,
    /// How many lines it adds.
    pub additions: usize,
    /// How many lines it removes.
    pub deletions: usize,
    /// How many files it changes.
    pub changed_files: usize,
}

impl World {
    /// A pull request's commits, oldest first.
    pub fn pull_commits(&self, pull: &Pull) -> Result<Vec<Sha>> {
        self[pull.base.repo].git.commits_between([pull.base.sha], pull.head.sha)
    }

    /// The merged pull requests that brought a commit into a repository, oldest first, and while the default
    /// branch lacks the commit, the open ones that have it. A fork's include those that it sent upstream.
    pub fn pulls_with_commit(&self, actor: &Actor, repo: RepoId, sha: Sha) -> Result<Vec<&Pull>> {
        self.authorize(actor, repo, Need::read(Permission::PullRequests))?;
        let has_landed = self[repo].head().is_some_and(|tip| self[repo].git.contains(tip, sha));
        let brings = |pull: &Pull| {
            let git = &self[pull.base.repo].git;
            let merge = pull.merge.map(|merge| merge.commit);
            (merge.is_some() || (self[pull.issue].is_open() && !has_landed))
                && merge.into_iter().chain([pull.head.sha]).any(|tip| git.contains(tip, sha))
                && !git.contains(pull.base.sha, sha)
        };
        let related =
            self.db.pulls.iter().filter(|pull| [pull.base.repo, pull.head.repo].contains(&repo));
        Ok(related
            .filter(|pull| self.probe(|| self.pull_by_id(actor, pull.id).is_ok()) && brings(pull))
            .collect())
    }

    /// The files that a pull request changes, since its head parted from its base.
    pub fn pull_files(&self, pull: &Pull) -> Result<Vec<FileDiff>> {
        let git = &self[pull.base.repo].git;
        git.diff(git.merge_base(pull.base.sha, pull.head.sha), pull.head.sha)
    }

    /// A pull request as a unified diff, unless it is over GitHub's limits.
    pub fn pull_diff(&self, pull: &Pull) -> Result<Vec<u8>> {
        let too_large = |what| {
            Err(Error::TooLarge(format!("Sorry, the diff exceeded the maximum number of {what}")))
        };
        if self.pull_stats(pull)?.changed_files > MAX_DIFF_FILES {
            let advice = "Consider using 'List pull requests files' API or locally cloning the repository instead.";
            return too_large(format!("files ({MAX_DIFF_FILES}). {advice}"));
        }
        let git = &self[pull.base.repo].git;
        let diff = git.diff_text(git.merge_base(pull.base.sha, pull.head.sha), pull.head.sha)?;
        if diff.iter().filter(|byte| **byte == b'\n').count() > MAX_DIFF_LINES {
            return too_large(format!("lines ({MAX_DIFF_LINES})"));
        }
        Ok(diff)
    }

    /// The size of a pull request.
    pub fn pull_stats(&self, pull: &Pull) -> Result<PullStats> {
        let ends = (pull.base.sha, pull.head.sha);
        if let Some((_, stats)) = pull.stats.get().filter(|(known, _)| *known == ends) {
            return Ok(stats);
        }
        let files = self.pull_files(pull)?;
        let stats = PullStats {
            commits: self.pull_commits(pull)?.len(),
            additions: files.iter().map(|file| file.additions).sum(),
            deletions: files.iter().map(|file| file.deletions).sum(),
            changed_files: files.len(),
        };
        pull.stats.set(Some((ends, stats)));
        Ok(stats)
    }
}
