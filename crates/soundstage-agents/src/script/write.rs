//! A file for the agent to write.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use soundstage_core::failure::Failure;

pub(crate) struct FileWrite {
    /// Absolute.
    pub path: PathBuf,
    pub text: String,
    as_written: String,
}

impl FileWrite {
    pub(super) fn new(cwd: &Path, path: String, text: String) -> Self {
        Self { path: cwd.join(&path), text, as_written: path }
    }

    /// Looks at the file, since an agent's `report` of it proves nothing.
    pub(super) fn verify(&self, report: &str) -> Result<(), Failure> {
        if self.path.is_file() && fs::read(&self.path).is_ok_and(|is| is == self.text.as_bytes()) {
            return Ok(());
        }
        Err(Failure::assertion(format!("the agent did not write the script's text to {self}"))
            .seen(report))
    }
}

impl fmt::Display for FileWrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.as_written)
    }
}
