//! Reading and writing single files.

use crate::{
    Actor, Entry, EntryKind, Error, FieldCode, FileChange, Identity, Need, RefCause, RefUpdate,
    RepoId, Result, Sha, World, branch_ref, names,
};

/// A commit that writes or deletes one file.
#[derive(Debug, Clone, Default)]
pub struct FileEdit {
    /// The file's path.
    pub path: String,
    /// Its new bytes; none deletes it.
    pub content: Option<Vec<u8>>,
    /// The blob that the caller saw there. It is needed unless the file is new.
    pub sha: Option<String>,
    /// The commit's message.
    pub message: String,
    /// The branch; the default one if none.
    pub branch: Option<String>,
    /// The author; the committer, or else the actor, if none.
    pub author: Option<Identity>,
    /// The committer; GitHub if none.
    pub committer: Option<Identity>,
}

/// The outcome of a [`FileEdit`].
#[derive(Debug, Clone)]
pub struct FileEdited {
    /// The new commit.
    pub commit: Sha,
    /// The file; none if it was deleted.
    pub entry: Option<Entry>,
    /// Whether the file is new.
    pub created: bool,
}

impl World {
    /// The file or folder at `path` in a branch, tag or commit; by default in the default branch. `""` is the root.
    pub fn contents(
        &self,
        actor: &Actor,
        repo: RepoId,
        revision: Option<&str>,
        path: &str,
    ) -> Result<Entry> {
        let git = self.git(actor, repo)?;
        git.require_commits().map_err(|_| Error::Missing("This repository is empty.".into()))?;
        let commit = git.require(revision.unwrap_or("HEAD"))?;
        git.entry(commit, path.trim_matches('/'))?.ok_or(Error::NotFound)
    }

    /// A file's bytes at a revision, whoever may see it. None means no such file; [`Error::NoSuchRef`], no such revision.
    pub fn read_file(&self, repo: RepoId, revision: &str, path: &str) -> Result<Option<Vec<u8>>> {
        let git = &self.find(repo)?.git;
        let entry = git.entry(git.require(revision)?, path.trim_start_matches("./"))?;
        if entry.as_ref().is_some_and(|entry| !entry.kind.is_blob()) {
            return Err(Error::Missing("it is there, but is a folder and not a file".into()));
        }
        entry.map(|entry| git.blob(entry.sha)).transpose()
    }

    /// Creates, replaces or deletes a file, with a commit.
    pub fn edit_file(&mut self, actor: &Actor, id: RepoId, edit: FileEdit) -> Result<FileEdited> {
        let repo = self.authorize(actor, id, Need::PUSH)?;
        if !names::is_path(&edit.path) {
            let rooted = edit.path.starts_with('/');
            let problem = if rooted {
                "cannot start with a slash"
            } else {
                "contains a malformed path component"
            };
            return Err(Error::custom("Commit", Some("path"), format!("path {problem}")));
        }
        if edit.message.trim().is_empty() {
            return Err(Error::field("Commit", "message", FieldCode::MissingField));
        }
        let branch = edit.branch.as_deref().unwrap_or(&repo.settings.default_branch);
        let parent = repo.git.branch(branch);
        if parent.is_none() && repo.head().is_some() {
            return Err(Error::Missing(format!("Branch {branch} not found")));
        }
        let existing =
            parent.map(|parent| repo.git.entry(parent, &edit.path)).transpose()?.flatten();
        check_expected_blob(&edit, existing.as_ref())?;

        let kind = existing.as_ref().map_or(EntryKind::File, |entry| entry.kind);
        let blob =
            edit.content.as_deref().map(|content| repo.git.write_blob(content)).transpose()?;
        let change = FileChange { path: edit.path.clone(), to: blob.map(|blob| (kind, blob)) };
        let author = edit
            .author
            .or_else(|| edit.committer.clone())
            .unwrap_or(self.identity(actor.signed_in()?));
        let committer = edit.committer.unwrap_or_else(|| self.github_identity());
        let commit =
            repo.git.commit_changes(parent, &[change], &edit.message, &author, &committer)?;
        let update = RefUpdate { name: branch_ref(branch), old: parent, new: Some(commit) };
        self.update_refs(actor, id, &[update], RefCause::Direct)
            .map_err(Error::rules_as_conflict)?;
        Ok(FileEdited {
            commit,
            entry: self[id].git.entry(commit, &edit.path)?,
            created: existing.is_none(),
        })
    }
}

fn check_expected_blob(edit: &FileEdit, existing: Option<&Entry>) -> Result<()> {
    match (existing, &edit.sha) {
        (None, _) if edit.content.is_none() => Err(Error::NotFound),
        (None, _) => Ok(()),
        (Some(entry), _) if !entry.kind.is_blob() => {
            Err(Error::Unprocessable(format!("{} is not a file", edit.path)))
        }
        (Some(_), None) => {
            Err(Error::unprocessable("Invalid request.\n\n\"sha\" wasn't supplied."))
        }
        (Some(entry), Some(sha)) if crate::parse_sha(sha) == Some(entry.sha) => Ok(()),
        (Some(_), Some(sha)) => Err(Error::Conflict(format!("{} does not match {sha}", edit.path))),
    }
}
