//! Reading gists.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::{AccountId, Entry, Error, GistCommentId, GistId, Git, Result, Sha, World};

/// A gist. Whoever knows its name may read it, even if it is secret.
pub struct Gist {
    /// Its id, which is never shown.
    pub id: GistId,
    /// Thirty-two random hexadecimal digits, which REST calls its `id`.
    pub name: String,
    /// Who owns it.
    pub owner: AccountId,
    /// What it is about; empty for nothing.
    pub description: String,
    /// Whether it is listed for everybody.
    pub public: bool,
    /// The gist that it is a fork of.
    pub parent: Option<GistId>,
    /// Its git storage.
    pub git: Git,
    /// Its comments, oldest first.
    pub comments: Vec<GistCommentId>,
    /// Who starred it, and when.
    pub stars: BTreeMap<AccountId, Timestamp>,
    /// When it was made.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
    /// When its files last changed.
    pub pushed_at: Timestamp,
}

impl Gist {
    /// The commit that a SHA names, or else the present one.
    pub fn revision(&self, sha: Option<&str>) -> Result<Sha> {
        self.git.resolve(sha.unwrap_or("HEAD")).ok_or(Error::NotFound)
    }

    /// Its files in a commit, by name.
    pub fn files(&self, commit: Sha) -> Result<Vec<Entry>> {
        let mut files = self.git.children(&self.git.entry(commit, "")?.ok_or(Error::NotFound)?)?;
        files.retain(|file| file.kind.is_blob());
        Ok(files)
    }

    /// The commits up to `tip`, newest first.
    pub fn history(&self, tip: Sha) -> Result<Vec<Sha>> {
        Ok(self.git.commits_between(None, tip)?.into_iter().rev().collect())
    }
}

impl World {
    /// The gist with this name.
    pub fn gist(&self, name: &str) -> Result<&Gist> {
        self.db.gists.iter().find(|gist| gist.name == name).ok_or(Error::NotFound)
    }

    /// The gists that are listed for `viewer`, newest first: the public ones, and the viewer's own.
    pub fn gists(&self, viewer: Option<AccountId>) -> impl Iterator<Item = &Gist> {
        self.db.gists.iter().rev().filter(move |gist| gist.public || Some(gist.owner) == viewer)
    }

    /// The gists that a user starred, newest first.
    pub fn starred_gists(&self, user: AccountId) -> impl Iterator<Item = &Gist> {
        self.db.gists.iter().rev().filter(move |gist| gist.stars.contains_key(&user))
    }

    /// The forks of a gist, oldest first.
    pub fn gist_forks(&self, id: GistId) -> impl Iterator<Item = &Gist> {
        self.db.gists.iter().filter(move |gist| gist.parent == Some(id))
    }
}
