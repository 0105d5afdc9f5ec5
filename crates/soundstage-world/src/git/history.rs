//! Commits, ancestry and merges.

use git2::{Index, Signature, Sort, Time};
use jiff::Timestamp;

use super::storage::found;
use crate::{Error, FileChange, Git, Result, Sha};

/// A commit.
#[derive(Debug, Clone)]
pub struct Commit {
    /// Its id.
    pub sha: Sha,
    /// Its root folder.
    pub tree: Sha,
    /// Its parents.
    pub parents: Vec<Sha>,
    /// Its message, without the final newline.
    pub message: String,
    /// Who wrote it.
    pub author: Identity,
    /// Who committed it.
    pub committer: Identity,
}

impl Commit {
    /// The first line of its message.
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    /// The rest of its message.
    pub fn body(&self) -> &str {
        self.message.split_once('\n').map_or("", |(_, body)| body.trim_start_matches(['\r', '\n']))
    }
}

/// A commit's author or committer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Identity {
    /// Their name.
    pub name: String,
    /// Their address.
    pub email: String,
    /// When they acted.
    pub date: Timestamp,
}

impl Identity {
    pub(super) fn read(signature: &Signature<'_>) -> Self {
        Self {
            name: String::from_utf8_lossy(signature.name_bytes()).into(),
            email: String::from_utf8_lossy(signature.email_bytes()).into(),
            date: Timestamp::from_second(signature.when().seconds()).unwrap_or_default(),
        }
    }

    pub(super) fn signature(&self) -> Result<Signature<'static>> {
        let one_line = !self.name.contains('\n') && !self.email.contains('\n');
        let signature =
            Signature::new(&self.name, &self.email, &Time::new(self.date.as_second().max(0), 0));
        signature.ok().filter(|_| one_line).ok_or_else(|| {
            Error::unprocessable("The author's or committer's name or email is not valid")
        })
    }
}

impl Git {
    /// The commit with this id.
    pub fn commit(&self, sha: Sha) -> Result<Commit> {
        let commit = found(self.repo.find_commit(sha))?;
        Ok(Commit {
            sha,
            tree: commit.tree_id(),
            parents: commit.parent_ids().collect(),
            message: String::from_utf8_lossy(commit.message_bytes()).trim_end().into(),
            author: Identity::read(&commit.author()),
            committer: Identity::read(&commit.committer()),
        })
    }

    /// The commits that `tip` has and none of `known` has, oldest first.
    pub fn commits_between(
        &self,
        known: impl IntoIterator<Item = Sha>,
        tip: Sha,
    ) -> Result<Vec<Sha>> {
        let mut walk = self.repo.revwalk()?;
        walk.set_sorting(Sort::TOPOLOGICAL | Sort::TIME | Sort::REVERSE)?;
        walk.push(tip)?;
        known.into_iter().try_for_each(|sha| walk.hide(sha))?;
        Ok(walk.collect::<Result<_, _>>()?)
    }

    /// Where two commits part; none if they share no history.
    pub fn merge_base(&self, one: Sha, other: Sha) -> Option<Sha> {
        self.repo.merge_base(one, other).ok()
    }

    /// Whether `commit` is `tip` or one of its ancestors.
    pub fn contains(&self, tip: Sha, commit: Sha) -> bool {
        tip == commit || self.repo.graph_descendant_of(tip, commit).unwrap_or(false)
    }

    /// Whether a commit differs at `path` from each of its parents.
    pub(crate) fn touches(&self, commit: &Commit, path: &str) -> Result<bool> {
        let at =
            |sha| self.entry(sha, path).map(|entry| entry.map(|entry| (entry.kind, entry.sha)));
        let own = at(commit.sha)?;
        let before = commit.parents.iter().map(|parent| at(*parent)).collect::<Result<Vec<_>>>()?;
        Ok(if before.is_empty() { own.is_some() } else { !before.contains(&own) })
    }

    /// Writes a commit. No ref moves.
    pub(crate) fn write_commit(
        &self,
        tree: Sha,
        parents: &[Sha],
        message: &str,
        author: &Identity,
        committer: &Identity,
    ) -> Result<Sha> {
        if message.contains('\0') {
            return Err(Error::unprocessable("A commit message cannot hold a NUL character"));
        }
        let parents = parents
            .iter()
            .map(|sha| found(self.repo.find_commit(*sha)))
            .collect::<Result<Vec<_>>>()?;
        let (tree, parents) =
            (found(self.repo.find_tree(tree))?, parents.iter().collect::<Vec<_>>());
        Ok(self.repo.commit(
            None,
            &author.signature()?,
            &committer.signature()?,
            message,
            &tree,
            &parents,
        )?)
    }

    /// Writes a commit that makes `changes` on top of `parent`. No ref moves.
    pub(crate) fn commit_changes(
        &self,
        parent: Option<Sha>,
        changes: &[FileChange],
        message: &str,
        author: &Identity,
        committer: &Identity,
    ) -> Result<Sha> {
        let base = parent.map(|parent| self.commit(parent)).transpose()?.map(|parent| parent.tree);
        self.write_commit(
            self.write_tree(base, changes)?,
            parent.as_slice(),
            message,
            author,
            committer,
        )
    }

    /// The tree that merging two commits gives; none if they conflict or share no history.
    pub(crate) fn merge_trees(&self, ours: Sha, theirs: Sha) -> Result<Option<Sha>> {
        match self.merge_base(ours, theirs) {
            None => Ok(None),
            Some(parting) if parting == ours => Ok(Some(self.commit(theirs)?.tree)),
            Some(_) => {
                let (ours, theirs) = (self.repo.find_commit(ours)?, self.repo.find_commit(theirs)?);
                self.tree_of(self.repo.merge_commits(&ours, &theirs, None)?)
            }
        }
    }

    /// Replays on `base` the commits that only `head` has, and gives the last; none if one conflicts.
    /// Merge commits, and commits that end up empty, are left out.
    pub(crate) fn rebase(&self, base: Sha, head: Sha, committer: &Identity) -> Result<Option<Sha>> {
        let mut tip = self.repo.find_commit(base)?;
        for sha in self.commits_between([base], head)? {
            let commit = self.repo.find_commit(sha)?;
            if commit.parent_count() > 1 {
                continue;
            }
            let Some(tree) = self.tree_of(self.repo.cherrypick_commit(&commit, &tip, 0, None)?)?
            else {
                return Ok(None);
            };
            if tree != tip.tree_id() {
                let (tree, message) =
                    (self.repo.find_tree(tree)?, String::from_utf8_lossy(commit.message_bytes()));
                let copy = self.repo.commit(
                    None,
                    &commit.author(),
                    &committer.signature()?,
                    &message,
                    &tree,
                    &[&tip],
                )?;
                tip = self.repo.find_commit(copy)?;
            }
        }
        Ok(Some(tip.id()))
    }

    /// The tree of `tip` without the changes between two commits; none if that conflicts.
    pub(crate) fn undo(&self, from: Sha, to: Sha, tip: Sha) -> Result<Option<Sha>> {
        let tree = |sha| self.repo.find_commit(sha)?.tree();
        self.tree_of(self.repo.merge_trees(&tree(to)?, &tree(tip)?, &tree(from)?, None)?)
    }

    fn tree_of(&self, mut merged: Index) -> Result<Option<Sha>> {
        Ok(if merged.has_conflicts() { None } else { Some(merged.write_tree_to(&self.repo)?) })
    }
}
