//! Lending the user's `node_modules` to a side, where that cannot change the verdict.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::outcome::ChangedFile;
use crate::sorting::file_name;

const MODULES: &str = "node_modules";
const LOCK_FILES: &[&str] =
    &["package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock"];

/// Links each installed package into the side. The folder itself is the side's own, so the caches that
/// tools keep in it are too. Nothing is lent if the change may alter what is installed, or if a package
/// is a link to the user's own code, as in a workspace.
pub(super) fn lend(original: &Path, root: &Path, prefix: &str, changed: &[ChangedFile]) {
    let alters_packages = |file: &ChangedFile| {
        LOCK_FILES.contains(&file_name(&file.path)) || file.path.ends_with(".patch")
    };
    if changed.iter().any(alters_packages) {
        return;
    }
    let folders = Path::new(prefix).ancestors().map(|folder| folder.join(MODULES));
    let found: Vec<_> = folders.map(|folder| (packages(&original.join(&folder)), folder)).collect();
    let mut all = found.iter().flat_map(|(packages, _)| packages);
    if all.any(|package| leads_to_own_code(package, original)) {
        return;
    }
    for (packages, folder) in found {
        let folder = root.join(folder);
        if packages.is_empty() || fs::create_dir(&folder).is_err() {
            continue;
        }
        for package in packages {
            // Without the link the tests fail to start, and the verdict asks for `--setup`.
            let _ = link(&package, &folder.join(package.file_name().unwrap_or_default()));
        }
    }
}

fn packages(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| {
            entry.file_name() == ".bin" || !entry.file_name().to_string_lossy().starts_with('.')
        })
        .map(|entry| entry.path())
        .collect()
}

fn leads_to_own_code(package: &Path, original: &Path) -> bool {
    let name = package.file_name().unwrap_or_default().to_string_lossy();
    if name.starts_with('@') && !package.is_symlink() {
        return packages(package).iter().any(|inner| leads_to_own_code(inner, original));
    }
    package.is_symlink()
        && dunce::canonicalize(package).is_ok_and(|target| {
            target
                .strip_prefix(original)
                .is_ok_and(|inner| inner.iter().all(|part| part != MODULES))
        })
}

fn link(target: &Path, at: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, at);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_dir(target, at);
}
