//! Finds programs as a shell does.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, access};

/// The executable file that `program` names, given a value of `PATH`.
///
/// A name with a slash is not looked up. Links are not followed, since some programs act on their name.
pub fn which(program: &str, path: &OsStr) -> Option<PathBuf> {
    candidates(program.as_ref(), path, Path::new(".")).into_iter().find(|file| is_executable(file))
}

/// The absolute paths that `program` may stand for when started in `cwd`, best first.
pub(crate) fn candidates(program: &OsStr, path: &OsStr, cwd: &Path) -> Vec<PathBuf> {
    let absolute = |file: PathBuf| std::path::absolute(cwd.join(file)).ok();
    if program.as_bytes().contains(&b'/') {
        absolute(program.into()).into_iter().collect()
    } else if path.is_empty() {
        Vec::new()
    } else {
        std::env::split_paths(path).filter_map(|folder| absolute(folder.join(program))).collect()
    }
}

pub(crate) fn is_executable(file: &Path) -> bool {
    file.is_file() && access(file, AccessFlags::X_OK).is_ok()
}
