//! Reading releases.

use std::cmp::Reverse;

use jiff::Timestamp;

use crate::{
    AccountId, Actor, AssetId, Category, DiscussionId, Error, Need, ReleaseId, RepoId, Result,
    Role, World,
};

/// A release.
#[derive(Debug, Clone)]
pub struct Release {
    /// Its id.
    pub id: ReleaseId,
    /// The repository that has it.
    pub repo: RepoId,
    /// Who made it.
    pub author: AccountId,
    /// Its tag's name. A draft's tag need not exist.
    pub tag: String,
    /// The branch or commit at which a missing tag is made.
    pub target: String,
    /// Its title.
    pub name: Option<String>,
    /// Its notes.
    pub body: Option<String>,
    /// Whether it is marked as not ready for production.
    pub prerelease: bool,
    /// Its claim to be the latest.
    pub(super) claim: MakeLatest,
    /// Where its discussion is to be started once it is published.
    pub(super) category: Option<&'static Category>,
    /// The discussion that announced it, which may have been deleted since.
    pub discussion: Option<DiscussionId>,
    /// Its files, oldest first.
    pub assets: Vec<AssetId>,
    /// The date of its tag or commit; for a draft, when it was saved.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
    /// When it was published; none for a draft.
    pub published_at: Option<Timestamp>,
}

/// Whether a release is to be the latest, from the weakest claim to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MakeLatest {
    /// Only while there is no other.
    False,
    /// If its date, and then its version, is the highest.
    Legacy,
    /// Until another is chosen.
    True,
}

impl Release {
    /// Whether it is unpublished, and so hidden from those who cannot push.
    pub fn is_draft(&self) -> bool {
        self.published_at.is_none()
    }

    /// What stands for it in the URLs of pages: its tag, or for a draft `untagged-` and a number.
    pub fn slug(&self) -> String {
        if self.is_draft() { format!("untagged-{:020x}", self.id.0) } else { self.tag.clone() }
    }
}

/// A key that orders tags as versions, so that `v1.10` follows `v1.9`.
pub fn version_key(tag: &str) -> Vec<u64> {
    tag.split(|it: char| !it.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

impl World {
    /// The releases that the actor can see: drafts first, then the newest first.
    pub fn releases(&self, actor: &Actor, repo: RepoId) -> Result<Vec<&Release>> {
        self.git(actor, repo)?;
        let drafts = self.sees_drafts(actor, repo);
        let mut releases: Vec<_> =
            self.releases_of(repo).filter(|release| drafts || !release.is_draft()).collect();
        releases.sort_by_key(|it| Reverse((it.is_draft(), it.created_at, it.id)));
        Ok(releases)
    }

    /// The release with this id, if it is in this repository.
    pub fn release(&self, actor: &Actor, repo: RepoId, id: ReleaseId) -> Result<&Release> {
        let release = self.release_by_id(actor, id)?;
        if release.repo == repo { Ok(release) } else { Err(Error::NotFound) }
    }

    /// The release with this id.
    pub fn release_by_id(&self, actor: &Actor, id: ReleaseId) -> Result<&Release> {
        let release = self.find(id)?;
        self.git(actor, release.repo)?;
        let visible = !release.is_draft() || self.sees_drafts(actor, release.repo);
        if visible { Ok(release) } else { Err(Error::NotFound) }
    }

    /// The published release of a tag.
    pub fn release_by_tag(&self, actor: &Actor, repo: RepoId, tag: &str) -> Result<&Release> {
        self.git(actor, repo)?;
        self.published(repo).find(|release| release.tag == tag).ok_or(Error::NotFound)
    }

    /// The latest release, which is never a draft or a prerelease. No permission is checked.
    pub fn latest_release(&self, repo: RepoId) -> Option<&Release> {
        let full = self.published(repo).filter(|release| !release.prerelease);
        full.max_by_key(|it| (it.claim, it.created_at, version_key(&it.tag), it.id))
    }

    pub(super) fn releases_of(&self, repo: RepoId) -> impl Iterator<Item = &Release> {
        self.db.releases.iter().filter(move |release| release.repo == repo)
    }

    pub(super) fn published(&self, repo: RepoId) -> impl Iterator<Item = &Release> {
        self.releases_of(repo).filter(|release| !release.is_draft())
    }

    fn sees_drafts(&self, actor: &Actor, repo: RepoId) -> bool {
        // An archived repository takes no push, and still shows its drafts to those who had the right.
        self.role(actor, &self[repo]) >= Some(Role::Write)
            && self.holds(actor, Need::PUSH.permission, Need::PUSH.level)
    }
}
