//! Writing git objects one by one, and commits of several files.

use std::collections::HashSet;

use crate::{
    Actor, EntryKind, Error, FileChange, Git, Identity, Need, ObjectKind, RefCause, RefUpdate,
    RepoId, Result, Sha, World, branch_ref, names, parse_sha,
};

/// What to put at a path of a new tree.
#[derive(Debug, Clone)]
pub enum TreeItem {
    /// An object that the repository has, or a submodule's commit, by its SHA.
    Object(EntryKind, String),
    /// A new blob.
    Text(EntryKind, String),
    /// Nothing: what the base has there is left out.
    Removed,
}

/// A commit to write.
#[derive(Debug, Clone)]
pub struct NewCommit {
    /// Its message.
    pub message: String,
    /// Its root folder.
    pub tree: Sha,
    /// Its parents' SHAs.
    pub parents: Vec<String>,
    /// Its author.
    pub author: Identity,
    /// Its committer.
    pub committer: Identity,
    /// An armoured signature to store in it.
    pub signature: Option<String>,
}

/// An annotated tag to write.
#[derive(Debug, Clone)]
pub struct NewTag {
    /// Its name.
    pub name: String,
    /// Its annotation.
    pub message: String,
    /// The object that it marks.
    pub target: Sha,
    /// What the caller takes that object to be.
    pub kind: ObjectKind,
    /// Who makes it.
    pub tagger: Identity,
}

/// A commit of several files, which holds only if the branch is still at `expected_head`.
#[derive(Debug, Clone)]
pub struct BranchCommit {
    /// The branch's name.
    pub branch: String,
    /// Where the caller saw the branch.
    pub expected_head: Sha,
    /// The commit's message.
    pub message: String,
    /// New bytes by path; none deletes the file.
    pub files: Vec<(String, Option<Vec<u8>>)>,
}

/// The full name of a tag's ref.
pub fn tag_ref(tag: &str) -> String {
    format!("refs/tags/{tag}")
}

impl World {
    /// Stores a blob.
    pub fn create_blob(&self, actor: &Actor, repo: RepoId, bytes: &[u8]) -> Result<Sha> {
        self.database(actor, repo)?.write_blob(bytes)
    }

    /// Stores the tree that results from laying `items`, by path, over the tree or commit `base`.
    pub fn create_tree(
        &self,
        actor: &Actor,
        repo: RepoId,
        base: Option<&str>,
        items: &[(String, TreeItem)],
    ) -> Result<Sha> {
        let git = self.database(actor, repo)?;
        let invalid = || Error::unprocessable("base_tree is not a valid tree oid");
        let base = base.map(|base| git.folder(base).map(|it| it.sha).ok_or_else(invalid));
        let base = base.transpose()?;
        if items.is_empty() {
            return Err(Error::unprocessable("Invalid tree info"));
        }
        let changes = items.iter().map(|(path, item)| tree_change(git, base, path, item));
        git.write_tree(base, &changes.collect::<Result<Vec<_>>>()?)
    }

    /// Stores a commit. No ref moves.
    pub fn create_commit(&self, actor: &Actor, repo: RepoId, new: &NewCommit) -> Result<Sha> {
        let git = self.database(actor, repo)?;
        if git.kind(new.tree) != Some(ObjectKind::Tree) {
            return Err(Error::unprocessable("Tree SHA does not exist"));
        }
        let parents = new.parents.iter().map(|parent| stored(git, parent, ObjectKind::Commit));
        let parents = parents.collect::<Option<Vec<_>>>().ok_or_else(|| {
            Error::unprocessable("Parent SHA does not exist or is not a commit object")
        })?;
        let commit =
            git.write_commit(new.tree, &parents, &new.message, &new.author, &new.committer)?;
        match new.signature.as_deref().filter(|signature| !signature.is_empty()) {
            Some(signature) => git.write_signed(commit, signature),
            None => Ok(commit),
        }
    }

