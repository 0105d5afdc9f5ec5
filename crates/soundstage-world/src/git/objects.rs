//! Annotated tags, signatures and whole trees: what the git database API needs beyond commits and files.

use std::fmt::Write;

use git2::ObjectType;

use super::storage::found;
use crate::{Entry, EntryKind, Error, Git, Identity, ObjectKind, Result, Sha};

/// An annotated tag.
#[derive(Debug, Clone)]
pub struct Tag {
    /// Its id.
    pub sha: Sha,
    /// The name that it was made with. A ref of that name need not exist.
    pub name: String,
    /// Its annotation, with any signature.
    pub message: String,
    /// Who made it. Very old tags do not say.
    pub tagger: Option<Identity>,
    /// The object that it marks.
    pub target: Sha,
    /// Its signature.
    pub signed: Option<Signed>,
}

/// A commit's or a tag's signature, which nothing has verified.
#[derive(Debug, Clone)]
pub struct Signed {
    /// The armoured signature.
    pub signature: String,
    /// The text that was signed.
    pub payload: String,
}

impl ObjectKind {
    /// Git's word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Commit => "commit",
            Self::Tree => "tree",
            Self::Blob => "blob",
            Self::Tag => "tag",
        }
    }
}

impl EntryKind {
    /// The kind of object that such an entry points at.
    pub fn object(self) -> ObjectKind {
        match self {
            Self::Folder => ObjectKind::Tree,
            Self::Submodule => ObjectKind::Commit,
            Self::File | Self::Executable | Self::Symlink => ObjectKind::Blob,
        }
    }
}

impl Git {
    /// The annotated tag with this id.
    pub fn tag(&self, sha: Sha) -> Result<Tag> {
        let tag = found(self.repo.find_tag(sha))?;
        let text = String::from_utf8_lossy(self.repo.odb()?.read(sha)?.data()).into_owned();
        let signed = text
            .rfind("\n-----BEGIN ")
            .map(|end| Signed { signature: text[end + 1..].into(), payload: text[..=end].into() });
        Ok(Tag {
            sha,
            name: String::from_utf8_lossy(tag.name_bytes()).into(),
            message: String::from_utf8_lossy(tag.message_bytes().unwrap_or_default()).into(),
            tagger: tag.tagger().as_ref().map(Identity::read),
            target: tag.target_id(),
            signed,
        })
    }

    /// The signature in a commit, if it has one.
    pub fn signed(&self, commit: Sha) -> Option<Signed> {
        let (signature, payload) = self.repo.extract_signature(&commit, None).ok()?;
        Some(Signed {
            signature: String::from_utf8_lossy(&signature).into(),
            payload: String::from_utf8_lossy(&payload).into(),
        })
    }

    /// The folder that a tree's SHA, a revision or `REVISION:PATH` names. Its entries' paths start from it.
    pub fn folder(&self, name: &str) -> Option<Entry> {
        let tree = crate::parse_sha(name).filter(|sha| self.kind(*sha) == Some(ObjectKind::Tree));
        let sha = tree.or_else(|| {
            let (revision, path) = name.split_once(':').unwrap_or((name, ""));
            let entry = self.entry(self.resolve(revision)?, path.trim_matches('/')).ok()??;
            (entry.kind == EntryKind::Folder).then_some(entry.sha)
        })?;
        Some(Entry { path: String::new(), kind: EntryKind::Folder, sha, size: 0 })
    }

    /// Up to `limit` of the entries at any depth under a folder, each folder before what it holds.
    pub fn descendants(&self, folder: &Entry, limit: usize) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        let mut pending: Vec<_> = self.children(folder)?.into_iter().rev().collect();
        while let Some(entry) = pending.pop().filter(|_| entries.len() < limit) {
            if entry.kind == EntryKind::Folder {
                pending.extend(self.children(&entry)?.into_iter().rev());
            }
            entries.push(entry);
        }
        Ok(entries)
    }

    /// Whether a tree has anything at a valid `path`.
    pub(crate) fn holds(&self, tree: Sha, path: &str) -> bool {
        self.repo.find_tree(tree).is_ok_and(|tree| tree.get_path(path.as_ref()).is_ok())
    }

    /// Writes an annotated tag of an object that exists. No ref is made.
    pub(crate) fn write_tag(
        &self,
        name: &str,
        target: Sha,
        tagger: &Identity,
        message: &str,
    ) -> Result<Sha> {
        if message.contains('\0') {
            return Err(Error::unprocessable("A tag's message cannot hold a NUL character"));
        }
        let target = found(self.repo.find_object(target, None))?;
        Ok(self.repo.tag_annotation_create(name, &target, &tagger.signature()?, message)?)
    }

    /// Writes a copy of a commit that carries `signature`.
    pub(crate) fn write_signed(&self, commit: Sha, signature: &str) -> Result<Sha> {
        if signature.contains('\0') {
            return Err(Error::unprocessable("A signature cannot hold a NUL character"));
        }
        let odb = self.repo.odb()?;
        let unsigned = odb.read(commit)?;
        let unsigned = String::from_utf8_lossy(unsigned.data());
        let (headers, message) = unsigned.split_once("\n\n").unwrap_or((&unsigned, ""));
        let mut text = format!("{headers}\ngpgsig");
        for line in signature.lines() {
            let _ = writeln!(text, " {line}");
        }
        Ok(odb.write(ObjectType::Commit, format!("{text}\n{message}").as_bytes())?)
    }
}
