//! Our own files. Trouble with them is never the agent's fault.

use std::path::{Path, PathBuf};
use std::{fs, io};

use soundstage_core::failure::Failure;

pub(crate) fn cannot(verb: &str, path: &Path, error: &io::Error) -> Failure {
    Failure::setup(format!("cannot {verb} {}: {error}", path.display()))
}

pub(crate) fn absolute(path: &Path) -> Result<PathBuf, Failure> {
    std::path::absolute(path).map_err(|error| cannot("find", path, &error))
}

/// Makes a folder and returns its absolute path.
pub(crate) fn make_folder(path: &Path) -> Result<PathBuf, Failure> {
    fs::create_dir_all(path).map_err(|error| cannot("create", path, &error))?;
    absolute(path)
}

pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Failure> {
    fs::write(path, contents).map_err(|error| cannot("write", path, &error))
}

/// What a program wrote to a file, which is nothing if it never made the file.
pub(crate) fn output(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

/// A path as the user would type it: relative to the current folder if it is below it.
pub(crate) fn shown(path: &Path) -> PathBuf {
    let below = || {
        let here = std::env::current_dir().ok()?;
        let real = absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?);
        real.strip_prefix(here).ok().map(Path::to_owned)
    };
    below().unwrap_or_else(|| path.to_owned())
}
