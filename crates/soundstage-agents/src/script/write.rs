//! A file for the agent to write.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use soundstage_core::failure::Failure;

use super::shell::quote;
use crate::files;

pub(crate) struct FileWrite {
    /// Absolute.
    pub path: PathBuf,
    pub text: String,
    as_written: String,
    draft: PathBuf,
}

impl FileWrite {
    pub(super) fn new(cwd: &Path, scratch: &Path, path: String, text: String) -> Self {
        Self { path: cwd.join(&path), text, as_written: path, draft: scratch.join("draft") }
    }

    /// What the file holds now. Reading anything but a regular file could block.
    pub(crate) fn old_text(&self) -> String {
        if self.path.is_file() { files::output(&self.path) } else { String::new() }
    }

    /// The command that makes its folder, if that is missing.
    pub(crate) fn make_folder(&self) -> Option<String> {
        let missing = self.path.parent().filter(|folder| !folder.is_dir())?;
        Some(format!("mkdir -p {}", quote(missing)))
    }

    /// The command that shortens the file in place. macOS has no `truncate`.
    pub(crate) fn cut_to(&self, bytes: usize) -> String {
        format!("dd if=/dev/null of={} bs=1 seek={bytes}", quote(&self.path))
    }

    /// The command that writes it, for a text that the agent's file tool would alter.
    pub(crate) fn by_shell(&self) -> Result<String, Failure> {
        // A command line could not hold every text.
        files::write(&self.draft, &self.text)?;
        let mkdir = self.make_folder().map(|command| command + " && ").unwrap_or_default();
        Ok(format!("{mkdir}cat {} > {}", quote(&self.draft), quote(&self.path)))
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
