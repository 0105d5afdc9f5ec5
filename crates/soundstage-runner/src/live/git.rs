//! How gh and git reach the real GitHub, for the steps and for the harness itself.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, io};

use serde::{Deserialize, Serialize};

use super::access::{Access, NETWORK, is_cloud};
use super::client::{Client, Result};

/// Reads the token when git asks, so that no file, URL or argument holds it.
const CREDENTIAL_HELPER: &str = r#"!f() { test "$1" = get && test -n "$GH_TOKEN" && printf 'username=x-access-token\npassword=%s\n' "$GH_TOKEN"; }; f"#;
const TRIES: u32 = 4;

/// Whose commits they are.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Identity {
    pub(super) name: String,
    pub(super) email: String,
}

/// The variables that lead a program there, with no credential.
pub(super) fn routing(access: &Access) -> Vec<(String, String)> {
    let callers = NETWORK.iter().filter_map(|name| Some((*name, env::var(name).ok()?)));
    let own = [
        // gh would find the desktop's keyring, and in it the caller's other logins.
        ("DBUS_SESSION_BUS_ADDRESS", "disabled:"),
        ("GH_HOST", access.host()),
        ("GITHUB_SERVER_URL", &access.web),
    ];
    let all = callers.chain(own.map(|(name, value)| (name, value.to_owned())));
    all.map(|(name, value)| (name.to_owned(), value)).collect()
}

/// The variables that make gh and git act as the caller. Git's settings are written into `folder`.
pub(super) fn sign_in(
    access: &Access,
    identity: &Identity,
    folder: &Path,
) -> io::Result<Vec<(String, String)>> {
    let quoted = |value: &str| format!("\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\""));
    let (web, host) = (&access.web, access.host());
    let config = format!(
        "[init]\n\tdefaultBranch = main\n[user]\n\tname = {}\n\temail = {}\n[credential {}]\n\thelper = {}\n\
         [url {}]\n\tinsteadOf = git@{host}:\n\tinsteadOf = ssh://git@{host}/\n",
        quoted(&identity.name),
        quoted(&identity.email),
        quoted(web),
        quoted(CREDENTIAL_HELPER),
        quoted(&format!("{web}/")),
    );
    let file = folder.join("gitconfig");
    fs::write(&file, config)?;
    let names = ["GH_TOKEN", "GITHUB_TOKEN"]
        .into_iter()
        .chain((!is_cloud(host)).then_some("GH_ENTERPRISE_TOKEN"));
    let tokens = names.map(|name| (name.to_owned(), access.token.0.clone()));
    Ok(tokens.chain([("GIT_CONFIG_SYSTEM".into(), file.to_string_lossy().into_owned())]).collect())
}

/// The git program, with this whole environment.
pub(super) struct Git<'a> {
    pub(super) env: &'a [(OsString, OsString)],
    pub(super) folder: &'a Path,
}

impl Git<'_> {
    /// Returns what it printed.
    pub(super) fn run(&self, args: &[&str]) -> Result<String> {
        let mut git = Command::new("git");
        git.args(args).env_clear().envs(self.env.iter().cloned()).current_dir(self.folder);
        let output = git
            .stdin(Stdio::null())
            .output()
            .map_err(|error| format!("cannot run git: {error}"))?;
        let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
        if output.status.success() {
            Ok(text(&output.stdout))
        } else {
            Err(format!("git {} failed: {}", args[0], text(&output.stderr)))
        }
    }

    /// For a transfer, which does no harm twice. Git does not say whether a failure will pass.
    pub(super) fn transfer(&self, client: &Client, args: &[&str]) -> Result<()> {
        for tries in 1..TRIES {
            if self.run(args).is_ok() {
                return Ok(());
            }
            client.pause(Duration::from_millis(250 << tries))?;
        }
        self.run(args).map(drop)
    }
}
