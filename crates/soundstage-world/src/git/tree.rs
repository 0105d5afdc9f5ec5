//! Files and folders.

use std::collections::BTreeMap;

use git2::TreeEntry;

use super::storage::found;
use crate::{Error, Git, Result, Sha, names};

/// A file or folder in a commit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// Its path from the root, which is `""`.
    pub path: String,
    /// What it is.
    pub kind: EntryKind,
    /// Its blob or tree, or a submodule's commit.
    pub sha: Sha,
    /// A blob's length in bytes; otherwise 0.
    pub size: usize,
}

impl Entry {
    /// The last part of its path.
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

/// What an entry of a tree is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    /// An ordinary file.
    File,
    /// A file that may be run.
    Executable,
    /// A symbolic link, whose blob is its target.
    Symlink,
    /// A folder.
    Folder,
    /// A commit of another repository.
    Submodule,
}

impl EntryKind {
    /// Git's file mode.
    pub fn mode(self) -> i32 {
        match self {
            Self::File => 0o100_644,
            Self::Executable => 0o100_755,
            Self::Symlink => 0o120_000,
            Self::Folder => 0o040_000,
            Self::Submodule => 0o160_000,
        }
    }

    /// Whether it has bytes to read.
    pub fn is_blob(self) -> bool {
        !matches!(self, Self::Folder | Self::Submodule)
    }

    fn of(entry: &TreeEntry<'_>) -> Self {
        let special = [Self::Executable, Self::Symlink, Self::Folder, Self::Submodule];
        special.into_iter().find(|kind| kind.mode() == entry.filemode()).unwrap_or(Self::File)
    }
}

/// What to put at a path; none removes what is there.
pub(crate) struct FileChange {
    pub(crate) path: String,
    pub(crate) to: Option<(EntryKind, Sha)>,
}

impl FileChange {
    pub(crate) fn text(git: &Git, path: &str, text: &str) -> Result<Self> {
        Ok(Self {
            path: path.into(),
            to: Some((EntryKind::File, git.write_blob(text.as_bytes())?)),
        })
    }
}

/// A change, with the part of its path that is still to be walked.
type Pending<'a> = (&'a str, &'a FileChange);

impl Git {
    /// A blob's bytes.
    pub fn blob(&self, sha: Sha) -> Result<Vec<u8>> {
        Ok(found(self.repo.find_blob(sha))?.content().into())
    }

    /// What a commit has at `path`. `""` is the root.
    pub fn entry(&self, commit: Sha, path: &str) -> Result<Option<Entry>> {
        let root = found(self.repo.find_commit(commit))?.tree()?;
        if path.is_empty() {
            return Ok(Some(Entry {
                path: String::new(),
                kind: EntryKind::Folder,
                sha: root.id(),
                size: 0,
            }));
        }
        let entry = names::is_path(path).then(|| root.get_path(path.as_ref()).ok()).flatten();
        entry.map(|entry| self.describe(path.into(), &entry)).transpose()
    }

    /// What is directly in a folder, in git's order.
    pub fn children(&self, folder: &Entry) -> Result<Vec<Entry>> {
        let prefix =
            if folder.path.is_empty() { String::new() } else { format!("{}/", folder.path) };
        let tree = found(self.repo.find_tree(folder.sha))?;
        tree.iter()
            .map(|it| {
                self.describe(format!("{prefix}{}", String::from_utf8_lossy(it.name_bytes())), &it)
            })
            .collect()
    }

    fn describe(&self, path: String, entry: &TreeEntry<'_>) -> Result<Entry> {
        let kind = EntryKind::of(entry);
        let size = if kind.is_blob() { self.repo.odb()?.read_header(entry.id())?.0 } else { 0 };
        Ok(Entry { path, kind, sha: entry.id(), size })
    }

    pub(crate) fn write_blob(&self, bytes: &[u8]) -> Result<Sha> {
        Ok(self.repo.blob(bytes)?)
    }

    /// Writes the tree that results from making `changes` to `base`. Of two changes to one path the later wins.
    pub(crate) fn write_tree(&self, base: Option<Sha>, changes: &[FileChange]) -> Result<Sha> {
        if let Some(change) = changes.iter().find(|change| !names::is_path(&change.path)) {
            return Err(malformed(change));
        }
        let pending: Vec<_> = changes.iter().map(|change| (change.path.as_str(), change)).collect();
        match self.write_folder(base, &pending)? {
            Some(tree) => Ok(tree),
            None => Ok(self.repo.treebuilder(None)?.write()?),
        }
    }

    /// Gives none for a folder that ends up empty, since git keeps no such folder.
    fn write_folder(&self, base: Option<Sha>, changes: &[Pending<'_>]) -> Result<Option<Sha>> {
        let base = base.map(|sha| found(self.repo.find_tree(sha))).transpose()?;
        let mut builder = self.repo.treebuilder(base.as_ref())?;
        let mut folders = BTreeMap::<_, Vec<Pending<'_>>>::new();
        for &(rest, change) in changes {
            match rest.split_once('/') {
                Some((folder, rest)) => folders.entry(folder).or_default().push((rest, change)),
                None => put(&mut builder, rest, change.to).map_err(|_| malformed(change))?,
            }
        }
        for (name, changes) in folders {
            let existing = builder.get(name)?.map(|entry| (EntryKind::of(&entry), entry.id()));
            if existing.is_some_and(|(kind, _)| kind != EntryKind::Folder) {
                let path = &changes[0].1.path;
                return Err(Error::Unprocessable(format!(
                    "A file exists where {path} needs the folder {name}"
                )));
            }
            let tree = self.write_folder(existing.map(|(_, sha)| sha), &changes)?;
            put(&mut builder, name, tree.map(|tree| (EntryKind::Folder, tree)))
                .map_err(|_| malformed(changes[0].1))?;
        }
        Ok(if builder.is_empty() { None } else { Some(builder.write()?) })
    }
}

fn put(
    builder: &mut git2::TreeBuilder<'_>,
    name: &str,
    to: Option<(EntryKind, Sha)>,
) -> Result<(), git2::Error> {
    match to {
        Some((kind, sha)) => builder.insert(name, sha, kind.mode()).map(drop),
        None if builder.get(name)?.is_some() => builder.remove(name),
        None => Ok(()),
    }
}

fn malformed(change: &FileChange) -> Error {
    Error::Unprocessable(format!("{} contains a malformed path component", change.path))
}
