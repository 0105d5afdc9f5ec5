//! The bot's side of the [contract](crate::contract): running an agent runtime once.

use std::env;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::fs;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::contract::{Brief, Outcome, TOKEN_VARIABLE};
use crate::error::{Error, Result, cannot};

const LONGEST_RUN: Duration = Duration::from_secs(30 * 60);

/// What git needs to reach GitHub. The bot's own settings, its secrets among them, stay behind.
const INHERITED: [&str; 10] = [
    "PATH",
    "HOME",
    "TMPDIR",
    "HTTPS_PROXY",
    "https_proxy",
    "NO_PROXY",
    "no_proxy",
    "GIT_SSL_CAINFO",
    "GIT_SSL_CAPATH",
    "SSL_CERT_FILE",
];

/// Runs it in `folder`, which exists only meanwhile, and returns its account of what it pushed.
pub(crate) async fn run(
    program: &Path,
    folder: &Path,
    brief: &Brief,
    token: String,
) -> Result<String> {
    // A run that a restart cut short has left its clone here.
    fs::remove_dir_all(folder).await.ok();
    fs::create_dir_all(folder).await.map_err(cannot("make the runtime's folder"))?;
    let ran = tokio::time::timeout(LONGEST_RUN, converse(program, folder, brief, &token)).await;
    fs::remove_dir_all(folder).await.ok();
    match ran.map_err(cannot("wait for the runtime"))?? {
        Outcome::Pushed(summary) => Ok(summary),
        Outcome::Unauthorized(message) => Err(Error::Unauthorized(message)),
        Outcome::Interrupted(message) => Err(Error::transient(message)),
        Outcome::Failed(message) => Err(Error::Other(message)),
    }
}

async fn converse(program: &Path, folder: &Path, brief: &Brief, token: &str) -> Result<Outcome> {
    let mut child = Command::new(program)
        .current_dir(folder)
        .env_clear()
        .envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?))))
        .env(TOKEN_VARIABLE, token)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .map_err(cannot("start the runtime"))?;
    if let Some(mut stdin) = child.stdin.take() {
        stdin.write_all(&serde_json::to_vec(brief)?).await.map_err(cannot("brief the runtime"))?;
    }
    let output = child.wait_with_output().await.map_err(cannot("hear the runtime"))?;
    // What it says ends up in a comment or a pull request.
    let said = String::from_utf8_lossy(&output.stdout).replace(token, "***");
    serde_json::from_str(&said)
        .map_err(cannot(format!("read the runtime's result ({})", output.status)))
}
