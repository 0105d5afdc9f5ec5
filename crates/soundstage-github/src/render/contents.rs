//! Files and folders.

use base64::prelude::*;
use soundstage_world::{Entry, EntryKind, RepoId, Result};

use super::View;
use crate::json::{Json, object};
use crate::urls;

/// GitHub leaves the content of a larger file out of JSON; the raw form still gives it.
const MAX_INLINE: usize = 1 << 20;

impl View<'_> {
    /// A file or folder at `revision`, without its content.
    pub(crate) fn entry(self, repo: RepoId, revision: &str, entry: &Entry) -> Json {
        let (repo_url, repo_page) = self.repo_urls(repo);
        let (kind, objects, section) = match entry.kind {
            EntryKind::File | EntryKind::Executable => ("file", "blobs", "blob"),
            EntryKind::Symlink => ("symlink", "blobs", "blob"),
            EntryKind::Folder => ("dir", "trees", "tree"),
            EntryKind::Submodule => ("submodule", "trees", "tree"),
        };
        let place = format!("{}/{}", urls::path(revision), urls::path(&entry.path));
        let url = format!(
            "{repo_url}/contents/{}?ref={}",
            urls::path(&entry.path),
            urls::segment(revision)
        );
        let page = format!("{repo_page}/{section}/{place}");
        let git_url = format!("{repo_url}/git/{objects}/{}", entry.sha);
        let download =
            format!("https://raw.githubusercontent.com/{}/{place}", self.world.full_name(repo));
        object! {
            "name": entry.name(),
            "path": entry.path,
            "sha": entry.sha.to_string(),
            "size": entry.size,
            "url": url,
            "html_url": page,
            "git_url": git_url,
            "download_url": entry.kind.is_blob().then_some(download),
            "type": kind,
            "_links": object! { "self": url, "git": git_url, "html": page },
        }
    }

    /// A file with its content, or a symbolic link with its target.
    pub(crate) fn file(self, repo: RepoId, revision: &str, entry: &Entry) -> Result<Json> {
        let json = self.entry(repo, revision, entry);
        if entry.size > MAX_INLINE {
            return Ok(object! { ..json, "content": "", "encoding": "none" });
        }
        let bytes = self.world[repo].git.blob(entry.sha)?;
        Ok(match entry.kind {
            EntryKind::Symlink => object! { ..json, "target": String::from_utf8_lossy(&bytes) },
            _ => object! { ..json, "content": wrapped_base64(&bytes), "encoding": "base64" },
        })
    }
}

/// Lines of sixty characters, as GitHub sends them. A strict decoder trips on these, so tests should meet them.
fn wrapped_base64(bytes: &[u8]) -> String {
    bytes.chunks(45).map(|line| BASE64_STANDARD.encode(line) + "\n").collect()
}
