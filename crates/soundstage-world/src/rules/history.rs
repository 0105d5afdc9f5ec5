//! The rules about the commits that a ref gains, and their files.

use super::conditions::fnmatch;
use crate::{Commit, FileDiff, FileStatus, RefUpdate, RepoId, Result, Rule, World};

pub(super) const UNSIGNED: &str = "Commits must have verified signatures.";

impl World {
    /// The commits that a ref gains. A new ref gains only those that no branch has.
    pub(super) fn new_commits(&self, repo: RepoId, update: &RefUpdate) -> Result<Vec<Commit>> {
        let git = &self[repo].git;
        let peel = |sha: crate::Sha| git.resolve(&sha.to_string());
        let Some(tip) = update.new.and_then(peel) else { return Ok(Vec::new()) };
        let known: Vec<_> = match update.old.and_then(peel) {
            Some(old) => vec![old],
            None => git.refs("refs/heads/")?.iter().map(|branch| branch.target).collect(),
        };
        git.commits_between(known, tip)?.into_iter().map(|sha| git.commit(sha)).collect()
    }

    pub(super) fn history_complaint(
        &self,
        repo: RepoId,
        commits: &[Commit],
        rule: &Rule,
    ) -> Result<Option<String>> {
        let each = commits.iter();
        Ok(match rule {
            Rule::RequiredLinearHistory => commits
                .iter()
                .any(|commit| commit.parents.len() > 1)
                .then(|| "This branch must not contain merge commits.".into()),
            Rule::RequiredSignatures => (!commits.is_empty()).then(|| UNSIGNED.into()),
            Rule::CommitMessagePattern(pattern) => {
                pattern.complaint("Commit message", each.map(|it| it.message.as_str()))
            }
            Rule::CommitAuthorEmailPattern(pattern) => {
                pattern.complaint("Commit author email address", each.map(|it| &*it.author.email))
            }
            Rule::CommitterEmailPattern(pattern) => {
                pattern.complaint("Committer email address", each.map(|it| &*it.committer.email))
            }
            Rule::FilePathRestriction { restricted_file_paths: globs } => {
                self.file_complaint(repo, commits, "File path is restricted", |_, file| {
                    let mut paths = file.previous_path.iter().chain([&file.path]);
                    paths.any(|path| globs.iter().any(|glob| fnmatch(glob, path)))
                })?
            }
            Rule::FileExtensionRestriction { restricted_file_extensions: kinds } => self
                .file_complaint(repo, commits, "File extension is restricted", |_, file| {
                    let is_of = |kind: &String| file.path.ends_with(kind.trim_start_matches('*'));
                    file.status != FileStatus::Removed && kinds.iter().any(is_of)
                })?,
            Rule::MaxFilePathLength { max_file_path_length: limit } => {
                let complaint = format!("File path length must not exceed {limit} characters");
                self.file_complaint(repo, commits, &complaint, |_, file| {
                    file.status != FileStatus::Removed && file.path.chars().count() > *limit
                })?
            }
            Rule::MaxFileSize { max_file_size: limit } => {
                let complaint = format!("File size must not exceed {limit} MB");
                self.file_complaint(repo, commits, &complaint, |commit, file| {
                    let entry = self[repo].git.entry(commit.sha, &file.path).ok().flatten();
                    entry.is_some_and(|entry| entry.size > limit << 20)
                })?
            }
            _ => None,
        })
    }

    /// `complaint` with the path of the first changed file that is bad.
    fn file_complaint(
        &self,
        repo: RepoId,
        commits: &[Commit],
        complaint: &str,
        is_bad: impl Fn(&Commit, &FileDiff) -> bool,
    ) -> Result<Option<String>> {
        let git = &self[repo].git;
        for commit in commits {
            for file in git.diff(commit.parents.first().copied(), commit.sha)? {
                // A merge commit answers only for the files that it takes from no parent.
                if is_bad(commit, &file) && git.touches(commit, &file.path)? {
                    return Ok(Some(format!("{complaint}: {}", file.path)));
                }
            }
        }
        Ok(None)
    }
}