    /// Stores an annotated tag. No ref is made.
    pub fn create_tag(&self, actor: &Actor, repo: RepoId, new: &NewTag) -> Result<Sha> {
        let git = self.database(actor, repo)?;
        if !is_tag(&new.name) {
            return Err(Error::Unprocessable(format!("{} is not a valid tag name.", new.name)));
        }
        match git.kind(new.target) {
            None => Err(Error::unprocessable("Object does not exist")),
            Some(kind) if kind != new.kind => {
                Err(Error::Unprocessable(format!("Object is not a {}", new.kind.name())))
            }
            Some(_) => git.write_tag(&new.name, new.target, &new.tagger, &new.message),
        }
    }

    /// Adds a commit by the actor to a branch.
    pub fn commit_on_branch(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        new: &BranchCommit,
    ) -> Result<Sha> {
        let git = &self.authorize(actor, repo, Need::PUSH)?.git;
        let head = git.require_branch(&new.branch)?;
        if head != new.expected_head {
            return Err(Error::Conflict(format!(
                "Expected branch to point to \"{}\" but it did not. Pull and try again.",
                new.expected_head
            )));
        }
        if new.message.trim().is_empty() {
            return Err(Error::unprocessable("A commit message cannot be blank"));
        }
        let (mut seen, mut changes) = (HashSet::new(), Vec::new());
        for (path, content) in &new.files {
            if !seen.insert(path) {
                return Err(Error::Unprocessable(format!("The path `{path}` is not unique")));
            }
            let existing = git.entry(head, path)?.map(|entry| entry.kind);
            if content.is_none() && existing.is_none() {
                return Err(Error::Unprocessable(format!(
                    "A path was requested for deletion which does not exist as of commit oid `{head}`"
                )));
            }
            let kind = existing.filter(|kind| kind.is_blob()).unwrap_or(EntryKind::File);
            let blob = content.as_deref().map(|bytes| git.write_blob(bytes)).transpose()?;
            changes.push(FileChange { path: path.clone(), to: blob.map(|blob| (kind, blob)) });
        }
        let (author, committer) = (self.identity(actor.signed_in()?), self.github_identity());
        let commit = git.commit_changes(Some(head), &changes, &new.message, &author, &committer)?;
        let update =
            RefUpdate { name: branch_ref(&new.branch), old: Some(head), new: Some(commit) };
        self.update_refs(actor, repo, &[update], RefCause::Direct).map(|()| commit)
    }

    /// The storage, for an actor who may write to it. GitHub takes no loose object into an empty repository.
    fn database(&self, actor: &Actor, repo: RepoId) -> Result<&Git> {
        let git = &self.authorize(actor, repo, Need::PUSH)?.git;
        git.require_commits().map(|()| git)
    }
}

pub(crate) fn is_tag(name: &str) -> bool {
    !name.starts_with('-') && parse_sha(name).is_none() && names::is_ref(&tag_ref(name))
}

/// The object with this SHA, if the repository has it and it is of this kind.
fn stored(git: &Git, sha: &str, kind: ObjectKind) -> Option<Sha> {
    parse_sha(sha).filter(|sha| git.kind(*sha) == Some(kind))
}

fn tree_change(git: &Git, base: Option<Sha>, path: &str, item: &TreeItem) -> Result<FileChange> {
    if path.starts_with('/') {
        return Err(Error::unprocessable("tree.path cannot start with a slash"));
    }
    if !names::is_path(path) {
        return Err(Error::unprocessable("tree.path contains a malformed path component"));
    }
    let to = match item {
        TreeItem::Removed if base.is_some_and(|base| git.holds(base, path)) => None,
        TreeItem::Removed => return Err(Error::unprocessable("GitRPC::BadObjectState")),
        TreeItem::Text(kind, text) if kind.is_blob() => {
            Some((*kind, git.write_blob(text.as_bytes())?))
        }
        TreeItem::Text(..) => return Err(Error::unprocessable("tree.content needs a blob's mode")),
        TreeItem::Object(kind, text) => {
            let sha = match kind {
                EntryKind::Submodule => parse_sha(text),
                _ => stored(git, text, kind.object()),
            };
            let invalid = format!("tree.sha {text} is not a valid {}", kind.object().name());
            Some((*kind, sha.ok_or(Error::Unprocessable(invalid))?))
        }
    };
    Ok(FileChange { path: path.into(), to })
}
