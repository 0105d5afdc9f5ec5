//! The files of a release. Their bytes are on disk, under names made from their ids.

use std::fs;
use std::path::PathBuf;

use jiff::Timestamp;
use ring::digest::{SHA256, digest};

use crate::{AccountId, Actor, AssetId, Error, FieldCode, ReleaseId, RepoId, Result, World, names};

const RESOURCE: &str = "ReleaseAsset";
const MAX_ASSETS: usize = 1000;

/// A file of a release.
#[derive(Debug, Clone)]
pub struct Asset {
    /// Its id.
    pub id: AssetId,
    /// The release that has it.
    pub release: ReleaseId,
    /// Who uploaded it.
    pub uploader: AccountId,
    /// Its file name, unique in the release.
    pub name: String,
    /// What pages show in place of the name; empty for none.
    pub label: String,
    /// The media type that it was uploaded with.
    pub content_type: String,
    /// Its length in bytes.
    pub size: usize,
    /// `sha256:` and its hash.
    pub digest: String,
    /// How often it was downloaded.
    pub downloads: u64,
    /// When it was uploaded.
    pub created_at: Timestamp,
    /// When its name or label last changed.
    pub updated_at: Timestamp,
}

/// A file to add to a release.
#[derive(Debug, Clone, Copy)]
pub struct Upload<'a> {
    /// Its name. As on GitHub, characters that a name cannot hold become periods.
    pub name: &'a str,
    /// What pages show in place of the name; empty for none.
    pub label: &'a str,
    /// Its media type.
    pub content_type: &'a str,
    /// Its content.
    pub bytes: &'a [u8],
}

impl World {
    /// The asset with this id, if it is in this repository.
    pub fn asset(&self, actor: &Actor, repo: RepoId, id: AssetId) -> Result<&Asset> {
        let asset = self.find(id)?;
        self.release(actor, repo, asset.release).map(|_| asset)
    }

    /// The asset with this id.
    pub fn asset_by_id(&self, actor: &Actor, id: AssetId) -> Result<&Asset> {
        let asset = self.find(id)?;
        self.release_by_id(actor, asset.release).map(|_| asset)
    }

    /// Adds a file to a release.
    pub fn upload_asset(
        &mut self,
        actor: &Actor,
        release: ReleaseId,
        upload: Upload<'_>,
    ) -> Result<AssetId> {
        if self.release_to_change(actor, release)?.assets.len() >= MAX_ASSETS {
            let message = format!("file_count limited to {MAX_ASSETS} assets per release");
            return Err(Error::custom(RESOURCE, Some("file_count"), message));
        }
        let id = self.db.assets.next_id();
        let name = self.check_asset(release, id, upload.name, upload.label)?;
        if upload.bytes.is_empty() {
            let message = "size must be greater than or equal to 1";
            return Err(Error::custom(RESOURCE, Some("size"), message));
        }
        if !upload.content_type.contains('/') {
            return Err(Error::field(RESOURCE, "content_type", FieldCode::Invalid));
        }
        let (uploader, now) = (actor.signed_in()?, self.now());
        fs::write(self.asset_file(id), upload.bytes)?;
        let hash = hex::encode(digest(&SHA256, upload.bytes));
        self.db.assets.insert(|id| Asset {
            id,
            release,
            uploader,
            name,
            label: upload.label.into(),
            content_type: upload.content_type.into(),
            size: upload.bytes.len(),
            digest: format!("sha256:{hash}"),
            downloads: 0,
            created_at: now,
            updated_at: now,
        });
        self.db.releases[release].assets.push(id);
        self.db.releases[release].updated_at = now;
        Ok(id)
    }

    /// Renames or relabels an asset.
    pub fn update_asset(
        &mut self,
        actor: &Actor,
        id: AssetId,
        name: Option<&str>,
        label: Option<&str>,
    ) -> Result<()> {
        let asset = self.find(id)?;
        self.release_to_change(actor, asset.release)?;
        let label = label.unwrap_or(&asset.label).to_owned();
        let name = self.check_asset(asset.release, id, name.unwrap_or(&asset.name), &label)?;
        self.db.assets[id] = Asset { name, label, updated_at: self.now(), ..asset.clone() };
        Ok(())
    }

    /// Deletes an asset.
    pub fn delete_asset(&mut self, actor: &Actor, id: AssetId) -> Result<()> {
        let release = self.release_to_change(actor, self.find(id)?.release)?.id;
        self.discard_asset(id)?;
        self.db.releases[release].assets.retain(|asset| *asset != id);
        Ok(())
    }

    /// Counts a download, and gives the file that holds the bytes. No permission is checked.
    pub fn download_asset(&mut self, id: AssetId) -> Result<PathBuf> {
        self.find(id)?;
        self.db.assets[id].downloads += 1;
        Ok(self.asset_file(id))
    }

    pub(super) fn discard_asset(&mut self, id: AssetId) -> Result<()> {
        fs::remove_file(self.asset_file(id))?;
        self.db.assets.delete(id);
        Ok(())
    }

    fn asset_file(&self, id: AssetId) -> PathBuf {
        self.folder.join(format!("{id}.asset"))
    }

    /// Gives the name under which an asset is kept.
    fn check_asset(
        &self,
        release: ReleaseId,
        id: AssetId,
        wanted: &str,
        label: &str,
    ) -> Result<String> {
        let name =
            asset_name(wanted).ok_or_else(|| Error::field(RESOURCE, "name", FieldCode::Invalid))?;
        names::check_length(RESOURCE, "name", &name, 255)?;
        names::check_length(RESOURCE, "label", label, 255)?;
        let is_twin = |it: &AssetId| *it != id && self[*it].name.eq_ignore_ascii_case(&name);
        if self[release].assets.iter().any(is_twin) {
            return Err(Error::field(RESOURCE, "name", FieldCode::AlreadyExists));
        }
        Ok(name)
    }
}

/// Turns each run of special characters into a period, and leaves none at either end.
fn asset_name(wanted: &str) -> Option<String> {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || matches!(it, '-' | '_' | '+' | '@');
    let words: Vec<_> = wanted.split(|it| !is_plain(it)).filter(|it| !it.is_empty()).collect();
    let stem = if wanted.starts_with('.') { "default." } else { "" };
    (!words.is_empty()).then(|| format!("{stem}{}", words.join(".")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn special_characters_leave_a_name() {
        assert_eq!(asset_name("my app (1).tar.gz").as_deref(), Some("my.app.1.tar.gz"));
        assert_eq!(asset_name("../../etc/x").as_deref(), Some("default.etc.x"));
        assert_eq!(asset_name("/\0.."), None);
    }
}
