//! Running the `git` program on one of the world's repositories.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

/// A `git` that sees none of the caller's settings or credentials.
pub(super) fn git(repository: &Path) -> Command {
    let mut command = Command::new("git");
    command
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_DIR", ".")
        .current_dir(repository)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command
}

pub(super) fn not_started(error: io::Error) -> io::Error {
    io::Error::other(format!(
        "the local GitHub could not start git, which it needs on its PATH: {error}"
    ))
}
