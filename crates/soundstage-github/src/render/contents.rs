//! Files and folders.

use base64::prelude::*;
use soundstage_world::{Entry, EntryKind, RepoId, Result};

use super::View;
use crate::json::{Json, object};
use crate::urls::{self, WEB};

/// GitHub leaves the content of a larger file out of JSON; the raw form still gives it.
const MAX_INLINE: usize = 1 << 20;

impl View<'_> {
    /// A file or folder at `revision`, without its content. Here GitHub calls a submodule a file.
    pub(crate) fn entry(self, repo: RepoId, revision: &str, entry: &Entry) -> Json {
        let kind = match entry.kind {
            EntryKind::Symlink => "symlink",
            EntryKind::Folder => "dir",
            EntryKind::File | EntryKind::Executable | EntryKind::Submodule => "file",
        };
        object! { ..self.located(repo, revision, entry), "type": kind }
    }

    /// A submodule that was asked for by its own path.
    pub(crate) fn submodule(self, repo: RepoId, revision: &str, entry: &Entry) -> Json {
        object! {
            ..self.located(repo, revision, entry),
            "type": "submodule",
            "submodule_git_url": self.submodule_url(repo, revision, entry).unwrap_or_default(),
        }
    }

    fn submodule_url(self, repo: RepoId, revision: &str, entry: &Entry) -> Option<String> {
        let git = &self.world[repo].git;
        git.submodule(git.resolve(revision)?, &entry.path).map(|it| it.url)
    }

    fn located(self, repo: RepoId, revision: &str, entry: &Entry) -> Json {
        let ((repo_url, repo_page), sha) = (self.repo_urls(repo), entry.sha);
        let place = format!("{revision}/{}", entry.path);
        let (git_url, page) = if entry.kind == EntryKind::Submodule {
            let url = self.submodule_url(repo, revision, entry);
            let name = url.as_deref().and_then(name_on_github).map(urls::path);
            let api = self.api;
            name.map(|it| {
                (format!("{api}/repos/{it}/git/trees/{sha}"), format!("{WEB}/{it}/tree/{sha}"))
            })
            .unzip()
        } else {
            let kind = entry.kind.object().name();
            let page = format!("{repo_page}/{kind}/{}", urls::path(&place));
            (Some(format!("{repo_url}/git/{kind}s/{sha}")), Some(page))
        };
        let (path, revision) = (urls::path(&entry.path), urls::segment(revision));
        let url = format!("{repo_url}/contents/{path}?ref={revision}");
        object! {
            "name": entry.name(),
            "path": entry.path,
            "sha": sha.to_string(),
            "size": entry.size,
            "url": url,
            "html_url": page,
            "git_url": git_url,
            "download_url": entry.kind.is_blob().then(|| self.links().raw(repo, &place)),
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

/// The `OWNER/NAME` in a clone's URL, if that is on github.com.
fn name_on_github(url: &str) -> Option<&str> {
    let starts =
        ["https://github.com/", "git://github.com/", "git@github.com:", "ssh://git@github.com/"];
    Some(starts.iter().find_map(|start| url.strip_prefix(start))?.trim_end_matches(".git"))
}

/// Lines of sixty characters, as GitHub sends them. A strict decoder trips on these, so tests should meet them.
pub(super) fn wrapped_base64(bytes: &[u8]) -> String {
    bytes.chunks(45).map(|line| BASE64_STANDARD.encode(line) + "\n").collect()
}
