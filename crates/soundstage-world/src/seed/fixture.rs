//! Reading the folders and git repositories that `from` names.

use std::fs;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use git2::{Index, Repository, TreeWalkMode, TreeWalkResult};

use crate::git::isolate_libgit2;
use crate::{EntryKind, Sha};

/// A file of a fixture folder.
pub(super) struct FixtureFile {
    /// Its path in the repository.
    pub(super) path: String,
    pub(super) kind: EntryKind,
    pub(super) on_disk: PathBuf,
}

impl FixtureFile {
    /// What its blob holds.
    pub(super) fn read(&self) -> io::Result<Vec<u8>> {
        match self.kind {
            EntryKind::Symlink => Ok(fs::read_link(&self.on_disk)?.into_os_string().into_vec()),
            _ => fs::read(&self.on_disk),
        }
    }
}

/// The files of a folder, without `.git` and without what the checkout around it ignores.
pub(super) fn list_folder(folder: &Path) -> io::Result<Vec<FixtureFile>> {
    let folder = folder.canonicalize()?;
    // A fixture in an ignored place, such as a build folder, was named on purpose: all of it counts.
    let checkout = Checkout::around(&folder).filter(|checkout| !checkout.ignores(&folder));
    let mut files = Vec::new();
    let mut pending = vec![(folder, String::new())];
    while let Some((folder, prefix)) = pending.pop() {
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            let on_disk = entry.path();
            if entry.file_name() == ".git"
                || checkout.as_ref().is_some_and(|checkout| checkout.omits(&on_disk))
            {
                continue;
            }
            let not_text =
                |_| io::Error::other(format!("the name of {} is not UTF-8", on_disk.display()));
            let path = format!("{prefix}{}", entry.file_name().into_string().map_err(not_text)?);
            let metadata = entry.metadata()?;
            if metadata.is_dir() {
                pending.push((on_disk, path + "/"));
            } else if metadata.is_symlink() {
                files.push(FixtureFile { path, kind: EntryKind::Symlink, on_disk });
            } else if metadata.is_file() {
                let kind = if metadata.permissions().mode() & 0o100 == 0 {
                    EntryKind::File
                } else {
                    EntryKind::Executable
                };
                files.push(FixtureFile { path, kind, on_disk });
            }
        }
    }
    Ok(files)
}

/// The git checkout that holds a fixture.
struct Checkout {
    repo: Repository,
    root: PathBuf,
    index: Index,
}

impl Checkout {
    fn around(folder: &Path) -> Option<Self> {
        isolate_libgit2();
        let repo = Repository::discover(folder).ok()?;
        Some(Self { root: repo.workdir()?.canonicalize().ok()?, index: repo.index().ok()?, repo })
    }

    fn ignores(&self, path: &Path) -> bool {
        let inside = path.strip_prefix(&self.root).ok().filter(|path| !path.as_os_str().is_empty());
        inside.is_some_and(|path| self.repo.is_path_ignored(path).unwrap_or(false))
    }

    /// Whether `git add --all` would leave this out: it is ignored, and nothing at or below it is tracked.
    fn omits(&self, path: &Path) -> bool {
        let is_tracked = |path: &Path| {
            self.index.get_path(path, 0).is_some() || self.index.find_prefix(path.join("")).is_ok()
        };
        self.ignores(path) && !path.strip_prefix(&self.root).is_ok_and(is_tracked)
    }
}

/// The repository at or around `path`.
pub(super) fn open_repository(path: &Path) -> Result<Repository, git2::Error> {
    isolate_libgit2();
    Repository::discover(path)
}

pub(super) fn find_commit(repo: &Repository, revision: &str) -> Result<Sha, git2::Error> {
    Ok(repo.revparse_single(revision)?.peel_to_commit()?.id())
}

/// The paths of a commit's files.
pub(super) fn list_commit(repo: &Repository, commit: Sha) -> Result<Vec<String>, git2::Error> {
    let mut paths = Vec::new();
    repo.find_commit(commit)?.tree()?.walk(TreeWalkMode::PreOrder, |folder, entry| {
        if entry.filemode() != EntryKind::Folder.mode() {
            paths.push(format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes())));
        }
        TreeWalkResult::Ok
    })?;
    Ok(paths)
}
