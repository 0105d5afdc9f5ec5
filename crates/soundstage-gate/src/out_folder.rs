//! Where logs and artifacts are kept. Each use of the gate gets a new folder, so no file is ever replaced.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};

use soundstage_core::problem::Problem;

const IGNORE: &str = ".gitignore";

#[derive(Debug)]
pub(crate) struct OutFolder(PathBuf);

impl OutFolder {
    pub(crate) fn new(out: Option<&Path>) -> Result<Self, Problem> {
        let parent = out.map_or_else(std::env::temp_dir, Path::to_owned);
        let make = || {
            let parent = path::absolute(&parent)?;
            fs::create_dir_all(&parent)?;
            let folder = Self(match out {
                Some(_) => create_first_free(|number| parent.join(format!("run-{number}")))?,
                None => private_folder(&parent)?,
            });
            // Inside the checkout, the logs must not become a part of the change.
            fs::write(folder.0.join(IGNORE), "*\n")?;
            Ok(folder)
        };
        make().map_err(unwritable(&parent))
    }

    /// A new, empty folder for one comparison.
    pub(crate) fn folder_for(&self, name: &str) -> Result<PathBuf, Problem> {
        create_first_free(|number| match number {
            1 => self.0.join(name),
            _ => self.0.join(format!("{name}.{number}")),
        })
        .map_err(unwritable(&self.0))
    }
}

impl Drop for OutFolder {
    /// Leaves nothing where nothing ran.
    fn drop(&mut self) {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let kept = entries
            .filter(|entry| entry.file_name() != IGNORE && fs::remove_dir(entry.path()).is_err());
        if kept.count() == 0 {
            drop(fs::remove_file(self.0.join(IGNORE)).and_then(|()| fs::remove_dir(&self.0)));
        }
    }
}

/// The temp folder is shared, and logs may hold secrets.
fn private_folder(parent: &Path) -> io::Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    Ok(builder.prefix("soundstage-gate-logs-").tempdir_in(parent)?.keep())
}

fn create_first_free(path: impl Fn(usize) -> PathBuf) -> io::Result<PathBuf> {
    let mut number = 1;
    loop {
        match fs::create_dir(path(number)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            made => return made.map(|()| path(number)),
        }
    }
}

fn unwritable(folder: &Path) -> impl Fn(io::Error) -> Problem {
    move |error| {
        Problem::new(format!("cannot keep the logs in {}: {error}", folder.display()))
            .hint("name another folder with --out")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_there_stays_and_an_unused_folder_goes() {
        let out = tempfile::tempdir().unwrap();
        fs::write(out.path().join("run-1"), "mine").unwrap();
        let used = OutFolder::new(Some(out.path())).unwrap();
        used.folder_for("a").unwrap();
        fs::write(used.folder_for("a").unwrap().join("log"), "").unwrap();
        drop(used);
        OutFolder::new(Some(out.path())).unwrap().folder_for("a").unwrap();
        assert_eq!(fs::read_to_string(out.path().join("run-1")).unwrap(), "mine");
        assert!(out.path().join("run-2/a.2/log").exists() && !out.path().join("run-3").exists());
    }
}
