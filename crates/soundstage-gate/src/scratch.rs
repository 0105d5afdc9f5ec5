//! The folder that holds the checkouts, and goes away with all that the tests left in it.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use soundstage_core::problem::Problem;

#[derive(Debug)]
pub(crate) struct Scratch(PathBuf);

impl Scratch {
    pub(crate) fn new() -> Result<Self, Problem> {
        let parent = env::temp_dir();
        // Runners print resolved paths, which must be seen to lie in a checkout.
        let parent = dunce::canonicalize(&parent).map_err(cannot_write(&parent))?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("soundstage-gate-").tempdir_in(&parent);
        Ok(Self(folder.map_err(cannot_write(&parent))?.keep()))
    }

    pub(crate) fn join(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Nobody is left to tell, and the verdict stands.
        let _ = remove(&self.0);
    }
}

/// Removes a folder even if parts of it are read-only, as Go's module cache is.
pub(crate) fn remove(folder: &Path) -> io::Result<()> {
    fs::remove_dir_all(folder).or_else(|_| {
        #[cfg(unix)]
        open_up(folder);
        fs::remove_dir_all(folder)
    })
}

#[cfg(unix)]
fn open_up(folder: &Path) {
    let _ = fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            open_up(&entry.path());
        }
    }
}

pub(crate) fn cannot_write(path: &Path) -> impl Fn(io::Error) -> Problem {
    move |error| Problem::new(format!("cannot write to {}: {error}", path.display()))
}
