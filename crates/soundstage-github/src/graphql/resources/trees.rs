//! Trees, their entries and blobs.

use base64::prelude::*;
use soundstage_world::{Entry, EntryKind, RepoId, Sha};

use super::git_objects::GitObject;
use super::interfaces::object;
use crate::graphql::engine::{Error, Field, Output, Registry, Resolved, ok};

/// GitHub cuts a blob's `text` off at this many bytes.
const TEXT_LIMIT: usize = 512_000;

struct TreeEntry {
    repo: RepoId,
    root: Option<Sha>,
    entry: Entry,
}
object!(TreeEntry, "TreeEntry");

pub(super) fn register(r: &mut Registry) {
    r.fields::<GitObject>(
        &["Commit"],
        &[
            ("file", file),
            ("tree", |it, f| {
                let root = f.world.git(f.actor, it.repo)?.entry(it.sha, "")?;
                ok(root.and_then(|root| GitObject::at(&f.world[it.repo], Some(it.sha), &root)))
            }),
        ],
    );
    r.fields::<GitObject>(
        &["Tree"],
        &[("entries", |it, f| {
            let folder =
                Entry { path: it.path.clone(), kind: EntryKind::Folder, sha: it.sha, size: 0 };
            Ok(Output::list(it.git(f).children(&folder)?.into_iter().map(|entry| TreeEntry {
                repo: it.repo,
                root: it.root,
                entry,
            })))
        })],
    );
    r.fields::<TreeEntry>(
        &["TreeEntry"],
        &[
            ("extension", |it, _| {
                let name = it.entry.name();
                ok(name.rfind('.').filter(|dot| *dot > 0).map_or("", |dot| &name[dot..]))
            }),
            ("lineCount", |it, f| {
                let bytes = it
                    .entry
                    .kind
                    .is_blob()
                    .then(|| f.world[it.repo].git.blob(it.entry.sha))
                    .transpose()?;
                ok(bytes.as_deref().and_then(text).map(|text| text.lines().count()))
            }),
            ("mode", |it, _| ok(it.entry.kind.mode())),
            ("name", |it, _| ok(it.entry.name())),
            ("nameRaw", |it, _| ok(BASE64_STANDARD.encode(it.entry.name()))),
            ("object", |it, f| ok(GitObject::at(&f.world[it.repo], it.root, &it.entry))),
            ("oid", |it, _| ok(it.entry.sha)),
            ("path", |it, _| ok(&it.entry.path)),
            ("pathRaw", |it, _| ok(BASE64_STANDARD.encode(&it.entry.path))),
            ("repository", |it, _| ok(it.repo)),
            ("size", |it, _| ok(it.entry.size)),
            ("submodule", submodule),
            ("type", |it, _| match it.entry.kind {
                EntryKind::Folder => ok("tree"),
                EntryKind::Submodule => ok("commit"),
                _ => ok("blob"),
            }),
        ],
    );
    r.fields::<GitObject>(
        &["Blob"],
        &[
            ("byteSize", |it, f| ok(it.git(f).blob(it.sha)?.len())),
            ("isBinary", |it, f| ok(text(&it.git(f).blob(it.sha)?).is_none())),
            ("isTruncated", |it, f| ok(it.git(f).blob(it.sha)?.len() > TEXT_LIMIT)),
            ("text", |it, f| {
                let bytes = it.git(f).blob(it.sha)?;
                ok(text(&bytes[..bytes.len().min(TEXT_LIMIT)]))
            }),
        ],
    );
}

fn submodule(TreeEntry { repo, root, entry }: &TreeEntry, f: &Field) -> Resolved {
    let root = root.filter(|_| entry.kind == EntryKind::Submodule);
    let found = root.and_then(|commit| f.world[*repo].git.submodule(commit, &entry.path));
    ok(found.map(|module| {
        Output::record([
            ("branch", module.branch.into()),
            ("gitUrl", module.url.into()),
            ("name", module.name.into()),
            ("path", (&entry.path).into()),
            ("subprojectCommitOid", entry.sha.into()),
        ])
    }))
}

fn file(commit: &GitObject, f: &Field) -> Resolved {
    let path = f.arg("path").text();
    let entry = f.world.git(f.actor, commit.repo)?.entry(commit.sha, path)?;
    let entry =
        entry.ok_or_else(|| Error::unresolved(format_args!("a file for the path '{path}'")))?;
    ok(TreeEntry { repo: commit.repo, root: Some(commit.sha), entry })
}

/// None for what git takes to be binary.
fn text(bytes: &[u8]) -> Option<String> {
    crate::mime::is_text(bytes).then(|| String::from_utf8_lossy(bytes).into_owned())
}
