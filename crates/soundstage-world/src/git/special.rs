//! Entries that GitHub treats specially: READMEs, symbolic links and submodules.

use crate::{Entry, EntryKind, Git, Result, Sha};

/// Where GitHub looks for a repository's README, in order.
const README_FOLDERS: &[&str] = &[".github", "", "docs"];

impl Git {
    /// The README of a folder; for the root, that of the repository.
    pub fn readme(&self, commit: Sha, folder: &str) -> Result<Option<Entry>> {
        let is_readme = |entry: &Entry| {
            let stem = entry.name().split('.').next().unwrap_or_default();
            entry.kind.is_blob() && stem.eq_ignore_ascii_case("readme")
        };
        for path in if folder.is_empty() { README_FOLDERS } else { std::slice::from_ref(&folder) } {
            let folder = self.entry(commit, path)?.filter(|it| it.kind == EntryKind::Folder);
            let entries = folder.map(|it| self.children(&it)).transpose()?.unwrap_or_default();
            let readmes = entries.into_iter().filter(is_readme);
            let best = readmes.min_by_key(|it| (!it.name().ends_with(".md"), it.name().len()));
            if best.is_some() {
                return Ok(best);
            }
        }
        Ok(None)
    }

    /// The ordinary file of the same commit at which a symbolic link points, or else the entry itself.
    pub fn follow_link(&self, commit: Sha, entry: Entry) -> Result<Entry> {
        if entry.kind != EntryKind::Symlink {
            return Ok(entry);
        }
        let target = String::from_utf8_lossy(&self.blob(entry.sha)?).into_owned();
        let file = link_target(&entry.path, &target).map(|path| self.entry(commit, &path));
        let is_file = |it: &Entry| matches!(it.kind, EntryKind::File | EntryKind::Executable);
        Ok(file.transpose()?.flatten().filter(is_file).unwrap_or(entry))
    }
}

/// None if the target lies outside the repository.
fn link_target(link: &str, target: &str) -> Option<String> {
    let mut parts: Vec<_> = link.split('/').collect();
    parts.pop().filter(|_| !target.starts_with('/'))?;
    for part in target.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
