//! Copying history between repositories.

use std::fs;
use std::path::{Path, PathBuf};

use git2::Repository;

use crate::{Git, Result, Sha};

/// The file in which git lists the other object folders that a repository reads.
const ALTERNATES: &str = "objects/info/alternates";

impl Git {
    /// Lets an empty repository read all objects, present and future, of the one in `lender`, as a fork does on GitHub.
    pub(crate) fn borrow_objects(&mut self, lender: &Path) -> Result<()> {
        // Git follows a chain of only five, so every ancestor is listed, the root first.
        let lines: Vec<_> =
            object_folders(lender).iter().map(|it| it.display().to_string()).collect();
        fs::create_dir_all(self.path().join("objects/info"))?;
        fs::write(self.path().join(ALTERNATES), lines.join("\n") + "\n")?;
        if lender.join("shallow").exists() {
            fs::copy(lender.join("shallow"), self.path().join("shallow"))?;
        }
        self.repo = Repository::open(self.path())?;
        Ok(())
    }

    /// Takes its own copy of the borrowed objects, and sees no later ones.
    pub(crate) fn stop_borrowing(&mut self) -> Result<()> {
        self.link_objects(self.path())?;
        self.repo = Repository::open(self.path())?;
        Ok(())
    }

    /// Gives the git folder `to` all objects, borrowed ones too, so that it depends on no other.
    pub(super) fn link_objects(&self, to: &Path) -> Result<()> {
        for folder in object_folders(self.path()) {
            link_files(&folder, &to.join("objects"))?;
        }
        if to.join(ALTERNATES).exists() {
            fs::remove_file(to.join(ALTERNATES))?;
        }
        Ok(())
    }

    /// Copies a commit and its history from another repository, unless this one has it.
    pub(crate) fn fetch(&self, source: &Git, commit: Sha) -> Result<()> {
        if self.kind(commit).is_some() { Ok(()) } else { self.copy_history(&source.repo, commit) }
    }

    /// Copies a folder and all that it holds from another repository.
    pub(crate) fn copy_tree(&self, source: &Git, tree: Sha) -> Result<()> {
        let mut pack = source.repo.packbuilder()?;
        pack.insert_tree(tree)?;
        pack.write(&self.path().join("objects/pack"), 0)?;
        Ok(self.repo.odb()?.refresh()?)
    }

    /// How many bytes its objects take on disk, borrowed ones too.
    pub(crate) fn disk_usage(&self) -> u64 {
        object_folders(self.path()).iter().map(|folder| bytes_under(folder)).sum()
    }

    /// Fills an empty repository with a commit of a repository on disk and its history, as far as that one has it.
    pub(crate) fn import(&mut self, source: &Repository, commit: Sha) -> Result<()> {
        self.copy_history(source, commit)?;
        let boundary = fs::read_to_string(source.commondir().join("shallow")).unwrap_or_default();
        let copied =
            |line: &&str| crate::parse_sha(line).is_some_and(|sha| self.kind(sha).is_some());
        let boundary: Vec<_> = boundary.lines().filter(copied).collect();
        if !boundary.is_empty() {
            fs::write(self.path().join("shallow"), boundary.join("\n") + "\n")?;
            // libgit2 reads the boundary when it opens a repository, and `open_bare` skips that step.
            self.repo = Repository::open(self.path())?;
        }
        Ok(())
    }

    fn copy_history(&self, source: &Repository, commit: Sha) -> Result<()> {
        let mut walk = source.revwalk()?;
        walk.push(commit)?;
        for known in self.refs("refs/")? {
            if source.find_commit(known.target).is_ok() {
                walk.hide(known.target)?;
            }
        }
        let mut pack = source.packbuilder()?;
        pack.insert_walk(&mut walk)?;
        pack.write(&self.path().join("objects/pack"), 0)?;
        Ok(self.repo.odb()?.refresh()?)
    }
}

/// The object folders that a bare repository reads, its own last.
fn object_folders(repo: &Path) -> Vec<PathBuf> {
    let borrowed = fs::read_to_string(repo.join(ALTERNATES)).unwrap_or_default();
    borrowed.lines().map(PathBuf::from).chain([repo.join("objects")]).collect()
}

/// A file that goes while it is being counted, as during a push, counts for nothing.
fn bytes_under(folder: &Path) -> u64 {
    let size = |entry: fs::DirEntry| match entry.metadata() {
        Ok(facts) if facts.is_dir() => bytes_under(&entry.path()),
        facts => facts.map_or(0, |facts| facts.len()),
    };
    fs::read_dir(folder).into_iter().flatten().flatten().map(size).sum()
}

/// Shares object files by hard link where it can. Git never changes one, so neither side can disturb the other.
fn link_files(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if entry.file_type()?.is_dir() {
            link_files(&from, &to)?;
        } else if !to.exists() && fs::hard_link(&from, &to).is_err() {
            fs::copy(&from, &to)?;
        }
    }
    Ok(())
}
