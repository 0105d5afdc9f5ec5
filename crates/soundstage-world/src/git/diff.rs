//! Differences between commits.

use git2::{Delta, Diff, DiffFile, DiffFindOptions, DiffOptions, Email, EmailCreateOptions, Patch};

use super::storage::found;
use crate::{Git, Result, Sha};

/// What happened to one file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileDiff {
    /// Its path afterwards, or before if it was removed.
    pub path: String,
    /// Its path before, if it was renamed.
    pub previous_path: Option<String>,
    /// The kind of change.
    pub status: FileStatus,
    /// Its blob afterwards, or before if it was removed.
    pub sha: Sha,
    /// How many lines were added.
    pub additions: usize,
    /// How many lines were removed.
    pub deletions: usize,
    /// The hunks, as GitHub gives them: no file header and no final newline. None if no text changed.
    pub patch: Option<String>,
}

/// The kind of change to a file. It serialises as REST's `status`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FileStatus {
    /// It is new.
    Added,
    /// It is gone.
    Removed,
    /// Its bytes or its mode changed.
    Modified,
    /// It moved, and may have changed too.
    Renamed,
    /// It changed between a file, a link and a submodule.
    Changed,
}

impl Git {
    /// The files that differ between two commits, by path. With no `from`, every file of `to` is new.
    pub fn diff(&self, from: Option<Sha>, to: Sha) -> Result<Vec<FileDiff>> {
        let diff = self.compare_trees(from, to, DiffOptions::new().include_typechange(true))?;
        let path = |file: &DiffFile<'_>| {
            String::from_utf8_lossy(file.path_bytes().unwrap_or_default()).into_owned()
        };
        let mut files = Vec::new();
        for (index, delta) in diff.deltas().enumerate() {
            let status = match delta.status() {
                Delta::Added => FileStatus::Added,
                Delta::Deleted => FileStatus::Removed,
                Delta::Renamed => FileStatus::Renamed,
                Delta::Typechange => FileStatus::Changed,
                _ => FileStatus::Modified,
            };
            let file =
                if status == FileStatus::Removed { delta.old_file() } else { delta.new_file() };
            let mut patch = Patch::from_diff(&diff, index)?;
            let (_, additions, deletions) =
                patch.as_ref().map(Patch::line_stats).transpose()?.unwrap_or_default();
            let text = patch.as_mut().map(Patch::to_buf).transpose()?;
            files.push(FileDiff {
                path: path(&file),
                previous_path: (status == FileStatus::Renamed).then(|| path(&delta.old_file())),
                status,
                sha: file.id(),
                additions,
                deletions,
                patch: text.and_then(|text| hunks(&String::from_utf8_lossy(&text))),
            });
        }
        Ok(files)
    }

    /// What `git diff FROM TO` prints.
    pub fn diff_text(&self, from: Option<Sha>, to: Sha) -> Result<Vec<u8>> {
        let diff = self.compare_trees(from, to, &mut DiffOptions::new())?;
        let mut text = Vec::new();
        for index in 0..diff.deltas().len() {
            if let Some(mut patch) = Patch::from_diff(&diff, index)? {
                text.extend_from_slice(&patch.to_buf()?);
            }
        }
        Ok(text)
    }

    /// What `git format-patch --stdout` prints for these commits. Merge commits are left out.
    pub fn format_patch(&self, commits: &[Sha]) -> Result<Vec<u8>> {
        let mut commits =
            commits.iter().map(|sha| self.commit(*sha)).collect::<Result<Vec<_>>>()?;
        commits.retain(|commit| commit.parents.len() < 2);
        let mut text = Vec::new();
        for (index, commit) in commits.iter().enumerate() {
            let diff = self.compare_trees(
                commit.parents.first().copied(),
                commit.sha,
                DiffOptions::new().show_binary(true),
            )?;
            let (author, options) = (
                self.repo.find_commit(commit.sha)?.author().to_owned(),
                &mut EmailCreateOptions::new(),
            );
            let (subject, body) = (commit.subject(), commit.body());
            let mail = Email::from_diff(
                &diff,
                index + 1,
                commits.len(),
                &commit.sha,
                subject,
                body,
                &author,
                options,
            )?;
            text.extend_from_slice(mail.as_slice());
        }
        Ok(text)
    }

    fn compare_trees(
        &self,
        from: Option<Sha>,
        to: Sha,
        options: &mut DiffOptions,
    ) -> Result<Diff<'_>> {
        let tree = |sha| found(self.repo.find_commit(sha).and_then(|commit| commit.tree()));
        let (from, to) = (from.map(tree).transpose()?, tree(to)?);
        let mut diff = self.repo.diff_tree_to_tree(
            from.as_ref(),
            Some(&to),
            Some(options.indent_heuristic(true)),
        )?;
        diff.find_similar(Some(DiffFindOptions::new().renames(true)))?;
        Ok(diff)
    }
}

fn hunks(patch: &str) -> Option<String> {
    let hunks = &patch[patch.find("\n@@ ")? + 1..];
    Some(hunks.strip_suffix('\n').unwrap_or(hunks).into())
}
