//! Source archives. `git archive` makes them, with the world unlocked.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;

use soundstage_world::Sha;
use tokio::process::Command;

use super::program;

/// A commit's files, under one top folder.
pub(crate) struct Archive {
    pub(crate) repository: PathBuf,
    pub(crate) commit: Sha,
    /// `zip` or `tar.gz`.
    pub(crate) format: &'static str,
    pub(crate) top_folder: String,
}

impl Archive {
    pub(crate) async fn pack(&self) -> io::Result<Vec<u8>> {
        let output = Command::from(program::git(&self.repository))
            .arg("archive")
            .arg(format!("--format={}", self.format))
            .arg(format!("--prefix={}/", self.top_folder))
            .arg(self.commit.to_string())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .output()
            .await
            .map_err(program::not_started)?;
        if !output.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).into_owned()));
        }
        Ok(output.stdout)
    }
}
