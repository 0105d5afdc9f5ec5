//! The public Rust API.

use std::fmt;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use soundstage_core::audit::Source;
use soundstage_core::problem::Problem;
use soundstage_world::Seed;
use tempfile::TempDir;

use crate::control::{QUIET, SETTLE_TIMEOUT};
use crate::harness::{self, Background, Listeners, Options, read_world};

/// A local GitHub for one test, on a free port of loopback. Dropping it stops it and removes its files.
///
/// It runs on threads of its own, so plain and async tests use it alike.
///
/// ```
/// use std::process::Command;
/// use soundstage_github::LocalGitHub;
///
/// let github = LocalGitHub::start("repos: {acme/app: {private: true}}")?;
///
/// let listed = Command::new("git")
///     .args(["ls-remote", "https://github.com/acme/app.git"])
///     .envs(github.env("octocat")?)
///     .output()?;
///
/// assert!(String::from_utf8(listed.stdout)?.contains("refs/heads/main"));
/// assert_eq!(github.audit()[0]["operation"], "git/fetch");
/// assert!(github.unimplemented().is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct LocalGitHub {
    // The server stops before its folder goes.
    running: Background,
    _folder: TempDir,
}

/// Why the local GitHub could not do what was asked. For a bad world it gives each fault's line and a hint.
pub struct Error(String);

impl LocalGitHub {
    /// Starts the world that this YAML or JSON describes. Relative paths start from the current folder.
    pub fn start(world: &str) -> Result<Self, Error> {
        Self::serve(Seed::from_yaml(Path::new("world"), world))
    }

    /// Starts the world in a file. Relative paths start from the file's folder.
    pub fn start_from_file(file: impl AsRef<Path>) -> Result<Self, Error> {
        Self::serve(read_world(file.as_ref()))
    }

    fn serve(seed: Result<Seed, Vec<Problem>>) -> Result<Self, Error> {
        let seed = seed.map_err(|problems| {
            Error(problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n\n"))
        })?;
        let start = || -> Result<Self, harness::Error> {
            let folder = tempfile::Builder::new().prefix("soundstage-github-").tempdir()?;
            let listeners =
                Listeners { http: TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, https: None };
            Ok(Self {
                running: Background::start(&seed, folder.path(), Options::default(), listeners)?,
                _folder: folder,
            })
        };
        start().map_err(Error::of)
    }

    /// The base URL for an SDK, such as `http://127.0.0.1:41234`. It is also the proxy's address.
    pub fn api_url(&self) -> String {
        self.running.url()
    }

    /// A user's token.
    pub fn token(&self, login: &str) -> Result<String, Error> {
        self.running.server().token(login, Source::Step).map_err(|error| Error::about(login, error))
    }

    /// The variables that make gh, git and any client that honours a proxy reach this GitHub as github.com, as this user.
    pub fn env(&self, login: &str) -> Result<Vec<(String, String)>, Error> {
        self.running.env(login).map_err(|error| Error::about(login, error))
    }

    /// The calls since the start or the latest reset, in the shape of the `audit` step's entries.
    pub fn audit(&self) -> Vec<Value> {
        self.running.server().audit_since_reset(0).map(|entry| json!(entry)).collect()
    }

    /// What those calls needed that GitHub has and this one lacks, unless the world tolerates it; and why a
    /// workflow's job could not run here.
    ///
    /// Programs swallow errors, so a test should end by asserting that this is empty.
    pub fn unimplemented(&self) -> Vec<String> {
        let calls = self.running.server().audit_since_reset(0);
        let met: Vec<String> = calls.flat_map(|call| call.unimplemented).collect();
        let mut names = self.running.server().unimplemented();
        names.retain(|name| met.contains(name));
        names.extend(self.running.server().job_troubles());
        names
    }

    /// The users and repositories as they are, in the shape of the control API's `state`.
    pub fn state(&self) -> Result<Value, Error> {
        self.running.server().state().map_err(Error::of)
    }

    /// The webhooks since the start or the latest reset that were answered or have failed, as the `deliveries` step gives them.
    pub fn deliveries(&self) -> Vec<Value> {
        self.running.server().deliveries_since_reset(0).iter().map(|sent| json!(sent)).collect()
    }

    /// Makes it misbehave. `fault` has a `fault` step's keys, as in `{"operation": "pulls/create", "status": 502}`.
    pub fn add_fault(&self, fault: Value) -> Result<(), Error> {
        self.running.server().add_fault_from_json(&fault).map(drop).map_err(Error::of)
    }

    /// Moves its clock forward.
    pub fn advance_clock(&self, by: Duration) -> Result<(), Error> {
        self.running.server().advance_clock(by).map(drop).map_err(Error::of)
    }

    /// Blocks until webhooks are answered, no request is in flight and nothing has happened for half a second,
    /// and fails after a minute. This is a heuristic: a bot that thinks for longer looks finished.
    pub fn settle(&self) -> Result<(), Error> {
        let server = self.running.server().clone();
        let settled = async move { server.settle_for(QUIET, SETTLE_TIMEOUT).await };
        self.running.wait_for(settled).map_err(Error::of)
    }

    /// Returns to the world that it started with, at the real time and with no faults. Its users' tokens stay valid.
    pub fn reset(&self) -> Result<(), Error> {
        self.running.server().reset().map_err(Error::of)
    }
}

impl fmt::Debug for LocalGitHub {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LocalGitHub").field(&self.api_url()).finish()
    }
}

impl Error {
    fn of(error: harness::Error) -> Self {
        Self(error.to_string())
    }

    fn about(login: &str, error: harness::Error) -> Self {
        Self(format!("cannot act as `{login}`: {error}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A test that fails prints this form, so it is the readable one too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
