//! Blobs, trees and tags, as the git database has them.

use soundstage_world::{Entry, EntryKind, ObjectKind, RepoId, Result, Sha, Tag, tag_ref};

use super::View;
use super::commits::{identity, pointer, verification};
use super::contents::wrapped_base64;
use crate::json::{Json, object};
use crate::node_id::node_id;
use crate::urls;

impl View<'_> {
    /// An object's SHA and its URL.
    pub(crate) fn git_object(self, repo: RepoId, kind: ObjectKind, sha: Sha) -> Json {
        pointer(&format!("{}/git/{}s", self.repo_urls(repo).0, kind.name()), sha)
    }

    pub(crate) fn blob(self, repo: RepoId, sha: Sha) -> Result<Json> {
        let bytes = self.world[repo].git.blob(sha)?;
        Ok(object! {
            ..self.git_object(repo, ObjectKind::Blob, sha),
            "node_id": node_id("B", format_args!("{repo}:{sha}")),
            "size": bytes.len(),
            "content": wrapped_base64(&bytes),
            "encoding": "base64",
        })
    }

    pub(crate) fn tree(self, repo: RepoId, sha: Sha, entries: &[Entry], truncated: bool) -> Json {
        let render = |entry: &Entry| {
            let kind = entry.kind.object();
            let json = match entry.kind {
                EntryKind::Submodule => object! { "sha": entry.sha.to_string() },
                _ => self.git_object(repo, kind, entry.sha),
            };
            let mode = format!("{:06o}", entry.kind.mode());
            let mut json = object! { ..json, "path": entry.path, "mode": mode, "type": kind };
            json.insert_some("size", entry.kind.is_blob().then_some(entry.size));
            json
        };
        object! {
            ..self.git_object(repo, ObjectKind::Tree, sha),
            "tree": Json::array(entries.iter().map(render)),
            "truncated": truncated,
        }
    }

    pub(crate) fn git_tag(self, repo: RepoId, tag: &Tag) -> Json {
        let kind = self.world[repo].git.kind(tag.target).unwrap_or(ObjectKind::Commit);
        object! {
            ..self.git_object(repo, ObjectKind::Tag, tag.sha),
            "node_id": node_id("TA", format_args!("{repo}:{}", tag.sha)),
            "tag": tag.name,
            "message": tag.message,
            "tagger": Json::nullable(tag.tagger.as_ref().map(identity)),
            "object": object! { ..self.git_object(repo, kind, tag.target), "type": kind },
            "verification": verification(tag.signed.as_ref()),
        }
    }

    /// A tag as an item of a list, with the commit that it leads to.
    pub(crate) fn tag(self, repo: RepoId, name: &str, commit: Sha) -> Json {
        let ((url, _), full_name) = (self.repo_urls(repo), tag_ref(name));
        object! {
            "name": name,
            "zipball_url": format_args!("{url}/zipball/{}", urls::path(&full_name)),
            "tarball_url": format_args!("{url}/tarball/{}", urls::path(&full_name)),
            "commit": pointer(&format!("{url}/commits"), commit),
            "node_id": node_id("REF", format_args!("{repo}:{full_name}")),
        }
    }
}
